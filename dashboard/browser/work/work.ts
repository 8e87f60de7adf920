// The one home of a visitor's work. A session only ever holds a copy.

import { batch, computed, type ReadonlySignal, type Signal } from "@preact/signals"
import type { Attempt } from "../teach/marking.ts"
import type { Pin } from "../trace/cells.ts"
import type { FileKind, Frame, Question, Settings, Shown } from "../types"
import { type FileRef, keptFile, loadFile } from "./files.ts"
import { kept, read } from "./kept.ts"
import { filesOf, onTop, type Things } from "./things.ts"

/** A change that has been asked for. Its things become the visitor's only once a session has taken them. */
export interface Wish {
  id: string
  settings: Settings
  things?: Things
  /** The typed text that it applies. */
  drafts?: Settings
  /** The name of the file that it brings. */
  about?: string
}

/** Where the visitor is in one lesson. */
export interface Visit {
  /** What the page's own content was. Once that changes, the visit is over. */
  edition: string
  /** The query that it began with, and the last two that the page wrote, oldest first. */
  queries: string[]
  settings?: Settings
  /** The id of the own picture that it shows, which another lesson may since have put aside. */
  picture?: string
  /** By figure. */
  pins: Record<string, Pin | undefined>
  /** A step's cell, which lies over the visitor's pin until the next step. */
  stepPin?: { figure: string; pin: Pin }
  /** By figure: the step that was taken last. */
  places?: Record<string, number | undefined>
  asking?: Asking
  /** By their keys. */
  attempts?: Record<string, Attempt | undefined>
}

/** The question that a figure shows. */
export interface Asking {
  figure: string
  key: string
  question: Question
}

/** A file that no session has read yet. */
export interface Upload {
  id: string
  kind: FileKind
  name: string
  /** The settings that the visitor has chosen since, which it must not override. */
  since: string[]
}

export interface Turn {
  turn: number
  tilt: number
}

export class Work {
  readonly things: Signal<Things>
  /** By setting: the last listing or kernel that was applied, and its name on the menu. */
  readonly texts: Signal<Record<string, { value: string; label: string } | undefined>>
  /** By field: text that is typed and not applied. */
  readonly drafts: Signal<Record<string, string | undefined>>
  /** A model that could not be shown at its size. */
  readonly unopened: Signal<FileRef | false>
  readonly visit: Signal<Visit>
  readonly waiting: Signal<Wish[]>
  /** The first is under way. */
  readonly uploads: Signal<Upload[]>
  /** The input size that the visitor's `listing` and `model` last had. */
  readonly sizes: Signal<Record<string, string | undefined>>
  readonly turn: Signal<Turn | null>
  /** The things as they will be if every wish is met. */
  readonly wanted: ReadonlySignal<Things>

  /** Pages with the same `home` share things and texts. `lesson` tells their visits apart. */
  constructor(home: string, lesson: string) {
    this.things = kept<Things>(`${home}:things`, {})
    this.texts = kept(`${home}:texts`, {})
    this.drafts = kept(`${home}:drafts`, {})
    this.unopened = kept<FileRef | false>(`${home}:unopened`, false)
    this.visit = kept<Visit>(`${home}:${lesson}:visit`, { edition: "", queries: [], pins: {} })
    this.waiting = kept<Wish[]>(`${home}:${lesson}:waiting`, [])
    this.uploads = kept<Upload[]>(`${home}:${lesson}:uploads`, [])
    this.sizes = kept(`${home}:sizes`, {})
    this.turn = kept<Turn | null>(`${home}:${lesson}:turn`, null)
    this.wanted = computed(() => Object.assign({}, this.things.value, ...this.waiting.value.map((wish) => wish.things)))
  }

  /** Go on with the last visit if this address belongs to it, and say so. Any other address means what it says. */
  open(query: string, edition: string, reloaded: boolean): boolean {
    const { queries, edition: last } = this.visit.value
    if (last === edition && (reloaded ? queries.includes(query) : queries.at(-1) === query)) return true
    this.visit.value = { edition, queries: [query], pins: {} }
    this.waiting.value = []
    return false
  }

  /** The address at which another lesson was left. */
  static queryOf(home: string, lesson: string): string | undefined {
    return read<Visit>(`${home}:${lesson}:visit`)?.queries.at(-1)
  }

  note(changes: Partial<Visit>): void {
    this.visit.value = { ...this.visit.value, ...changes }
  }

  noteQuery(query: string): void {
    const [first, ...written] = this.visit.value.queries
    if (query !== (written.at(-1) ?? first)) this.note({ queries: [first, ...written.slice(-1), query] })
  }

  /** What it takes to come back to this frame. */
  noteState({ settings }: Frame): void {
    this.note({ settings, picture: settings.image === "own" ? this.things.value.pictures?.at(-1)?.id : undefined })
  }

  /** A listing or a kernel stays on its menu, whatever is shown next. */
  noteTexts({ settings, controls }: Frame): void {
    const sized = settings.network === "own" ? "model" : controls.of.network?.own && "listing"
    if (sized && this.sizes.value[sized] !== settings.size)
      this.sizes.value = { ...this.sizes.value, [sized]: settings.size }
    for (const [name, { own }] of Object.entries(controls.of)) {
      if (own && this.texts.value[name]?.value !== settings[name]) {
        this.texts.value = { ...this.texts.value, [name]: { value: settings[name], label: own } }
      }
    }
  }

  type(name: string, text: string | undefined): void {
    this.drafts.value = { ...this.drafts.value, [name]: text }
  }

  wait(wish: Wish): void {
    const names = Object.keys(wish.settings)
    this.waiting.value = [...this.waiting.value, wish]
    if (this.uploads.value.length && !wish.about) {
      this.uploads.value = this.uploads.value.map((each) => ({
        ...each,
        since: [...new Set([...each.since, ...names])],
      }))
    }
  }

  /** Deal with the wishes that a session has answered. Returns the problems, naming the file that they are about. */
  settle({ answers, refused, problems }: Shown): Settings {
    const answered = this.waiting.value.filter((wish) => answers.includes(wish.id))
    batch(() => {
      for (const wish of answered) {
        if (refused) this.drop(wish)
        else this.grant(wish, problems)
      }
      if (answered.length) this.waiting.value = this.waiting.value.filter((wish) => !answered.includes(wish))
    })
    const about = refused && answered[0]?.about
    return about ? { ...problems, state: `${about}: ${problems.state}` } : problems
  }

  /** Load every file that is referred to, let go of any that is lost, and put this visit's picture on top. */
  async getReady(): Promise<void> {
    const all = [this.things.value, ...this.waiting.value.map((wish) => wish.things ?? {})].flatMap(filesOf)
    await Promise.all([...all, ...(this.unopened.value ? [this.unopened.value] : [])].map(loadFile))
    if (this.unopened.value && !keptFile(this.unopened.value)) this.unopened.value = false
    const { pictures } = this.things.value
    const left = pictures?.filter(({ under }) => typeof under === "string" || keptFile(under))
    if (left?.length !== pictures?.length) this.things.value = { ...this.things.value, pictures: left }
    const shown = left?.slice(0, -1).find(({ id }) => id === this.visit.value.picture)
    if (shown) this.things.value = { ...this.things.value, ...onTop(this.things.value, shown) }
  }

  private grant({ settings, things, drafts = {} }: Wish, problems: Settings): void {
    if (things) this.things.value = { ...this.things.value, ...things }
    if ("network" in settings && (things?.model || "network" in drafts)) this.unopened.value = false
    for (const [name, text] of Object.entries(drafts)) {
      if (!(name in problems) && this.drafts.value[name] === text) this.type(name, undefined)
    }
  }

  private drop({ settings, things }: Wish): void {
    const model = things?.model ?? (settings.network === "own" && this.things.value.model)
    if (model) this.unopened.value = model
  }
}
