// The HoloViews panes. Python draws them, except for frames that are stored or were fetched ahead, and for curves that
// follow the pointer.

import type { Cells, Model, Plot, View } from "../sources/panel.ts"
import type { Frame, MapData, Rules } from "../types"

export interface Lines {
  xs: number[]
  ys: Float64Array[]
  across: [start: number, end: number]
  up: [start: number, end: number]
}

export class Plots {
  private readonly rules: Rules
  /** By the plot's name, and likewise the next. */
  private readonly hosts = new Map<string, HTMLElement>()
  /** What to paint once a plot is on the page. */
  private readonly unpainted = new Map<string, (plot: Plot) => void>()
  private model?: Model
  private view?: View
  private due = false

  constructor(rules: Rules) {
    this.rules = rules
  }

  /** Use this session's plots from now on, and any that it adds. Panel would render the whole page again for those. */
  adopt(model: Model, view: View): void {
    this.model = model
    this.view = view
    view._update_children_pass = async () => {
      await view.build_child_views()
      view.update_layout()
      this.mount()
    }
    // When the page's size changes by under a pixel, Panel takes note of its plots' new sizes but does not redraw them.
    model.on("resize", () => view.compute_layout())
    this.mount()
  }

  place(exhibit: number, name: string, host: HTMLElement): void {
    this.hosts.set(`${exhibit}/${name}`, host)
    if (!this.due) queueMicrotask(() => this.mount())
    this.due = true
  }

  paint(exhibit: number, frame: Frame): void {
    for (const [name, map] of Object.values(frame.scenes).flatMap((scene) => Object.entries(scene.maps))) {
      this.whenPlaced(`${exhibit}/${name}`, (plot) => this.paintMap(plot, map))
    }
  }

  /** This frame's images come from HoloViews, so any older ones that are waiting to be painted must not be. */
  leaveToPython(exhibit: number, frame: Frame): void {
    for (const name of Object.values(frame.scenes).flatMap((scene) => Object.keys(scene.maps))) {
      this.unpainted.delete(`${exhibit}/${name}`)
    }
  }

  plot(exhibit: number, name: string, { xs, ys, across, up }: Lines): void {
    this.whenPlaced(`${exhibit}/${name}`, ({ renderers: [{ data_source: source }], x_range, y_range }) => {
      x_range.setv({ start: across[0], end: across[1] })
      y_range.setv({ start: up[0], end: up[1] })
      if (String([source.data.xs?.[0], source.data.ys]) === String([xs, ys])) return
      source.data = { ...source.data, xs: ys.map(() => xs), ys }
    })
  }

  private whenPlaced(name: string, paint: (plot: Plot) => void): void {
    const plot = this.model?.panes.find((each) => each.name === name)
    if (plot && this.hosts.get(name)?.firstChild) paint(plot)
    else this.unpainted.set(name, paint)
  }

  private mount(): void {
    const elements = this.model?.get_child("panes") ?? []
    this.due = false
    const arrived = this.model?.panes.filter((plot, i) => {
      const host = this.hosts.get(plot.name)
      if (!host || !elements[i] || host.firstChild === elements[i]) return false
      this.unpainted.get(plot.name)?.(plot)
      this.unpainted.delete(plot.name)
      host.replaceChildren(elements[i])
      return true
    })
    if (!arrived?.length) return
    this.view?.update_layout() // drawing one plot measures them all
    this.view?.render_children()
  }

  private paintMap(plot: Plot, { shape, scale, values = new Float64Array(shape[0] * shape[1]) }: MapData): void {
    const [{ data_source: source, glyph }] = plot.renderers
    const [colours, low, high] = scale
    const [old] = source.data.image ?? []
    glyph.color_mapper.setv({ palette: this.rules.scales[colours], low, high })
    if (String(old.shape) === String(shape) && old.every((value, at) => value === values[at])) return
    const BokehArray = old.constructor as new (values: Float64Array, shape: number[]) => Cells
    source.data = { image: [new BokehArray(values, shape)] }
  }
}
