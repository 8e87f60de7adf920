// A flat map that answers to pointer, finger and keys.

import {ARROWS, clamp} from "./dom.js";
import {Sheet} from "./sheet.js";

export class Pane {
  constructor(figure, name, plot) {
    Object.assign(this, {figure, name, sheet: new Sheet(figure.app.page, {plot})})
    const cells = this.sheet.element
    Object.assign(cells, {tabIndex: 0, role: "application", ariaRoleDescription: "map"})
    cells.dataset.pane = name
    const listeners = {
      pointermove: event => this.move(event),
      pointerdown: event => this.painting && this.move(event),
      pointerleave: () => figure.hover(this.last = null),
      click: event => figure.pin(this.cellUnder(event)),
      keydown: event => this.press(event),
    }
    for (const [type, listener] of Object.entries(listeners)) cells.addEventListener(type, listener)
  }

  get painting() {
    return this.name === "original" && this.figure.app.brush != null && this.figure.app.paintable
  }

  tree() {
    const map = this.figure.maps.get(this.name), cells = this.sheet.element
    cells.hidden = !map
    cells.classList.toggle("painting", this.painting)
    cells.ariaLabel = map ? `${map.label}, ${map.shape.join(" by ")}. Arrow keys move the traced cell.` : ""
    if (map) this.sheet.show(map)
    const caption = map ? [map.label, ["small", {}, ` ${map.shape.join("×")}`]] : []
    return [map?.shape[0] === 1 && map.shape[1] > 1 ? "div.pane.line" : "div.pane", {}, ["p.caption", {}, ...caption], ["div.room", {}, cells]]
  }

  cellUnder({clientX, clientY}) {
    const {left, top, width, height} = this.sheet.element.getBoundingClientRect()
    return this.sheet.cellAt((clientX - left) / width, (clientY - top) / height)
  }

  move(event) {
    const cell = this.cellUnder(event)
    if (this.painting && event.buttons) this.paint(event.type === "pointermove" && this.last || cell, cell)
    this.last = cell
    if (event.pointerType !== "touch") this.figure.hover(cell)
  }

  /** Every cell on the way, so that a quick stroke leaves no gaps. */
  paint(from, to) {
    const {source, brush} = this.figure.app, steps = Math.max(Math.abs(to.row - from.row), Math.abs(to.col - from.col), 1)
    const cells = Array.from({length: steps + 1}, (_, i) => ["row", "col"].map(axis => Math.round(from[axis] + (to[axis] - from[axis]) * i / steps)))
    source.send({paint: cells, shade: brush})
  }

  press(event) {
    const step = ARROWS[event.key], [height, width] = this.sheet.map.shape
    const here = this.figure.nearestIn(this.sheet.map)
    if (step) {
      const [row, col] = [clamp(here.row + step[0], 0, height - 1), clamp(here.col + step[1], 0, width - 1)]
      this.figure.pin({pane: this.name, row, col})
    } else if (event.key === "Enter" || event.key === " ") {
      if (this.painting) this.paint(here, here)
      this.figure.pin(here)
    } else return
    event.preventDefault()
  }
}
