// Files on their way to a session, and snapshots on their way back.

import { signal } from "@preact/signals"
import type { Ask, Exported, Exporting, Failed, FileKind, Page, Queued, Received, Settings, Wanted } from "../types"
import { keepFile } from "../work/files.ts"
import { newId } from "../work/kept.ts"
import { withFile } from "../work/things.ts"
import type { Wish, Work } from "../work/work.ts"
import type { Screen } from "./source.ts"

interface Upload {
  id: string
  kind: FileKind
  file: File
}

const percent = (share: number) => `${Math.round(100 * share)}%`
const inQueue = (place: number) => `number ${place} in the queue`

export class Transfers {
  readonly uploading = signal<string | null>(null)
  readonly exporting = signal<string | null>(null)
  private readonly page: Page
  private readonly screen: Screen
  private readonly work: Work
  private readonly send: (message: Ask) => void
  private readonly ask: (wish: Omit<Wish, "id">) => void
  /** The first is under way. */
  private uploads: Upload[] = []
  private exportId?: string

  constructor(page: Page, screen: Screen, work: Work, send: Transfers["send"], ask: Transfers["ask"]) {
    this.page = page
    this.screen = screen
    this.work = work
    this.send = send
    this.ask = ask
  }

  /** A file takes the place of one of its kind that has not arrived yet. */
  upload(kind: FileKind, file: File): void {
    const [first] = this.uploads
    this.uploads = [...this.uploads.filter((each) => each.kind !== kind), { id: newId(), kind, file }]
    if (this.uploads[0] !== first) this.resume()
  }

  export(view: Settings): void {
    this.exportId = newId()
    this.exporting.value = "Writing the snapshot…"
    this.send({ type: "Export", id: this.exportId, view })
  }

  resume(): void {
    const [first] = this.uploads
    this.uploading.value = first ? `Reading ${first.file.name}…` : null
    if (first)
      this.send({ type: "Offer", id: first.id, kind: first.kind, name: first.file.name, size: first.file.size })
  }

  pause(): void {
    if (this.exporting.value) this.screen.complain({ snapshot: "The snapshot was cut off. Ask for it again." })
    this.exporting.value = null
  }

  receive(message: Queued | Wanted | Received | Exporting | Exported | Failed): void {
    const [upload] = this.uploads
    if (message.id === upload?.id) {
      const { name, size } = upload.file
      if (message.type === "Queued") this.uploading.value = `${name} is ${inQueue(message.place)}…`
      if (message.type === "Wanted") {
        this.uploading.value = `Reading ${name}… ${percent(message.start / size)}`
        this.sendPiece(upload, message)
      }
      if (message.type === "Received") this.adopt(upload, message)
      if (message.type === "Failed") this.finish(upload, message.problem)
    } else if (message.id === this.exportId) {
      this.exporting.value = null
      if (message.type === "Queued") this.exporting.value = `Your snapshot is ${inQueue(message.place)}…`
      if (message.type === "Exporting") this.exporting.value = `Writing the snapshot… ${percent(message.share)}`
      if (message.type === "Exported") download(message.page, `shiftlens-${this.page.lesson}.html`)
      if (message.type === "Failed") this.screen.complain({ snapshot: message.problem })
    }
  }

  private sendPiece(upload: Upload, { id, start, stop }: Wanted): void {
    const reader = new FileReader()
    reader.onload = () => this.send({ type: "Piece", id, content: String(reader.result).split(",")[1] })
    reader.onerror = () => this.finish(upload, `${upload.file.name}: The file could not be read.`)
    reader.readAsDataURL(new Blob([upload.file.slice(start, stop)]))
  }

  private async adopt(upload: Upload, { file, settings }: Received): Promise<void> {
    const kept = await keepFile(file)
    this.ask({ settings, things: withFile(this.work.wanted.value, upload.kind, kept), about: file.name })
    this.finish(upload)
  }

  private finish(upload: Upload, problem?: string): void {
    if (problem) this.screen.complain({ upload: problem })
    if (this.uploads[0] !== upload) return
    this.uploads.shift()
    this.resume()
  }
}

function download(page: string, name: string): void {
  const href = URL.createObjectURL(new Blob([page], { type: "text/html" }))
  Object.assign(document.createElement("a"), { href, download: name }).click()
  setTimeout(() => URL.revokeObjectURL(href), 60_000)
}
