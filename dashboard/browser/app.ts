// One page: what its link asks for, the figures that it shows, and the lessons behind them.

import { computed, effect, type ReadonlySignal, type Signal, signal } from "@preact/signals"
import type { Figure } from "./figure.ts"
import { Lesson } from "./lesson.ts"
import { Engine } from "./sources/engine.ts"
import type { Page, Placement, Revised, Rules, Section, Settings, Setup, Stored } from "./types"
import { Plots } from "./views/plots.ts"
import { addressWith, homeOf, type Link, readLink } from "./work/address.ts"
import { kept } from "./work/kept.ts"
import { Work } from "./work/work.ts"

/** Browsers ration changes of the address. */
const ADDRESS_MS = 120
/** Below this there is no room for text beside a figure. `styles/article.css` has the same width. */
const NARROW = "(max-width: 62rem)"
const TOUCH = "(pointer: coarse), (max-width: 37.5rem)"

export interface Snapshot {
  /** By exhibit. */
  blocks: { stored: Stored; texts: Map<string, string> }[]
  view: Settings
}

export type Mode = "article" | "embed" | "present" | "sheet"

export class App {
  readonly page: Page
  readonly setup: Setup
  readonly rules: Rules
  readonly link: Link
  /** The view's options, without its pin and its seed. */
  readonly view: Settings
  readonly mode: Mode
  readonly sections: Section[]
  /** The figure that the link's settings apply to. */
  readonly chosen?: Placement
  readonly plots: Plots
  /** On a static site, where it can run. */
  readonly engine?: Engine
  /** By exhibit. */
  readonly lessons = new Map<number, Lesson>()
  /** Of the practice questions, once the link or the visitor has chosen one. */
  readonly chosenSeed: Signal<string | undefined>
  readonly seed: ReadonlySignal<number>
  readonly narrow = matching(NARROW)
  readonly touch = matching(TOUCH)
  readonly printing = signal(false)
  /** In the file of a page that is being edited. */
  readonly mistake = signal("")
  readonly ready = computed(() => [...this.lessons.values()].every((lesson) => lesson.frame.value))

  constructor(page: Page, setup: Setup, snapshot?: Snapshot) {
    this.page = page
    this.setup = setup
    this.rules = setup.rules
    this.link = readLink(setup.owner ? location.search : "", page, setup)
    const placed: Settings = setup.figure ? { embed: "1", figure: setup.figure } : {}
    if (setup.theme) placed.theme = setup.theme
    const { unit: _unit, pane: _pane, seed, ...view } = { ...placed, ...snapshot?.view, ...this.link.view }
    this.view = view
    ;[this.mode, this.sections] = shownOf(page, view)
    this.chosen = this.sections[0].placement
    this.plots = new Plots(setup.rules)
    if (setup.engine && Engine.canRun()) this.engine = new Engine(setup.engine)

    const lot = kept(`${homeOf(setup)}:${page.name}:lot`, 0)
    lot.value ||= Math.random()
    this.chosenSeed = signal(seed)
    const held = snapshot?.blocks.find(({ stored }) => stored.seeds.length)?.stored.seeds
    const drawn = held ? held[Math.floor(lot.value * held.length)] : Math.ceil(lot.value * 9999)
    this.seed = computed(() => Number(this.chosenSeed.value ?? drawn))

    for (const { exhibit } of this.placements) {
      if (!this.lessons.has(exhibit)) this.lessons.set(exhibit, new Lesson(this, exhibit, snapshot))
    }
    if (setup.owner) this.followInAddress()
  }

  get placements(): Placement[] {
    return this.sections.flatMap(({ placement }) => placement ?? [])
  }

  get main(): Figure | undefined {
    return this.chosen && this.figureAt(this.chosen)
  }

  figureAt({ exhibit, figure }: Placement): Figure {
    return (this.lessons.get(exhibit) as Lesson).figures[figure]
  }

  /** The page's file has been saved. With a mistake in it, the page stays as it is. */
  revise({ problem }: Revised): void {
    if (problem === undefined) location.reload()
    else this.mistake.value = problem
  }

  /** The query for a figure's present state, seen in this way. With null, the figures open as they are written. */
  queryFor(view: Settings, figure: Figure | null | undefined = this.main): string {
    const { value: seed } = this.chosenSeed
    const name: Settings = this.setup.stored ? {} : { lesson: this.page.name }
    const query = new URLSearchParams({ ...name, ...figure?.lesson.linkSettings, ...view, ...figure?.pinSettings })
    if (seed && !view.seed) query.set("seed", seed)
    return query.size ? `?${String(query).replaceAll("%2C", ",")}` : ""
  }

  /** Of another page, as the visitor left it. */
  addressOf(name: string): string {
    const address = new URL(this.setup.links[name], location.href)
    const left =
      name !== this.page.name && Work.queryOf(homeOf(this.setup), this.setup.stored ? address.pathname : name)
    if (left) address.search = left
    else if (this.view.theme) address.searchParams.set("theme", this.view.theme)
    return address.href
  }

  /** Without new entries in the history. A frame keeps its address, or its host's links would load it again. */
  private followInAddress(): void {
    const query = computed(() => {
      const lesson = this.main?.lesson
      return lesson?.frame.value && !lesson.live?.behind.value ? this.queryFor(this.view) : null
    })
    let due = false
    const write = () => {
      due = false
      if (query.value === null) return
      const address = new URL(addressWith(query.value))
      this.main?.lesson.work.noteQuery(address.search)
      if (parent === window && this.mode !== "embed") history.replaceState(null, "", address)
    }
    effect(() => {
      if (query.value === null || due) return
      due = true
      setTimeout(write, ADDRESS_MS)
    })
  }
}

function matching(query: string): ReadonlySignal<boolean> {
  const media = matchMedia(query)
  const matches = signal(media.matches)
  media.addEventListener("change", () => {
    matches.value = media.matches
  })
  return matches
}

/** The server builds only these figures: `Article.alone` has the same rule. */
function shownOf({ sections }: Page, view: Settings): [Mode, Section[]] {
  const mode = view.sheet ? "sheet" : view.present === "1" ? "present" : view.embed === "1" ? "embed" : "article"
  const possible = sections.filter(({ placement }) => placement && (mode !== "sheet" || placement.practice))
  const alone = possible.find(({ placement }) => placement?.id === view.figure) ?? possible[0]
  return mode === "article" || !alone ? ["article", sections] : [mode, [alone]]
}
