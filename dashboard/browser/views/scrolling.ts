// Where an article is scrolled to. The browser cannot tell by itself, since the page is drawn late and in a shadow root.

import { prefersStillness } from "../teach/film.ts"
import { wasReloaded } from "../work/address.ts"
import { kept } from "../work/kept.ts"

const SETTLING_MS = 2000

/** Opens where a reload found the reader, or else at the heading that the address names. */
export function keepScroll(root: Element, fragment: string): void {
  const scrolled = kept(`${location.pathname}:scroll`, 0)
  const resumes = wasReloaded() && parent === window
  // The page grows as its practice questions arrive, so the place is found again until the visitor takes over.
  const growth = new ResizeObserver(() =>
    resumes ? scrollTo(0, scrolled.value) : headingOf(root, fragment)?.scrollIntoView(),
  )
  const stop = () => growth.disconnect()
  growth.observe(document.body)
  for (const type of ["wheel", "pointerdown", "keydown"]) addEventListener(type, stop, { once: true, passive: true })
  setTimeout(stop, SETTLING_MS)
  addEventListener("hashchange", () => glideTo(root, location.hash))
  addEventListener("pagehide", () => {
    scrolled.value = scrollY
  })
}

export function followAnchor(event: MouseEvent & { currentTarget: HTMLElement }): void {
  const href = (event.target as Element).closest("a:not(.cue)")?.getAttribute("href")
  const root = event.currentTarget.closest(".shiftlens")
  if (!root || !href?.startsWith("#")) return
  event.preventDefault()
  glideTo(root, href)
}

function glideTo(root: Element, fragment: string): void {
  headingOf(root, fragment)?.scrollIntoView({ behavior: prefersStillness() ? "auto" : "smooth" })
}

function headingOf(root: Element, fragment: string): HTMLElement | undefined {
  const headings = [...root.querySelectorAll<HTMLElement>("[data-anchor]")]
  return headings.find(({ dataset: { anchor = "" } }) => [anchor, encodeURI(anchor)].includes(fragment.slice(1)))
}
