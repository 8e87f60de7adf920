// Links in a page's text.

import { useComputed } from "@preact/signals"
import type { ComponentChildren } from "preact"
import { useContext } from "preact/hooks"
import type { Figure } from "../figure.ts"
import { AppContext } from "./article.tsx"
import { aiming } from "./controls.tsx"

export function Cue({
  figure,
  step,
  href,
  children,
}: {
  figure: Figure
  step: number
  href: string
  children: ComponentChildren
}) {
  const { tour, lesson, placement } = figure
  const current = useComputed(() => tour.place.value === step && tour.holds.value).value
  const take = (event: MouseEvent) => {
    event.preventDefault()
    tour.take(step)
    figure.bringIntoView()
  }
  const ahead = aiming(lesson, () => [placement.steps[step].changes])
  return (
    <a class="cue" href={href} aria-current={current ? "step" : undefined} onClick={take} {...ahead}>
      {children}
    </a>
  )
}

export function PageLink({ page, heading, children }: { page: string; heading?: string; children: ComponentChildren }) {
  const app = useContext(AppContext)
  if (!app || !Object.hasOwn(app.setup.links, page)) return children
  return <a href={app.addressOf(page) + (heading ? `#${heading}` : "")}>{children}</a>
}
