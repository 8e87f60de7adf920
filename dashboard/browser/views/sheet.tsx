// What lies over one map's picture: the grid, the ring of padding, the marks and the highlight.

import type { ComponentChildren } from "preact"
import { useLayoutEffect, useMemo, useRef } from "preact/hooks"
import type { Figure } from "../figure.ts"
import type { Place } from "../trace/cells.ts"
import type { MapData } from "../types"
import { tinted } from "./colours.ts"
import { box, filled, lattice, marked, outline, ring, slash, square } from "./shapes.ts"

const LATTICE_SIDE = 64
/** On finer maps a cell is thinner than its outline, so only the box around them is drawn. */
const OUTLINED_SIDE = 96
const LETTERED_SIDE = 16
/** Steps in the shading of a change. */
const SHADES = 12

interface Props {
  figure: Figure
  map: MapData
}

/** How many cells a map's pane has room for, along each side. */
export function paddedSide({ shape, ring: [top, left, bottom, right] = [0, 0, 0, 0, ""], room }: MapData): number {
  return Math.max(shape[0] + top + bottom, shape[1] + left + right, room)
}

export function Cells({ map, kind, children }: { map: MapData; kind: string; children: ComponentChildren }) {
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

function Padding({ map }: { map: MapData }) {
  if (!map.ring) return null
  const [[height, width], [top, left, bottom, right, text]] = [map.shape, map.ring]
  const outer = box(-left, -top, width + right, height + bottom)
  const cells: Place[] = []
  for (let row = -top; row < height + bottom && Math.max(height, width) <= LETTERED_SIDE; row++) {
    for (let col = -left; col < width + right; col++) {
      if (row < 0 || col < 0 || row >= height || col >= width) cells.push({ row, col })
    }
  }
  return (
    <g class="ring">
      <path class="band" d={outer + box(0, 0, width, height)} />
      <path class="lattice" d={cells.map(({ row, col }) => square(row, col)).join("")} />
      <path class="rim" d={outer} data-mark="ring" />
      {cells.map(({ row, col }) => (
        <text x={col + 0.5} y={row + 0.5}>
          {text}
        </text>
      ))}
    </g>
  )
}

function Still({ map }: { map: MapData }) {
  const [, width] = map.shape
  const shades = map.change?.map((size) => Math.ceil(SHADES * Math.min(size, 1)))
  return (
    <Cells map={map} kind="still">
      <Padding map={map} />
      {Math.max(...map.shape) <= LATTICE_SIDE && <path class="lattice" d={lattice(map.shape)} />}
      <g class="telling">
        {[...new Set(shades)].filter(Boolean).map((shade) => (
          <path
            class="change"
            data-mark="change"
            fill-opacity={(0.85 * shade) / SHADES}
            d={marked(
              shades?.map((each) => Number(each === shade)),
              width,
              square,
            )}
          />
        ))}
        {stroked("struck", marked(map.struck, width, slash))}
        {stroked("box", map.box && box(...map.box))}
      </g>
    </Cells>
  )
}

/** Above the highlight and inside their cells, so that none is ever hidden. */
function Changed({ map }: { map: MapData }) {
  return (
    <Cells map={map} kind={map.change ? "still telling shaded" : "still telling"}>
      {stroked(
        "changed",
        marked(map.changed, map.shape[1], (row, col) => square(row, col, 0.1)),
      )}
    </Cells>
  )
}

/** This map's share of the trace. */
export function Overlay({ figure, map }: Props) {
  const {
    unit,
    region,
    role = "field",
    shade = false,
    span,
    winner = -1,
    ghost,
    padding,
    corner,
  } = figure.lighting(map)
  const [height, width] = map.shape
  const fine = Math.max(height, width) > OUTLINED_SIDE
  const washed = (shade || fine) && region?.lit.box ? region : undefined
  // The span's dashes stand just clear of the field's outline.
  const clear = Math.min(Math.max(height, width) / 70, Math.min(height, width) / 6)
  const wash = useRef<HTMLCanvasElement>(null)
  useLayoutEffect(() => {
    const pen = washed && wash.current?.getContext("2d")
    if (!pen) return
    pen.clearRect(0, 0, width, height)
    pen.putImageData(tinted(washed, figure.lesson.app.rules.washes[role], shade), washed.left, washed.top)
  })
  const moving = useRef<HTMLDivElement>(null)
  const last = useRef(corner)
  useLayoutEffect(() => {
    const [from, duration] = [last.current, figure.film.cell.peek() ? figure.film.glideMs : 0]
    last.current = corner
    if (!duration || !from || !corner) return
    const back = `${(100 * (from.col - corner.col)) / width}% ${(100 * (from.row - corner.row)) / height}%`
    moving.current?.animate({ translate: [back, "0"] }, { duration, easing: "ease-in-out" })
  }, [corner?.row, corner?.col])
  return (
    <>
      <canvas class="wash" ref={wash} width={width} height={height} hidden={!washed} />
      {useMemo(
        () => (
          <Still map={map} />
        ),
        [map],
      )}
      <div
        class="moving"
        ref={moving}
        style={`--spill:${-7 - (100 * Math.max(0, ...(map.ring?.slice(0, 4).map(Number) ?? []))) / Math.min(height, width)}%`}
      >
        <Cells map={map} kind="marks">
          {padding && (
            <path class="on-padding" data-mark="padding" d={padding.map(({ row, col }) => square(row, col)).join("")} />
          )}
          {region && !washed && <path class={`fill ${role}`} d={filled(region)} />}
          {stroked("span", span && box(span[0] - clear, span[1] - clear, span[2] + clear, span[3] + clear))}
          {stroked("ghost", outline(ghost, fine))}
          {stroked(role, !(fine && shade) && outline(region, fine))}
          {stroked("winner", winner >= 0 && ring(Math.floor(winner / width), winner % width))}
          {stroked("unit", unit && square(unit.row, unit.col))}
        </Cells>
      </div>
      {useMemo(() => map.changed && <Changed map={map} />, [map])}
    </>
  )
}
