// How tall a frame must be for one figure, found by laying the figure out as if it were embedded.

import { renderNow } from "./rendering.ts"

/** In px: the widths that are tried, in bands that each get one height. A band reaches from its first to the next's. */
const BANDS = [
  [300, 320, 343, 375, 429],
  [430, 500, 560, 623, 639],
  [640, 670, 695],
  [696, 730, 760, 799],
  [800, 900, 1100, 1400],
]
/** In px: a line more of readout. */
const SPARE = 24

export interface Heights {
  tallest: number
  /** A CSS length that follows the width of the frame's container. */
  fitting: string
}

/** `embed` shows that figure alone, or the whole page again. A finger's buttons are allowed for. */
export function heightsOf(root: HTMLElement, embed: (alone: boolean) => void): Heights {
  const scrolled = scrollY
  const heightAt = (width: number) => {
    root.style.width = `${width}px`
    return root.offsetHeight
  }
  embed(true)
  renderNow()
  const heights = BANDS.map((widths) => Math.max(...widths.map(heightAt)) + SPARE)
  root.style.width = ""
  embed(false)
  renderNow()
  scrollTo(scrollX, scrolled)
  // Outside its band, a term is far below zero.
  const terms = heights.map((height, i) => {
    const from = i > 0 ? `,(100cqw - ${BANDS[i][0] - 1}px)*9999` : ""
    const to = BANDS[i + 1] ? `,(${BANDS[i + 1][0]}px - 100cqw)*9999` : ""
    return `min(${height}px${from}${to})`
  })
  return { tallest: Math.max(...heights), fitting: `max(${terms})` }
}
