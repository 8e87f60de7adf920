// The traced cell in words and numbers, all of them looked up.

import { useComputed } from "@preact/signals"
import type { Figure } from "../figure.ts"
import { indexOf, nudged, twinOf } from "../trace/cells.ts"
import type { Trace } from "../trace/lighting.ts"
import type { Lookup, Tree } from "../types"
import { counted, rounded } from "../words.ts"
import { arithmetic, placeOf, shownAt, valueAt } from "./arithmetic.tsx"
import { Icon, PAD } from "./controls.tsx"
import { drawn } from "./tree.tsx"

const REACHES: Tree = ["span", {}, ["It reaches ", { type: "Lookup", fact: "readers", opening: "" }, "."]]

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
    <div class="summary-readout" data-readout="summary" role="status">
      {figure.quiz.veiled.value ? (
        <span class="fine">The result is hidden until you check your answer.</span>
      ) : (
        drawn(tree, figure)
      )}
    </div>
  )
}

export function UnitReadout({ figure }: { figure: Figure }) {
  const pinned = useComputed(() => Boolean(figure.pinned.value) && !figure.quiz.veiled.value).value
  const nudge = (step: [number, number]) => {
    const cell = figure.cell.value
    if (cell) figure.pin(nudged(cell, step, figure.scene.value.maps[cell.pane]))
  }
  return (
    <div class="traced-unit">
      <div class="unit-readout" data-readout="unit" role="status" aria-busy={figure.film.playing.value}>
        <Traced figure={figure} />
      </div>
      <div class="row telling">
        <div class="segments nudge">
          {Object.entries(PAD).flatMap(([axis, ways]) =>
            ways.map(({ way, by, path }) => (
              <button
                type="button"
                key={way}
                aria-label={`Trace ${way}`}
                onClick={() => nudge(axis === "down" ? [by, 0] : [0, by])}
              >
                <Icon path={path} />
              </button>
            )),
          )}
        </div>
        <span class="fine nudge">Move the trace</span>
        {pinned && (
          <button type="button" class="unpin" title="Escape" onClick={() => figure.pin(null)}>
            Unpin
          </button>
        )}
      </div>
    </div>
  )
}

export function ScaleKey({ figure, map }: { figure: Figure; map: string }) {
  const [colours, low, high] = useComputed(() => figure.scene.value.maps[map].scale).value
  const shades = figure.lesson.app.rules.scales[colours].filter((_, i) => i % 32 === 0 || i === 254)
  if (figure.quiz.veiled.value?.hidden.includes(map)) return null
  return (
    <span class="scale">
      {rounded(low, 3)}
      <i style={`background:linear-gradient(90deg,${shades})`} />
      {rounded(high, Number.isInteger(high) ? 12 : 3)}
    </span>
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
