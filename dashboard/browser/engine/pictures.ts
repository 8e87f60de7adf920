// A visitor's picture, decoded by the browser as `data/readers/photos.py` does it: upright, over white, and grey.

/** In px. Some browsers refuse larger canvases. */
const LONGEST_SIDE = 4096
/** Pillow's weights for red, green and blue, in 65,536ths. */
const [RED, GREEN, BLUE] = [19_595, 38_470, 7471]

export interface Grey {
  height: number
  width: number
  levels: Uint8Array
}

/** Undefined if it is no picture that this browser knows. */
export async function greyOf(file: Blob): Promise<Grey | undefined> {
  const bitmap = await createImageBitmap(file, { colorSpaceConversion: "none" }).catch(() => undefined)
  if (!bitmap) return undefined
  const scale = Math.min(1, LONGEST_SIDE / Math.max(bitmap.height, bitmap.width))
  const [height, width] = [bitmap.height, bitmap.width].map((side) => Math.max(1, Math.round(side * scale)))
  const pen = new OffscreenCanvas(width, height).getContext("2d", { willReadFrequently: true })
  if (!pen) return undefined
  pen.fillStyle = "white"
  pen.fillRect(0, 0, width, height)
  pen.imageSmoothingQuality = "high"
  pen.drawImage(bitmap, 0, 0, width, height)
  const { data } = pen.getImageData(0, 0, width, height)
  const levels = new Uint8Array(height * width)
  for (let i = 0; i < levels.length; i++) {
    levels[i] = (RED * data[4 * i] + GREEN * data[4 * i + 1] + BLUE * data[4 * i + 2] + 0x8000) >> 16
  }
  return { height, width, levels }
}
