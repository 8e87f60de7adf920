// What stands in for a control that cannot work here.

import type { Lesson } from "../lesson.ts"
import { Icon } from "./controls.tsx"

/** Where `doing` something can be had instead. */
export function Elsewhere({ lesson, doing }: { lesson: Lesson; doing: string }) {
  const { app, exhibit } = lesson
  const where = exhibit.needs_server
    ? "needs a shiftlens server."
    : app.setup.engine
      ? "needs Python, which runs in this page only from a web host, and outside a sandbox."
      : "needs a shiftlens site or server. This is a single file."
  return <p class="fine elsewhere">{`${doing} ${where}`}</p>
}

/** Not every stored state leads to every other, but all lead back to the one that the figure opened on. */
export function Reset({ lesson }: { lesson: Lesson }) {
  const { work, source } = lesson
  if (!source.stored) return null
  const reset = () => {
    for (const figure of Object.values(lesson.figures)) figure.film.stop()
    work.note({ places: {}, stepPin: undefined })
    lesson.set(lesson.opening)
  }
  return (
    <button type="button" class="action reset" aria-label="Reset" title="Back to the opening figure" onClick={reset}>
      <Icon path="M2.5 2.5v4h4M2.8 6.5a5.5 5.5 0 1 1 .2 3.8" />
    </button>
  )
}
