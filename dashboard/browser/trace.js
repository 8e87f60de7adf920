// Follows the tables that Python made. It knows nothing of sizes, strides or padding.

import {OUTLINED_SIDE} from "./shapes.js";
import {Links} from "./region.js";

const ONE_PATH = 1e-300 // counts are only compared, and the deepest networks have more paths than a float can count from 1

/** For each wanted node, a region that counts the paths between its cells and one cell of node `start`. */
export function follow(nodes, start, {row, col}, wanted, scratch) {
  const paths = new Map([[start, scratch.region(col, row, col + 1, row + 1, ONE_PATH)]]), later = new Map(paths)
  for (let i = start; i > 0; i--) {
    if (!paths.has(i)) continue
    for (const source of nodes[i].inputs) paths.set(source, through(nodes[i], nodes[source], paths.get(i), "down").plus(paths.get(source)))
    if (!wanted.has(i)) paths.delete(i)
  }
  for (let i = start + 1, last = Math.max(...wanted); i <= last; i++) {
    for (const source of nodes[i].inputs) {
      if (later.has(source)) later.set(i, through(nodes[i], nodes[source], later.get(source), "up").plus(later.get(i)))
    }
  }
  return node => ((node > start ? later : paths).get(node) ?? scratch.region(0, 0, 0, 0)).surveyed()
}

/** Carry counts across one layer: down from `node` to `source`, or up. */
function through(node, source, region, way) {
  const [from, to] = way === "down" ? [node, source] : [source, node]
  if (node.whole) return region.scratch.region(0, 0, to.shape[1], to.shape[0], region.counts.reduce((a, b) => a + b, 0))
  if (!node.axes) return region
  node[way] ??= node.axes.map(({reads, taps}, axis) => {
    const pairs = reads.flatMap((read, i) => read < 0 ? [] : [[Math.floor(i / taps), read]])
    return new Links(way === "down" ? pairs : pairs.map(pair => pair.reverse()), from.shape[axis])
  })
  return region.along(...node[way])
}

/** Where the pixels of a region of `map` lie in the other picture. */
export function carried(region, {twin, shape}) {
  twin.links ??= twin.tables.map((table, axis) => new Links(table.flatMap((to, from) => to < 0 ? [] : [[from, to]]), shape[axis]))
  if (!region.box || Math.max(...shape) <= OUTLINED_SIDE) return region.along(...twin.links).surveyed()
  const [rows, cols] = twin.links.map((links, axis) => links.reach(region.box[1 - axis], region.box[3 - axis]))
  return {box: [cols[0], rows[0], cols[1], rows[1]]}
}

/** The taps of one unit along one axis: the cell that each reads, or where it lands on padding. */
export function tapsOf(axis, unit) {
  if (!axis) return [{read: unit}]
  return Array.from({length: axis.taps}, (_, tap) => {
    const i = unit * axis.taps + tap
    return {read: axis.reads[i], padding: axis.padding[i]}
  })
}

/** The cell of the other picture's map that pairs with this one, if any. */
export function twinOf(map, row, col) {
  if (!map.twin) return null
  const [r, c] = map.twin.tables ? [map.twin.tables[0][row], map.twin.tables[1][col]] : [row, col]
  return r < 0 || c < 0 ? null : {pane: map.twin.map, row: r, col: c}
}
