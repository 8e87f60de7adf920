// Which of a figure's controls and panes a link or a page keeps.

import type { Figure as FigureData, Scene, Tree, Widget } from "../types"

const VIEWS: Record<string, string | undefined> = { Stack: "above", SideView: "side" }

export function namesIn(text: string | undefined): string[] | undefined {
  const names = text?.split(/[\s,]+/).filter((name) => name && name !== "none")
  return names?.flatMap((name) => (name === "shift" ? ["down", "right"] : name))
}

/** With those of the scene's slots. */
export function widgetsIn(trees: Tree[], scene?: Scene): Widget[] {
  return trees.flatMap((tree): Widget[] => {
    if (!tree || typeof tree === "string") return []
    if (Array.isArray(tree)) return widgetsIn(tree[2], scene)
    if (tree.type === "Slot") return widgetsIn([scene?.slots[tree.name] ?? null], scene)
    return [tree, ...widgetsIn(tree.type === "Table" ? tree.columns : "children" in tree ? tree.children : [], scene)]
  })
}

export function panesIn(trees: Tree[]): string[] {
  return widgetsIn(trees).flatMap((each) =>
    each.type === "Pane" || each.type === "Plot" ? each.name : (VIEWS[each.type] ?? []),
  )
}

/** The usual controls, which hide themselves unless they are kept, and then any others that are named. */
export function keptControls({ controls, body, more }: FigureData, kept: string[], scene: Scene): Tree[] {
  const present = widgetsIn([...controls, ...body], scene).flatMap((widget) => {
    if (widget.type === "ShiftPad") return widget.names
    return widget.type === "Control" ? widget.name : []
  })
  const usual = (name: string) => widgetsIn(more).find((widget) => widget.type === "Control" && widget.name === name)
  const added = kept.filter((name) => name !== "play" && !present.includes(name))
  return [...controls, ...added.map((name): Tree => usual(name) ?? { type: "Control", name, look: "menu", text: "" })]
}
