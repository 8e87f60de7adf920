// Frames on a static site: the stored ones for as long as they do, and then a session in the page's own worker.

import { effect, untracked } from "@preact/signals"
import type { Lesson } from "../lesson.ts"
import type { Question, Settings } from "../types"
import { newId } from "../work/kept.ts"
import type { Wish, Work } from "../work/work.ts"
import type { Engine } from "./engine.ts"
import type { LiveSource } from "./live.ts"
import type { Source } from "./source.ts"
import type { StoredSource } from "./stored.ts"

/** A pointer that rests on a control for this long is not just passing. */
const DWELL_MS = 300

export class SiteSource implements Source {
  readonly base: Settings
  private readonly frames: StoredSource
  private readonly session: LiveSource
  private readonly engine: Engine
  private readonly exhibit: number
  private readonly work: Work
  private readonly complain: (problems: Settings) => void
  private prepared = false
  private dwelling?: number
  /** What was waiting when the engine failed. */
  private unmet: Wish[] = []

  constructor(
    frames: StoredSource,
    session: LiveSource,
    engine: Engine,
    lesson: Pick<Lesson, "index" | "work" | "complain">,
  ) {
    this.frames = frames
    this.session = session
    this.engine = engine
    this.exhibit = lesson.index
    this.work = lesson.work
    this.complain = (problems) => lesson.complain(problems)
    this.base = frames.base
  }

  get live(): LiveSource | undefined {
    return this.engine.failed.value ? undefined : this.session
  }

  get stored(): StoredSource | undefined {
    return this.live ? undefined : this.frames
  }

  /** If the state to open on is not stored, the nearest one stands in, dimmed, until the session has it. */
  start(link: Settings): void {
    const { work } = this
    const { settings, picture } = work.visit.value
    const wanted = settings ?? link
    const hasThings = this.session.takesAny(work.things.value)
    const missed = this.frames.open(wanted, settings ?? { ...this.base, ...link })
    if (missed.length || (hasThings && Object.values(wanted).includes("own"))) {
      work.note({ settings: settings ?? this.base, picture })
      work.waiting.value = [{ id: newId(), settings: { ...wanted } }, ...work.waiting.value]
    }
    if (hasThings) this.prepare()
    this.session.lost.subscribe((lost) => lost && this.dropWhatStoppedIt())
    effect(() => {
      if (this.engine.failed.value) untracked(() => this.putAside())
      else if (work.waiting.value.length + work.uploads.value.length + this.unmet.length) this.resume()
    })
  }

  async prepare(): Promise<void> {
    if (this.prepared || this.engine.failed.peek()) return
    this.prepared = true
    await this.session.attach(await this.engine.channelOf(this.exhibit))
  }

  offers(changes: Settings): boolean {
    return (this.live ?? this.frames).offers(changes)
  }

  ask(wish: Omit<Wish, "id">): void {
    const needsSession = this.session.connected || this.work.waiting.value.length || wish.things || wish.drafts
    if (this.live && (needsSession || !this.frames.offers(wish.settings))) this.session.ask(wish)
    else this.frames.ask(wish)
  }

  foresee(options: Settings[]): void {
    clearTimeout(this.dwelling)
    if (this.session.connected) this.session.foresee(options)
    else if (!options.every((each) => this.frames.offers(each))) {
      this.dwelling = setTimeout(() => this.prepare(), DWELL_MS)
    }
  }

  point(): void {} // a worker has no streams

  approach(): void {} // its panes are in the page

  practice(seed: number): Question[] | undefined {
    const held = this.frames.practice(seed)
    if (held || !this.live) return held
    this.prepare()
    return this.session.practice(seed)
  }

  private resume(): void {
    if (this.unmet.length) this.work.waiting.value = this.unmet.splice(0)
    this.prepare()
  }

  /** Asking for it again would only stop the next engine too. Typed text stays in its editor. */
  private dropWhatStoppedIt(): void {
    const [culprit, ...others] = this.work.waiting.value
    this.prepared = false
    this.work.waiting.value = others
    if (culprit)
      this.complain({ state: "Python stopped on this, so nothing was changed. It may be too much for a browser." })
  }

  private putAside(): void {
    this.prepared = false
    this.unmet = this.work.waiting.value.slice()
    this.work.waiting.value = []
    this.frames.recover()
  }
}
