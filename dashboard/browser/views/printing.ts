// A browser lays a page out again for paper, but runs no script after that, so nothing that is measured would follow.
// Instead the page takes its printed layout beforehand, at a width that paper will not change.

import type { RefObject } from "preact"
import { useEffect } from "preact/hooks"
import type { App } from "../app.ts"
import { renderNow } from "./rendering.ts"

/** In px: A4, which is narrower than Letter, within the margins that `page.html` sets. */
const PAPER_WIDTH = 700

export function usePrinting(app: App, root: RefObject<HTMLElement | null>): void {
  useEffect(() => {
    let scrolled = 0
    const set = (printing: boolean) => {
      const element = root.current
      if (!element || printing === app.printing.value) return
      if (printing) scrolled = scrollY
      const ownsPaper = app.setup.owner && parent === window
      element.style.setProperty("--printed-width", `${ownsPaper ? PAPER_WIDTH : element.offsetWidth}px`)
      document.documentElement.classList.toggle("printing", printing && ownsPaper)
      app.printing.value = printing
      renderNow()
      element.dispatchEvent(new Event("remeasure"))
      renderNow()
      if (!printing && ownsPaper) scrollTo(scrollX, scrolled)
    }
    const media = matchMedia("print")
    const ending = new AbortController()
    addEventListener("beforeprint", () => set(true), ending)
    addEventListener("afterprint", () => set(false), ending)
    media.addEventListener("change", () => set(media.matches), ending)
    return () => ending.abort()
  }, [app])
}
