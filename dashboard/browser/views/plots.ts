// The HoloViews panes. Python draws them, except for frames that are stored or were fetched ahead, and for curves that
// follow the pointer.

import type { Cells, Model, Plot } from "../sources/panel.ts"
import type { Frame, MapData, Setup } from "../types"

export interface Lines {
  xs: number[]
  ys: Float64Array[]
  across: [start: number, end: number]
  up: [start: number, end: number]
}

export class Plots {
  private readonly setup: Setup
  private readonly hosts = new Map<number, HTMLElement>()
  /** By exhibit: the frames that came before there were plots to paint. */
  private readonly unpainted = new Map<number, Frame>()
  private model?: Model

  constructor(setup: Setup) {
    this.setup = setup
  }

  /** Use this session's plots from now on. */
  adopt(model: Model): void {
    this.model = model
    for (const [place, host] of this.hosts) host.replaceChildren(model.get_child("panes")[place])
    for (const [exhibit, frame] of this.unpainted) this.paint(exhibit, frame)
    this.unpainted.clear()
  }

  place(exhibit: number, name: string, host: HTMLElement): void {
    const place = this.placeOf(exhibit, name)
    this.hosts.set(place, host)
    if (this.model) host.replaceChildren(this.model.get_child("panes")[place])
  }

  paint(exhibit: number, frame: Frame): void {
    if (!this.model) this.unpainted.set(exhibit, frame)
    const maps: Record<string, MapData> = Object.assign({}, ...Object.values(frame.scenes).map((scene) => scene.maps))
    this.model?.panes.forEach((plot, i) => {
      const [owner, name] = this.setup.panes[i]
      if (owner === exhibit && maps[name]) this.paintMap(plot, maps[name])
    })
  }

  plot(exhibit: number, name: string, { xs, ys, across, up }: Lines): void {
    const plot = this.model?.panes[this.placeOf(exhibit, name)]
    if (!plot) return
    const [{ data_source: source }] = plot.renderers
    plot.x_range.setv({ start: across[0], end: across[1] })
    plot.y_range.setv({ start: up[0], end: up[1] })
    if (String([source.data.xs?.[0], source.data.ys]) === String([xs, ys])) return
    source.data = { ...source.data, xs: ys.map(() => xs), ys }
  }

  private placeOf(exhibit: number, name: string): number {
    return this.setup.panes.findIndex((pane) => pane[0] === exhibit && pane[1] === name)
  }

  private paintMap(plot: Plot, { shape, scale, values = new Float64Array(shape[0] * shape[1]) }: MapData): void {
    const [{ data_source: source, glyph }] = plot.renderers
    const [colours, low, high] = scale
    const [old] = source.data.image ?? []
    glyph.color_mapper.setv({ palette: this.setup.rules.scales[colours], low, high })
    if (String(old.shape) === String(shape) && old.every((value, at) => value === values[at])) return
    const BokehArray = old.constructor as new (values: Float64Array, shape: number[]) => Cells
    source.data = { image: [new BokehArray(values, shape)] }
  }
}
