// Python's trees as elements. Text is only ever set as text.

import { useComputed } from "@preact/signals"
import { type ComponentChildren, h } from "preact"
import { useMemo } from "preact/hooks"
import type { Figure } from "../figure.ts"
import type { Block, Table as TableData, Tree, Widget } from "../types"
import { Chart } from "./chart.tsx"
import { Choice, Control, Copy, ShiftPad } from "./controls.tsx"
import { Editor, FileButton } from "./editor.tsx"
import { Fold } from "./figure.tsx"
import { Cue, PageLink } from "./links.tsx"
import { OwnPicture } from "./own-picture.tsx"
import { Pane } from "./pane.tsx"
import { Play } from "./play.tsx"
import { Practice, QuestionCard } from "./question.tsx"
import { Card, Fact, ScaleKey, Summary, UnitReadout, ValueIn } from "./readout.tsx"
import { SideView } from "./side.tsx"
import { Stack } from "./stack.tsx"

/** Only the text of a page without figures has no `figure`. */
export function drawn(tree: Tree | undefined, figure?: Figure): ComponentChildren {
  if (!tree || typeof tree === "string") return tree
  if (!Array.isArray(tree)) {
    if (tree.type === "PageLink")
      return (
        <PageLink page={tree.page} heading={tree.heading}>
          {allDrawn(tree.children, figure)}
        </PageLink>
      )
    return figure && widget(tree, figure)
  }
  const [tag, attributes, children] = tree
  return h(tag, attributes, ...allDrawn(children, figure))
}

export function allDrawn(trees: Tree[], figure?: Figure): ComponentChildren[] {
  return trees.map((tree) => drawn(tree, figure))
}

function widget(data: Exclude<Widget, { type: "PageLink" }>, figure: Figure): ComponentChildren {
  const { lesson } = figure
  switch (data.type) {
    case "Block":
      return allDrawn(data.children, figure)
    case "Table":
      return <Table figure={figure} {...data} />
    case "Pane":
      return figure.shows(data.name) && <Pane figure={figure} name={data.name} />
    case "Plot":
      return figure.shows(data.name) && <Chart figure={figure} name={data.name} />
    case "ScaleKey":
      return <ScaleKey figure={figure} map={data.map} />
    case "Fold":
      return <Fold label={data.label}>{allDrawn(data.children, figure)}</Fold>
    case "Stack":
      return figure.shows("above") && <Stack figure={figure} />
    case "SideView":
      return figure.shows("side") && <SideView figure={figure} />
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
      return <Control figure={figure} {...data} />
    case "Editor":
      return <Editor figure={figure} {...data} />
    case "ShiftPad":
      return <ShiftPad lesson={lesson} names={data.names.filter((name) => figure.allows(name))} />
    case "Choice":
      return (
        <Choice lesson={lesson} settings={data.settings}>
          {allDrawn(data.children, figure)}
        </Choice>
      )
    case "Play":
      return <Play figure={figure} />
    case "Cue":
      return (
        <Cue figure={figure} step={data.step} href={data.href}>
          {allDrawn(data.children, figure)}
        </Cue>
      )
    case "Quiz":
      return <QuestionCard figure={figure} place={data.step} />
    case "Practice":
      return <Practice figure={figure} />
    case "Copy":
      return <Copy text={data.text} label={data.label} />
    case "Upload":
      return !figure.controls && <FileButton lesson={lesson} kind={data.kind} label={data.label} />
    case "OwnPicture":
      return <OwnPicture figure={figure} />
    default:
      return data satisfies never
  }
}

function Slot({ figure, name }: { figure: Figure; name: string }) {
  return drawn(useComputed(() => figure.scene.value.slots[name]).value, figure)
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
