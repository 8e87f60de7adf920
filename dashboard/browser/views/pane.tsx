// A flat map that answers to pointer, finger and keys.

import { useComputed } from "@preact/signals"
import { useCallback, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks"
import type { Figure } from "../figure.ts"
import { ARROWS, between, cellAt, indexOf, nudged } from "../trace/cells.ts"
import type { Cell, MapData } from "../types"
import { useDrag } from "./drag.ts"
import { canPaint, paint } from "./own-picture.tsx"
import { Picked, Print, Unfilled } from "./print.tsx"
import { Overlay, paddedSide } from "./sheet.tsx"
import { Rows } from "./stack.tsx"

type Pointing = MouseEvent & { currentTarget: HTMLElement }

/** A map that a state lacks keeps its plot in place, unseen. */
const ABSENT: MapData = {
  label: "",
  scale: ["blank", 0, 1],
  shape: [1, 1],
  side: "original",
  node: -1,
  decimals: 0,
  room: 0,
}

export function Pane({ figure, name }: { figure: Figure; name: string }) {
  const { lesson, quiz } = figure
  const { plots, rules } = lesson.app
  const map = useComputed(() => figure.scene.value.maps[name] ?? ABSENT).value
  const { drawn } = figure
  const question = quiz.veiled.value
  const painting =
    useComputed(() => name === "original" && lesson.brush.value !== null && canPaint(figure)).value && !question
  const [rows, cols] = map.shape
  const hidden = question?.hidden.includes(name)
  const sizeless = hidden && question?.hides_sizes
  const drag = useDrag(figure, map)
  /** Where the keys have got to, while a question's cells are being picked. */
  const [cursor, setCursor] = useState<Cell | null>(null)
  /** Where the stroke that is being painted has got to. */
  const nib = useRef<Cell | null>(null)
  const picture = useRef<HTMLElement | null>(null)
  const host = useCallback(
    (element: HTMLElement | null) => {
      picture.current = element
      if (element) plots.place(lesson.index, name, element)
    },
    [lesson, name],
  )
  useLayoutEffect(() => {
    const duration = figure.film.animation.peek()?.name === "right" && drag.draggable ? figure.film.glideMs : 0
    if (duration) picture.current?.animate({ translate: [`${-100 / cols}%`, "0"] }, { duration, easing: "ease-in-out" })
  }, [map.values])

  const under = ({ clientX, clientY, currentTarget }: Pointing) => {
    const { left, top, width, height } = currentTarget.getBoundingClientRect()
    return cellAt(name, map.shape, (clientX - left) / width, (clientY - top) / height)
  }
  const paintTo = (cell: Cell, from: Cell | null) => {
    const cells = between(from ?? cell, cell).map((each) => indexOf(each, map))
    paint(lesson, map.shape, [...new Set(cells)], !from)
  }
  const choose = (cell: Cell) => {
    if (!question) figure.pin(cell)
    else if (question.pane === name) quiz.toggle(indexOf(cell, map))
  }
  // A brush never moves the trace, so that the traced unit can be watched while its pixels change.
  const move = (event: Pointing & PointerEvent) => {
    const cell = under(event)
    if (!painting) return drag.pull(event) || event.pointerType === "touch" || figure.hover(cell)
    const from = event.type === "pointermove" ? nib.current : null
    nib.current = event.buttons & 1 ? cell : null
    if (nib.current && (from?.row !== cell.row || from.col !== cell.col)) paintTo(cell, from)
  }
  const leave = () => {
    nib.current = null
    figure.hover(null)
  }
  const press = (event: KeyboardEvent) => {
    const step = ARROWS[event.key]
    const here = question ? nudged(cursor ?? { pane: name, row: 0, col: 0 }, [0, 0], map) : figure.nearestIn(name)
    if (step) (question ? setCursor : choose)(nudged(here, step, map))
    else if (event.key === "Enter" || event.key === " ") {
      if (painting) paintTo(here, null)
      else choose(here)
    } else if (event.key === "Escape" && figure.pinned.value) figure.pin(null)
    else return
    event.preventDefault()
  }

  const [top, left, bottom, right] = map.ring ?? [0, 0, 0, 0]
  const offset = `${(50 * (left - right)) / cols}% ${(50 * (top - bottom)) / rows}%`
  const kinds = {
    cells: true,
    painting,
    draggable: drag.draggable && !question,
    hidden,
    picking: question?.pane === name,
  }
  const keys = question ? "Arrow keys move, and Enter picks a cell." : "Arrow keys move the traced cell."
  return (
    <div class={rows === 1 && cols > 1 ? "pane line" : "pane"} hidden={map === ABSENT}>
      <p class="caption">
        {map.label}
        {!sizeless && <small>{` ${rows}×${cols}`}</small>}
      </p>
      <div class={sizeless ? "room unknown" : "room"}>
        <div
          class={Object.entries(kinds)
            .flatMap(([kind, holds]) => (holds ? kind : []))
            .join(" ")}
          style={`--aspect:${cols / rows};width:${(100 * cols) / paddedSide(map)}%;translate:${offset}`}
          data-pane={map === ABSENT ? undefined : name}
          role="application"
          aria-roledescription="map"
          aria-label={`${map.label}, ${rows} by ${cols}. ${keys}`}
          // biome-ignore lint/a11y/noNoninteractiveTabindex: it takes the arrow keys
          tabIndex={0}
          onPointerMove={move}
          onPointerDown={(event) => (painting ? move(event) : drag.grab(event))}
          onPointerCancel={drag.cancel}
          onLostPointerCapture={drag.drop}
          onPointerLeave={leave}
          onClick={(event) => painting || drag.wasDragged() || choose(under(event))}
          onKeyDown={press}
          onBlur={() => setCursor(null)}
        >
          <div class="window" inert>
            {figure.near.value && <div class="picture plot" ref={host} />}
            {lesson.app.printing.value && <Rows rules={rules} map={map} first={0} count={rows} crisp />}
          </div>
          {drag.ghost && (
            <div class="ghost-picture" data-mark="before">
              <Rows rules={rules} map={drag.ghost} first={0} count={drag.ghost.shape[0]} />
            </div>
          )}
          {drawn && map !== ABSENT && <Overlay figure={figure} map={map} />}
          {useMemo(() => drawn && !hidden && <Print rules={rules} map={map} />, [rules, map, hidden, drawn])}
          <Unfilled figure={figure} map={map} />
          <Picked figure={figure} name={name} map={map} cursor={question?.pane === name ? cursor : null} />
        </div>
      </div>
    </div>
  )
}
