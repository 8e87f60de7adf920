// Bringing a picture: as a file, as numbers, or with a brush.

import type { Figure } from "../figure.ts"
import type { Lesson } from "../lesson.ts"
import type { Shape } from "../trace/cells.ts"
import { painted, undone } from "../work/things.ts"
import { Labelled } from "./controls.tsx"
import { FileButton } from "./editor.tsx"
import { Elsewhere } from "./limited.tsx"

const BRUSHES = { Off: null, Black: 0, Grey: 0.5, White: 1 }
const EXAMPLE = "0 0 9 1 4 0\n0 0 9 1 4 0\n0 5 0 0 7 0\n0 5 0 0 7 0"

export function canPaint({ lesson, scene }: Figure): boolean {
  const picture = scene.value.maps.original
  return Boolean(lesson.live && picture?.values && Math.max(...picture.shape) <= lesson.app.rules.painted_side)
}

export function paint(lesson: Lesson, grid: Shape, cells: number[], fresh: boolean): void {
  if (lesson.work.uploads.value.some(({ kind }) => kind === "picture")) return // it would land on the one before
  const stroke = { grid, cells, shade: lesson.brush.value ?? 0 }
  lesson.set(
    { image: "own" },
    { things: painted(lesson.work.wanted.value, lesson.settings.value.image, stroke, fresh) },
  )
}

export function OwnPicture({ figure }: { figure: Figure }) {
  const { lesson } = figure
  const { work } = lesson
  if (!lesson.live) return <Elsewhere lesson={lesson} doing="Bringing a new picture" />
  const numbers = work.drafts.value.table ?? ""
  const canUndo = lesson.settings.value.image === "own" && Boolean(work.wanted.value.pictures?.at(-1)?.strokes.length)
  const undo = () => {
    const [things, image] = undone(work.wanted.value)
    lesson.set({ image }, { things })
  }
  const paste = (event: Event) => {
    event.preventDefault()
    lesson.upload("picture", new File([numbers], "Pasted table"))
  }
  return (
    <div class="own">
      <Labelled label="Paint on the original" doc="Drag, or press Enter on a pixel.">
        <div class="row">
          <div class="segments" hidden={!canPaint(figure)}>
            {Object.entries(BRUSHES).map(([label, shade]) => (
              <button
                type="button"
                key={label}
                aria-pressed={lesson.brush.value === shade}
                onClick={() => {
                  lesson.brush.value = shade
                }}
              >
                {label}
              </button>
            ))}
          </div>
          {!canPaint(figure) && <span class="plain">{`Up to ${lesson.app.rules.painted_side} px only`}</span>}
          <button type="button" class="action" aria-disabled={!canUndo} onClick={() => canUndo && undo()}>
            Undo
          </button>
        </div>
      </Labelled>
      <form class="control editor" onSubmit={paste}>
        <label>
          <span class="label">Your own picture, as numbers</span>
          <textarea
            rows={4}
            spellcheck={false}
            wrap="off"
            placeholder={EXAMPLE}
            value={numbers}
            onInput={(event) => work.type("table", event.currentTarget.value)}
          />
        </label>
        <div class="row">
          <FileButton lesson={lesson} kind="picture" label="Upload a picture" />
          <button type="submit" class="action">
            Use these numbers
          </button>
        </div>
      </form>
    </div>
  )
}
