// The view from the side: one row of each map in the stack, and a line from each tap to its unit.

import {kept, patch} from "./dom.js";
import {box, polyline} from "./shapes.js";
import {cutRow} from "./stack.js";
import {tapsOf} from "./trace.js";

const MOST_LINES = 300 // past this a band reads better

export class SideView {
  constructor(figure) {
    Object.assign(this, {figure, size: [0, 0]})
    this.strips = kept(["div.strips", {}])
    this.lines = kept(["svg.lines", {}])
    this.element = kept(["div.side", {role: "img", "aria-label": "One row of each map, with lines from the taps to their units.", "data-view": "side"}, this.strips, this.lines])
    new ResizeObserver(([{contentRect: {width, height}}]) => {
      this.size = [width, height]
      this.light()
    }).observe(this.element)
  }

  update() {
    return ["div", {}, ["p.caption", {}, "From the side"], this.element]
  }

  /** Each map's row: where it lies, and which of its cells are lit. There is room at both ends for all padding. */
  layOut(trace) {
    const {planes} = this.figure.stack, [width, height] = this.size
    const overhang = Math.max(0, ...planes.flatMap(({axis}, i) => {
      const n = planes[i - 1]?.map.shape[1]
      return Object.values(axis?.padding ?? {}).map(at => (at < 0 ? -at : at + 1 - n) / n)
    }))
    const length = (width - 6) / (1 + 2 * overhang), left = (width - length) / 2
    const thick = Math.min(Math.max(length / planes[0].map.shape[1], 7), 16)
    return planes.map((plane, i) => {
      const across = plane.map.shape[1], row = cutRow(trace, plane.map), region = trace?.lit(plane.map.node)
      const lit = [...Array(across).keys()].filter(col => region?.has(row, col))
      const top = 3 + (height - thick - 6) * (1 - i / Math.max(planes.length - 1, 1))
      return {...plane, row, lit, top, bottom: top + thick, across, x: col => Math.round(10 * (left + col * length / across)) / 10}
    })
  }

  light() {
    if (!this.figure.stack.planes.length || !this.figure.traces || !this.size[0]) return
    const trace = this.figure.traces.get("original"), rows = this.layOut(trace)
    const paths = {cell: "", band: "", tap: "", padding: "", field: "", reach: "", unit: ""}
    patch(this.strips, rows.map(({x, top, bottom, across}) =>
      ["canvas", {width: across, height: 1, style: `left:${x(0)}px;top:${top}px;width:${x(across) - x(0)}px;height:${bottom - top}px`}]))
    rows.forEach((row, i) => {
      const {x, top, bottom, across, lit, map} = row
      copyRow(this.strips.children[i], row)
      paths.cell += box(x(0), top, x(across), bottom)
      for (let col = 1; col < across && across <= 32; col++) paths.cell += `M${x(col)} ${top}V${bottom}`
      const role = map.node > trace?.node ? "reach" : map.node === trace?.node && map.node > 0 ? "unit" : "field"
      for (const [first, last] of across <= 32 && lit.length < 16 ? lit.map(col => [col, col]) : runs(lit)) paths[role] += box(x(first), top, x(last + 1), bottom)
      if (i > 0 && lit.length) this.join(row, rows[i - 1], role === "reach", paths)
    })
    patch(this.lines, Object.entries(paths).map(([kind, d]) => [`path.${kind}`, {d: d || null, "data-mark": kind}]))
  }

  join(upper, lower, upwards, paths) {
    const {axis} = upper, below = new Set(lower.lit)
    if (!axis || upper.lit.length * axis.taps > MOST_LINES) {
      const edge = (row, y) => [[row.x(row.lit[0]), y], [row.x(row.lit.at(-1) + 1), y]]
      if (below.size) paths.band += polyline([...edge(upper, upper.bottom), ...edge(lower, lower.top).reverse()]) + "Z"
      return
    }
    for (const unit of upper.lit) {
      for (const {read, padding} of tapsOf(axis, unit)) {
        const col = padding ?? read
        if (padding === undefined ? !below.has(read) : upwards) continue
        paths.tap += polyline([[upper.x(unit + 0.5), upper.bottom], [lower.x(col + 0.5), lower.top]])
        if (padding !== undefined) paths.padding += box(lower.x(col), lower.top, lower.x(col + 1), lower.bottom)
      }
    }
  }
}

function copyRow(canvas, {sheet, map, row, across}) {
  if (canvas.map === map && canvas.row === row) return
  Object.assign(canvas, {map, row}).getContext("2d").drawImage(sheet.picture, 0, row, across, 1, 0, 0, across, 1)
}

function runs(sorted) {
  const found = []
  for (const value of sorted) {
    if (found.at(-1)?.[1] === value - 1) found.at(-1)[1] = value
    else found.push([value, value])
  }
  return found
}
