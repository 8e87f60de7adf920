// Files on their way to a session, and snapshots and pictures on their way back.

import { signal } from "@preact/signals"
import type {
  Ask,
  Draw,
  Drawn,
  Exported,
  Exporting,
  Failed,
  FileKind,
  Queued,
  Received,
  Settings,
  Wanted,
} from "../types"
import { dropOriginal, keepFile, keepOriginal, originalOf } from "../work/files.ts"
import { newId } from "../work/kept.ts"
import { withFile } from "../work/things.ts"
import type { Upload, Wish, Work } from "../work/work.ts"
import type { Screen } from "./source.ts"
import { fromBase64 } from "./wire.ts"

const percent = (share: number) => `${Math.round(100 * share)}%`
const inQueue = (place: number) => `number ${place} in the queue`

export class Transfers {
  readonly uploading = signal<string | null>(null)
  readonly exporting = signal<string | null>(null)
  /** What a downloaded file is called after. */
  private readonly name: string
  private readonly screen: Screen
  private readonly work: Work
  private readonly send: (message: Ask) => void
  private readonly ask: (wish: Omit<Wish, "id">) => void
  /** The file that the session has been offered. */
  private offered?: File
  /** The file that the session has been asked for. */
  private order?: { id: string; noun: string; ending: string }

  constructor(name: string, screen: Screen, work: Work, send: Transfers["send"], ask: Transfers["ask"]) {
    this.name = name
    this.screen = screen
    this.work = work
    this.send = send
    this.ask = ask
  }

  /** A file takes the place of one of its kind that has not arrived yet. */
  upload(kind: FileKind, file: File): void {
    const { uploads } = this.work
    const [first] = uploads.value
    const id = newId()
    keepOriginal(id, file)
    for (const replaced of uploads.value.filter((each) => each.kind === kind)) dropOriginal(replaced.id)
    uploads.value = [...uploads.value.filter((each) => each.kind !== kind), { id, kind, name: file.name, since: [] }]
    if (uploads.value[0] !== first) this.resume()
  }

  export(view: Settings): void {
    this.send({ type: "Export", id: this.place("snapshot", ".html"), view })
  }

  draw(what: Omit<Draw, "type" | "id">): void {
    this.send({
      type: "Draw",
      id: this.place(what.play ? "film" : "picture", `-${what.figure}.${what.format}`),
      ...what,
    })
  }

  async resume(): Promise<void> {
    const [first] = this.work.uploads.value
    this.uploading.value = first ? `Reading ${first.name}…` : null
    if (!first) return
    this.offered = await originalOf(first.id)
    if (!this.offered) this.finish(first, `${first.name} did not arrive. Please choose it again.`)
    else this.send({ type: "Offer", id: first.id, kind: first.kind, name: first.name, size: this.offered.size })
  }

  pause(): void {
    if (this.exporting.value)
      this.screen.complain({ snapshot: `The ${this.order?.noun} was cut off. Ask for it again.` })
    this.exporting.value = null
  }

  receive(message: Queued | Wanted | Received | Exporting | Exported | Drawn | Failed): void {
    const [upload] = this.work.uploads.value
    if (message.id === upload?.id && this.offered) {
      const { name, size } = this.offered
      if (message.type === "Queued") this.uploading.value = `${name} is ${inQueue(message.place)}…`
      if (message.type === "Wanted") {
        this.uploading.value = `Reading ${name}… ${percent(message.start / size)}`
        this.sendPiece(upload, this.offered, message)
      }
      if (message.type === "Received") this.adopt(upload, message)
      if (message.type === "Failed") this.finish(upload, message.problem)
    } else if (message.id === this.order?.id) {
      const { noun, ending } = this.order
      const name = `shiftlens-${this.name}${ending}`
      this.exporting.value = null
      if (message.type === "Queued") this.exporting.value = `Your ${noun} is ${inQueue(message.place)}…`
      if (message.type === "Exporting") this.exporting.value = `Writing the ${noun}… ${percent(message.share)}`
      if (message.type === "Exported") download(message.page, name)
      if (message.type === "Drawn") download(fromBase64(message.content), name)
      if (message.type === "Failed") this.screen.complain({ snapshot: message.problem })
    }
  }

  /** An order takes the place of any earlier one. Returns its id. */
  private place(noun: string, ending: string): string {
    this.order = { id: newId(), noun, ending }
    this.exporting.value = `Writing the ${noun}…`
    return this.order.id
  }

  private sendPiece(upload: Upload, file: File, { id, start, stop }: Wanted): void {
    const reader = new FileReader()
    reader.onload = () => this.send({ type: "Piece", id, content: String(reader.result).split(",")[1] })
    reader.onerror = () => this.finish(upload, `${file.name}: The file could not be read.`)
    reader.readAsDataURL(new Blob([file.slice(start, stop)]))
  }

  private async adopt(upload: Upload, { file, settings }: Received): Promise<void> {
    const kept = await keepFile(file)
    const things = withFile(this.work.wanted.value, upload.kind, kept)
    const overtaken = upload.since.some((name) => settings[name] === "own") // then it only goes on the menu
    this.ask({ settings: overtaken ? {} : settings, things, about: file.name })
    this.finish(upload)
  }

  private finish(upload: Upload, problem?: string): void {
    if (problem) this.screen.complain({ upload: problem })
    if (this.work.uploads.value[0]?.id !== upload.id) return
    dropOriginal(upload.id)
    this.work.uploads.value = this.work.uploads.value.slice(1)
    this.resume()
  }
}

function download(content: BlobPart, name: string): void {
  const href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }))
  Object.assign(document.createElement("a"), { href, download: name }).click()
  setTimeout(() => URL.revokeObjectURL(href), 60_000)
}
