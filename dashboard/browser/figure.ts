// One figure: which cell is traced, and what that lights.

import { batch, computed, type ReadonlySignal, type Signal, signal } from "@preact/signals"
import type { Lesson } from "./lesson.ts"
import { Film, prefersStillness } from "./teach/film.ts"
import { Quiz } from "./teach/quiz.ts"
import { Tour } from "./teach/tour.ts"
import { namesIn, panesIn, widgetsIn } from "./teach/trim.ts"
import { type Pin, pinAt, placed, rescaled, sameCell, twinOf } from "./trace/cells.ts"
import { type Lighting, lightingOf, type Traces, tracesOf } from "./trace/lighting.ts"
import { Scratch } from "./trace/region.ts"
import type { Animation, Cell, Figure as FigureData, MapData, Placement, Scene, Settings } from "./types"
import { cannotBe } from "./words.ts"

const NO_SCENE: Scene = { maps: {}, planes: [], slots: {}, cards: {}, charts: {} }

export class Figure {
  readonly lesson: Lesson
  readonly placement: Placement
  readonly name: string
  readonly data: FigureData
  /** The only controls that it shows, if it is trimmed. */
  readonly controls?: string[]
  /** Its maps, charts and views, by name. */
  readonly panes: string[]
  /** Whether those were chosen. */
  readonly isTrimmed: boolean
  /** Those that are otherwise shown only on request. */
  readonly folded: string[]
  readonly animations: Animation[]
  /** The settings that dragging its picture changes. */
  readonly shifts: ("right" | "down")[]
  readonly scene: ReadonlySignal<Scene>
  readonly pinned: ReadonlySignal<Cell | null>
  readonly cell: ReadonlySignal<Cell | undefined>
  readonly traces: ReadonlySignal<Traces>
  /** Whether it has come near the screen. Until then it is laid out, but its maps are not drawn. */
  readonly near: Signal<boolean>
  readonly film: Film
  readonly quiz: Quiz
  readonly tour: Tour
  /** The cell that Python's stream has. */
  told?: Cell
  element: HTMLElement | null = null
  private readonly hovered = signal<Pin | null>(null)

  constructor(lesson: Lesson, placement: Placement) {
    const { figure: name } = placement
    const scratch = new Scratch()
    const pin = computed(() => {
      const { pins, stepPin } = lesson.work.visit.value
      return stepPin?.figure === name ? stepPin.pin : pins[name]
    })
    this.lesson = lesson
    this.placement = placement
    this.name = name
    this.data = lesson.exhibit.figures[name]
    const views = panesIn(this.data.body)
    this.folded = panesIn(widgetsIn(this.data.body).filter(({ type }) => type === "Fold"))
    this.controls = this.fromLink("controls", [...Object.keys(lesson.exhibit.defaults), "play"]) ?? placement.controls
    const chosen = this.fromLink("panes", placement.panes ?? views) ?? placement.panes
    this.panes = chosen ?? views
    this.isTrimmed = Boolean(chosen)
    const widgets = widgetsIn(this.data.controls)
    this.animations = widgets.flatMap((each) => (each.type === "Play" ? each.animations : []))
    this.shifts = widgets
      .flatMap((each) => (each.type === "ShiftPad" ? each.names : []))
      .filter((way) => this.allows(way))

    this.scene = computed(() => lesson.frame.value?.scenes[name] ?? NO_SCENE)
    this.near = signal(placement === lesson.app.chosen || !lesson.app.setup.owner)
    this.film = new Film(this)
    this.quiz = new Quiz(lesson.work, name)
    this.tour = new Tour(this)
    this.pinned = computed(() => placed(this.scene.value, pin.value))
    this.cell = computed(() => {
      const scene = this.scene.value
      const hovered = this.film.playing.value ? null : placed(scene, this.hovered.value)
      const written = placement.cell && pinAt(scene, placement.cell) ? placement.cell : scene.start
      return this.quiz.veiled.value ? undefined : (hovered ?? this.film.cell.value ?? this.pinned.value ?? written)
    })
    this.traces = computed(() => {
      scratch.reset()
      return this.cell.value ? tracesOf(this.scene.value, this.cell.value, scratch) : {}
    })
  }

  /** Whether its maps are drawn. */
  get drawn(): boolean {
    return this.near.value || this.lesson.app.printing.value
  }

  approach(): void {
    if (this.near.value) return
    this.near.value = true
    this.lesson.source.approach(this.name)
  }

  allows(control: string): boolean {
    return this.controls?.includes(control) ?? true
  }

  shows(pane: string): boolean {
    return this.panes.includes(pane)
  }

  /** Where the text is not beside it, it goes to the top of the screen. */
  bringIntoView(): void {
    const narrow = this.lesson.app.narrow.value
    const behavior = narrow || prefersStillness() ? "instant" : "smooth"
    this.element?.scrollIntoView({ block: narrow ? "start" : "nearest", behavior })
  }

  /** While a question is open, only the cell that it is about is marked. */
  lighting(map: MapData): Lighting {
    const asked = this.quiz.veiled.value?.cell
    if (asked) return this.scene.value.maps[asked.pane] === map ? { unit: asked } : {}
    return lightingOf(this.scene.value, this.traces.value, map)
  }

  hover(cell: Cell | null): void {
    if (!sameCell(cell, this.hovered.value)) this.hovered.value = cell && pinAt(this.scene.value, cell)
  }

  /** On a map whose cells stand for settings, such as shifts, pinning a cell applies them. Null lets go. */
  pin(cell: Cell | null): void {
    const picks = cell && this.scene.value.maps[cell.pane].picks
    batch(() => {
      this.film.stop()
      if (picks) this.lesson.set({ ...picks.rows[cell.row], ...picks.cols[cell.col] })
      else this.keep(cell && pinAt(this.scene.value, cell))
      this.hovered.value = null
    })
  }

  keep(pin: Pin | null): void {
    const { pins, stepPin } = this.lesson.work.visit.value
    const elsewhere = stepPin?.figure === this.name ? undefined : stepPin
    this.lesson.work.note({ pins: { ...pins, [this.name]: pin ?? undefined }, stepPin: elsewhere })
  }

  /** Where the keys start from in a map: the traced cell, its twin, or the same part of the picture. */
  nearestIn(pane: string): Cell {
    const { maps } = this.scene.value
    const cell = this.film.cell.value ?? this.pinned.value ?? this.cell.value ?? { pane, row: 0, col: 0 }
    const twin = twinOf(maps[cell.pane], cell)
    return twin?.pane === pane ? twin : { pane, ...rescaled(cell, maps[cell.pane].shape, maps[pane].shape) }
  }

  /** The pinned cell, as a link's settings. */
  get pinSettings(): Settings {
    const cell = this.pinned.value
    if (!cell) return {}
    const unit = `${cell.row},${cell.col}`
    return cell.pane === this.scene.value.start?.pane ? { unit } : { unit, pane: cell.pane }
  }

  /** The link trims only the figure that its settings apply to. */
  private fromLink(option: string, known: string[]): string[] | undefined {
    const { app } = this.lesson
    const names = app.chosen === this.placement ? namesIn(app.view[option]) : undefined
    const unknown = names?.find((name) => !known.includes(name))
    if (!unknown) return names
    this.lesson.complain({ [option]: cannotBe(option, unknown, `Choose from ${known.join(", ")}.`) })
  }
}
