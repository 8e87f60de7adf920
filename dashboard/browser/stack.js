// The view from above: maps floating over one another. It is a parallel projection, so each map is a plain 2-D transform.

import {ARROWS, clamp, kept, patch} from "./dom.js";
import {polyline} from "./shapes.js";
import {Sheet} from "./sheet.js";

const SHEET_SIDE = 256 // px, before the transform
const DRAG = 4 // px that a press may stray and still be a click

export class Stack {
  constructor(figure) {
    Object.assign(this, {figure, sheets: new Map(), planes: [], turn: -0.42, tilt: null, size: [0, 0]})
    this.deck = kept(["div.deck", {}])
    this.lines = kept(["svg.lines", {"aria-hidden": "true"}])
    this.element = kept(["div.stack", {
      tabindex: 0, role: "application", "data-view": "above", "aria-label": "The view from above. Drag, or use the arrow keys, to turn it.",
      onpointerdown: event => this.grab(event), onpointermove: event => this.move(event), onpointerup: event => this.drop(event),
      onpointercancel: () => this.held = null, onpointerleave: () => figure.hover(null), onkeydown: event => this.press(event),
    }, this.deck, this.lines])
    new ResizeObserver(([{contentRect}]) => {
      this.size = [contentRect.width, contentRect.height]
      this.place()
    }).observe(this.element)
  }

  update() {
    const {app, maps} = this.figure, old = this.sheets
    this.planes = (app.frame.planes ?? []).map(plane => {
      const sheet = old.get(plane.map) ?? new Sheet(app.page, {detailed: false}), map = maps.get(plane.map)
      const [height, width] = map.shape.map(n => SHEET_SIDE * n / Math.max(...map.shape))
      sheet.show(map)
      sheet.element.dataset.plane = plane.map
      Object.assign(sheet.element.style, {width: `${width}px`, height: `${height}px`})
      return {...plane, sheet, map, width, height}
    })
    this.sheets = new Map(this.planes.map(({map, sheet}) => [map.name, sheet]))
    patch(this.deck, [...this.sheets.values()].map(sheet => sheet.element))
    this.place(false)
    return this.element
  }

  /** Until it is turned by hand, a tall stack is seen from lower down. */
  get tilted() {
    return this.tilt ?? (this.planes.length > 3 ? 0.38 : 0.5)
  }

  /** Fit the maps into the view. Two never overlap; more may, a little. */
  place(draw = true) {
    const [width, height] = this.size, count = this.planes.length, squash = Math.sin(this.tilted)
    const apart = count > 2 ? 0.68 : 1
    const diagonal = Math.min(width - 110, (height - 16) / (squash * (1 + (count - 1) * apart)))
    const scale = Math.max(diagonal, 0) / Math.SQRT2 / SHEET_SIDE, reach = (height - 16 - diagonal * squash) / 2
    this.planes.forEach((plane, i) => {
      const y = height / 2 + (count > 1 ? reach * (1 - 2 * i / (count - 1)) : 0)
      plane.matrix = new DOMMatrix().translate((width - 70) / 2, y).scale(scale, scale * squash)
        .rotate(this.turn * 180 / Math.PI).translate(-plane.width / 2, -plane.height / 2)
      plane.sheet.element.style.transform = plane.matrix
      plane.label = [width - 4, y]
    })
    if (draw) this.drawLines()
  }

  light() {
    for (const {sheet, map} of this.planes) sheet.light(this.figure.lighting(map))
    this.drawLines()
  }

  /** The rays between what is lit on neighbouring maps, and the sheet where the side view cuts. */
  drawLines() {
    const trace = this.figure.traces?.get("original"), {planes} = this
    const at = (plane, x, y) => {
      const point = plane.matrix.transformPoint({x: x * plane.width / plane.map.shape[1], y: y * plane.height / plane.map.shape[0]})
      return [point.x, point.y]
    }
    const corners = planes.map(plane => {
      const [left, top, right, bottom] = trace?.lit(plane.map.node).box ?? []
      return left === undefined ? null : [[left, top], [right, top], [right, bottom], [left, bottom]].map(corner => at(plane, ...corner))
    }).filter(Boolean)
    const rays = corners.slice(1).flatMap((upper, i) => upper.map((point, k) => polyline([point, corners[i][k]])))
    const ends = planes.map(plane => [0, plane.map.shape[1]].map(x => at(plane, x, cutRow(trace, plane.map) + 0.5)))
    patch(this.lines, [
      ["path.cut", {d: ends.length ? polyline([...ends.map(end => end[0]), ...ends.map(end => end[1]).reverse()]) + "Z" : null}],
      ["path.rays", {d: rays.join("") || null}],
      ...planes.flatMap(({map, label: [x, y]}) => [["text", {x, y}, map.short ?? map.label], ["text.size", {x, y: y + 15}, map.shape.join("×")]]),
    ])
  }

  cellUnder({clientX, clientY}) {
    const {left, top} = this.element.getBoundingClientRect()
    for (const {matrix, width, height, sheet} of this.planes.toReversed()) {
      const {x, y} = matrix.inverse().transformPoint({x: clientX - left, y: clientY - top})
      if (x >= 0 && x < width && y >= 0 && y < height) return sheet.cellAt(x / width, y / height)
    }
    return null
  }

  grab(event) {
    this.held = {x: event.clientX, y: event.clientY, turn: this.turn, tilt: this.tilted, dragged: false}
    this.element.setPointerCapture(event.pointerId)
  }

  move(event) {
    const {held} = this
    if (!held) return this.figure.hover(this.cellUnder(event))
    const across = event.clientX - held.x, down = event.clientY - held.y
    held.dragged ||= Math.hypot(across, down) > DRAG
    if (held.dragged) this.look(held.turn - across / 140, held.tilt + down / 240)
  }

  drop(event) {
    const cell = this.held && !this.held.dragged && this.cellUnder(event)
    this.held = null
    if (cell) this.figure.pin(cell)
  }

  press(event) {
    const step = ARROWS[event.key]
    if (!step) return
    event.preventDefault()
    this.look(this.turn - step[1] / 8, this.tilted + step[0] / 12)
  }

  look(turn, tilt) {
    Object.assign(this, {turn, tilt: clamp(tilt, 0.2, 1.3)})
    this.place()
  }
}

/** The row of a map that the side view shows: the middle one of those that are lit. */
export function cutRow(trace, map) {
  const rows = trace?.lit(map.node).rows
  return rows?.length ? rows[Math.floor((rows.length - 1) / 2)] : Math.floor(map.shape[0] / 2)
}
