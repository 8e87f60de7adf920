// Panel as the carrier: its messages, and getting back to a server that went away.

import type { Delta, Reply, Revised } from "../types"
import type { Channel, LessonReply } from "./live.ts"

const RETRY_MS = [500, 1000, 2000, 3000, 5000]
const PATIENCE_MS = 15_000

/** As far as we use them: `dashboard/live/layout.py` as Panel hands it over, and a pane's Bokeh plot. */
export interface Model {
  page: string
  setup: string
  opening: string
  panes: Plot[]
  document: { on_event(name: "connection_lost", listener: () => void): void }
  get_child(name: "panes"): HTMLElement[]
  send_msg(text: string): void
  on(name: "msg:custom", listener: (text: string) => void): void
  on(name: "remove" | "resize", listener: () => void): void
}

/** Panel's view of that model. */
export interface View {
  _update_children_pass(): Promise<void>
  build_child_views(): Promise<unknown>
  update_layout(): void
  compute_layout(): void
  render_children(): void
}

export type Cells = Float64Array & { shape: number[] }

interface Range {
  setv(values: { start: number; end: number }): void
}

export interface Plot {
  /** Its exhibit and its pane, with a slash between. */
  name: string
  x_range: Range
  y_range: Range
  renderers: {
    data_source: { data: { image?: Cells[]; xs?: number[][]; ys?: Float64Array[] } }
    glyph: { color_mapper: { setv(values: { palette: string[]; low: number; high: number }): void } }
  }[]
}

/** One connection carries a channel for each exhibit. */
export function channelsOf(model: Model, revise: (message: Revised) => void): (exhibit: number) => Channel {
  const openings: Record<number, Delta> = JSON.parse(model.opening)
  const listeners = new Map<number, (message: LessonReply) => void>()
  model.on("msg:custom", (text) => {
    const [exhibit, message]: [number, Reply] = JSON.parse(text)
    if (message.type === "Revised") revise(message)
    else listeners.get(exhibit)?.(message)
  })
  return (exhibit) => ({
    opening: openings[exhibit],
    send: (message) => model.send_msg(JSON.stringify([exhibit, message])),
    listen(receive, lost) {
      listeners.set(exhibit, receive)
      model.document.on_event("connection_lost", lost)
    },
  })
}

/** Asks for this page again and again, until the server answers. The page itself stays as it is meanwhile. */
export class Redialler {
  private readonly owner: boolean
  private timer?: number
  private tries = 0
  private dialling = false

  /** In someone else's app the other widgets are dead too, so only a reload will do. */
  constructor(owner: boolean) {
    this.owner = owner
  }

  soon(): void {
    const delay = RETRY_MS[Math.min(this.tries++, RETRY_MS.length - 1)]
    this.after(delay * (1 + Math.random() / 2)) // a whole class must not come back at the same instant
  }

  async now(): Promise<void> {
    if (this.dialling) return
    clearTimeout(this.timer)
    this.dialling = true
    const page = await fetch(location.href, { cache: "no-store", signal: AbortSignal.timeout(PATIENCE_MS) })
      .then(async (answer) => answer.ok && new DOMParser().parseFromString(await answer.text(), "text/html"))
      .catch(() => null)
    if (!page) {
      this.dialling = false
      return this.soon()
    }
    const session = this.owner && buildOf(page) === buildOf(document) && page.getElementById("session")
    if (!session) return location.reload()
    document.body.append(document.createRange().createContextualFragment(session.innerHTML)) // which runs its scripts
    this.after(PATIENCE_MS) // in case no websocket comes of it
  }

  stop(): void {
    clearTimeout(this.timer)
    this.tries = 0
    this.dialling = false
  }

  private after(delay: number): void {
    clearTimeout(this.timer)
    this.timer = setTimeout(() => {
      this.dialling = false
      this.now()
    }, delay)
  }
}

function buildOf(page: Document): string | undefined {
  return page.querySelector<HTMLMetaElement>('meta[name="shiftlens-build"]')?.content
}
