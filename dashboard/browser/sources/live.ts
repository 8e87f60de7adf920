// Frames from a session. A new session is rebuilt from the visitor's work, so loading and reconnecting are one act.

import { computed, effect, signal } from "@preact/signals"
import type {
  Ask,
  Cell,
  Change,
  Delta,
  Exhibit,
  Frame,
  Posed,
  Question,
  Reply,
  Revised,
  Settings,
  Shown,
} from "../types"
import { newId } from "../work/kept.ts"
import type { Things } from "../work/things.ts"
import type { Wish, Work } from "../work/work.ts"
import { Luggage } from "./luggage.ts"
import { agree, type Screen, type Source } from "./source.ts"
import { Transfers } from "./transfers.ts"
import { Parts, textsOf } from "./wire.ts"

const SLOW_MS = 3000
const POINT_MS = 20

/** What concerns one lesson, and not the whole page. */
export type LessonReply = Exclude<Reply, Revised>

/** Whatever carries messages to a session and back. */
export interface Channel {
  /** The session's frame when the page was made, if it has HoloViews panes. Without them, the browser paints. */
  opening?: Delta
  send(message: Ask): void
  listen(receive: (message: LessonReply) => void, lost: () => void): void
}

export class LiveSource implements Source {
  readonly base: Settings
  readonly live = this
  readonly lost = signal(false)
  readonly slow = signal(false)
  /** Whether the controls have been ahead of the figures for long enough to mislead. */
  readonly behind = computed(() => (!this.connected || this.slow.value) && this.work.waiting.value.length > 0)
  readonly transfers: Transfers
  private readonly screen: Screen
  private readonly work: Work
  private readonly luggage: Luggage
  private readonly parts = new Parts()
  private readonly line = signal<Channel | undefined>(undefined)
  private held = new Map<string, string>()
  /** The changes that must be answered before the session's frames are as new as the one on screen. */
  private readonly awaited = signal<string[]>([])
  private readonly restorations: (() => void)[] = []
  private unpainted = false
  private readonly foreseen = new Map<string, { changes: string; frame?: Frame }>()
  private readonly points = new Map<string, Cell>()
  private readonly posed = signal<Posed | null>(null)
  private readonly approached = new Set<string>()
  private wantedSeed?: number

  constructor(screen: Screen, exhibit: Exhibit, work: Work) {
    this.screen = screen
    this.work = work
    this.base = exhibit.defaults
    this.luggage = new Luggage(exhibit)
    this.transfers = new Transfers(
      exhibit.lesson,
      screen,
      work,
      (message) => this.channel?.send(message),
      (wish) => this.ask(wish),
    )
    const oldest = computed(() => this.connected && (this.awaited.value[0] ?? work.waiting.value[0]?.id))
    effect(() => {
      this.slow.value = false
      if (!oldest.value) return
      const timer = setTimeout(() => {
        this.slow.value = true
      }, SLOW_MS)
      return () => clearTimeout(timer)
    })
  }

  get connected(): boolean {
    return Boolean(this.line.value)
  }

  private get channel(): Channel | undefined {
    return this.line.peek()
  }

  takesAny(things: Things): boolean {
    return this.luggage.takesAny(things)
  }

  async attach(channel: Channel): Promise<void> {
    await this.work.getReady()
    this.luggage.forget()
    const { things, visit, waiting } = this.work
    const wishes: Wish[] = [
      { id: newId(), settings: {}, things: things.value },
      { id: newId(), settings: visit.value.settings ?? {} },
      ...waiting.value,
    ]
    const opening = channel.opening && this.parts.frame(channel.opening.root, textsOf(channel.opening, this.held))
    const isCurrent =
      opening && wishes.every((wish, i) => agree(wish.settings, opening.settings) && !(i > 0 && wish.things))
    this.awaited.value = wishes.map((wish) => wish.id)
    this.line.value = channel
    this.lost.value = false
    channel.listen(
      (message) => this.channel === channel && this.receive(message),
      () => this.channel === channel && this.detach(),
    )
    channel.send({ type: "Hello", changes: wishes.map((wish) => this.changeFor(wish)) })
    if (isCurrent) this.screen.show(opening, false)
    this.transfers.resume()
    this.askForSet()
    for (const figure of this.approached) this.approach(figure)
  }

  /** Resolves once the session has the visitor's state, and its frame is on screen. */
  restored(): Promise<void> {
    return new Promise((resolve) => this.restorations.push(resolve))
  }

  offers(changes: Settings): boolean {
    const [only, ...others] = Object.entries(changes)
    if (!only || others.length || only[1] === "own") return true
    const options = this.screen.frame.value?.controls.of[only[0]]?.options ?? []
    return !options.length || options.some(([value]) => value === only[1])
  }

  /** Until it is answered a wish counts as met, so that quick presses add up. It outlasts the connection. */
  ask(asked: Omit<Wish, "id">): void {
    const wish = { ...asked, id: newId() }
    const changes = wish.things ? "" : JSON.stringify(wish.settings)
    const frame = [...this.foreseen.values()].find((each) => each.changes === changes)?.frame
    this.foreseen.clear()
    this.work.wait(wish)
    this.channel?.send({ ...this.changeFor(wish), foreseen: Boolean(frame) })
    if (frame) {
      this.awaited.value = [wish.id]
      this.screen.show(frame, true)
    }
  }

  foresee(options: Settings[]): void {
    if (this.work.waiting.value.length || this.awaited.value.length) return
    const known = [...this.foreseen.values()].flatMap(({ changes, frame }) => (frame ? [changes] : []))
    const wanted = options
      .filter((each) => !known.includes(JSON.stringify(each)))
      .map((each) => [newId(), each] as const)
    for (const [id, each] of wanted) this.foreseen.set(id, { changes: JSON.stringify(each) })
    if (wanted.length) this.channel?.send({ type: "Foresee", options: Object.fromEntries(wanted) })
  }

  prepare(): void {} // it is ready

  /** After the highlight is painted, and only the latest. */
  point(figure: string, cell: Cell): void {
    const send = () => {
      for (const [figure, cell] of this.points) this.channel?.send({ type: "Point", figure, cell })
      this.points.clear()
    }
    if (!this.points.size) setTimeout(send, POINT_MS)
    this.points.set(figure, cell)
  }

  approach(figure: string): void {
    this.approached.add(figure)
    this.channel?.send({ type: "Approach", figure })
  }

  practice(seed: number): Question[] | undefined {
    if (seed !== this.wantedSeed) {
      this.wantedSeed = seed
      queueMicrotask(() => this.askForSet())
    }
    return this.posed.value?.seed === seed ? this.posed.value.questions : undefined
  }

  private askForSet(): void {
    const seed = this.wantedSeed
    if (seed !== undefined && seed !== this.posed.value?.seed) this.channel?.send({ type: "Practise", seed })
  }

  private changeFor({ id, settings, things }: Wish): Change {
    return { type: "Change", id, settings, own: things && this.luggage.pack(things), foreseen: false }
  }

  private detach(): void {
    this.line.value = undefined
    this.foreseen.clear()
    this.awaited.value = []
    this.lost.value = true
    this.transfers.pause()
  }

  private receive(message: LessonReply): void {
    if (message.type === "Shown") this.take(message)
    else if (message.type === "Point") this.screen.pointAt(message.figure, message.cell)
    else if (message.type === "Posed") {
      if (message.seed === this.wantedSeed) this.posed.value = message
    } else if (message.type === "Foreseen") {
      const asked = this.foreseen.get(message.option)
      if (asked) asked.frame = this.parts.frame(message.frame.root, textsOf(message.frame, this.held))
    } else this.transfers.receive(message)
  }

  private take(shown: Shown): void {
    this.held = textsOf(shown.frame, this.held)
    this.foreseen.clear()
    this.unpainted ||= shown.foreseen || !this.channel?.opening
    if (shown.refused) this.luggage.forget()
    this.screen.complain(this.work.settle(shown))
    this.awaited.value = this.awaited.value.filter((id) => !shown.answers.includes(id))
    if (this.awaited.value.length) return
    this.screen.show(this.parts.frame(shown.frame.root, this.held), this.unpainted)
    this.unpainted = false
    for (const resolve of this.restorations.splice(0)) resolve()
  }
}
