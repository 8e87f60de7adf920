// Text that is applied as a whole. Until a session has taken it, it stays in the editor whatever else happens.

import type { ComponentChildren } from "preact"
import { useLayoutEffect, useRef } from "preact/hooks"
import type { Figure } from "../figure.ts"
import type { Lesson } from "../lesson.ts"
import type { Editor as EditorData, FileKind, Settings } from "../types"
import { Elsewhere } from "./limited.tsx"

/** Tells a link's listing or table, which is worth mending in the editor, from a misspelt name. */
const WRITTEN_OUT = /[(\d]/

export function Editor({
  figure,
  name,
  label,
  rows,
  placeholder,
  also,
  opens,
  invitation,
}: EditorData & { figure: Figure }) {
  const { lesson } = figure
  const { work } = lesson
  const frame = lesson.frame.value
  if (!frame || (opens && figure.isTrimmed && !figure.controls?.includes(name))) return null
  const unopened = opens && lesson.live && work.unopened.value
  const applied = (field: string) =>
    field === name && unopened ? "" : (frame.controls.of[field].text ?? frame.settings[field])
  const file = frame.settings[name] === "own" && frame.controls.of[name].options.find(([value]) => value === "own")?.[1]
  const { remarks } = frame.controls.of[name]
  const remarked = opens && (
    <div role="status" data-readout="remarks">
      {remarks.map((remark) => (
        <p class="notice problem">{remark}</p>
      ))}
    </div>
  )
  if (!lesson.live || !figure.allows(name)) {
    if (file) return remarked
    return (
      <div class="control editor">
        <span class="label">{label}</span>
        {/* biome-ignore lint/a11y: it scrolls, so the keyboard must reach it */}
        <pre tabIndex={0} role="region" aria-label={label}>
          {applied(name)}
        </pre>
        {invitation && !lesson.live && <Elsewhere lesson={lesson} doing="Editing" />}
        {remarked}
      </div>
    )
  }

  const linked = lesson.linked[name] ?? ""
  const refused =
    WRITTEN_OUT.test(linked) && linked !== frame.settings[name] && linked !== applied(name) ? linked : undefined
  const fields = also ? [name, also] : [name]
  const shown = (field: string) => work.drafts.value[field] ?? (field === name ? refused : undefined) ?? applied(field)
  const typing = (field: string) => ({
    value: shown(field),
    onInput: ({ currentTarget: { value } }: { currentTarget: { value: string } }) => {
      delete lesson.linked[field]
      work.type(field, value === applied(field) ? undefined : value)
    },
  })
  const apply = (event: Event) => {
    event.preventDefault()
    const drafts: Settings = Object.fromEntries(fields.map((field) => [field, shown(field)]))
    const settings = { ...drafts }
    const keepsFile = (file || unopened) && !drafts[name].trim()
    if (keepsFile) settings[name] = "own"
    if (also && !unopened && work.drafts.value[also] === undefined)
      settings[also] = frame.controls.of[also].untouched ?? drafts[also]
    lesson.set(
      settings,
      keepsFile && unopened ? { drafts, things: { model: unopened }, about: unopened.name } : { drafts },
    )
  }
  const discard = () => {
    delete lesson.linked[name]
    for (const field of fields) work.type(field, undefined)
    if (opens) work.unopened.value = false
    lesson.clearProblems()
  }
  const unapplied = fields.some((field) => shown(field) !== applied(field))

  // What is said of the applied text no longer points at the right lines once that is edited.
  const ofApplied = shown(name) === applied(name) ? [...remarks, figure.scene.value.notice] : []
  const said = [lesson.problems.value.state, lesson.problems.value[name], ...ofApplied]
  const faults = said.flatMap((sentence) => sentence?.match(/\bLine (\d+)/)?.[1] ?? []).map(Number)
  const area = (
    <textarea
      aria-label={label}
      rows={rows}
      placeholder={placeholder}
      spellcheck={false}
      wrap="off"
      {...typing(name)}
    />
  )

  return (
    <form
      class="control editor"
      onSubmit={apply}
      onKeyDown={(event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && apply(event)}
    >
      <div>
        <span class="label" aria-hidden="true">
          {label}
        </span>
        {opens ? (
          <Numbered text={shown(name)} faults={faults}>
            {area}
          </Numbered>
        ) : (
          area
        )}
      </div>
      <div class="row">
        {also && (
          <label class="row">
            <span class="label">{frame.controls.of[also].label}</span>
            <input size={8} {...typing(also)} />
          </label>
        )}
        <button type="submit" class="action" title="Ctrl+Enter">
          Apply
        </button>
        {opens && <FileButton lesson={lesson} kind={opens} label="Open ONNX" />}
        {(unopened || unapplied) && (
          <button type="button" class="action" onClick={discard}>
            Discard
          </button>
        )}
      </div>
      <p class="fine standing" role="status">
        {unopened
          ? `${unopened.name} is not shown. Give another size, and apply.`
          : unapplied
            ? "Not applied yet."
            : file || invitation}
      </p>
      {remarked}
    </form>
  )
}

/** Line numbers beside a text area. The first line at fault is scrolled to. */
function Numbered({ text, faults, children }: { text: string; faults: number[]; children: ComponentChildren }) {
  const gutter = useRef<HTMLDivElement>(null)
  const area = () => gutter.current?.parentElement?.querySelector("textarea")
  const follow = () => gutter.current?.scrollTo(0, area()?.scrollTop ?? 0)
  const lines = text.split("\n").length
  useLayoutEffect(follow, [lines])
  useLayoutEffect(() => {
    const mark = gutter.current?.querySelector("mark")
    if (mark) area()?.scrollTo(0, mark.offsetTop - 3 * mark.offsetHeight)
  }, [faults[0]])
  return (
    <div class="numbered" onScrollCapture={follow}>
      <div class="gutter" ref={gutter} aria-hidden="true">
        <div>
          {Array.from({ length: lines }, (_, i) => i + 1).join("\n")}
          {faults.map((line) => line <= lines && <mark data-line={line} style={`--line:${line - 1}`} />)}
        </div>
      </div>
      {children}
    </div>
  )
}

export function FileButton({ lesson, kind, label }: { lesson: Lesson; kind: FileKind; label: string }) {
  const choose = ({ currentTarget: input }: { currentTarget: HTMLInputElement }) => {
    const file = input.files?.[0]
    if (file) lesson.upload(kind, file)
    input.value = ""
  }
  if (!lesson.live) return <Elsewhere lesson={lesson} doing={`Using your own ${kind}`} />
  return (
    <label class="action">
      {label}
      <input class="unseen" type="file" onChange={choose} />
    </label>
  )
}
