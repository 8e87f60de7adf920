// Frames from the block that a snapshot carries.

import type { Frame, Question, Settings, Stored } from "../types"
import type { Wish } from "../work/work.ts"
import type { Screen, Source } from "./source.ts"
import { fromBase64, Parts } from "./wire.ts"

export async function readFrames(packed: string): Promise<{ stored: Stored; texts: Map<string, string> }> {
  const stream = new Blob([fromBase64(packed)]).stream().pipeThrough(new DecompressionStream("gzip"))
  const [head, ...lines] = (await new Response(stream).text()).split("\n")
  const split = (line: string, at: number): [string, string] => [line.slice(0, at), line.slice(at + 1)]
  return { stored: JSON.parse(head), texts: new Map(lines.map((line) => split(line, line.indexOf(" ")))) }
}

export class StoredSource implements Source {
  readonly base: Settings
  readonly stored = this
  readonly opening: Frame
  readonly seeds: number[]
  private readonly parts = new Parts()
  private readonly screen: Screen
  private readonly head: Stored
  private readonly texts: Map<string, string>

  constructor(screen: Screen, stored: Stored, texts: Map<string, string>) {
    this.screen = screen
    this.head = stored
    this.texts = texts
    this.base = stored.opening
    this.seeds = stored.seeds
    this.opening = this.parts.frame(this.rootOf(stored.opening) ?? "", texts)
  }

  /** Show the first of these states that is stored, or else as many of `wanted` as one has. Returns what is missed. */
  open(wanted: Settings, ...states: (Settings | undefined)[]): [name: string, value: string][] {
    let nearest = this.base
    for (const [name, value] of Object.entries(wanted)) {
      if (this.rootOf({ ...nearest, [name]: value })) nearest = { ...nearest, [name]: value }
    }
    const root = [...states, nearest].map((each) => each && this.rootOf(each)).find(Boolean)
    const frame = this.parts.frame(root ?? "", this.texts)
    this.screen.show(frame, true)
    return Object.entries(wanted).filter(([name, value]) => frame.settings[name] !== value)
  }

  /** After a session has gone, whose last state may not be stored. */
  recover(): void {
    const settings = this.screen.frame.value?.settings ?? this.base
    if (!this.rootOf(settings)) this.open(settings)
  }

  /** The values that one setting has in any state. */
  valuesOf(name: string): string[] {
    return this.head.values[name]
  }

  offers(changes: Settings): boolean {
    return Boolean(this.rootAfter(changes))
  }

  ask({ settings }: Omit<Wish, "id">): void {
    const root = this.rootAfter(settings)
    if (root) this.screen.show(this.parts.frame(root, this.texts), true)
    else
      this.refuse(Object.entries(settings).filter(([name, value]) => this.screen.frame.value?.settings[name] !== value))
  }

  refuse(missed: [name: string, value: string][]): void {
    const problem = (name: string, value: string) =>
      `This snapshot does not hold ${name.slice(0, 40)}=${value.slice(0, 40)}.`
    this.screen.complain(Object.fromEntries(missed.map(([name, value]) => [name, problem(name, value)])))
  }

  foresee(): void {} // every frame is here already

  prepare(): void {} // and there are no more

  point(): void {} // no Python is listening

  approach(): void {} // its panes are here too

  practice(seed: number): Question[] | undefined {
    const text = this.texts.get(`set-${seed}`)
    return text === undefined ? undefined : JSON.parse(text)
  }

  private rootAfter(changes: Settings): string | undefined {
    const now = this.screen.frame.value?.settings ?? {}
    const implied = Object.keys(changes).map((name) => changes[name] !== now[name] && this.head.implied[name])
    return this.rootOf(Object.assign({}, now, ...implied, changes))
  }

  private rootOf(settings: Settings): string | undefined {
    const { values, states } = this.head
    if (!Object.keys(settings).every((name) => Object.hasOwn(values, name))) return undefined
    return states[String(Object.entries(values).map(([name, each]) => each.indexOf(settings[name])))]
  }
}
