// What lies over one map's picture: the grid, the marks, the highlight and the printed values.

import type { ComponentChildren } from "preact"
import { useLayoutEffect, useMemo, useRef } from "preact/hooks"
import type { Figure } from "../figure.ts"
import type { MapData, Page } from "../types"
import { spelled } from "../words.ts"
import { isDark, tinted } from "./colours.ts"
import { box, filled, lattice, marked, outline, ring, slash, square } from "./shapes.ts"

const LATTICE_SIDE = 64
/** On finer maps a cell is thinner than its outline, so only the box around them is drawn. */
const OUTLINED_SIDE = 96
const PRINTED_SIDE = 16

interface Props {
  figure: Figure
  map: MapData
}

function Cells({ map, kind, children }: { map: MapData; kind: string; children: ComponentChildren }) {
  return (
    <svg class={kind} viewBox={`0 0 ${map.shape[1]} ${map.shape[0]}`} preserveAspectRatio="none" aria-hidden="true">
      {children}
    </svg>
  )
}

/** A stroke over a halo, so that it shows on any cell. */
function stroked(kind: string, d?: string | false) {
  return d ? (
    <g class={kind}>
      <path class="halo" d={d} />
      <path d={d} data-mark={kind} />
    </g>
  ) : null
}

function Still({ map }: { map: MapData }) {
  const [, width] = map.shape
  return (
    <Cells map={map} kind="still">
      {Math.max(...map.shape) <= LATTICE_SIDE && <path class="lattice" d={lattice(map.shape)} />}
      {stroked("new", marked(map.new, width, slash))}
      {stroked(
        "changed",
        marked(map.changed, width, (row, col) => square(row, col, 0.07)),
      )}
    </Cells>
  )
}

/** This map's share of the trace. */
export function Overlay({ figure, map }: Props) {
  const { unit, region, role = "field", shade = false, span, winner = -1, ghost } = figure.lighting(map)
  const [height, width] = map.shape
  const fine = Math.max(height, width) > OUTLINED_SIDE
  const washed = (shade || fine) && region?.lit.box ? region : undefined
  const clear = Math.max(height, width) / 70 // the span's dashes stand just clear of the field's outline
  const wash = useRef<HTMLCanvasElement>(null)
  useLayoutEffect(() => {
    const pen = washed && wash.current?.getContext("2d")
    if (!pen) return
    pen.clearRect(0, 0, width, height)
    pen.putImageData(tinted(washed, figure.app.page.washes[role], shade), washed.left, washed.top)
  })
  return (
    <>
      <canvas class="wash" ref={wash} width={width} height={height} hidden={!washed} />
      {useMemo(
        () => (
          <Still map={map} />
        ),
        [map],
      )}
      <Cells map={map} kind="marks">
        {region && !washed && <path class={`fill ${role}`} d={filled(region)} />}
        {stroked("span", span && box(span[0] - clear, span[1] - clear, span[2] + clear, span[3] + clear))}
        {stroked("ghost", outline(ghost, fine))}
        {stroked(role, !(fine && shade) && outline(region, fine))}
        {stroked("winner", winner >= 0 && ring(Math.floor(winner / width), winner % width))}
        {stroked("unit", unit && square(unit.row, unit.col))}
      </Cells>
    </>
  )
}

/** Values, where they fit their cells. A map that is mostly zeros prints only the rest. */
export function Print({ page, map }: { page: Page; map: MapData }) {
  const [height, width] = map.shape
  const side = Math.max(height, width)
  if (!map.values || side > PRINTED_SIDE) return null
  const values = [...map.values]
  const texts = map.captions ?? values.map((value) => spelled(Number(value.toFixed(2))).replace(/^(−?)0\./, "$1."))
  const longest = Math.max(...texts.map((text) => text.length))
  const size = Math.min(longest > 1 || map.captions ? 0.42 : 0.64, 1.3 / longest)
  if (size / side < 0.036) return null
  const sparse = !map.captions && side > 6 && values.filter(Boolean).length < values.length / 4
  const style = `grid-template:repeat(${height},1fr)/repeat(${width},1fr);font-size:min(${(100 * size) / width}cqw,16px)`
  return (
    <div class="print" aria-hidden="true">
      <div style={style}>
        {values.map((value, i) => (
          <span class={isDark(page, map, value) ? "on-dark" : undefined}>{sparse && !value ? "" : texts[i]}</span>
        ))}
      </div>
    </div>
  )
}
