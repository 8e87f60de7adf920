// One state of a lesson: its present frame, and the changes that pass between the visitor and the source of frames.

import { batch, computed, type ReadonlySignal, signal } from "@preact/signals"
import type { App, Snapshot } from "./app.ts"
import { Figure } from "./figure.ts"
import { LiveSource } from "./sources/live.ts"
import { SiteSource } from "./sources/site.ts"
import { agree, type Screen, type Source } from "./sources/source.ts"
import { StoredSource } from "./sources/stored.ts"
import { mapNamed, pinAt, sameCell } from "./trace/cells.ts"
import type { Cell, Exhibit, FileKind, Frame, Settings } from "./types"
import { renderNow } from "./views/rendering.ts"
import { cannotBe } from "./words.ts"
import { carried, homeOf, readLink, wasReloaded } from "./work/address.ts"
import { newId } from "./work/kept.ts"
import { type Wish, Work } from "./work/work.ts"

export class Lesson implements Screen {
  readonly app: App
  readonly index: number
  readonly exhibit: Exhibit
  /** The link's settings, if they are for this lesson, until the visitor changes them. */
  readonly linked: Settings
  readonly work: Work
  readonly source: Source
  readonly figures: Record<string, Figure>
  readonly frame = signal<Frame | undefined>(undefined)
  /** The frame's, with the changes that are on their way. */
  readonly settings: ReadonlySignal<Settings>
  readonly problems = signal<Settings>({})
  readonly brush = signal<number | null>(null)
  /** What to do once the frame that was asked for is on screen. */
  private arrivals: (() => void)[] = []
  private aimedAt: (() => Settings[]) | null = null

  constructor(app: App, index: number, snapshot?: Snapshot) {
    const { page, setup, link, chosen } = app
    const isMain = chosen?.exhibit === index
    const placements = app.placements.filter(({ exhibit }) => exhibit === index)
    const block = snapshot?.blocks[index]
    this.app = app
    this.index = index
    this.exhibit = page.exhibits[index]
    this.linked = isMain ? link.settings : {}
    this.work = new Work(this.home(isMain), setup.stored ? location.pathname : page.name)
    this.settings = computed(() =>
      Object.assign({}, this.frame.value?.settings, ...this.work.waiting.value.map((wish) => wish.settings)),
    )
    const frames = block && new StoredSource(this, block.stored, block.texts)
    this.source = this.sourceOver(frames)
    this.figures = Object.fromEntries(placements.map((each) => [each.figure, new Figure(this, each)]))
    if (isMain) this.complain(link.problems)
    this.open(isMain, frames, snapshot)
    this.tellPointers()
  }

  /** The session, while any state can be had. */
  get live(): LiveSource | undefined {
    return this.source.live
  }

  show(frame: Frame, paint: boolean): void {
    if (paint) this.app.plots.paint(this.index, frame)
    else this.app.plots.leaveToPython(this.index, frame)
    batch(() => {
      this.frame.value = frame
      this.work.noteTexts(frame)
      if (this.app.setup.owner) this.work.noteState(frame)
      if (!this.work.waiting.value.every((wish) => agree(wish.settings, frame.settings) && !wish.things)) return
      for (const arrival of this.arrivals.splice(0)) arrival()
    })
    this.aim(this.aimedAt)
  }

  complain(problems: Settings): void {
    if (Object.keys(problems).length) this.problems.value = { ...this.problems.value, ...problems }
  }

  /** Any change puts aside the question that was open, since that was about another state. */
  set(settings: Settings, extras: Omit<Wish, "id" | "settings"> = {}): void {
    batch(() => {
      this.clearProblems()
      for (const name of Object.keys(settings)) delete this.linked[name]
      if (this.work.visit.value.asking) this.work.note({ asking: undefined })
      this.source.ask({ settings, ...extras })
    })
    renderNow()
  }

  /** And do something once they are on screen, unless other changes get there first in this way. */
  setThen(settings: Settings, arrive: () => void): void {
    this.arrivals = [arrive]
    this.set(settings)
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
    this.source.foresee(options?.() ?? [])
  }

  pointAt(name: string, cell: Cell): void {
    const figure = this.figures[name]
    const arrive = () => {
      figure.told = cell
      if (pinAt(figure.scene.value, cell)) figure.pin(cell)
    }
    if (!figure) return
    if (this.frame.value) arrive()
    else this.arrivals.push(arrive)
  }

  /** Those of the link that this visit began with. */
  get firstLinked(): Settings {
    return readLink(this.work.visit.peek().queries[0], this.app.page, this.app.setup).settings
  }

  /** The figure's own or, in a frame or on a projector, those of its link. */
  get opening(): Settings {
    const { base } = this.source
    const framed = { ...base, ...(this.app.mode === "article" ? {} : this.firstLinked) }
    return this.source.offers(framed) ? framed : base
  }

  /** Those that a link to the present state has to name. */
  get linkSettings(): Settings {
    return carried(this.frame.value?.settings ?? {}, this.source.base)
  }

  /** Go on with the visit that a reload cut short, or else begin on what the link and the snapshot ask for. */
  private open(isMain: boolean, frames?: StoredSource, snapshot?: Snapshot): void {
    const { setup, link, chosen } = this.app
    const steps = Object.values(this.figures).map(({ placement }) => placement.steps.length)
    const edition = JSON.stringify([[this.exhibit.defaults, steps], frames?.base, snapshot?.view])
    const resumed = this.work.open(isMain && setup.owner ? location.search : "", edition, wasReloaded())
    const main = isMain && chosen && !resumed ? this.figures[chosen.figure] : undefined
    if (main && link.view.unit) this.arrivals.push(() => this.pinFromLink(main, link.view))
    if (frames) {
      if (!resumed) this.pinAsSaved(frames, snapshot?.view ?? {})
      this.startStored(frames, resumed ? {} : this.linked)
    } else if (!setup.owner) {
      this.work.waiting.value = [] // the state is the app's, not the browser's
    } else if (main) {
      this.work.wait({ id: newId(), settings: { ...this.linked } })
    }
  }

  private sourceOver(frames?: StoredSource): Source {
    const { engine } = this.app
    if (frames && (!engine || this.exhibit.needs_server)) return frames
    const session = new LiveSource(this, this.exhibit, this.work)
    return frames && engine ? new SiteSource(frames, session, engine, this) : session
  }

  /** Where the visitor was, or else on the link's settings. */
  private startStored(frames: StoredSource, link: Settings): void {
    if (this.source instanceof SiteSource) this.source.start(link)
    else {
      const { settings } = this.work.visit.value
      frames.refuse(frames.open(link, settings, { ...frames.base, ...link }, { ...this.exhibit.defaults, ...link }))
    }
  }

  /** A snapshot's pin belongs to the figure and the state that it was saved with, whatever a link then shows. */
  private pinAsSaved(frames: StoredSource, saved: Settings): void {
    const alone = saved.embed === "1" || saved.present === "1"
    const id = (alone && saved.figure) || this.app.page.sections[0].placement?.id
    const figure = Object.values(this.figures).find(({ placement }) => placement.id === id)
    if (!figure || !saved.unit) return
    const scene = frames.opening.scenes[figure.name]
    figure.keep(pinAt(scene, cellOf(saved, scene.start)))
  }

  /** The first figures of a tab's pages share the visitor's things. Any other keeps its own, as does one with a file. */
  private home(isMain: boolean): string {
    const { page, setup, mode, chosen } = this.app
    const names = [homeOf(setup)]
    if (!setup.owner) names.push(location.pathname, page.name, String(setup.place))
    else if (mode !== "article") names.push(page.name, mode, chosen?.id ?? "")
    else if (!isMain || Object.values(this.exhibit.defaults).includes("own")) names.push(page.name, String(this.index))
    return names.join("/")
  }

  pinFromLink(figure: Figure, view: Settings): void {
    const scene = figure.scene.value
    const cell = cellOf(view, scene.start)
    const shape = mapNamed(scene, cell.pane)?.shape
    const { unit, pane } = view
    if (pinAt(scene, cell)) figure.pin(cell)
    else if (shape) this.complain({ unit: cannotBe("unit", unit, `The map is ${shape.join("×")}, counted from 0.`) })
    else if (pane) this.complain({ unit: cannotBe("pane", pane, "This figure has no such pane.") })
    else this.complain({ unit: "unit: this figure has no map." })
  }

  private tellPointers(): void {
    for (const figure of Object.values(this.figures)) {
      figure.cell.subscribe((cell) => {
        if (cell && !sameCell(cell, figure.told)) this.source.point(figure.name, cell)
        figure.told = cell
      })
    }
  }
}

function cellOf({ unit, pane }: Settings, start?: Cell): Cell {
  const [row, col] = unit.split(",").map(Number)
  return { pane: pane ?? start?.pane ?? "", row, col }
}
