// Cells as pixels, for the views that no HoloViews image can be: the turning stack, its side view and the wash.

import { clamp } from "../trace/cells.ts"
import type { Region } from "../trace/region.ts"
import type { MapData, Rules } from "../types"

const shades = new WeakMap<string[], number[]>()
const tints = new WeakMap<Region, ImageData>()

const channels = (hex: string) => [1, 3, 5].map((i) => Number.parseInt(hex.slice(i, i + 2), 16))
const pixelOf = (hex: string) => channels(hex).reduce((pixel, value, i) => pixel | (value << (8 * i)), 0)

function shadeOf(rules: Rules, { scale }: MapData, value: number): number {
  const count = rules.scales[scale[0]].length
  return clamp(Math.floor(((value - scale[1]) / (scale[2] - scale[1])) * count), 0, count - 1)
}

export function isDark(rules: Rules, map: MapData, value: number): boolean {
  const [red, green, blue] = channels(rules.scales[map.scale[0]][shadeOf(rules, map, value)])
  return 0.3 * red + 0.59 * green + 0.11 * blue < 118
}

/** Fill a canvas with as many rows of a map as it is high, at `scale` pixels to a cell's side. */
export function paintRows(
  canvas: HTMLCanvasElement,
  rules: Rules,
  map: MapData,
  firstRow: number,
  scale: number,
): void {
  const palette = rules.scales[map.scale[0]]
  const colours = shades.get(palette) ?? palette.map((hex) => pixelOf(hex) | (255 << 24))
  shades.set(palette, colours)
  const image = new ImageData(canvas.width / scale, canvas.height / scale)
  const pixels = new Uint32Array(image.data.buffer)
  const start = firstRow * image.width
  for (let i = 0; i < pixels.length; i++) pixels[i] = colours[shadeOf(rules, map, map.values?.[start + i] ?? 0)]
  const pen = canvas.getContext("2d")
  pen?.putImageData(image, 0, 0)
  if (!pen || scale === 1) return
  pen.imageSmoothingEnabled = false
  pen.drawImage(canvas, 0, 0, image.width, image.height, 0, 0, canvas.width, canvas.height)
}

/** One tint serves every view of a map. With `shade`, a cell is stronger the more paths reach it. */
export function tinted(region: Region, hex: string, shade: boolean): ImageData {
  const known = tints.get(region)
  if (known) return known
  const { counts, width, lit } = region
  const image = new ImageData(width, counts.length / width)
  const pixels = new Uint32Array(image.data.buffer)
  const colour = pixelOf(hex)
  for (let i = 0; i < counts.length; i++) {
    if (counts[i] > 0) pixels[i] = colour | ((shade ? 60 + 150 * Math.sqrt(counts[i] / lit.most || 0) : 105) << 24)
  }
  tints.set(region, image)
  return image
}
