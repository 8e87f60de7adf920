// How tall a frame must be for one figure, found by laying the figure out as if it were embedded.

import { renderNow } from "./rendering.ts"

/** In px. From here up, a figure has its wide layout. */
export const WIDE_FROM = 640
const WIDTHS = { narrow: [300, 320, 343, 375, 430, 500, 560, 623], wide: [WIDE_FROM, 700, 760, 900, 1100, 1400] }
/** In px: a line more of readout. */
const SPARE = 24

export type Heights = Record<keyof typeof WIDTHS, number>

/** `embed` shows that figure alone, or the whole page again. A finger's buttons are allowed for. */
export function heightsOf(root: HTMLElement, embed: (alone: boolean) => void): Heights {
  const scrolled = scrollY
  embed(true)
  renderNow()
  const [narrow, wide] = [WIDTHS.narrow, WIDTHS.wide].map((widths) => {
    const heights = widths.map((width) => {
      root.style.width = `${width}px`
      return root.offsetHeight
    })
    return Math.max(...heights) + SPARE
  })
  root.style.width = ""
  embed(false)
  renderNow()
  scrollTo(scrollX, scrolled)
  return { narrow: Math.max(narrow, wide), wide }
}
