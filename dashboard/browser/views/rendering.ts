// Preact renders soon after a change. Some callers need the result at once.

import { options } from "preact"

let pending: (() => void) | undefined

export function renderNow(): void {
  const render = pending
  pending = undefined
  render?.()
}

options.debounceRendering = (render) => {
  pending = render
  queueMicrotask(renderNow)
}
