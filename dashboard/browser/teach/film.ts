// Motion: the traced unit crossing its map, or a setting running through its values.

import { batch, computed, signal } from "@preact/signals"
import type { Figure } from "../figure.ts"
import { clamp } from "../trace/cells.ts"
import type { Animation, Cell } from "../types"

export const prefersStillness = () => matchMedia("(prefers-reduced-motion: reduce)").matches

export class Film {
  /** The one that is playing or paused. */
  readonly animation = signal<Animation | null>(null)
  readonly playing = signal(false)
  /** How far the unit has got, counted along the rows. */
  private readonly reached = signal(0)
  /** The traced unit, during a sweep. Those after it are not filled in yet. */
  readonly cell = computed((): Cell | null => {
    const { start, maps } = this.figure.scene.value
    if (this.animation.value?.name !== "unit" || !start) return null
    const [rows, cols] = maps[start.pane].shape
    const index = Math.min(this.reached.value, rows * cols - 1)
    return { pane: start.pane, row: Math.floor(index / cols), col: index % cols }
  })
  private readonly figure: Figure
  private request = 0

  constructor(figure: Figure) {
    this.figure = figure
  }

  /** How long a move from one place to the next may glide; 0 if it must not. */
  get glideMs(): number {
    return this.playing.peek() && !prefersStillness() && this.interval() > 100 ? 0.7 * this.interval() : 0
  }

  /** For a link. Where the visitor has asked for less motion, it only gets ready. */
  start(name: string): void {
    const animation = this.figure.animations.find((each) => each.name === name)
    if (animation && prefersStillness()) this.choose(animation)
    else if (animation) this.play(animation)
  }

  play(animation: Animation): void {
    this.choose(animation)
    if (this.position() >= this.length() - 1) this.goTo(0)
    this.playing.value = true
    const { lesson } = this.figure
    const { beat_ms: beat } = lesson.app.rules
    let last = performance.now()
    let expected = lesson.settings.value[animation.name]
    const tick = (now: number) => {
      if (lesson.settings.value[animation.name] !== expected) return this.pause() // the visitor has taken over
      const interval = this.interval()
      if (now - last >= (prefersStillness() ? beat : interval) && !lesson.work.waiting.value.length) {
        const moves = Math.min(Math.floor((now - last) / interval), Math.ceil(beat / interval))
        if (this.position() >= this.length() - 1) return this.stop()
        last = now - ((now - last) % interval)
        this.goTo(this.position() + moves)
        expected = lesson.settings.value[animation.name]
      }
      this.request = requestAnimationFrame(tick)
    }
    cancelAnimationFrame(this.request)
    this.request = requestAnimationFrame(tick)
  }

  pause(): void {
    cancelAnimationFrame(this.request)
    this.playing.value = false
  }

  step(animation: Animation, by: 1 | -1): void {
    const fresh = animation.name === "unit" && this.animation.value?.name !== "unit"
    this.pause()
    this.choose(animation)
    if (!fresh) this.goTo(this.position() + by)
  }

  stop(): void {
    batch(() => {
      this.pause()
      this.animation.value = null
    })
  }

  /** The values that a setting's animation can have here. */
  valuesOf({ name, values }: Animation): string[] {
    const { frame, source } = this.figure.lesson
    const all = values.length ? values : (frame.value?.controls.of[name].options.map(([value]) => value) ?? [])
    return all.filter((value) => value && source.offers({ [name]: value }))
  }

  private choose(animation: Animation): void {
    if (this.animation.value?.name === animation.name) return
    batch(() => {
      this.figure.hover(null)
      this.animation.value = animation
      this.reached.value = 0
    })
  }

  private length(): number {
    const { start, maps } = this.figure.scene.peek()
    const animation = this.animation.peek()
    if (animation && animation.name !== "unit") return this.valuesOf(animation).length
    return start ? maps[start.pane].shape[0] * maps[start.pane].shape[1] : 0
  }

  /** -1 for a value that is not among the animation's, from which it goes to the first. */
  private position(): number {
    const animation = this.animation.value
    if (!animation || animation.name === "unit") return Math.min(this.reached.value, this.length() - 1)
    return this.valuesOf(animation).indexOf(this.figure.lesson.settings.value[animation.name])
  }

  private interval(): number {
    const { sweep_ms: sweep, beat_ms: beat } = this.figure.lesson.app.rules
    return this.animation.peek()?.name === "unit" ? Math.min(sweep / this.length(), beat) : beat
  }

  private goTo(wanted: number): void {
    const { lesson } = this.figure
    const animation = this.animation.value
    const position = clamp(wanted, 0, this.length() - 1)
    if (!animation || animation.name === "unit") {
      this.reached.value = position
      return
    }
    const [value, next] = this.valuesOf(animation).slice(position)
    if (value) lesson.set({ [animation.name]: value })
    if (next) setTimeout(() => lesson.source.foresee([{ [animation.name]: next }]), this.interval() / 3)
  }
}
