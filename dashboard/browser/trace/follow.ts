// Follows the tables that Python made. It knows nothing of sizes, strides or padding.
// A test holds it equal to `core/reach.py`.

import type { GraphNode, Taps, Twin } from "../types"
import type { Place, Shape } from "./cells.ts"
import { Links, type Region, type Scratch } from "./region.ts"

/** Counts are only compared, and the deepest networks have more paths than a float can count from 1. */
export const ONE_PATH = 1e-300

type Way = "down" | "up"
const links = { down: new WeakMap<object, [Links, Links]>(), up: new WeakMap<object, [Links, Links]>() }

/** For each node up to `last`, a region that counts the paths between its cells and one cell of node `start`. */
export function follow(nodes: GraphNode[], start: number, { row, col }: Place, last: number, scratch: Scratch) {
  const paths = new Map([[start, scratch.region([col, row, col + 1, row + 1], ONE_PATH)]])
  const carry = (from: number, to: number, way: Way) => {
    const region = paths.get(from)
    const node = nodes[Math.max(from, to)]
    if (region) paths.set(to, through(node, nodes[from].shape, nodes[to].shape, region, way).plus(paths.get(to)))
  }
  for (let i = start; i > 0; i--) for (const source of nodes[i].inputs) carry(i, source, "down")
  for (let i = start + 1; i <= last; i++) {
    for (const source of nodes[i].inputs) if (source >= start) carry(source, i, "up")
  }
  return (node: number): Region => paths.get(node) ?? scratch.region([0, 0, 0, 0])
}

/** Carry counts across one layer. */
function through(node: GraphNode, from: Shape, to: Shape, region: Region, way: Way): Region {
  if (node.whole) {
    const total = region.counts.reduce((a, b) => a + b, 0)
    return region.scratch.region([0, 0, to[1], to[0]], total)
  }
  if (!node.axes) return region
  const along = ({ reads, count }: Taps, cells: number) => {
    const pairs = [...reads].flatMap((read, i): [number, number][] => {
      const unit = Math.floor(i / count)
      return read < 0 ? [] : [way === "down" ? [unit, read] : [read, unit]]
    })
    return new Links(pairs, cells)
  }
  const both = links[way].get(node) ?? [along(node.axes[0], from[0]), along(node.axes[1], from[1])]
  links[way].set(node, both)
  return region.along(...both)
}

/** Where the cells of a region lie in the twin of their map. */
export function carried(region: Region, { tables }: Twin): Region {
  if (!tables) return region
  const along = (table: Float64Array) =>
    new Links(
      [...table].flatMap((to, from): [number, number][] => (to < 0 ? [] : [[from, to]])),
      table.length,
    )
  const both = links.up.get(tables) ?? [along(tables[0]), along(tables[1])]
  links.up.set(tables, both)
  return region.along(...both)
}

export interface Tap {
  /** The cell that it reads, or -1. */
  read: number
  /** Where it lands, if on padding. */
  padding?: number
}

/** The taps of one unit along one axis. */
export function tapsOf(taps: Taps | undefined, unit: number): Tap[] {
  if (!taps) return [{ read: unit }]
  return Array.from({ length: taps.count }, (_, tap) => {
    const i = unit * taps.count + tap
    return { read: taps.reads[i], padding: taps.padding[i] }
  })
}

export interface Reading {
  /** Counted along the rows of the input; -1 off it. */
  index: number
  /** Null for a tap that has no say in the result. */
  value: number | null
}

/** What each tap of a unit reads from the map below, row by row. */
export function windowOf(node: GraphNode, unit: Place, values: Float64Array, width: number): Reading[][] {
  const cols = tapsOf(node.axes?.[1], unit.col)
  return tapsOf(node.axes?.[0], unit.row).map((row) =>
    cols.map((col) => {
      const index = row.read * width + col.read
      if (row.read >= 0 && col.read >= 0) return { index, value: values[index] }
      const exists = [row, col].every((tap) => tap.read >= 0 || tap.padding !== undefined)
      return { index: -1, value: exists && !node.operation?.ignores_padding ? 0 : null }
    }),
  )
}
