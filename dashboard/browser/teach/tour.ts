// A figure's steps: the links and questions of its text, and then the practice questions.

import { batch, computed, type ReadonlySignal } from "@preact/signals"
import type { Figure } from "../figure.ts"
import { agree } from "../sources/source.ts"
import { pinAt } from "../trace/cells.ts"
import type { Step } from "../types"

export class Tour {
  readonly steps: ReadonlySignal<Step[]>
  /** The step that was taken last, or -1. */
  readonly place: ReadonlySignal<number>
  /** Whether the figure still shows what that step's words describe. */
  readonly holds: ReadonlySignal<boolean>
  private readonly figure: Figure

  constructor(figure: Figure) {
    const { lesson, placement } = figure
    this.figure = figure
    this.steps = computed(() => {
      // Most visitors never get that far, so a server is not asked for a set that nobody has named.
      const wanted = placement.practice && (figure.near.value || lesson.app.setup.stored || lesson.app.chosenSeed.value)
      const questions = (wanted && lesson.source.practice(lesson.app.seed.value)) || []
      const posed = questions.map((question) => ({ changes: question.settings, reached: question.settings, question }))
      return [...placement.steps, ...posed]
    })
    this.place = computed(() => lesson.work.visit.value.places?.[figure.name] ?? -1)
    this.holds = computed(() => {
      const step = this.steps.value[this.place.value]
      if (!step) return false
      const isPlaying = step.play !== undefined && figure.film.animation.value?.name === step.play
      return isPlaying || agree(step.changes, lesson.settings.value)
    })
  }

  take(place: number): void {
    const { lesson, name, film, quiz } = this.figure
    const { changes, reached, cell, play, question } = this.steps.value[place]
    // A question's settings are not the reader's own, so the next link does not build on them.
    const builds = !quiz.asking.value && lesson.source.offers(changes)
    const arrive = () => {
      const traced = cell ?? question?.cell
      const pin = traced && pinAt(this.figure.scene.value, traced)
      this.figure.hover(null)
      lesson.work.note({ stepPin: pin ? { figure: name, pin } : undefined })
      if (play) film.start(play)
    }
    batch(() => {
      film.stop()
      this.mark(place)
      lesson.setThen(builds ? changes : reached, arrive)
      if (question) quiz.open(this.keyOf(place), question) // in the same batch, so that the answer is never painted
    })
  }

  /** A clicker's press. An open question is answered first. Returns whether there was anywhere to go. */
  advance(by: 1 | -1): boolean {
    const { quiz } = this.figure
    const place = this.place.value + by
    if (by > 0 && quiz.veiled.value) quiz.check()
    else if (this.steps.value[place]) this.take(place)
    else if (place === -1) this.rewind()
    else return false
    return true
  }

  /** Back to before the first step. */
  private rewind(): void {
    const { lesson, film } = this.figure
    batch(() => {
      film.stop()
      this.mark(-1)
      lesson.work.note({ stepPin: undefined })
      lesson.set(lesson.opening)
    })
  }

  mark(place: number): void {
    const { work } = this.figure.lesson
    work.note({ places: { ...work.visit.value.places, [this.figure.name]: place } })
  }

  /** What a question's attempt is kept under. */
  keyOf(place: number): string {
    const { placement, lesson, name } = this.figure
    return place < placement.steps.length ? `${name} ${place}` : `${name} ${place} of set ${lesson.app.seed.value}`
  }
}
