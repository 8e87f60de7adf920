// The view from the side: one row of each map in the stack, and a line from each tap to its unit.

import type { Figure } from "../figure.ts"
import { clamp } from "../trace/cells.ts"
import { tapsOf } from "../trace/follow.ts"
import { cutRow, type Trace } from "../trace/lighting.ts"
import type { Cell, MapData, Scene, Taps } from "../types"
import { box, type Point, polyline } from "./shapes.ts"
import { useSize } from "./size.ts"
import { Rows } from "./stack.tsx"

/** Past this a band reads better. */
const MOST_LINES = 300
const RULED_CELLS = 32

interface Strip {
  name: string
  map: MapData
  taps?: Taps
  row: number
  across: number
  /** The columns that are lit. */
  lit: number[]
  top: number
  bottom: number
  x(col: number): number
}

type Paths = Record<"cell" | "band" | "tap" | "padding" | "field" | "reach" | "unit", string>

export function SideView({ figure }: { figure: Figure }) {
  const [ref, width, height] = useSize<HTMLDivElement>()
  const { rules, printing } = figure.lesson.app
  const trace = figure.traces.value.original
  const strips = width && figure.drawn ? layOut(figure.scene.value, trace, width, height) : []
  const under = ({ offsetX, offsetY }: MouseEvent): Cell | null => {
    const away = ({ top, bottom }: Strip) => Math.abs((top + bottom) / 2 - offsetY)
    const [strip] = strips.toSorted((a, b) => away(a) - away(b))
    const col = strip && Math.floor((offsetX - strip.x(0)) / ((strip.x(strip.across) - strip.x(0)) / strip.across))
    return col >= 0 && col < strip.across && away(strip) < 20 ? { pane: strip.name, row: strip.row, col } : null
  }
  return (
    <div class="beside telling">
      <p class="caption">From the side</p>
      {/* biome-ignore lint/a11y/useKeyWithClickEvents: the flat maps take the keys */}
      <div
        class="side"
        ref={ref}
        data-view="side"
        role="img"
        aria-label="One row of each map, with lines from the taps to their units."
        onPointerMove={(event) => event.pointerType === "touch" || figure.hover(under(event))}
        onPointerLeave={() => figure.hover(null)}
        onClick={(event) => under(event) && figure.pin(under(event))}
      >
        <div class="strips">
          {strips.map(({ map, row, x, across, top, bottom }) => {
            const style = `left:${x(0)}px;top:${top}px;width:${x(across) - x(0)}px;height:${bottom - top}px`
            return <Rows rules={rules} map={map} first={row} count={1} style={style} crisp={printing.value} />
          })}
        </div>
        <svg class="lines" aria-hidden="true">
          {Object.entries(pathsOf(strips, trace)).map(([kind, d]) => (
            <path key={kind} class={kind} d={d} data-mark={kind} />
          ))}
        </svg>
        {strips.map(({ map, top, bottom }) => (
          <span class="name" style={`top:${(top + bottom) / 2}px`}>
            {map.short ?? map.label}
          </span>
        ))}
      </div>
    </div>
  )
}

/** There is room at the ends for all padding. */
function layOut({ planes, maps }: Scene, trace: Trace | undefined, width: number, height: number): Strip[] {
  const landings = planes.slice(1).flatMap(({ taps }, i) => {
    const n = maps[planes[i].map].shape[1]
    return Object.values(taps?.padding ?? {}).map((at) => (at < 0 ? at : at + 1) / n)
  })
  const [first, last] = [Math.min(0, ...landings), Math.max(1, ...landings)]
  const length = (width - 6) / (last - first)
  const left = 3 - first * length
  const thick = clamp(
    Math.min(length / maps[planes[0].map].shape[1], height / 7 + 6),
    7,
    Math.max(7, height / (2.2 * planes.length)),
  )
  return planes.map(({ map: name, taps }, i) => {
    const map = maps[name]
    const across = map.shape[1]
    const row = cutRow(trace, map)
    const region = trace?.region(map.node)
    const lit = [...Array(across).keys()].filter((col) => region?.has(row, col))
    const top = 3 + (height - thick - 6) * (1 - i / Math.max(planes.length - 1, 1))
    const x = (col: number) => Math.round(10 * (left + (col * length) / across)) / 10
    return { name, map, taps, row, across, lit, top, bottom: top + thick, x }
  })
}

function pathsOf(strips: Strip[], trace?: Trace): Paths {
  const paths: Paths = { cell: "", band: "", tap: "", padding: "", field: "", reach: "", unit: "" }
  const traced = trace?.map.node ?? 0
  strips.forEach((strip, i) => {
    const { x, top, bottom, across, lit, map } = strip
    const ruled = across <= RULED_CELLS
    paths.cell += box(x(0), top, x(across), bottom)
    for (let col = 1; col < across && ruled; col++) paths.cell += `M${x(col)} ${top}V${bottom}`
    const role = map.node > traced ? "reach" : map.node === traced && traced > 0 ? "unit" : "field"
    for (const [first, last] of ruled && lit.length < 16 ? lit.map((col) => [col, col]) : runs(lit)) {
      paths[role] += box(x(first), top, x(last + 1), bottom)
    }
    if (i > 0 && lit.length) join(strip, strips[i - 1], role === "reach", paths)
  })
  return paths
}

function join(upper: Strip, lower: Strip, upwards: boolean, paths: Paths): void {
  const below = new Set(lower.lit)
  if (!upper.taps || upper.lit.length * upper.taps.count > MOST_LINES) {
    const edge = ({ x, lit }: Strip, y: number): Point[] => [
      [x(lit[0]), y],
      [x(lit[lit.length - 1] + 1), y],
    ]
    if (below.size) paths.band += `${polyline([...edge(upper, upper.bottom), ...edge(lower, lower.top).reverse()])}Z`
    return
  }
  for (const unit of upper.lit) {
    for (const { read, padding } of tapsOf(upper.taps, unit)) {
      if (padding === undefined ? !below.has(read) : upwards) continue
      const col = padding ?? read
      paths.tap += polyline([
        [upper.x(unit + 0.5), upper.bottom],
        [lower.x(col + 0.5), lower.top],
      ])
      if (padding !== undefined) paths.padding += box(lower.x(col), lower.top, lower.x(col + 1), lower.bottom)
    }
  }
}

function runs(sorted: number[]): [first: number, last: number][] {
  const found: [number, number][] = []
  for (const value of sorted) {
    const run = found.at(-1)
    if (run?.[1] === value - 1) run[1] = value
    else found.push([value, value])
  }
  return found
}
