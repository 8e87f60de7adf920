// One map on the page: its picture, and over that the grid, the printed values and the highlight.

import {clamp, figures, kept, patch} from "./dom.js";
import {OUTLINED_SIDE, box, filled, lattice, outline, ring, square, stroked} from "./shapes.js";

const channels = hex => [1, 3, 5].map(i => parseInt(hex.slice(i, i + 2), 16))
const opaque = hex => channels(hex).reduce((pixel, value, i) => pixel | value << 8 * i, 255 << 24)

function tinted({counts, most, width}, hex, shade) {
  const image = new ImageData(width, counts.length / width), pixels = new Uint32Array(image.data.buffer), colour = opaque(hex) & 0xffffff
  for (let i = 0; i < counts.length; i++) {
    if (counts[i] > 0) pixels[i] = colour | (shade ? 60 + 150 * Math.sqrt(counts[i] / most || 0) : 105) << 24
  }
  return image
}

export class Sheet {
  /** `plot` is a HoloViews image: its Bokeh model and element. Sheets that turn or hold one row paint themselves. */
  constructor(page, {plot = null, detailed = true} = {}) {
    Object.assign(this, {page, plot, detailed})
    this.picture = plot ? kept(["div.picture", {inert: true}, plot.element]) : kept(["canvas.picture", {}])
    this.wash = kept(["canvas.wash", {hidden: true}])
    this.still = kept(["svg.still", {preserveAspectRatio: "none", "aria-hidden": "true"}])
    this.print = kept(["div.print", {"aria-hidden": "true"}])
    this.marks = kept(["svg.marks", {preserveAspectRatio: "none", "aria-hidden": "true"}])
    this.element = kept(["div.cells", {}, this.picture, this.wash, this.still, this.marks, this.print])
  }

  show(map) {
    const old = this.map
    this.map = map
    if (map === old) return
    const [height, width] = map.shape
    if (String(old?.shape) !== String(map.shape)) {
      this.element.style.setProperty("--aspect", width / height)
      for (const svg of [this.still, this.marks]) svg.setAttribute("viewBox", `0 0 ${width} ${height}`)
      Object.assign(this.wash, {width, height})
    }
    if (map.values !== old?.values || String([map.scale, map.shape]) !== String([old?.scale, old?.shape])) this.paint()
    patch(this.still, [
      ["path.lattice", {d: Math.max(height, width) <= 64 ? lattice(map.shape) : null}],
      ["g", {}, ...Object.entries(map.marks ?? {}).map(([kind, letters]) => stroked(kind, this.marked(kind, letters)))],
    ])
    patch(this.print, [this.printed()])
  }

  /** The one place where a frame's values enter a plot, live or in a snapshot. */
  paint() {
    const {shape, values, scale: [scale, low, high]} = this.map
    const cells = values ?? new Float64Array(shape[0] * shape[1])
    if (this.plot) {
      const {data_source: source, glyph} = this.plot.model.renderers[0]
      glyph.color_mapper.setv({palette: this.page.scales[scale], low, high})
      source.data = {image: [new source.data.image[0].constructor(cells, shape)]}
    } else {
      const image = new ImageData(shape[1], shape[0]), shades = this.page.scales[scale].map(opaque)
      new Uint32Array(image.data.buffer).set(cells.map(value => shades[this.shadeOf(value)]))
      Object.assign(this.picture, {width: shape[1], height: shape[0]}).getContext("2d").putImageData(image, 0, 0)
    }
  }

  shadeOf(value) {
    const [scale, low, high] = this.map.scale, count = this.page.scales[scale].length
    return clamp(Math.floor((value - low) / (high - low) * count), 0, count - 1)
  }

  marked(kind, wanted) {
    const width = this.map.shape[1]
    return [...this.map.letters].map((letter, i) => {
      const row = Math.floor(i / width), col = i % width
      return !wanted.includes(letter) ? "" : kind === "new" ? `M${col} ${row + 1}l1 -1` : square(row, col, 0.07)
    }).join("")
  }

  /** Values, where they fit their cells. A map that is mostly zeros prints only the rest. */
  printed() {
    const {shape: [height, width], values, scale, captions} = this.map, side = Math.max(height, width)
    if (!this.detailed || !values || side > 16) return null
    const texts = captions ?? values.map(value => figures(Number(value.toFixed(2))).replace(/^(−?)0\./, "$1."))
    const longest = Math.max(...texts.map(text => text.length)), size = Math.min(longest > 1 || captions ? 0.42 : 0.64, 1.3 / longest)
    if (size / side < 0.036) return null
    const sparse = !captions && side > 6 && values.filter(Boolean).length < values.length / 4
    const style = `grid-template:repeat(${height},1fr)/repeat(${width},1fr);font-size:min(${100 * size / width}cqw,16px)`
    return ["div", {style}, ...values.map((value, i) => {
      const [r, g, b] = channels(this.page.scales[scale[0]][this.shadeOf(value)])
      return [0.3 * r + 0.59 * g + 0.11 * b < 118 ? "span.on-dark" : "span", {}, sparse && !value ? "" : texts[i]]
    })]
  }

  /** Draw this map's share of a trace. */
  light({unit, lit, role, shade, span, winner, ghost}) {
    const width = this.map.shape[1], fine = Math.max(...this.map.shape) > OUTLINED_SIDE
    const washed = shade || fine, clear = Math.max(...this.map.shape) / 70 // the span's dashes stand just clear of the field's outline
    this.lightCells(washed && lit, role, shade)
    const edges = cells => !cells?.box ? "" : fine ? (shade && role === "field" ? "" : box(...cells.box)) : outline(cells)
    patch(this.marks, [
      [`path.fill.${role}`, {d: !washed && lit?.box ? filled(lit) : null}],
      stroked("span", span && box(...span.map((edge, i) => edge + (i < 2 ? -clear : clear)))),
      stroked("ghost", edges(ghost)),
      stroked("field", role === "field" && edges(lit)),
      stroked("reach", role === "reach" && edges(lit)),
      stroked("winner", winner >= 0 && ring(Math.floor(winner / width), winner % width)),
      stroked("unit", unit && square(unit.row, unit.col)),
    ])
  }

  lightCells(lit, role, shade) {
    const shown = Boolean(lit?.box), pen = shown && this.wash.getContext("2d")
    if (this.wash.hidden === shown) this.wash.hidden = !shown
    if (!shown) return
    pen.clearRect(0, 0, this.wash.width, this.wash.height)
    pen.putImageData(lit.tint ??= tinted(lit, this.page.washes[role], shade), lit.left, lit.top) // one tint serves every sheet of a map
  }

  /** The cell at a place given as shares of the map's width and height. */
  cellAt(x, y) {
    const [height, width] = this.map.shape
    return {pane: this.map.name, row: clamp(Math.floor(y * height), 0, height - 1), col: clamp(Math.floor(x * width), 0, width - 1)}
  }
}
