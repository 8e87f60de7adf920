// Cells, and where they lie in other maps.

import type { Cell, MapData, Scene } from "../types"

export type Shape = [rows: number, cols: number]

export interface Place {
  row: number
  col: number
}

/** A cell with the shape that its map had then. It keeps both, so that it cannot drift as the map changes size. */
export interface Pin extends Cell {
  shape: Shape
}

export const ARROWS: Record<string, [down: number, right: number] | undefined> = {
  ArrowLeft: [0, -1],
  ArrowRight: [0, 1],
  ArrowUp: [-1, 0],
  ArrowDown: [1, 0],
}

export const clamp = (value: number, low: number, high: number) => Math.min(Math.max(value, low), high)
export const indexOf = ({ row, col }: Place, map: MapData) => row * map.shape[1] + col

/** A step away, as far as the map goes. */
export function nudged({ pane, row, col }: Cell, [down, right]: [number, number], { shape }: MapData): Cell {
  return { pane, row: clamp(row + down, 0, shape[0] - 1), col: clamp(col + right, 0, shape[1] - 1) }
}

export function sameCell(a?: Cell | null, b?: Cell | null): boolean {
  return a?.pane === b?.pane && a?.row === b?.row && a?.col === b?.col
}

export function mapNamed(scene: Scene | undefined, name: string): MapData | undefined {
  return scene && Object.hasOwn(scene.maps, name) ? scene.maps[name] : undefined
}

/** Null unless the scene has this cell. */
export function pinAt(scene: Scene | undefined, { pane, row, col }: Cell): Pin | null {
  const shape = mapNamed(scene, pane)?.shape
  return shape && row >= 0 && col >= 0 && row < shape[0] && col < shape[1] ? { pane, row, col, shape } : null
}

/** Where a pin lies in this scene. */
export function placed(scene: Scene | undefined, pin?: Pin | null): Cell | null {
  const map = pin && mapNamed(scene, pin.pane)
  return map ? { pane: pin.pane, ...rescaled(pin, pin.shape, map.shape) } : null
}

/** The same part of a map of another size. An edge stays an edge. */
export function rescaled({ row, col }: Place, from: Shape, to: Shape): Place {
  const along = (at: number, old: number, now: number) => {
    if (old > 1 && (at === 0 || at === old - 1)) return at === 0 ? 0 : now - 1
    return Math.floor(((at + 0.5) * now) / old)
  }
  return { row: along(row, from[0], to[0]), col: along(col, from[1], to[1]) }
}

/** The cell at a place given as shares of a map's width and height. */
export function cellAt(pane: string, [rows, cols]: Shape, x: number, y: number): Cell {
  return { pane, row: clamp(Math.floor(y * rows), 0, rows - 1), col: clamp(Math.floor(x * cols), 0, cols - 1) }
}

/** The cell of the other picture's map that pairs with this one, if any. */
export function twinOf({ twin }: MapData, place: Place): Cell | null {
  if (!twin) return null
  const row = twin.tables ? twin.tables[0][place.row] : place.row
  const col = twin.tables ? twin.tables[1][place.col] : place.col
  return row < 0 || col < 0 ? null : { pane: twin.map, row, col }
}

/** Every cell on the way from one to another, so that a quick stroke leaves no gaps. */
export function between(from: Place, to: Place): Place[] {
  const steps = Math.max(Math.abs(to.row - from.row), Math.abs(to.col - from.col), 1)
  return Array.from({ length: steps + 1 }, (_, i) => ({
    row: Math.round(from.row + ((to.row - from.row) * i) / steps),
    col: Math.round(from.col + ((to.col - from.col) * i) / steps),
  }))
}
