// The question that is open on a figure, and the visitor's attempts.

import { computed, type ReadonlySignal } from "@preact/signals"
import type { Question } from "../types"
import type { Asking, Work } from "../work/work.ts"
import type { Attempt } from "./marking.ts"

const FRESH: Attempt = { typed: "", picked: [], checked: false }

export class Quiz {
  readonly asking: ReadonlySignal<Asking | undefined>
  /** The open question, until it is checked. Meanwhile the figure hides what it asks for. */
  readonly veiled: ReadonlySignal<Question | undefined>
  private readonly work: Work
  private readonly figure: string

  constructor(work: Work, figure: string) {
    this.work = work
    this.figure = figure
    this.asking = computed(() => (work.visit.value.asking?.figure === figure ? work.visit.value.asking : undefined))
    this.veiled = computed(() => {
      const asking = this.asking.value
      return asking && !this.attemptAt(asking.key).checked ? asking.question : undefined
    })
  }

  attemptAt(key: string): Attempt {
    return this.work.visit.value.attempts?.[key] ?? FRESH
  }

  /** An attempt that was put aside goes on. After one that was checked, it starts afresh. */
  open(key: string, question: Question): void {
    this.work.note({ asking: { figure: this.figure, key, question } })
    if (this.attemptAt(key).checked) this.amend(FRESH)
  }

  type(typed: string): void {
    this.amend({ typed })
  }

  toggle(cell: number): void {
    const { picked } = this.attemptAt(this.asking.value?.key ?? "")
    this.amend({ picked: picked.includes(cell) ? picked.filter((each) => each !== cell) : [...picked, cell] })
  }

  check(): void {
    this.amend({ checked: true })
  }

  private amend(changes: Partial<Attempt>): void {
    const key = this.asking.value?.key
    if (key)
      this.work.note({ attempts: { ...this.work.visit.value.attempts, [key]: { ...this.attemptAt(key), ...changes } } })
  }
}
