// The traced cell in words and numbers. Every result is looked up; only a tap times its weight is worked out here.

import {counted, figures} from "./dom.js";
import {tapsOf, twinOf} from "./trace.js";

const MOST_TAPS = 121
const place = ({row, col}) => `row ${row}, column ${col}`
const valueAt = (map, {row, col}) => map.values[row * map.shape[1] + col]
const shown = (map, cell) => figures(valueAt(map, cell), map.scale[0] === "signed")
const times = (a, b) => figures(Number((a * b).toPrecision(6)))

/** The text of a slot. */
export function lookUp(figure, map, cell, name) {
  const {lit} = figure.traces.get(map.side)
  switch (name) {
    case "twin": return place(twinOf(map, cell.row, cell.col))
    case "product": return figures(Number((valueAt(map, cell) * valueAt(figure.maps.get(map.twin.map), cell)).toPrecision(3)))
    case "pixels": return counted(lit(0).cells, "pixel")
    case "readers": {
      const output = figure.maps.get(figure.app.frame[`start:${figure.name}`][0])
      return counted(lit(output.node).cells, "unit") + (output.short ? ` of ${output.short}` : "")
    }
    default: return shown(figure.maps.get(name), cell)
  }
}

export function unitReadout(figure, map, cell) {
  const index = cell.row * map.shape[1] + cell.col, isPixel = map.node === 0 && figure.graph
  const note = map.notes?.[map.letters?.[index] ?? index] ?? map.note ?? (isPixel && !map.summary && ["span", {}, "It reaches ", ["slot", {name: "readers"}], "."])
  const value = map.values && !map.captions ? `: ${shown(map, cell)}` : ""
  const traces = [...figure.traces.values()].sort((a, b) => b.map.side.localeCompare(a.map.side))
  return ["div", {},
    ["p", {}, ["strong.traced", {}, map.picks && figure.name !== "maps" ? "" : `${map.label}, ${place(cell)}${value}.`], " ", note],
    ["div.sums", {}, ...traces.map(trace => arithmetic(figure, trace))],
  ]
}

function arithmetic(figure, trace) {
  const node = figure.graph?.nodes[trace.node], operation = node?.operation
  const inputs = node?.inputs.map(input => figure.mapAt(trace.map.side, input))
  if (!operation || !inputs.every(input => input?.values)) return null
  const [rows, cols] = [trace.row, trace.col].map((unit, axis) => tapsOf(node.axes?.[axis], unit))
  if (rows.length * cols.length > MOST_TAPS) return null
  const winner = trace.map.winners?.[trace.row * trace.map.shape[1] + trace.col]

  const read = input => rows.flatMap(row => cols.map(col => {
    if (row.read >= 0 && col.read >= 0) {
      const index = row.read * input.shape[1] + col.read
      return {value: input.values[index], style: index === winner ? ".read.won" : ".read"}
    }
    const exists = [row, col].every(tap => tap.read >= 0 || tap.padding !== undefined)
    return {value: exists && !operation.ignores_padding ? 0 : null, style: ".padding"}
  }))
  const grid = (label, cells) => ["div.grid", {style: `--across:${cols.length}`}, ["span.unseen", {}, ` ${label}: `],
    ...cells.map(([text, style = ""]) => [`span${style}`, {}, `${text} `])]
  const windowOf = input => grid("reads", read(input).map(({value, style}) => [value === null ? "·" : figures(value), style]))
  const sign = text => ["span.sign", {}, text]

  const steps = inputs.flatMap((input, i) => [i > 0 && sign("+"), windowOf(input)])
  if (operation.weights) {
    const products = read(inputs[0]).map(({value}, i) => [value === null ? "·" : times(value, operation.weights[i])])
    steps.push(sign("×"), grid("weights", operation.weights.map(weight => [times(weight, 1)])), sign("="), grid("products", products))
  }
  const elsewhere = trace.row !== figure.cell.row || trace.col !== figure.cell.col
  const title = `${trace.map.label}${elsewhere ? `, ${place(trace)}` : ""}${inputs[0].node ? `, from ${inputs[0].label}` : ""}`
  return [`div.sum${cols.length > 3 ? ".wide" : ""}${trace.pane === figure.cell.pane ? "" : ".twin"}`, {},
    ["p.caption", {}, title],
    ["div.working", {}, ...steps, ["p.result", {}, ["small", {}, ` ${operation.name} = `], ["strong", {}, shown(trace.map, trace)]]],
  ]
}
