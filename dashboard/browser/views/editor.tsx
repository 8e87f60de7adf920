// Text that is applied as a whole. Until a session has taken it, it stays in the editor whatever else happens.

import type { App } from "../app.ts"
import type { Editor as EditorData, FileKind, Settings } from "../types"

/** Tells a link's listing or table, which is worth mending in the editor, from a misspelt name. */
const WRITTEN_OUT = /[(\d]/

export function Editor({ app, name, label, rows, placeholder, also, opens }: EditorData & { app: App }) {
  const { work } = app
  const frame = app.frame.value
  if (!frame) return null
  const unopened = opens && app.live && work.unopened.value
  const applied = (field: string) =>
    field === name && unopened ? "" : (frame.controls.of[field].text ?? frame.settings[field])
  const file = frame.settings[name] === "own" && frame.controls.of[name].options.find(([value]) => value === "own")?.[1]
  if (!app.live) {
    if (file) return null
    return (
      <div class="control editor">
        <span class="label">{label}</span>
        {/* biome-ignore lint/a11y: it scrolls, so the keyboard must reach it */}
        <pre tabIndex={0} role="region" aria-label={label}>
          {applied(name)}
        </pre>
      </div>
    )
  }

  const linked = app.link.settings[name] ?? ""
  const refused =
    WRITTEN_OUT.test(linked) && linked !== frame.settings[name] && linked !== applied(name) ? linked : undefined
  const fields = also ? [name, also] : [name]
  const shown = (field: string) => work.drafts.value[field] ?? (field === name ? refused : undefined) ?? applied(field)
  const typing = (field: string) => ({
    value: shown(field),
    onInput: ({ currentTarget: { value } }: { currentTarget: { value: string } }) => {
      delete app.link.settings[field]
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
    app.set(
      settings,
      keepsFile && unopened ? { drafts, things: { model: unopened }, about: unopened.name } : { drafts },
    )
  }
  const discard = () => {
    delete app.link.settings[name]
    for (const field of fields) work.type(field, undefined)
    if (opens) work.unopened.value = false
    app.clearProblems()
  }
  const unapplied = fields.some((field) => shown(field) !== applied(field))

  return (
    <form
      class="control editor"
      onSubmit={apply}
      onKeyDown={(event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && apply(event)}
    >
      <label>
        <span class="label">{label}</span>
        <textarea rows={rows} placeholder={placeholder} spellcheck={false} wrap="off" {...typing(name)} />
      </label>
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
        {opens && <FileButton app={app} kind={opens} label="Open ONNX" />}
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
            : file}
      </p>
    </form>
  )
}

export function FileButton({ app, kind, label }: { app: App; kind: FileKind; label: string }) {
  const choose = ({ currentTarget: input }: { currentTarget: HTMLInputElement }) => {
    const file = input.files?.[0]
    if (file) app.upload(kind, file)
    input.value = ""
  }
  if (!app.live) return null
  return (
    <label class="action">
      {label}
      <input class="unseen" type="file" onChange={choose} />
    </label>
  )
}
