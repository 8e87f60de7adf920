// Python's trees as elements. Text is only ever set as text.

import { useComputed } from "@preact/signals"
import { type ComponentChildren, h } from "preact"
import { useMemo } from "preact/hooks"
import type { Figure } from "../figure.ts"
import type { Block, Table as TableData, Tree, Widget } from "../types"
import { Choice, Control, Copy, More, ShiftPad } from "./controls.tsx"
import { Editor, FileButton } from "./editor.tsx"
import { OwnPicture } from "./own-picture.tsx"
import { Pane } from "./pane.tsx"
import { Card, Fact, Summary, UnitReadout, ValueIn } from "./readout.tsx"
import { SideView } from "./side.tsx"
import { Stack } from "./stack.tsx"

export function drawn(tree: Tree | undefined, figure: Figure): ComponentChildren {
  if (!tree || typeof tree === "string") return tree
  if (!Array.isArray(tree)) return widget(tree, figure)
  const [tag, attributes, children] = tree
  return h(tag, attributes, ...allDrawn(children, figure))
}

export function allDrawn(trees: Tree[], figure: Figure): ComponentChildren[] {
  return trees.map((tree) => drawn(tree, figure))
}

function widget(data: Widget, figure: Figure): ComponentChildren {
  const { app } = figure
  switch (data.type) {
    case "Block":
      return allDrawn(data.children, figure)
    case "Table":
      return <Table figure={figure} {...data} />
    case "Pane":
      return <Pane figure={figure} name={data.name} />
    case "Stack":
      return <Stack figure={figure} />
    case "SideView":
      return <SideView figure={figure} />
    case "Summary":
      return <Summary figure={figure} />
    case "UnitReadout":
      return <UnitReadout figure={figure} />
    case "Slot":
      return <Slot figure={figure} name={data.name} />
    case "Card":
      return <Card figure={figure} name={data.name} />
    case "Lookup":
      return <Fact figure={figure} fact={data.fact} />
    case "ValueIn":
      return <ValueIn figure={figure} map={data.map} />
    case "Control":
      return <Control app={app} {...data} />
    case "Editor":
      return <Editor app={app} {...data} />
    case "ShiftPad":
      return <ShiftPad app={app} names={data.names} />
    case "Choice":
      return (
        <Choice app={app} settings={data.settings}>
          {allDrawn(data.children, figure)}
        </Choice>
      )
    case "More":
      return <More app={app}>{allDrawn(data.children, figure)}</More>
    case "Copy":
      return <Copy text={data.text} label={data.label} />
    case "Upload":
      return <FileButton app={app} kind={data.kind} label={data.label} />
    case "OwnPicture":
      return <OwnPicture app={app} />
    default:
      return data satisfies never
  }
}

function Slot({ figure, name }: { figure: Figure; name: string }) {
  const scenes = useComputed(() => Object.values(figure.app.frame.value?.scenes ?? {}))
  return drawn(useComputed(() => scenes.value.find((scene) => name in scene.slots)?.slots[name]).value, figure)
}

function Table({ figure, caption, heads, columns, style }: TableData & { figure: Figure }) {
  // Preact passes over an element that it has seen, so only the columns that changed cost anything.
  const seen = useMemo(() => new WeakMap<Block, ComponentChildren[]>(), [])
  const cells = columns.map((column, at) => {
    const cell = (tree: Tree) => (at ? <td>{drawn(tree, figure)}</td> : <th scope="row">{drawn(tree, figure)}</th>)
    const made = seen.get(column) ?? column.children.map(cell)
    seen.set(column, made)
    return made
  })
  return (
    <table class={style}>
      <caption class="unseen">{caption}</caption>
      <thead>
        <tr>
          {heads.map((head) => (
            <th scope="col">{head}</th>
          ))}
        </tr>
      </thead>
      <tbody>
        {cells[0].map((_, row) => (
          <tr>{cells.map((column) => column[row] ?? <td />)}</tr>
        ))}
      </tbody>
    </table>
  )
}
