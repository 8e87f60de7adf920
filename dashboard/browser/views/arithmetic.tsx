// A traced unit's window, weights and result. The result is looked up; only taps times weights are worked out here.

import type { Figure } from "../figure.ts"
import { indexOf, type Place } from "../trace/cells.ts"
import { type Reading, windowOf } from "../trace/follow.ts"
import type { Trace } from "../trace/lighting.ts"
import type { MapData } from "../types"
import { rounded, spelled } from "../words.ts"

const MOST_TAPS = 121

export const placeOf = ({ row, col }: Place) => `row ${row}, column ${col}`
export const valueAt = (map: MapData, place: Place) => map.values?.[indexOf(place, map)] ?? Number.NaN
export const shownAt = (map: MapData, place: Place) => spelled(valueAt(map, place), map.scale[0] === "signed")

const sign = (text: string) => <span class="sign">{text}</span>

export function arithmetic(figure: Figure, trace: Trace, pointed: Trace) {
  const { graph, maps } = figure.scene.value
  const node = graph?.nodes[trace.map.node]
  if (!node?.operation || (node.axes && node.axes[0].count * node.axes[1].count > MOST_TAPS)) return null
  const below = node.inputs.map((i) =>
    Object.values(maps).filter((map) => map.side === trace.map.side && map.node === i),
  )
  if (below.some((channels) => !channels[0]?.values)) return null
  const windows = below.flat().flatMap(({ values, shape }) => (values ? [windowOf(node, trace, values, shape[1])] : []))

  const { name, weights } = node.operation
  const across = windows[0][0].length
  const winner = trace.map.winners?.[indexOf(trace, trace.map)]
  const styleOf = ({ index }: Reading) => (index < 0 ? "padding" : index === winner ? "read won" : "read")
  const grid = (label: string, numbers: (number | null)[], styles: string[] = []) => (
    <div class={`grid ${label}`} style={`--across:${across}`}>
      <span class="unseen">{` ${label}: `}</span>
      {numbers.map((number, i) => (
        <span
          class={styles[i]}
        >{`${number === null ? "·" : label === "reads" ? spelled(number) : rounded(number, 6)} `}</span>
      ))}
    </div>
  )
  const terms = windows.map((window, channel) => {
    const taps = window.flat()
    const read = grid(
      "reads",
      taps.map(({ value }) => value),
      taps.map(styleOf),
    )
    if (!weights) return [channel > 0 && sign("+"), read]
    const own = [...weights.subarray(channel * taps.length, (channel + 1) * taps.length)]
    const products = taps.map(({ value }, i) => (value === null ? null : value * own[i]))
    if (windows.length === 1) return [read, sign("×"), grid("weights", own), sign("="), grid("products", products)]
    const sum = products.reduce((total: number, product) => total + (product ?? 0), 0)
    return [
      channel > 0 && sign("+"),
      <div class="channel">
        {[read, sign("×"), grid("weights", own)]}
        <small>{`${below[0][channel].label}: ${rounded(sum, 6)} `}</small>
      </div>,
    ]
  })
  const elsewhere = trace.row !== pointed.row || trace.col !== pointed.col ? `, ${placeOf(trace)}` : ""
  return (
    <div class={`sum${across > 3 ? " wide" : ""}${trace === pointed ? "" : " twin"}`}>
      <p class="caption">{trace.map.label + elsewhere + (below[0][0].node ? `, from ${below[0][0].label}` : "")}</p>
      <div class="working">
        {terms}
        <p class="result">
          <small>{` ${name} = `}</small>
          <strong>{shownAt(trace.map, trace)}</strong>
        </p>
      </div>
    </div>
  )
}
