// Where frames come from: a session, the block that a snapshot carries, or on a static site both.

import type { Cell, Frame, Question, Settings } from "../types"
import type { Wish } from "../work/work.ts"
import type { LiveSource } from "./live.ts"
import type { StoredSource } from "./stored.ts"

export interface Source {
  /** The settings that a link leaves out. */
  readonly base: Settings
  /** Set while any state can be had, and otherwise the next is. */
  readonly live?: LiveSource
  readonly stored?: StoredSource
  /** Whether these changes can be had from the present state. */
  offers(changes: Settings): boolean
  ask(wish: Omit<Wish, "id">): void
  /** Fetch the frames behind a control that is about to be pressed, so that the press waits for nothing. */
  foresee(options: Settings[]): void
  /** The visitor is about to want more than is stored. */
  prepare(): void
  point(figure: string, cell: Cell): void
  /** Asks for the figure's HoloViews panes, if they are made on request. */
  approach(figure: string): void
  /** A set of questions, if it is at hand. Reading it subscribes to its arrival. */
  practice(seed: number): Question[] | undefined
}

/** What a source needs of the page. */
export interface Screen {
  readonly frame: { readonly value: Frame | undefined }
  /** With `paint`, the images are not on their way from HoloViews, and are painted from the frame. */
  show(frame: Frame, paint: boolean): void
  complain(problems: Settings): void
  pointAt(figure: string, cell: Cell): void
}

export function agree(changes: Settings, settings: Settings): boolean {
  return Object.entries(changes).every(([name, value]) => settings[name] === value)
}
