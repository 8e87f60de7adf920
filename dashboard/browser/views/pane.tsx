// A flat map that answers to pointer, finger and keys.

import { useComputed } from "@preact/signals"
import { useCallback, useMemo, useRef } from "preact/hooks"
import type { Figure } from "../figure.ts"
import { ARROWS, between, cellAt, clamp, indexOf } from "../trace/cells.ts"
import type { Cell } from "../types"
import { canPaint, paint } from "./own-picture.tsx"
import { Overlay, Print } from "./sheet.tsx"

type Pointing = MouseEvent & { currentTarget: HTMLElement }

export function Pane({ figure, name }: { figure: Figure; name: string }) {
  const { app } = figure
  const map = useComputed(() => figure.scene.value.maps[name]).value
  const painting = useComputed(() => name === "original" && app.brush.value !== null && canPaint(app)).value
  const [rows, cols] = map.shape
  /** Where the stroke that is being painted has got to. */
  const nib = useRef<Cell | null>(null)
  const host = useCallback(
    (element: HTMLElement | null) => void (element && app.plots.place(name, element)),
    [app, name],
  )

  const under = ({ clientX, clientY, currentTarget }: Pointing) => {
    const { left, top, width, height } = currentTarget.getBoundingClientRect()
    return cellAt(name, map.shape, (clientX - left) / width, (clientY - top) / height)
  }
  const paintTo = (cell: Cell, from: Cell | null) => {
    const cells = between(from ?? cell, cell).map((each) => indexOf(each, map))
    paint(app, map.shape, [...new Set(cells)], !from)
  }
  // A brush never moves the trace, so that the traced unit can be watched while its pixels change.
  const move = (event: Pointing & PointerEvent) => {
    const cell = under(event)
    if (!painting) return event.pointerType === "touch" || figure.hover(cell)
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
    const here = figure.nearestIn(name)
    if (step) {
      figure.pin({
        pane: name,
        row: clamp(here.row + step[0], 0, rows - 1),
        col: clamp(here.col + step[1], 0, cols - 1),
      })
    } else if (event.key === "Enter" || event.key === " ") {
      if (painting) paintTo(here, null)
      else figure.pin(here)
    } else if (event.key === "Escape" && figure.pinned.value) figure.pin(null)
    else return
    event.preventDefault()
  }

  return (
    <div class={rows === 1 && cols > 1 ? "pane line" : "pane"}>
      <p class="caption">
        {map.label}
        <small>{` ${rows}×${cols}`}</small>
      </p>
      <div class="room">
        <div
          class={painting ? "cells painting" : "cells"}
          style={`--aspect:${cols / rows}`}
          data-pane={name}
          role="application"
          aria-roledescription="map"
          aria-label={`${map.label}, ${rows} by ${cols}. Arrow keys move the traced cell.`}
          // biome-ignore lint/a11y/noNoninteractiveTabindex: it takes the arrow keys
          tabIndex={0}
          onPointerMove={move}
          onPointerDown={(event) => painting && move(event)}
          onPointerLeave={leave}
          onClick={(event) => painting || figure.pin(under(event))}
          onKeyDown={press}
        >
          <div class="picture" inert ref={host} />
          <Overlay figure={figure} map={map} />
          {useMemo(
            () => (
              <Print page={app.page} map={map} />
            ),
            [app, map],
          )}
        </div>
      </div>
    </div>
  )
}
