// Dragging a shifted picture.

import { useRef, useState } from "preact/hooks"
import type { Figure } from "../figure.ts"
import type { MapData, Settings } from "../types"

/** How many px a press may stray and still be a click. */
export const DRAG = 4

type Pointing = PointerEvent & { currentTarget: HTMLElement }

export function useDrag(figure: Figure, map: MapData) {
  const { lesson } = figure
  const held = useRef<{ x: number; y: number; from: Settings; moved: boolean } | null>(null)
  /** The picture as it was when the drag began. */
  const [ghost, setGhost] = useState<MapData | null>(null)
  const ways = map.side === "shifted" && map.node === 0 ? figure.shifts : []

  const grab = ({ clientX: x, clientY: y, button }: Pointing) => {
    held.current =
      ways.length && !button && !figure.quiz.veiled.value ? { x, y, from: lesson.settings.value, moved: false } : null
  }
  /** Returns whether the move was part of a drag, or of a scroll: a finger that sets out up or down is the page's. */
  const pull = (event: Pointing): boolean => {
    const start = held.current
    if (!start || !(event.buttons & 1)) return false
    const pixels = { right: event.clientX - start.x, down: map.shape[0] > 1 ? event.clientY - start.y : 0 }
    if (!start.moved && Math.hypot(pixels.right, pixels.down) <= DRAG) return false
    if (!start.moved && event.pointerType === "touch" && Math.abs(pixels.down) > Math.abs(pixels.right)) return true
    if (!start.moved) {
      start.moved = true
      event.currentTarget.setPointerCapture(event.pointerId)
      figure.hover(null)
      setGhost(map)
    }
    const cell = event.currentTarget.getBoundingClientRect().width / map.shape[1]
    const changes: Settings = {}
    for (const way of ways) {
      const now = Number(lesson.settings.value[way])
      let wanted = Number(start.from[way]) + Math.round(pixels[way] / cell)
      while (wanted !== now && !lesson.source.offers({ [way]: String(wanted) })) wanted -= Math.sign(wanted - now)
      if (wanted !== now) changes[way] = String(wanted)
    }
    if (Object.keys(changes).length) lesson.set(changes)
    return true
  }
  /** The browser has taken the gesture for a scroll after all. */
  const cancel = () => {
    const start = held.current
    if (start?.moved) lesson.set(Object.fromEntries(ways.map((way) => [way, start.from[way]])))
    setGhost(null)
  }
  return {
    draggable: ways.length > 0,
    ghost,
    grab,
    pull,
    cancel,
    drop: () => setGhost(null),
    wasDragged: () => held.current?.moved,
  }
}
