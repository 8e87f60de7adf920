// One figure: which cell is traced, and what that lights.

import { batch, computed, type ReadonlySignal, signal } from "@preact/signals"
import type { App } from "./app.ts"
import { type Pin, pinAt, placed, rescaled, sameCell, twinOf } from "./trace/cells.ts"
import { type Lighting, lightingOf, type Traces, tracesOf } from "./trace/lighting.ts"
import { Scratch } from "./trace/region.ts"
import type { Cell, MapData, Scene, Settings } from "./types"

const NO_SCENE: Scene = { maps: {}, planes: [], slots: {}, cards: {} }

export class Figure {
  readonly app: App
  readonly name: string
  readonly scene: ReadonlySignal<Scene>
  readonly pinned: ReadonlySignal<Cell | null>
  readonly cell: ReadonlySignal<Cell | undefined>
  readonly traces: ReadonlySignal<Traces>
  /** The cell that Python's stream has. */
  told?: Cell
  private readonly hovered = signal<Pin | null>(null)

  constructor(app: App, name: string) {
    const scratch = new Scratch()
    const pin = computed(() => {
      const { pins, stepPin } = app.work.visit.value
      return stepPin?.figure === name ? stepPin.pin : pins[name]
    })
    this.app = app
    this.name = name
    this.scene = computed(() => app.frame.value?.scenes[name] ?? NO_SCENE)
    this.pinned = computed(() => placed(this.scene.value, pin.value))
    this.cell = computed(
      () => placed(this.scene.value, this.hovered.value) ?? this.pinned.value ?? this.scene.value.start,
    )
    this.traces = computed(() => {
      scratch.reset()
      return this.cell.value ? tracesOf(this.scene.value, this.cell.value, scratch) : {}
    })
  }

  lighting(map: MapData): Lighting {
    return lightingOf(this.scene.value, this.traces.value, map)
  }

  hover(cell: Cell | null): void {
    if (!sameCell(cell, this.hovered.value)) this.hovered.value = cell && pinAt(this.scene.value, cell)
  }

  /** On a map whose cells stand for settings, such as shifts, pinning a cell applies them. Null lets go. */
  pin(cell: Cell | null): void {
    const picks = cell && this.scene.value.maps[cell.pane].picks
    batch(() => {
      if (picks) this.app.set({ ...picks.rows[cell.row], ...picks.cols[cell.col] })
      else this.keep(cell && pinAt(this.scene.value, cell))
      this.hovered.value = null
    })
  }

  keep(pin: Pin | null): void {
    const { pins, stepPin } = this.app.work.visit.value
    const elsewhere = stepPin?.figure === this.name ? undefined : stepPin
    this.app.work.note({ pins: { ...pins, [this.name]: pin ?? undefined }, stepPin: elsewhere })
  }

  /** Where the keys start from in a map: the traced cell, its twin, or the same part of the picture. */
  nearestIn(pane: string): Cell {
    const { maps } = this.scene.value
    const cell = this.pinned.value ?? this.cell.value ?? { pane, row: 0, col: 0 }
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
}
