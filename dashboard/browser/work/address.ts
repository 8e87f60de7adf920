// The page's address: what a link asks for, the link to the present state, and which work is this frame's own.

import type { Page, Settings, Setup } from "../types"
import { cannotBe } from "../words.ts"

/** In characters, once encoded. Servers refuse much longer addresses. */
const LONGEST_VALUE = 16_000

export interface Link {
  settings: Settings
  /** What only the browser acts on. */
  view: Settings
  problems: Settings
}

export function readLink(query: string, page: Page, lessons: string[]): Link {
  const link: Link = { settings: {}, view: {}, problems: {} }
  const matches = (pattern: string, text: string) => new RegExp(`^(?:${pattern})$`).test(text)
  for (const [name, value] of new URLSearchParams(query)) {
    if (name === "lesson") {
      const advice = lessons.length ? `Choose from ${lessons.join(", ")}.` : `This snapshot holds ${page.lesson}.`
      if (value !== page.lesson) link.problems.lesson = cannotBe(name, value, advice)
    } else if (Object.hasOwn(page.options, name)) {
      if (matches(page.options[name].pattern, value)) link.view[name] = value
      else link.problems[name] = cannotBe(name, value, page.options[name].advice)
    } else if (Object.hasOwn(page.defaults, name) || !matches(page.foreign, name)) link.settings[name] = value
  }
  return link
}

const isTooLong = (value: string) => new URLSearchParams({ value }).toString().length > LONGEST_VALUE

/** What these settings have that no link can carry, if anything. */
export function uncarried(settings: Settings, base: Settings): string | null {
  for (const [name, value] of Object.entries(settings)) {
    if (value === base[name]) continue
    if (value === "own") return name === "network" ? "your own model" : "your own picture"
    if (isTooLong(value)) return `so long a ${name === "network" ? "listing" : name}`
  }
  return null
}

export function queryFor(settings: Settings, base: Settings, view: Settings): string {
  const changed = Object.entries(settings).filter(([name, value]) => value !== base[name])
  const carried = changed.map(([name, value]) => [name, isTooLong(value) ? "own" : value])
  const query = String(new URLSearchParams([...carried, ...Object.entries(view)])).replaceAll("%2C", ",")
  return query && `?${query}`
}

export function addressWith(query: string): string {
  return Object.assign(new URL(location.href), { search: query }).href
}

/** The lessons of one tab share a home. Each frame has its own, and so has each state in someone else's app. */
export function homeOf(page: Page, setup: Setup, view: Settings): string {
  const names = [...framePath(), setup.stored ? "stored" : "live"]
  if (!setup.owner) names.push(location.pathname, page.lesson, String(setup.place))
  else if (view.embed === "1") names.push(page.lesson, view.figure ?? "maps")
  return names.join("/")
}

/** A frame's number among its siblings is open to it even across origins, and is the same after a reload. */
function framePath(): string[] {
  const path = []
  for (let frame: Window = window; frame !== frame.parent; frame = frame.parent) {
    const siblings = Array.from({ length: frame.parent.length }, (_, i) => frame.parent[i])
    path.push(String(siblings.indexOf(frame)))
  }
  return path
}

/** A frame is not told that its host was reloaded: it is made anew, unlike one that a link sends to an address. */
export function wasReloaded(): boolean {
  const [arrival] = performance.getEntriesByType("navigation") as PerformanceNavigationTiming[]
  const { navigation } = window as { navigation?: { activation?: { from: unknown } | null } }
  return arrival?.type === "reload" || (parent !== window && !navigation?.activation?.from)
}
