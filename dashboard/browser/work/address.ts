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

export function readLink(query: string, page: Page, { rules: { options, foreign }, links }: Setup): Link {
  const link: Link = { settings: {}, view: {}, problems: {} }
  const matches = (pattern: string, text: string) => new RegExp(`^(?:${pattern})$`).test(text)
  const isSetting = (name: string) => page.exhibits.some(({ defaults }) => Object.hasOwn(defaults, name))
  for (const [name, value] of new URLSearchParams(query)) {
    if (name === "lesson") {
      const names = Object.keys(links)
      const advice = names.length ? `Choose from ${names.join(", ")}.` : `This snapshot holds ${page.name}.`
      if (value !== page.name) link.problems.lesson = cannotBe(name, value, advice)
    } else if (Object.hasOwn(options, name)) {
      if (matches(options[name].pattern, value)) link.view[name] = value
      else link.problems[name] = cannotBe(name, value, options[name].advice)
    } else if (isSetting(name) || !matches(foreign, name)) link.settings[name] = value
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

/** As a link has them. */
export function carried(settings: Settings, base: Settings): Settings {
  const changed = Object.entries(settings).filter(([name, value]) => value !== base[name])
  return Object.fromEntries(changed.map(([name, value]) => [name, isTooLong(value) ? "own" : value]))
}

export function addressWith(query: string): string {
  return Object.assign(new URL(location.href), { search: query, hash: "" }).href
}

/** A sentence, if this address works on no machine but this one. */
export function whyLocal({ protocol, hostname }: URL): string | null {
  if (protocol === "file:") {
    return "This is a file on your computer, so these addresses will not work for students. Put it on a web host, and share it from there."
  }
  if (!/^(localhost|.+\.localhost|127(\.\d+){3}|0\.0\.0\.0|\[::1?\])$/.test(hostname)) return null
  return `${hostname} means this computer only, so these addresses will not work for students. Publish the page first, and share it from there.`
}

/** The pages of one tab share a home for the visitor's work, and each frame has its own. */
export function homeOf(setup: Setup): string {
  return [...framePath(), setup.stored ? "stored" : "live"].join("/")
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
