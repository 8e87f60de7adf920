// What a traced cell lights on each map of its scene.

import type { Cell, MapData, Scene } from "../types"
import { indexOf, type Place, twinOf } from "./cells.ts"
import { carried, follow, tapsOf } from "./follow.ts"
import type { Box, Region, Scratch } from "./region.ts"

export interface Trace extends Cell {
  map: MapData
  /** The region of a node that the cell reads or reaches. */
  region(node: number): Region
}

/** The cell's, and its twin's in the other picture. */
export type Traces = Partial<Record<MapData["side"], Trace>>

export interface Lighting {
  unit?: Place
  region?: Region
  role?: "field" | "reach"
  shade?: boolean
  span?: Box
  /** Counted along the rows. */
  winner?: number
  /** With no twin to trace: where the traced window's pixels lie in this picture. */
  ghost?: Region
  /** The traced unit's taps that land on this map's ring of padding. */
  padding?: Place[]
  /** Where the traced unit or its window begins, so that a move can glide. */
  corner?: Place
}

export function tracesOf(scene: Scene, cell: Cell, scratch: Scratch): Traces {
  const last = Math.max(...Object.values(scene.maps).map((map) => map.node))
  const regions = (from: Cell): Trace["region"] =>
    follow(scene.graph?.nodes ?? [], scene.maps[from.pane].node, from, scene.graph ? last : 0, scratch)
  const own: Trace = { ...cell, map: scene.maps[cell.pane], region: regions(cell) }
  const twin = twinOf(own.map, cell)
  if (!twin) return { [own.map.side]: own }
  const map = scene.maps[twin.pane]
  const alike = twin.row === cell.row && twin.col === cell.col && map.node === own.map.node
  return { [map.side]: { ...twin, map, region: alike ? own.region : regions(twin) }, [own.map.side]: own }
}

export function lightingOf(scene: Scene, traces: Traces, map: MapData): Lighting {
  const trace = traces[map.side]
  if (!trace) return { ghost: ghostOn(scene, traces.original ?? traces.shifted, map) }
  const { node } = trace.map
  if (map.node > node) return { region: trace.region(map.node), role: "reach" }
  if (map.node === node)
    return { unit: trace, corner: trace, role: "field", region: node || !scene.graph ? undefined : trace.region(0) }
  const lighting: Lighting = { region: trace.region(map.node), role: "field", shade: scene.graph?.shade }
  if (map.node > 0) return lighting
  const span = spanOf(scene, trace)
  return {
    ...lighting,
    winner: trace.map.winners?.[indexOf(trace, trace.map)],
    span: scene.planes.length ? span : undefined, // only figures with a stack show it
    padding: map.ring && onPadding(scene, trace),
    corner: span && { row: span[1], col: span[0] },
  }
}

function onPadding({ graph }: Scene, { map, row, col }: Trace): Place[] {
  const node = graph?.nodes[map.node]
  if (!node?.inputs.includes(0)) return []
  const landings = (axis: 0 | 1, unit: number) =>
    tapsOf(node.axes?.[axis], unit).filter(({ read, padding }) => read >= 0 || padding !== undefined)
  return landings(0, row).flatMap((down) =>
    landings(1, col).flatMap((across) =>
      down.read >= 0 && across.read >= 0 ? [] : { row: down.padding ?? down.read, col: across.padding ?? across.read },
    ),
  )
}

function ghostOn(scene: Scene, trace: Trace | undefined, map: MapData): Region | undefined {
  const back = map.node === 0 && map.twin && scene.maps[map.twin.map].twin
  return back && trace?.map.node ? carried(trace.region(0), back) : undefined
}

function spanOf(scene: Scene, { map, row, col }: Trace): Box | undefined {
  if (!scene.graph) return undefined
  const [rows, cols] = scene.graph.nodes[map.node].spans
  const span: Box = [cols[col], rows[row], cols[map.shape[1] + col] + 1, rows[map.shape[0] + row] + 1]
  return span.some(Number.isNaN) ? undefined : span
}

/** The row of a map that the side view shows: the middle one of those that are lit. */
export function cutRow(trace: Trace | undefined, map: MapData): number {
  const rows = trace?.region(map.node).lit.rows
  return rows?.length ? rows[Math.floor((rows.length - 1) / 2)] : Math.floor(map.shape[0] / 2)
}
