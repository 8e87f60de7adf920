// SVG paths, in cells.

import type { Shape } from "../trace/cells.ts"
import type { Region } from "../trace/region.ts"

export type Point = [x: number, y: number]

export function box(left: number, top: number, right: number, bottom: number): string {
  return `M${left} ${top}H${right}V${bottom}H${left}Z`
}

export function square(row: number, col: number, inset = 0): string {
  return box(col + inset, row + inset, col + 1 - inset, row + 1 - inset)
}

export function slash(row: number, col: number): string {
  return `M${col} ${row + 1}l1 -1`
}

export function ring(row: number, col: number): string {
  return `M${col + 0.1} ${row + 0.5}a.4 .4 0 1 0 .8 0a.4 .4 0 1 0 -.8 0`
}

export function polyline(points: Point[]): string {
  return `M${points.map(([x, y]) => `${x.toFixed(1)} ${y.toFixed(1)}`).join("L")}`
}

export function lattice([height, width]: Shape): string {
  let d = ""
  for (let row = 1; row < height; row++) d += `M0 ${row}H${width}`
  for (let col = 1; col < width; col++) d += `M${col} 0V${height}`
  return d
}

/** A shape on each cell that a mask holds. */
export function marked(
  mask: Float64Array | undefined,
  width: number,
  shape: (row: number, col: number) => string,
): string {
  let d = ""
  mask?.forEach((held, i) => {
    if (held) d += shape(Math.floor(i / width), i % width)
  })
  return d
}

export function filled(region: Region): string {
  let d = ""
  for (const row of region.lit.rows) {
    for (let col = region.left; col < region.right; col++) if (region.has(row, col)) d += square(row, col)
  }
  return d
}

/** The edges between lit and unlit cells, or just the box `around` them all. */
export function outline(region: Region | undefined, around: boolean): string {
  if (!region?.lit.box) return ""
  const [left, top, right, bottom] = region.lit.box
  if (around || region.lit.cells === (right - left) * (bottom - top)) return box(left, top, right, bottom)
  let d = ""
  for (let row = top; row <= bottom; row++) {
    for (let col = left; col <= right; col++) {
      if (region.has(row, col) !== region.has(row - 1, col)) d += `M${col} ${row}h1`
      if (region.has(row, col) !== region.has(row, col - 1)) d += `M${col} ${row}v1`
    }
  }
  return d
}
