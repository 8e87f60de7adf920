// What lies over a flat map's highlight: its printed values, the part that a film has not reached, and a student's picks.

import type { Figure } from "../figure.ts"
import type { Cell, MapData, Rules } from "../types"
import { spelled } from "../words.ts"
import { isDark } from "./colours.ts"
import { box, lattice, square } from "./shapes.ts"
import { Cells, paddedSide } from "./sheet.tsx"

const PRINTED_SIDE = 16

/** Values, where they fit their cells. A picture that is mostly zeros prints only the rest. */
export function Print({ rules, map }: { rules: Rules; map: MapData }) {
  const [height, width] = map.shape
  const side = Math.max(height, width)
  if (!map.values || side > PRINTED_SIDE) return null
  const values = [...map.values]
  const texts =
    map.captions ?? values.map((value) => spelled(Number(value.toFixed(map.decimals))).replace(/^(−?)0\./, "$1."))
  const longest = Math.max(...texts.map((text) => text.length))
  const size = Math.min(longest > 1 || map.captions ? 0.42 : 0.58, 1.35 / longest)
  if (size / paddedSide(map) < (values.every(Number.isInteger) ? 0.022 : 0.036)) return null
  const sparse = !map.captions && !map.room && side > 6 && values.filter(Boolean).length < values.length / 4
  const style = `grid-template:repeat(${height},1fr)/repeat(${width},1fr);font-size:min(${(100 * size) / width}cqw,1.25rem)`
  return (
    <div class="print" aria-hidden="true">
      <div style={style}>
        {values.map((value, i) => (
          <span class={isDark(rules, map, value) ? "on-dark" : undefined}>{sparse && !value ? "" : texts[i]}</span>
        ))}
      </div>
    </div>
  )
}

export function Unfilled({ figure, map }: { figure: Figure; map: MapData }) {
  const reached = figure.film.cell.value
  if (!reached || figure.scene.value.maps[reached.pane].node !== map.node) return null
  const [height, width] = map.shape
  const traced = figure.traces.value[map.side]
  const { row, col } = figure.cell.value === reached && traced ? traced : reached
  return (
    <Cells map={map} kind="unfilled">
      <path data-mark="unfilled" d={box(col + 1, row, width, row + 1) + box(0, row + 1, width, height)} />
      {Math.max(height, width) <= PRINTED_SIDE && <path class="lattice" d={lattice(map.shape)} />}
    </Cells>
  )
}

/** A dot on each cell that was picked. Once they are checked, a wrong one is a cross. */
export function Picked({
  figure,
  name,
  map,
  cursor,
}: {
  figure: Figure
  name: string
  map: MapData
  cursor: Cell | null
}) {
  const asking = figure.quiz.asking.value
  if (asking?.question.pane !== name) return null
  const { picked, checked } = figure.quiz.attemptAt(asking.key)
  const isWrong = (cell: number) => checked && !asking.question.right.values.includes(cell)
  const corner = (cell: number) => `M${cell % map.shape[1]} ${Math.floor(cell / map.shape[1])}`
  const dot = checked ? "m.68 .2a.12 .12 0 1 0 .24 0a.12 .12 0 1 0 -.24 0" : "m.2 .5a.3 .3 0 1 0 .6 0a.3 .3 0 1 0 -.6 0"
  const shapes = {
    picked: picked.flatMap((cell) => (isWrong(cell) ? [] : corner(cell) + dot)),
    wrong: picked.filter(isWrong).map((cell) => `${corner(cell)}m.2 .2l.6 .6m0 -.6l-.6 .6`),
    cursor: cursor ? [square(cursor.row, cursor.col)] : [],
  }
  return (
    <Cells map={map} kind="picks">
      {Object.entries(shapes).map(([kind, paths]) => (
        <g class={kind}>
          <path class="halo" d={paths.join("")} />
          <path data-mark={kind} d={paths.join("")} />
        </g>
      ))}
    </Cells>
  )
}
