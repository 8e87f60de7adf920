// The view from above: maps floating over one another. It is a parallel projection, so each is a plain 2-D transform.

import { useLayoutEffect, useMemo, useRef } from "preact/hooks"
import type { Figure } from "../figure.ts"
import { ARROWS, cellAt, clamp } from "../trace/cells.ts"
import { cutRow } from "../trace/lighting.ts"
import type { MapData, Rules, Scene } from "../types"
import type { Turn } from "../work/work.ts"
import { paintRows } from "./colours.ts"
import { DRAG } from "./drag.ts"
import { Unfilled } from "./print.tsx"
import { type Point, polyline } from "./shapes.ts"
import { Overlay, paddedSide } from "./sheet.tsx"
import { useSize } from "./size.ts"

/** In px, before the transform. */
const SHEET_SIDE = 256
const CRISP_SIDE = 768

interface Sheet {
  name: string
  map: MapData
  width: number
  height: number
  matrix: DOMMatrix
  /** The height of its middle. */
  y: number
}

/** Fit the maps into the view. Two never overlap; more may, a little. */
function layOut({ planes, maps }: Scene, { turn, tilt }: Turn, viewWidth: number, viewHeight: number): Sheet[] {
  const squash = Math.sin(tilt)
  const apart = planes.length > 2 ? 0.68 : 1
  const diagonal = Math.min(viewWidth - 16, (viewHeight - 16) / (squash * (1 + (planes.length - 1) * apart)))
  const scale = Math.max(diagonal, 0) / Math.SQRT2 / SHEET_SIDE
  const reach = (viewHeight - 16 - diagonal * squash) / 2
  return planes.map(({ map: name }, i) => {
    const map = maps[name]
    const [height, width] = map.shape.map((n) => (SHEET_SIDE * n) / paddedSide(map))
    const y = viewHeight / 2 + (planes.length > 1 ? reach * (1 - (2 * i) / (planes.length - 1)) : 0)
    const matrix = new DOMMatrix()
      .translate(viewWidth / 2, y)
      .scale(scale, scale * squash)
      .rotate((turn * 180) / Math.PI)
      .translate(-width / 2, -height / 2)
    return { name, map, width, height, matrix, y }
  })
}

export function Stack({ figure }: { figure: Figure }) {
  const { work, app } = figure.lesson
  const scene = figure.scene.value
  const [ref, width, height] = useSize<HTMLDivElement>()
  // Until it is turned by hand, a tall stack is seen from lower down.
  const view = work.turn.value ?? { turn: -0.42, tilt: scene.planes.length > 3 ? 0.38 : 0.5 }
  const sheets = figure.drawn ? layOut(scene, view, width, height) : []
  const held = useRef<(Turn & { x: number; y: number; dragged: boolean }) | null>(null)

  const look = (turn: number, tilt: number) => {
    work.turn.value = { turn, tilt: clamp(tilt, 0.2, 1.3) }
  }
  const under = ({ clientX, clientY }: PointerEvent) => {
    const { left = 0, top = 0 } = ref.current?.getBoundingClientRect() ?? {}
    for (const { name, map, matrix, width, height } of sheets.toReversed()) {
      const { x, y } = matrix.inverse().transformPoint({ x: clientX - left, y: clientY - top })
      if (x >= 0 && x < width && y >= 0 && y < height) return cellAt(name, map.shape, x / width, y / height)
    }
    return null
  }
  const grab = (event: PointerEvent) => {
    held.current = { ...view, x: event.clientX, y: event.clientY, dragged: false }
    ref.current?.setPointerCapture(event.pointerId)
  }
  const move = (event: PointerEvent) => {
    const from = held.current
    if (!from) return figure.hover(under(event))
    const [across, down] = [event.clientX - from.x, event.clientY - from.y]
    from.dragged ||= Math.hypot(across, down) > DRAG
    if (from.dragged) look(from.turn - across / 140, from.tilt + down / 240)
  }
  const drop = (event: PointerEvent) => {
    const cell = event.type === "pointerup" && held.current && !held.current.dragged && under(event)
    held.current = null
    if (cell) figure.pin(cell)
  }
  const press = (event: KeyboardEvent) => {
    const step = ARROWS[event.key]
    if (!step) return
    event.preventDefault()
    look(view.turn - step[1] / 8, view.tilt + step[0] / 12)
  }

  return (
    // Rows are seen better from the side alone.
    <div class="above telling" hidden={figure.shows("side") && scene.maps[scene.planes[0].map].shape[0] === 1}>
      <div
        class="stack"
        ref={ref}
        data-view="above"
        role="application"
        aria-label="The view from above. Drag, or use the arrow keys, to turn it."
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it takes the arrow keys
        tabIndex={0}
        onPointerDown={grab}
        onPointerMove={move}
        onPointerUp={drop}
        onPointerCancel={drop}
        onPointerLeave={() => figure.hover(null)}
        onKeyDown={press}
      >
        <div class="deck">
          {sheets.map(({ name, map, width, height, matrix }) => (
            <div
              key={name}
              class="cells"
              data-plane={name}
              style={`width:${width}px;height:${height}px;transform:${matrix}`}
            >
              <Rows rules={app.rules} map={map} first={0} count={map.shape[0]} crisp={app.printing.value} />
              <Overlay figure={figure} map={map} />
              <Unfilled figure={figure} map={map} />
            </div>
          ))}
        </div>
        <Lines figure={figure} sheets={sheets} />
        {sheets.map(({ map, y }) => (
          <span class="name" style={`top:${y}px`}>
            {map.short ?? map.label}
            <small>{map.shape.join("×")}</small>
          </span>
        ))}
      </div>
    </div>
  )
}

interface RowsProps {
  rules: Rules
  map: MapData
  first: number
  count: number
  style?: string
  /** With many pixels for each cell, since PDF viewers blur what they enlarge. */
  crisp?: boolean
}

/** Some rows of a map, a pixel for each cell. */
export function Rows({ rules, map, first, count, style, crisp }: RowsProps) {
  const scale = crisp ? Math.ceil(CRISP_SIDE / Math.max(...map.shape)) : 1
  const canvas = useRef<HTMLCanvasElement>(null)
  const look = useMemo(() => String([map.shape, map.scale]), [map])
  useLayoutEffect(
    () => void (canvas.current && paintRows(canvas.current, rules, map, first, scale)),
    [map.values, look, first, scale],
  )
  return <canvas class="picture" ref={canvas} width={map.shape[1] * scale} height={count * scale} style={style} />
}

/** The rays between what is lit on neighbouring maps, and the sheet where the side view cuts. */
function Lines({ figure, sheets }: { figure: Figure; sheets: Sheet[] }) {
  const trace = figure.traces.value.original
  const at = ({ matrix, map, width, height }: Sheet, col: number, row: number): Point => {
    const { x, y } = matrix.transformPoint({ x: (col * width) / map.shape[1], y: (row * height) / map.shape[0] })
    return [x, y]
  }
  const corners = sheets.flatMap((sheet) => {
    const lit = trace?.region(sheet.map.node).lit.box
    if (!lit) return []
    const [left, top, right, bottom] = lit
    return [[at(sheet, left, top), at(sheet, right, top), at(sheet, right, bottom), at(sheet, left, bottom)]]
  })
  const rays = corners.slice(1).flatMap((upper, i) => upper.map((point, k) => polyline([point, corners[i][k]])))
  const lefts = sheets.map((sheet) => at(sheet, 0, cutRow(trace, sheet.map) + 0.5))
  const rights = sheets.map((sheet) => at(sheet, sheet.map.shape[1], cutRow(trace, sheet.map) + 0.5))
  return (
    <svg class="lines" aria-hidden="true">
      {sheets.length > 0 && <path class="cut" d={`${polyline([...lefts, ...rights.toReversed()])}Z`} />}
      <path class="rays" d={rays.join("")} />
    </svg>
  )
}
