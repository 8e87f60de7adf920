// The traced cell in words and numbers. Every result is looked up; only a tap times its weight is worked out here.

import { useComputed } from "@preact/signals"
import type { Figure } from "../figure.ts"
import { indexOf, type Place, twinOf } from "../trace/cells.ts"
import { type Reading, windowOf } from "../trace/follow.ts"
import type { Trace } from "../trace/lighting.ts"
import type { Lookup, MapData, Tree } from "../types"
import { counted, rounded, spelled } from "../words.ts"
import { drawn } from "./tree.tsx"

const MOST_TAPS = 121
const REACHES: Tree = ["span", {}, ["It reaches ", { type: "Lookup", fact: "readers", opening: "" }, "."]]

const placeOf = ({ row, col }: Place) => `row ${row}, column ${col}`
const valueAt = (map: MapData, place: Place) => map.values?.[indexOf(place, map)] ?? Number.NaN
const shownAt = (map: MapData, place: Place) => spelled(valueAt(map, place), map.scale[0] === "signed")
const readoutName = ({ app, name }: Figure, kind: string) => (name === app.mainFigure ? kind : `${name}-${kind}`)

function traceOf(figure: Figure): Trace | undefined {
  const cell = figure.cell.value
  return cell && figure.traces.value[figure.scene.value.maps[cell.pane].side]
}

export function Fact({ figure, fact }: { figure: Figure; fact: Lookup["fact"] }) {
  const { maps, start } = figure.scene.value
  const trace = traceOf(figure)
  if (!trace || !start) return null
  if (fact === "pixels") return counted(trace.region(0).lit.cells, "pixel")
  if (fact === "readers") {
    const { node, short } = maps[start.pane]
    return counted(trace.region(node).lit.cells, "unit") + (short ? ` of ${short}` : "")
  }
  const twin = twinOf(trace.map, trace)
  if (!twin) return null
  return fact === "twin" ? placeOf(twin) : rounded(valueAt(trace.map, trace) * valueAt(maps[twin.pane], twin), 3)
}

export function ValueIn({ figure, map }: { figure: Figure; map: string }) {
  const cell = figure.cell.value
  return cell ? shownAt(figure.scene.value.maps[map], cell) : null
}

export function Card({ figure, name }: { figure: Figure; name: string }) {
  const trace = traceOf(figure)
  return <div>{trace && drawn(figure.scene.value.cards[name].children[indexOf(trace, trace.map)], figure)}</div>
}

export function Summary({ figure }: { figure: Figure }) {
  const tree = useComputed(() => traceOf(figure)?.map.summary ?? figure.scene.value.summary).value
  return (
    <div class="summary-readout" data-readout={readoutName(figure, "summary")} role="status">
      {drawn(tree, figure)}
    </div>
  )
}

export function UnitReadout({ figure }: { figure: Figure }) {
  const pinned = useComputed(() => Boolean(figure.pinned.value)).value
  return (
    <div>
      <div class="unit-readout" data-readout={readoutName(figure, "unit")} role="status">
        <Traced figure={figure} />
      </div>
      {pinned && (
        <button type="button" class="unpin" title="Escape" onClick={() => figure.pin(null)}>
          Unpin
        </button>
      )}
    </div>
  )
}

function Traced({ figure }: { figure: Figure }) {
  const trace = traceOf(figure)
  if (!trace) return null
  const { map } = trace
  const { shifted, original } = figure.traces.value
  const isPixel = map.node === 0 && figure.scene.value.graph && !map.summary
  const note = map.notes?.sentences.children[map.notes.chosen?.[indexOf(trace, map)] ?? 0] ?? (isPixel ? REACHES : null)
  const value = map.values && !map.captions ? `: ${shownAt(map, trace)}` : ""
  const named = !map.picks || figure.name === "maps"
  return (
    <div>
      <p>
        <strong class="traced">{named && `${map.label}, ${placeOf(trace)}${value}.`}</strong> {drawn(note, figure)}
      </p>
      <div class="sums">{[shifted, original].map((each) => each && arithmetic(figure, each, trace))}</div>
    </div>
  )
}

function arithmetic(figure: Figure, trace: Trace, pointed: Trace) {
  const { graph, maps } = figure.scene.value
  const node = graph?.nodes[trace.map.node]
  if (!node?.operation || (node.axes && node.axes[0].count * node.axes[1].count > MOST_TAPS)) return null
  const inputs = node.inputs.map((i) =>
    Object.values(maps).find((map) => map.side === trace.map.side && map.node === i),
  )
  const windows = inputs.flatMap((map) => (map?.values ? [windowOf(node, trace, map.values, map.shape[1])] : []))
  if (windows.length < inputs.length) return null

  const { name, weights } = node.operation
  const across = windows[0][0].length
  const winner = trace.map.winners?.[indexOf(trace, trace.map)]
  const styleOf = ({ index }: Reading) => (index < 0 ? "padding" : index === winner ? "read won" : "read")
  const grid = (label: string, texts: (string | null)[], styles: string[] = []) => (
    <div class="grid" style={`--across:${across}`}>
      <span class="unseen">{` ${label}: `}</span>
      {texts.map((text, i) => (
        <span class={styles[i]}>{`${text ?? "·"} `}</span>
      ))}
    </div>
  )
  const sign = (text: string) => <span class="sign">{text}</span>
  const read = (taps: Reading[]) =>
    grid(
      "reads",
      taps.map(({ value }) => (value === null ? null : spelled(value))),
      taps.map(styleOf),
    )
  const product = ({ value }: Reading, i: number) =>
    value === null || !weights ? null : rounded(value * weights[i], 6)
  const elsewhere = trace.row !== pointed.row || trace.col !== pointed.col ? `, ${placeOf(trace)}` : ""
  return (
    <div class={`sum${across > 3 ? " wide" : ""}${trace === pointed ? "" : " twin"}`}>
      <p class="caption">{trace.map.label + elsewhere + (inputs[0]?.node ? `, from ${inputs[0].label}` : "")}</p>
      <div class="working">
        {windows.map((window, i) => [i > 0 && sign("+"), read(window.flat())])}
        {weights && [
          sign("×"),
          grid(
            "weights",
            Array.from(weights, (weight) => rounded(weight, 6)),
          ),
          sign("="),
          grid("products", windows[0].flat().map(product)),
        ]}
        <p class="result">
          <small>{` ${name} = `}</small>
          <strong>{shownAt(trace.map, trace)}</strong>
        </p>
      </div>
    </div>
  )
}
