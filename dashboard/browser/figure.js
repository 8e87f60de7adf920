// One figure: which cell is traced, and what that lights in each of its views.

import {expand, kept, patch} from "./dom.js";
import {Pane} from "./pane.js";
import {lookUp, unitReadout} from "./readout.js";
import {Scratch} from "./region.js";
import {SideView} from "./side.js";
import {Stack} from "./stack.js";
import {carried, follow, twinOf} from "./trace.js";

const sameCell = (a, b) => a?.pane === b?.pane && a?.row === b?.row && a?.col === b?.col

export class Figure {
  constructor(app, name) {
    Object.assign(this, {app, name, maps: new Map(), panes: new Map(), hosts: new Map(), pinned: null, hovered: null})
    this.scratch = new Scratch()
  }

  /** The tags of a figure's body that belong to this figure. */
  get tags() {
    const pane = ({name}) => {
      if (!this.panes.has(name)) this.panes.set(name, new Pane(this, name, this.app.plot(name)))
      return this.panes.get(name).tree()
    }
    return {
      pane,
      sheet: pane,
      stack: () => (this.stack ??= new Stack(this)).update(),
      side: () => (this.side ??= new SideView(this)).update(),
      card: ({name}) => this.host(`card:${name}`, ["div", {}]),
      readout: ({kind}) => {
        const name = this.name === this.app.mainFigure ? kind : `${this.name}-${kind}`
        return this.host(kind, [`div.${kind}-readout`, {"data-readout": name, role: "status"}])
      },
    }
  }

  host(name, tree) {
    if (!this.hosts.has(name)) this.hosts.set(name, kept(tree))
    return this.hosts.get(name)
  }

  /** Take this figure's maps from a new frame. A traced cell keeps its place when its map changes size. */
  update(frame) {
    const old = this.maps
    this.maps = new Map()
    for (const [part, about] of Object.entries(frame)) {
      if (!part.startsWith("map:") || about.figure !== this.name) continue
      const name = part.slice(4), values = frame[`values:${name}`], before = old.get(name)
      this.maps.set(name, before?.about === about && before.values === values ? before : {...about, about, name, values})
    }
    this.shownNodes = new Set([...this.maps.values()].map(map => map.node))
    this.graph = frame[`graph:${this.name}`]
    const carry = cell => cell && this.maps.has(cell.pane) ? rescaled(cell, old.get(cell.pane), this.maps.get(cell.pane)) : null
    this.pinned = carry(this.pinned)
    this.hovered = carry(this.hovered)
  }

  get cell() {
    const start = this.app.frame[`start:${this.name}`]
    return this.hovered ?? this.pinned ?? (start && {pane: start[0], row: start[1], col: start[2]})
  }

  holds({pane, row, col}) {
    const shape = this.maps.get(pane)?.shape
    return Boolean(shape) && [row, col].every((at, axis) => Number.isInteger(at) && at >= 0 && at < shape[axis])
  }

  /** Where the keys start from in a map: the traced cell, its twin, or the same part of the picture. */
  nearestIn(map) {
    const cell = this.pinned ?? this.cell, from = this.maps.get(cell.pane), twin = twinOf(from, cell.row, cell.col)
    return twin?.pane === map.name ? twin : rescaled(cell, from, map)
  }

  hover(cell) {
    if (sameCell(cell, this.hovered)) return
    this.hovered = cell
    this.draw()
  }

  /** On a map whose cells stand for settings, such as shifts, pinning a cell applies them. */
  pin(cell) {
    const picks = cell && this.maps.get(cell.pane).picks
    if (picks) this.app.set({[picks[0].name]: picks[0].values[cell.row], [picks[1].name]: picks[1].values[cell.col]})
    else this.pinned = cell
    this.hovered = null
    this.draw()
    this.app.writeAddress()
  }

  mapAt(side, node) {
    return [...this.maps.values()].find(map => map.side === side && map.node === node)
  }

  draw() {
    const {cell} = this, map = this.maps.get(cell?.pane)
    this.traces = new Map()
    this.scratch.reset()
    for (const traced of map ? [cell, twinOf(map, cell.row, cell.col)] : []) {
      if (traced) this.traces.set(this.maps.get(traced.pane).side, this.trace(traced))
    }
    for (const {sheet} of this.panes.values()) if (this.maps.has(sheet.map?.name)) sheet.light(this.lighting(sheet.map))
    this.stack?.light()
    this.side?.light()
    const tags = {part: this.app.tags.part, slot: ({name}) => lookUp(this, map, cell, name)}
    for (const [name, host] of this.hosts) {
      const tree = name === "summary" ? map?.summary ?? this.app.frame[`summary:${this.name}`]
        : !map ? null
        : name === "unit" ? unitReadout(this, map, cell)
        : this.app.frame[name]?.[cell.row * map.shape[1] + cell.col]
      patch(host, [expand(tree, tags)])
    }
    if (map && !sameCell(cell, this.told)) this.app.source.point(this.name, this.told = cell)
  }

  /** `lit(node)` is the region of that node which the cell reads or reaches. A twin in the same place shares it. */
  trace(cell) {
    const map = this.maps.get(cell.pane), [first] = this.traces.values()
    const shared = first?.row === cell.row && first.col === cell.col
    const lit = shared ? first.lit : this.graph ? follow(this.graph.nodes, map.node, cell, this.shownNodes, this.scratch) : () => null
    return {...cell, map, node: map.node, lit}
  }

  /** What to draw on one map. */
  lighting(map) {
    const trace = this.traces.get(map.side), shade = this.graph?.shade
    if (!trace) return {ghost: map.node === 0 && this.ghost(map)}
    if (map.node > trace.node) return {lit: trace.lit(map.node), role: "reach"}
    if (map.node === trace.node) return {unit: trace, role: "field", lit: map.node === 0 && trace.lit(0)}
    const lighting = {lit: trace.lit(map.node), role: "field", shade}
    if (map.node > 0) return lighting
    const [[top, bottom], [left, right]] = this.graph.nodes[trace.node].spans.map((ends, axis) => ends.map(end => end[axis ? trace.col : trace.row]))
    const winner = trace.map.winners?.[trace.row * trace.map.shape[1] + trace.col]
    return {...lighting, winner, span: this.app.frame.planes && top !== null && left !== null && [left, top, right + 1, bottom + 1]}
  }

  /** With no twin to trace: where the traced window's pixels lie in the other picture. */
  ghost(map) {
    const [trace] = this.traces.values()
    return trace?.node > 0 && map.twin && carried(trace.lit(0), this.maps.get(map.twin.map))
  }
}

function rescaled(cell, from, to) {
  const [row, col] = [cell.row, cell.col].map((at, axis) => Math.floor((at + 0.5) * to.shape[axis] / from.shape[axis]))
  return {pane: to.name, row, col}
}
