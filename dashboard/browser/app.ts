// One lesson on a page: its present frame, and the changes that pass between the visitor and the source of frames.

import { batch, computed, effect, type ReadonlySignal, signal } from "@preact/signals"
import { Figure } from "./figure.ts"
import { LiveSource } from "./sources/live.ts"
import { agree, type Screen, type Source } from "./sources/source.ts"
import { StoredSource } from "./sources/stored.ts"
import { mapNamed, pinAt, sameCell } from "./trace/cells.ts"
import type { Cell, FileKind, Frame, Page, Settings, Setup, Step, Stored } from "./types"
import { Plots } from "./views/plots.ts"
import { renderNow } from "./views/rendering.ts"
import { cannotBe } from "./words.ts"
import { addressWith, homeOf, type Link, queryFor, readLink, wasReloaded } from "./work/address.ts"
import { newId } from "./work/kept.ts"
import { type Wish, Work } from "./work/work.ts"

/** Browsers ration changes of the address. */
const ADDRESS_MS = 120

export interface Snapshot {
  stored: Stored
  texts: Map<string, string>
  view: Settings
}

export class App implements Screen {
  readonly page: Page
  readonly setup: Setup
  readonly link: Link
  /** The view's options, without its pin. */
  readonly view: Settings
  readonly mainFigure: string
  readonly work: Work
  readonly source: Source
  /** The source, if it is a session. */
  readonly live?: LiveSource
  readonly plots: Plots
  readonly figures: Record<string, Figure>
  readonly frame = signal<Frame | undefined>(undefined)
  /** The frame's, with the changes that are on their way. */
  readonly settings: ReadonlySignal<Settings>
  readonly problems = signal<Settings>({})
  readonly unfolded = signal(false)
  readonly brush = signal<number | null>(null)
  /** What to do once the frame that was asked for is on screen. */
  private arrivals: (() => void)[] = []
  private aimedAt: (() => Settings[]) | null = null

  constructor(page: Page, setup: Setup, snapshot?: Snapshot) {
    const query = setup.owner ? location.search : ""
    const placement: Settings = setup.figure && !setup.owner ? { embed: "1", figure: setup.figure } : {}
    this.page = page
    this.setup = setup
    this.link = readLink(query, page, Object.keys(setup.links))
    const { unit: _unit, pane: _pane, ...view } = { ...placement, ...snapshot?.view, ...this.link.view }
    this.view = view
    this.mainFigure = figureOf(view)
    this.work = new Work(homeOf(page, setup, view), setup.stored ? location.pathname : page.lesson)
    this.plots = new Plots(page, setup.panes)
    this.figures = Object.fromEntries(Object.keys(page.figures).map((name) => [name, new Figure(this, name)]))
    this.settings = computed(() =>
      Object.assign({}, this.frame.value?.settings, ...this.work.waiting.value.map((wish) => wish.settings)),
    )
    this.problems.value = this.link.problems

    const edition = JSON.stringify([snapshot?.stored.opening, snapshot?.view])
    const resumed = this.work.open(query, edition, wasReloaded())
    if (!resumed && this.link.view.unit) this.arrivals.push(() => this.pinFromLink())
    if (snapshot) {
      const source = new StoredSource(this, snapshot.stored, snapshot.texts)
      this.source = source
      if (!resumed) this.pinFromSnapshot(snapshot.view, source.opening)
      source.start(resumed ? {} : this.link.settings, page, this.work)
    } else {
      this.source = this.live = new LiveSource(this, page, this.work)
      if (!resumed && setup.owner) this.work.wait({ id: newId(), settings: this.link.settings })
      if (!setup.owner) this.work.waiting.value = [] // the state is the app's, not the browser's
    }
    this.tellPointers()
    if (setup.owner) this.followInAddress()
  }

  show(frame: Frame, paint: boolean): void {
    if (paint) this.plots.paint(frame)
    batch(() => {
      this.frame.value = frame
      this.work.noteTexts(frame)
      if (this.setup.owner) this.work.noteState(frame)
      if (!this.work.waiting.value.every((wish) => agree(wish.settings, frame.settings) && !wish.things)) return
      for (const arrival of this.arrivals.splice(0)) arrival()
    })
    this.aim(this.aimedAt)
  }

  complain(problems: Settings): void {
    if (Object.keys(problems).length) this.problems.value = { ...this.problems.value, ...problems }
  }

  set(settings: Settings, extras: Omit<Wish, "id" | "settings"> = {}): void {
    batch(() => {
      this.clearProblems()
      for (const name of Object.keys(settings)) delete this.link.settings[name]
      this.source.ask({ settings, ...extras })
    })
    renderNow()
  }

  upload(kind: FileKind, file: File): void {
    this.clearProblems()
    this.live?.transfers.upload(kind, file)
  }

  clearProblems(): void {
    if (Object.keys(this.problems.value).length) this.problems.value = {}
  }

  /** The visitor is about to press a control that offers these changes. */
  aim(options: (() => Settings[]) | null): void {
    this.aimedAt = options
    if (options) this.source.foresee(options())
  }

  takeStep({ settings, figure, cell }: Step): void {
    const arrive = () => {
      const pin = cell && pinAt(this.figures[figure].scene.value, cell)
      this.work.note({ stepPin: pin ? { figure, pin } : undefined })
    }
    this.arrivals = [arrive]
    this.set(settings)
  }

  isAt({ settings, figure, cell }: Step): boolean {
    const traced = cell ? sameCell(cell, this.figures[figure].pinned.value) : !this.work.visit.value.stepPin
    return traced && agree(settings, this.settings.value)
  }

  pointAt(name: string, cell: Cell): void {
    const figure = this.figures[name]
    const arrive = () => {
      figure.told = cell
      if (pinAt(figure.scene.value, cell)) figure.pin(cell)
    }
    if (this.frame.value) arrive()
    else this.arrivals.push(arrive)
  }

  /** The query for the present state, seen in this way. */
  queryFor(view: Settings): string {
    const lesson: Settings = this.setup.stored ? {} : { lesson: this.page.lesson }
    const pin = this.figures[figureOf(view)].pinSettings
    return queryFor({ ...lesson, ...this.frame.value?.settings }, this.source.base, { ...view, ...pin })
  }

  /** Of another lesson, as the visitor left it. */
  addressOf(lesson: string, href: string): string {
    const address = new URL(href, location.href)
    const left = lesson !== this.page.lesson && this.work.queryOf(this.setup.stored ? address.pathname : lesson)
    if (left) address.search = left
    else if (this.view.theme) address.searchParams.set("theme", this.view.theme)
    return address.href
  }

  private pinFromLink(): void {
    const figure = this.figures[this.mainFigure]
    const scene = figure.scene.value
    const cell = cellOf(this.link.view, scene.start)
    const shape = mapNamed(scene, cell.pane)?.shape
    const { unit, pane } = this.link.view
    if (pinAt(scene, cell)) figure.pin(cell)
    else if (shape) this.complain({ unit: cannotBe("unit", unit, `The map is ${shape.join("×")}, counted from 0.`) })
    else if (pane) this.complain({ unit: cannotBe("pane", pane, "This figure has no such pane.") })
    else this.complain({ unit: "unit: this figure has no map." })
  }

  /** A snapshot's pin belongs to the figure and the state that it was saved with, whatever a link then shows. */
  private pinFromSnapshot(view: Settings, opening: Frame): void {
    const scene = opening.scenes[figureOf(view)]
    if (view.unit) this.figures[figureOf(view)].keep(pinAt(scene, cellOf(view, scene.start)))
  }

  private tellPointers(): void {
    for (const figure of Object.values(this.figures)) {
      figure.cell.subscribe((cell) => {
        if (cell && !sameCell(cell, figure.told)) this.source.point(figure.name, cell)
        figure.told = cell
      })
    }
  }

  /** Without new entries in the history. */
  private followInAddress(): void {
    const query = computed(() => (this.frame.value ? this.queryFor(this.view) : null))
    let due = false
    const write = () => {
      due = false
      try {
        history.replaceState(null, "", addressWith(query.value ?? ""))
        this.work.noteQuery(location.search)
      } catch {} // a sandboxed frame has no address of its own
    }
    effect(() => {
      if (query.value === null || due) return
      due = true
      setTimeout(write, ADDRESS_MS)
    })
  }
}

function figureOf(view: Settings): string {
  return (view.embed === "1" && view.figure) || "maps"
}

function cellOf({ unit, pane }: Settings, start?: Cell): Cell {
  const [row, col] = unit.split(",").map(Number)
  return { pane: pane ?? start?.pane ?? "", row, col }
}
