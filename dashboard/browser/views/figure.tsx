// One figure with its controls, and the words that stay by it where the text cannot.

import { useComputed } from "@preact/signals"
import { type ComponentChildren, createContext } from "preact"
import { useContext, useEffect, useMemo, useRef, useState } from "preact/hooks"
import type { Figure } from "../figure.ts"
import { keptControls } from "../teach/trim.ts"
import { addressWith } from "../work/address.ts"
import { leave } from "./clicker.ts"
import { Reset } from "./limited.tsx"
import { LinkNotice } from "./notices.tsx"
import { QuestionCard } from "./question.tsx"
import { allDrawn, drawn } from "./tree.tsx"

/** Whether folded views are shown at once. */
const Unfolded = createContext(false)

export function FigureView({ figure, alone }: { figure: Figure; alone: boolean }) {
  const { lesson, data, placement } = figure
  const { app } = lesson
  const behind = useComputed(() => lesson.live?.behind.value).value
  const veiled = useComputed(() => Boolean(figure.quiz.veiled.value)).value
  const [unfolded, unfold] = useState(false)
  const [controls, body, more] = useMemo(() => {
    const trees = figure.controls ? keptControls(data, figure.controls, figure.scene.peek()) : data.controls
    return [trees, data.body, figure.controls ? [] : data.more].map((each) => allDrawn(each, figure))
  }, [figure])
  const toggle = () => {
    unfold(!unfolded)
    lesson.source.prepare()
    lesson.brush.value = null // a brush that cannot be seen would paint by surprise
  }
  useEffect(() => {
    const observer = new IntersectionObserver(
      (entries) => entries.some((each) => each.isIntersecting) && figure.approach(),
      { rootMargin: "25% 0px" },
    )
    if (figure.element) observer.observe(figure.element)
    return () => observer.disconnect()
  }, [figure])
  const guided = app.mode === "present" || (app.mode === "article" && app.narrow.value && !alone)
  const measured = alone && app.mode === "article"
  return (
    <figure
      class={veiled ? "figure veiled" : "figure"}
      ref={(element) => {
        figure.element = element
      }}
      data-trimmed={figure.isTrimmed || undefined}
      data-figure={placement.figure}
      data-lesson={lesson.exhibit.lesson}
      aria-label={data.title}
      aria-busy={behind}
      onFocusIn={({ target }) => target instanceof HTMLTextAreaElement && lesson.source.prepare()}
    >
      <div class="controls">
        {controls}
        {more.length > 0 && (
          <button type="button" class="action more" aria-expanded={unfolded} onClick={toggle}>
            More
          </button>
        )}
        {controls.length > 0 && <Reset lesson={lesson} />}
      </div>
      <Unfolded.Provider value={figure.isTrimmed}>{body}</Unfolded.Provider>
      <div class="drawer" hidden={!unfolded || measured}>
        {more}
      </div>
      {figure === app.main && <LinkNotice lesson={lesson} />}
      {guided && <Guide figure={figure} />}
    </figure>
  )
}

function Guide({ figure }: { figure: Figure }) {
  const { tour, placement, quiz } = figure
  const { app } = figure.lesson
  const [steps, place] = [tour.steps.value, tour.place.value]
  const presenting = app.mode === "present"
  const words = useRef<HTMLParagraphElement>(null)
  useEffect(() => words.current?.scrollTo(0, (words.current.querySelector("mark")?.offsetTop ?? 0) - 60), [place])
  if (!steps.length && !presenting) return null
  const step = steps[place]
  const ends = app.page.sections.map((section) => section.placement)
  const go = (by: 1 | -1) => () => {
    if (tour.advance(by)) figure.bringIntoView()
    else if (presenting) leave(app, by)
    else if (by > 0) figure.element?.closest(".section")?.nextElementSibling?.scrollIntoView()
  }
  const { present: _present, figure: _figure, ...view } = app.view
  const first = ends.find(Boolean) === placement // a link's settings are the first figure's
  return (
    <div class="guide" data-guide>
      {step?.question ? (
        <QuestionCard figure={figure} place={place} />
      ) : (
        <p
          class={step && !tour.holds.value ? "words left" : "words"}
          lang={app.page.language}
          dir="auto"
          ref={words}
          aria-live="polite"
        >
          {drawn(step ? step.sentence : (placement.opening ?? figure.data.title), figure)}
        </p>
      )}
      <div class="row">
        {presenting && parent === window && (
          <a class="action" href={addressWith(app.queryFor(view, first ? figure : null))}>
            Exit
          </a>
        )}
        <button
          type="button"
          class="action"
          aria-disabled={place < 0 && (!presenting || ends[0] === placement)}
          onClick={go(-1)}
        >
          Back
        </button>
        <span class="fine">{step ? `${place + 1} of ${steps.length}` : ""}</span>
        <button
          type="button"
          class="action primary"
          aria-disabled={place >= steps.length - 1 && !quiz.veiled.value && ends.at(-1) === placement}
          onClick={go(1)}
        >
          {quiz.veiled.value ? "Answer" : "Next"}
        </button>
      </div>
    </div>
  )
}

export function Fold({ label, children }: { label: string; children: ComponentChildren }) {
  const [opened, open] = useState(false)
  if (useContext(Unfolded)) return children
  return (
    <details class="fold" onToggle={(event) => open(event.currentTarget.open)}>
      <summary>{label}</summary>
      {opened && children}
    </details>
  )
}
