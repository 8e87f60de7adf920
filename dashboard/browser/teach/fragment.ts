// Settings after the # of the page's address. A link from another page changes the figure with them, in place.

import { batch } from "@preact/signals"
import type { Figure } from "../figure.ts"
import { readLink } from "../work/address.ts"

export function followFragment(figure: Figure): void {
  const follow = (address: string) => {
    const fragment = new URL(address).hash.slice(1)
    if (!fragment.includes("=") && fragment !== "reset") return
    history.replaceState(null, "", location.href.split("#")[0]) // so that the same link works again
    take(figure, fragment)
  }
  addEventListener("hashchange", ({ newURL }) => follow(newURL))
  follow(location.href)
}

function take(figure: Figure, fragment: string): void {
  const { lesson, film } = figure
  const { app, work, source } = lesson
  const { settings, view, problems } = readLink(fragment, app.page, app.setup)
  const { reset, play, ...changes } = settings
  const opening = reset === undefined ? {} : { ...source.base, ...lesson.firstLinked }
  const misplaced = Object.keys(view).filter((name) => name !== "unit" && name !== "pane")
  batch(() => {
    film.stop()
    lesson.setThen({ ...opening, ...changes }, () => {
      work.note({ stepPin: undefined })
      if (reset !== undefined) figure.pin(null)
      if (view.unit) lesson.pinFromLink(figure, view)
      if (play) film.start(play)
    })
    lesson.complain(problems)
    for (const name of misplaced) lesson.complain({ [name]: `${name} belongs before the # of a link.` })
  })
}
