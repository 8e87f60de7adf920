// A worker as the carrier: one for a page of a static site, started only once it is wanted and on screen.

import { signal } from "@preact/signals"
import type { News } from "../engine/worker.ts"
import type { EngineFiles } from "../types"
import type { Channel, LessonReply } from "./live.ts"

/** With no news for this long, a start is given up. */
const PATIENCE_MS = 60_000

export class Engine {
  /** While it starts: the share that is downloaded. */
  readonly loaded = signal<number | null>(null)
  /** Whether it could not be started. One that stops later is only lost, and starts again when it is wanted. */
  readonly failed = signal(false)
  private readonly files: EngineFiles
  private readonly listeners = new Map<number, { receive(message: LessonReply): void; lost(): void }>()
  private running?: Promise<Worker>

  /** A page that is opened from disk, or in a sandbox without an origin, may not load a worker. */
  static canRun(): boolean {
    return location.protocol.startsWith("http") && origin !== "null"
  }

  constructor(files: EngineFiles) {
    this.files = files
  }

  /** It never resolves if the engine fails. */
  async channelOf(exhibit: number): Promise<Channel> {
    this.running ??= onScreen().then(() => this.start())
    const worker = await this.running
    return {
      send: (message) => message.type !== "Point" && worker.postMessage(JSON.stringify([exhibit, message])),
      listen: (receive, lost) => this.listeners.set(exhibit, { receive, lost }),
    }
  }

  private start(): Promise<Worker> {
    return new Promise((resolve) => {
      const worker = new Worker(this.files.worker, { type: "module" })
      const fail = (reason: unknown) => {
        console.warn(reason)
        clearTimeout(timer)
        worker.terminate()
        worker.onmessage = worker.onerror = null
        const listeners = [...this.listeners.values()]
        this.listeners.clear()
        this.running = undefined
        this.failed.value = this.loaded.value !== null
        this.loaded.value = null
        for (const { lost } of listeners) lost()
      }
      let timer = setTimeout(fail, PATIENCE_MS)
      worker.onerror = fail
      worker.onmessage = ({ data }: MessageEvent<News>) => {
        clearTimeout(timer)
        if (typeof data === "string") {
          const [exhibit, message] = JSON.parse(data)
          this.listeners.get(exhibit)?.receive(message)
        } else if ("failed" in data) fail(data.failed)
        else if ("loaded" in data) {
          this.loaded.value = Math.floor(100 * data.loaded) / 100
          timer = setTimeout(fail, PATIENCE_MS)
        } else {
          this.loaded.value = null
          resolve(worker)
        }
      }
      this.loaded.value = 0
      worker.postMessage(this.files)
    })
  }
}

/** So that a course page's frames do not all start theirs as it loads. */
function onScreen(): Promise<void> {
  return new Promise((resolve) => {
    const observer = new IntersectionObserver((entries) => {
      if (!entries.some(({ isIntersecting }) => isIntersecting)) return
      observer.disconnect()
      resolve()
    })
    observer.observe(document.documentElement)
  })
}
