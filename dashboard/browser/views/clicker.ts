// The keys that a presenter's clicker sends.

import { useEffect, useLayoutEffect } from "preact/hooks"
import type { App } from "../app.ts"
import { addressWith } from "../work/address.ts"
import { kept } from "../work/kept.ts"

const WAYS: Record<string, 1 | -1 | undefined> = {
  PageDown: 1,
  ArrowRight: 1,
  ArrowDown: 1,
  " ": 1,
  PageUp: -1,
  ArrowLeft: -1,
  ArrowUp: -1,
}

/** The figure that the clicker has gone back to, which opens on its last step. */
const cameBack = kept<string | null>("came-back", null)

export function useClicker(app: App): void {
  const ready = app.ready.value
  useEffect(() => {
    if (!ready || cameBack.value !== app.chosen?.id) return
    cameBack.value = ""
    if (app.mode === "present" && app.chosen?.steps.length) app.main?.tour.take(app.chosen.steps.length - 1)
  }, [ready])
  useLayoutEffect(() => {
    const press = (event: KeyboardEvent) => {
      const by = WAYS[event.key]
      const pages = event.key.startsWith("Page")
      const [target] = event.composedPath() as Element[]
      const wanted = target.matches?.(event.key === " " ? "input, textarea, select, button" : "input, textarea, select")
      if (!by || event.defaultPrevented || event.altKey || event.ctrlKey || event.metaKey || (wanted && !pages)) return
      if (app.mode === "embed" && pages && !wanted) parent.focus() // a click in the frame took the keys from the deck
      if (app.mode !== "present") return
      event.preventDefault()
      if (!app.main?.tour.advance(by)) leave(app, by)
    }
    if (app.setup.owner) addEventListener("keydown", press)
    return () => removeEventListener("keydown", press)
  }, [app])
}

/** Past a figure's last step come the page's other figures or, in a frame, the rest of the deck. */
export function leave(app: App, by: 1 | -1): void {
  const ids = app.page.sections.flatMap(({ placement }) => placement?.id ?? [])
  const figure = ids[ids.indexOf(app.chosen?.id ?? "") + by]
  const { controls: _controls, panes: _panes, ...view } = app.view
  if (parent !== window) parent.focus()
  else if (figure) {
    cameBack.value = by < 0 ? figure : ""
    location.replace(addressWith(app.queryFor({ ...view, figure }, null)))
  }
}
