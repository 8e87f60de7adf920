// Runs the browser's tracing on the frames and cells given on standard input, for `tests/browser/test_tracing.py`.

import { json } from "node:stream/consumers"
import { Parts } from "../../../dashboard/browser/sources/wire.ts"
import { ONE_PATH, windowOf } from "../../../dashboard/browser/trace/follow.ts"
import { lightingOf, tracesOf } from "../../../dashboard/browser/trace/lighting.ts"
import { Scratch } from "../../../dashboard/browser/trace/region.ts"

const scratch = new Scratch()

function lit(scene, traces, map) {
  const { unit, region, role } = lightingOf(scene, traces, map)
  if (unit) return { role: "unit", cells: [[unit.row, unit.col, 1]] }
  if (!region) return null
  const cells = region.lit.rows.flatMap((row) =>
    Array.from({ length: region.width }, (_, i) => [row, region.left + i, region.at(row, region.left + i) / ONE_PATH]),
  )
  return { role, cells }
}

function traced(scene, cell) {
  scratch.reset()
  const traces = tracesOf(scene, cell, scratch)
  const { side, node } = scene.maps[cell.pane]
  const { inputs, operation } = scene.graph?.nodes[node] ?? {}
  const below = Object.values(scene.maps).find((map) => map.side === side && map.node === inputs?.[0])
  const taps = operation && below?.values && windowOf(scene.graph.nodes[node], cell, below.values, below.shape[1])
  return {
    maps: Object.fromEntries(Object.entries(scene.maps).map(([name, map]) => [name, lit(scene, traces, map)])),
    window: taps ? taps.flat().map(({ value }) => value) : null,
  }
}

const answers = (await json(process.stdin)).map(({ root, parts, figure, cells }) => {
  const scene = new Parts().frame(root, new Map(Object.entries(parts))).scenes[figure]
  return cells.map((cell) => traced(scene, cell))
})
process.stdout.write(JSON.stringify(answers))
