// The visitor's own pictures, model and photo, and what painting does to them.

import type { FileKind, Stroke } from "../types"
import type { FileRef } from "./files.ts"
import { newId } from "./kept.ts"

const MOST_PICTURES = 8

export interface Canvas {
  id: string
  /** A file, or a drawing's name. */
  under: FileRef | string
  strokes: Stroke[]
}

export interface Things {
  /** The last is "Your picture". The others stay on the menu. */
  pictures?: Canvas[]
  model?: FileRef
  photo?: FileRef
}

export function filesOf({ pictures = [], model, photo }: Things): FileRef[] {
  return [...pictures.map((each) => each.under), model, photo].filter((each) => typeof each === "object")
}

export function nameOf({ under, strokes }: Canvas): string {
  return (typeof under === "string" ? under : under.name) + (strokes.length ? ", painted" : "")
}

export function withFile(things: Things, kind: FileKind, file: FileRef): Things {
  return kind === "picture" ? onTop(things, { id: newId(), under: file, strokes: [] }) : { [kind]: file }
}

export function onTop({ pictures = [] }: Things, canvas: Canvas): Things {
  return { pictures: [...pictures.filter((each) => each.id !== canvas.id), canvas].slice(-MOST_PICTURES) }
}

/** Paint on the picture that the `image` setting shows. Unless it is `fresh`, the stroke goes on from the last. */
export function painted(things: Things, image: string, stroke: Stroke, fresh: boolean): Things {
  const earlier = things.pictures?.slice(0, -1) ?? []
  const canvas = things.pictures?.at(-1)
  if (image !== "own" || !canvas) return onTop(things, { id: newId(), under: image, strokes: [stroke] })
  const last = fresh ? undefined : canvas.strokes.at(-1)
  const strokes = last
    ? [...canvas.strokes.slice(0, -1), { ...last, cells: [...new Set([...last.cells, ...stroke.cells])] }]
    : [...canvas.strokes, stroke]
  return { pictures: [...earlier, { ...canvas, strokes }] }
}

/** Without the last stroke, and the `image` setting that shows the result. A bare drawing is nobody's own. */
export function undone({ pictures = [] }: Things): [Things, string] {
  const earlier = pictures.slice(0, -1)
  const { id, under, strokes } = pictures[pictures.length - 1]
  if (typeof under === "string" && strokes.length <= 1) return [{ pictures: earlier }, under]
  return [{ pictures: [...earlier, { id, under, strokes: strokes.slice(0, -1) }] }, "own"]
}
