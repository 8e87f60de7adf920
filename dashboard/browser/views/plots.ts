// The HoloViews panes. Python draws them, except for frames that are stored or were fetched ahead.

import type { Cells, Model } from "../sources/panel.ts"
import type { Frame, MapData, Page } from "../types"

export class Plots {
  private readonly page: Page
  private readonly names: string[]
  private readonly hosts = new Map<string, HTMLElement>()
  private model?: Model
  private unpainted?: Frame

  constructor(page: Page, names: string[]) {
    this.page = page
    this.names = names
  }

  /** Use this session's plots from now on. */
  adopt(model: Model): void {
    this.model = model
    for (const [name, host] of this.hosts) this.place(name, host)
    if (this.unpainted) this.paint(this.unpainted)
  }

  place(name: string, host: HTMLElement): void {
    const plot = this.model?.get_child("panes")[this.names.indexOf(name)]
    this.hosts.set(name, host)
    if (plot) host.replaceChildren(plot)
  }

  paint(frame: Frame): void {
    this.unpainted = this.model ? undefined : frame
    const maps: Record<string, MapData> = Object.assign({}, ...Object.values(frame.scenes).map((scene) => scene.maps))
    this.model?.panes.forEach((plot, i) => {
      const [{ data_source: source, glyph }] = plot.renderers
      const { shape, scale, values = new Float64Array(shape[0] * shape[1]) } = maps[this.names[i]]
      const [colours, low, high] = scale
      const [old] = source.data.image
      glyph.color_mapper.setv({ palette: this.page.scales[colours], low, high })
      if (String(old.shape) === String(shape) && old.every((value, at) => value === values[at])) return
      const BokehArray = old.constructor as new (values: Float64Array, shape: number[]) => Cells
      source.data = { image: [new BokehArray(values, shape)] }
    })
  }
}
