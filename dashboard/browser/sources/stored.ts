// Frames from the block that a snapshot carries.

import type { Frame, Question, Settings, Stored } from "../types"
import type { Wish, Work } from "../work/work.ts"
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
  readonly opening: Frame
  readonly seeds: number[]
  private readonly parts = new Parts()
  private readonly screen: Screen
  private readonly stored: Stored
  private readonly texts: Map<string, string>

  constructor(screen: Screen, stored: Stored, texts: Map<string, string>) {
    this.screen = screen
    this.stored = stored
    this.texts = texts
    this.base = stored.opening
    this.seeds = stored.seeds
    this.opening = this.parts.frame(this.rootOf(stored.opening) ?? "", texts)
  }

  /** Open where the visitor was, or else on as many of the link's settings as one stored state has. */
  start(link: Settings, defaults: Settings, work: Work): void {
    let nearest = this.base
    for (const [name, value] of Object.entries(link)) {
      if (this.rootOf({ ...nearest, [name]: value })) nearest = { ...nearest, [name]: value }
    }
    const candidates = [work.visit.value.settings, { ...this.base, ...link }, { ...defaults, ...link }, nearest]
    const frame = this.parts.frame(candidates.map((each) => each && this.rootOf(each)).find(Boolean) ?? "", this.texts)
    const missed = Object.entries(link).filter(([name, value]) => frame.settings[name] !== value)
    const problem = (name: string, value: string) =>
      `This snapshot does not hold ${name.slice(0, 40)}=${value.slice(0, 40)}.`
    this.screen.complain(Object.fromEntries(missed.map(([name, value]) => [name, problem(name, value)])))
    this.screen.show(frame, true)
  }

  /** The values that one setting has in any state. */
  valuesOf(name: string): string[] {
    return this.stored.values[name]
  }

  offers(changes: Settings): boolean {
    return Boolean(this.rootOf({ ...this.screen.frame.value?.settings, ...changes }))
  }

  ask({ settings }: Omit<Wish, "id">): void {
    const root = this.rootOf({ ...this.screen.frame.value?.settings, ...settings })
    if (root) this.screen.show(this.parts.frame(root, this.texts), true)
  }

  foresee(): void {} // every frame is here already

  point(): void {} // no Python is listening

  approach(): void {} // its panes are here too

  practice(seed: number): Question[] | undefined {
    const text = this.texts.get(`set-${seed}`)
    return text === undefined ? undefined : JSON.parse(text)
  }

  private rootOf(settings: Settings): string | undefined {
    const places = Object.entries(this.stored.values).map(([name, values]) => values.indexOf(settings[name]))
    return this.stored.states[places.join(",")]
  }
}
