// Controls, made from the lesson's parameters. One that can do nothing is shown as a plain value.

import { computed } from "@preact/signals"
import type { ComponentChildren } from "preact"
import { useMemo, useState } from "preact/hooks"
import type { Figure } from "../figure.ts"
import type { Lesson } from "../lesson.ts"
import { agree } from "../sources/source.ts"
import type { Control as ControlData, Setting, Settings } from "../types"
import { nameOf, onTop } from "../work/things.ts"

const MOST_FORESEEN = 6
export const PAD = {
  right: [
    { way: "left", by: -1, path: "M13 8H3M7 4 3 8l4 4" },
    { way: "right", by: 1, path: "M3 8h10M9 4l4 4-4 4" },
  ],
  down: [
    { way: "up", by: -1, path: "M8 13V3M4 7l4-4 4 4" },
    { way: "down", by: 1, path: "M8 3v10M4 9l4 4 4-4" },
  ],
}

interface Entry {
  value: string
  label: string
  /** If choosing it does more than set the value. */
  pick?(): void
}

export function Icon({ path }: { path: string }) {
  return (
    <svg class="icon" viewBox="0 0 16 16" aria-hidden="true">
      <path d={path} />
    </svg>
  )
}

export function Labelled({ label, doc, children }: { label: string; doc?: string; children: ComponentChildren }) {
  return (
    // biome-ignore lint/a11y/useSemanticElements: a fieldset cannot be a grid everywhere
    <div class="control" role="group" aria-label={label} title={doc}>
      <span class="label" aria-hidden="true">
        {label}
      </span>
      {children}
    </div>
  )
}

/** Handlers that fetch the frames behind a control while the visitor aims at it. */
export function aiming(lesson: Lesson, options: () => Settings[]) {
  const aim = () => lesson.aim(options)
  const away = () => lesson.aim(null)
  return { onPointerEnter: aim, onFocusIn: aim, onPointerLeave: away }
}

/** What the frame offers, and then what the visitor has kept. */
function entriesOf(lesson: Lesson, name: string, { options }: Setting): Entry[] {
  const { source, work } = lesson
  const listed = options.length || !source.stored ? options : source.stored.valuesOf(name).map((each) => [each, each])
  const entries: Entry[] = listed
    .filter(([value]) => value === lesson.settings.value[name] || source.offers({ [name]: value }))
    .map(([value, label]) => ({ value, label }))
  if (!lesson.live) return entries
  // On a site, the frame may be a stored one that knows nothing of the visitor's files.
  const { pictures, model } = work.things.value
  const file =
    name === "image" && pictures?.length ? "Your picture" : name === "network" && model && `Your model: ${model.name}`
  if (file && !lesson.live.connected && !entries.some(({ value }) => value === "own"))
    entries.push({ value: "own", label: file })
  const text = work.texts.value[name]
  if (text && !entries.some(({ value }) => value === text.value)) entries.push({ ...text })
  for (const entry of name === "network" ? entries : []) {
    const size = work.sizes.value[entry.value === "own" ? "model" : entry.value === text?.value ? "listing" : ""]
    if (size) entry.pick = () => lesson.set({ network: entry.value, size })
  }
  const asked = lesson.settings.value[name]
  if (!entries.some(({ value }) => value === asked)) entries.push({ value: asked, label: "On its way…" })
  const earlier = name === "image" ? (work.wanted.value.pictures?.slice(0, -1) ?? []) : []
  earlier.toReversed().forEach((canvas, i) => {
    const pick = () => lesson.set({ image: "own" }, { things: onTop(work.wanted.value, canvas) })
    entries.push({ value: `earlier-${i}`, label: `Earlier: ${nameOf(canvas)}`, pick })
  })
  return entries
}

export function Control({ figure, name, look, text }: ControlData & { figure: Figure }) {
  const { lesson } = figure
  const setting = lesson.frame.value?.controls.of[name]
  if (!setting) return null
  if (!figure.allows(name)) return look === "inline" ? text : null
  const { label, doc } = setting
  const value = lesson.settings.value[name]
  if (lesson.live && !setting.options.length) return <FreeControl lesson={lesson} name={name} setting={setting} />
  const entries = entriesOf(lesson, name, setting)
  if (entries.length < 2 && !(lesson.live && look === "stepper")) {
    return look === "inline" ? (
      text
    ) : (
      <Labelled label={label} doc={doc}>
        <span class="plain">{entries[0]?.label ?? value}</span>
      </Labelled>
    )
  }
  const pick = (chosen: string) =>
    (entries.find((entry) => entry.value === chosen)?.pick ?? (() => lesson.set({ [name]: chosen })))()
  const beside = (by: number) => entries[entries.findIndex((entry) => entry.value === lesson.settings.value[name]) + by]
  const ahead = aiming(lesson, () => {
    const others = entries.filter((entry) => !entry.pick && entry.value !== lesson.settings.value[name])
    if (look === "stepper") return [-1, 1].flatMap((by) => beside(by) ?? []).map(({ value }) => ({ [name]: value }))
    return others.length <= MOST_FORESEEN ? others.map((entry) => ({ [name]: entry.value })) : []
  })
  if (look === "segments") {
    return (
      <Labelled label={label} doc={doc}>
        <div class="segments" {...ahead}>
          {entries.map((entry) => (
            <button type="button" aria-pressed={entry.value === value} onClick={() => pick(entry.value)}>
              {entry.label}
            </button>
          ))}
        </div>
      </Labelled>
    )
  }
  const menu = (
    <select {...ahead} aria-label={label} value={value} onChange={(event) => pick(event.currentTarget.value)}>
      {entries.map((entry) => (
        <option value={entry.value}>{entry.label}</option>
      ))}
    </select>
  )
  if (look === "stepper") {
    const button = (by: number, verb: string, sign: string) => (
      <button
        type="button"
        aria-label={`${verb} ${label}`}
        aria-disabled={!beside(by)}
        onClick={() => beside(by) && pick(beside(by).value)}
      >
        {sign}
      </button>
    )
    return (
      <Labelled label={label} doc={doc}>
        <div class="segments stepper" {...ahead}>
          {button(-1, "Decrease", "−")}
          <span class="inline">
            {entries.find((entry) => entry.value === value)?.label}
            {menu}
          </span>
          {button(1, "Increase", "+")}
        </div>
      </Labelled>
    )
  }
  if (look === "inline")
    return (
      <span class="inline" title={doc}>
        {text}
        {menu}
      </span>
    )
  return (
    <div class="control" title={doc}>
      <span class="label" aria-hidden="true">
        {label}
      </span>
      {menu}
    </div>
  )
}

/** For a setting with too many values to list. */
function FreeControl({
  lesson,
  name,
  setting: { label, doc, slider },
}: {
  lesson: Lesson
  name: string
  setting: Setting
}) {
  const value = lesson.settings.value[name]
  const set = (event: { currentTarget: HTMLInputElement }) => lesson.set({ [name]: event.currentTarget.value })
  return (
    <Labelled label={label} doc={doc}>
      {slider ? (
        <div class="row">
          <input
            type="range"
            aria-label={label}
            min={slider[0]}
            max={slider[1]}
            step={slider[2]}
            value={value}
            onInput={set}
          />
          <span class="plain amount">{value}</span>
        </div>
      ) : (
        <input class="text" aria-label={label} key={value} defaultValue={value} onChange={set} />
      )}
    </Labelled>
  )
}

export function ShiftPad({ lesson, names }: { lesson: Lesson; names: (keyof typeof PAD)[] }) {
  const step = (name: string, by: number) => ({ [name]: String(Number(lesson.settings.value[name]) + by) })
  const steps = (of: typeof names) =>
    of.flatMap((name) => PAD[name].map(({ by }) => step(name, by))).filter((each) => lesson.source.offers(each))
  const movable = names.filter((name) => steps([name]).length)
  const amounts = names.map((name) => {
    const pixels = Number(lesson.settings.value[name])
    const [back, on] = PAD[name]
    return `${Math.abs(pixels)} ${pixels < 0 ? back.way : on.way}`
  })
  if (!names.length) return null
  return (
    <Labelled label="Shift" doc="Move the picture, a pixel a press.">
      <div class="shift">
        {movable.length > 0 && (
          <div class="segments" {...aiming(lesson, () => steps(names))}>
            {movable.flatMap((name) =>
              PAD[name].map(({ way, by, path }) => (
                <button
                  type="button"
                  key={way}
                  aria-label={`Shift ${way}`}
                  aria-disabled={!lesson.source.offers(step(name, by))}
                  onClick={() => lesson.source.offers(step(name, by)) && lesson.set(step(name, by))}
                >
                  <Icon path={path} />
                </button>
              )),
            )}
          </div>
        )}
        <span class="plain">{amounts.join(", ")}</span>
      </div>
    </Labelled>
  )
}

export function Choice({
  lesson,
  settings,
  children,
}: {
  lesson: Lesson
  settings: Settings
  children: ComponentChildren
}) {
  // A table has hundreds of these, and a change concerns two of them.
  const key = JSON.stringify(settings)
  const pressed = useMemo(() => computed(() => agree(settings, lesson.settings.value)), [key]).value
  const offered = useMemo(() => computed(() => lesson.source.offers(settings)), [key]).value
  if (!offered) return <span class="choice">{children}</span>
  return (
    <button type="button" class="choice" aria-pressed={pressed} onClick={() => lesson.set(settings)}>
      {children}
    </button>
  )
}

/** The clipboard API is closed to sandboxed frames and plain HTTP; the old command works everywhere. */
export function Copy({ text, label }: { text: string; label: string }) {
  const [said, say] = useState("Copy")
  const fill = (event: ClipboardEvent) => {
    event.clipboardData?.setData("text/plain", text)
    event.preventDefault()
  }
  const copy = () => {
    addEventListener("copy", fill)
    say(document.execCommand("copy") ? "Copied" : "Select it")
    removeEventListener("copy", fill)
    setTimeout(() => say("Copy"), 1500)
  }
  return (
    <button type="button" class="copy" aria-label={label} onClick={copy}>
      {said}
    </button>
  )
}
