// A question as a card: predict, check, and read the working. And a set of them for practice.

import { computed } from "@preact/signals"
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks"
import type { Figure } from "../figure.ts"
import { type Attempt, isBlank, marked, readNumber } from "../teach/marking.ts"
import type { Question } from "../types"
import { counted, rounded } from "../words.ts"
import { addressWith } from "../work/address.ts"
import { drawn } from "./tree.tsx"

export function QuestionCard({ figure, place }: { figure: Figure; place: number }) {
  const { tour, quiz } = figure
  const { app } = figure.lesson
  const [question, key] = [tour.steps.value[place].question as Question, tour.keyOf(place)]
  // A page has many cards, and most changes concern none of them.
  const attempt = useMemo(() => computed(() => quiz.attemptAt(key)), [key]).value
  const open = useMemo(() => computed(() => quiz.asking.value?.key === key), [key]).value && !attempt.checked
  const card = useRef<HTMLDivElement>(null)
  const acted = useRef(false)
  useLayoutEffect(() => {
    // The control that was pressed is gone now. On a phone, a keyboard would cover the figure.
    if (acted.current && !app.narrow.peek()) {
      card.current?.querySelector<HTMLElement>("input, button")?.focus({ preventScroll: true })
      if (!open) card.current?.scrollIntoView({ block: "nearest" })
    }
    acted.current = false
  }, [open])
  const begin = () => {
    acted.current = true
    tour.take(place)
    figure.bringIntoView()
  }
  const check = () => {
    acted.current = true
    quiz.check()
    if (app.narrow.value) figure.bringIntoView()
  }
  return (
    <div class={open ? "question open" : "question"} ref={card} data-question>
      <p dir="auto">{drawn(question.prompt, figure)}</p>
      {app.printing.value && <div>{drawn(question.blank, figure)}</div>}
      <div role="status" lang="en" dir="ltr">
        {attempt.checked && <Verdict question={question} attempt={attempt} />}
      </div>
      {open ? (
        <Answering figure={figure} question={question} attempt={attempt} check={check} />
      ) : (
        <button type="button" class={attempt.checked ? "action" : "action primary"} lang="en" onClick={begin}>
          {attempt.checked ? "Try again" : "Try it"}
        </button>
      )}
    </div>
  )
}

interface AnsweringProps {
  figure: Figure
  question: Question
  attempt: Attempt
  check(): void
}

/** No form, since a sandboxed frame would not submit one. */
function Answering({ figure, question, attempt, check }: AnsweringProps) {
  const [unread, setUnread] = useState(false)
  const submit = () => (attempt.typed.trim() && readNumber(attempt.typed) === null ? setUnread(true) : check())
  const pane = question.pane && figure.scene.value.maps[question.pane]?.label
  return (
    <div class="row" lang="en" dir="ltr">
      {question.pane ? (
        <span class="fine">{`Click them in “${pane}”. ${counted(attempt.picked.length, "cell")} so far.`}</span>
      ) : (
        <input
          class="text"
          aria-label="Your answer"
          placeholder="Your answer"
          autocomplete="off"
          value={attempt.typed}
          onInput={({ currentTarget }) => {
            setUnread(false)
            figure.quiz.type(currentTarget.value)
          }}
          onKeyDown={(event) => {
            if (event.key !== "Enter" || isBlank(attempt)) return
            event.preventDefault() // or the key would go on to press the button that gets the focus
            submit()
          }}
        />
      )}
      <button type="button" class="action primary" onClick={submit}>
        Check
      </button>
      {unread && (
        <span class="fine" role="status">
          Type one number, in digits.
        </span>
      )}
    </div>
  )
}

function Verdict({ question, attempt }: { question: Question; attempt: Attempt }) {
  const { verdict, slips } = marked(question, attempt)
  const { values, remark } = question.right
  const found = attempt.picked.filter((cell) => values.includes(cell)).length
  const extra = attempt.picked.length - found
  const answer = question.pane
    ? `The figure now shows ${values.length > 1 ? `all ${values.length}` : "it"}.`
    : `It is ${rounded(values[0], 6)}.`
  const yours = question.pane
    ? `You found ${found} of ${values.length}${extra ? `, and marked ${counted(extra, "other")}` : ""}.`
    : `You said ${attempt.typed.trim()}.`
  return (
    <div class={`verdict-of ${verdict}`}>
      <p>
        <strong>{{ right: "✓ Right.", wrong: "✗ Not quite.", shown: "" }[verdict]}</strong>{" "}
        {verdict === "wrong" && yours} {answer}
      </p>
      {slips.length > 0 && <p class="slip">{`A likely slip: ${slips.join(" Or: ")}`}</p>}
      <p>{remark}</p>
    </div>
  )
}

export function Practice({ figure }: { figure: Figure }) {
  const { tour, placement, lesson } = figure
  const { app, source } = lesson
  const seed = app.seed.value
  const seeds = source.stored?.seeds
  const places = [...tour.steps.value.keys()].slice(placement.steps.length)
  const choose = (next: string) => {
    if (!/^\d{1,9}$/.test(next)) return
    if (tour.place.value >= placement.steps.length) {
      tour.mark(-1)
      lesson.set(lesson.exhibit.defaults) // the last answer may be one that the next set asks for
    }
    app.chosenSeed.value = next
  }
  const sheet = (kind: string) =>
    addressWith(app.queryFor({ sheet: kind, figure: placement.id, seed: String(seed) }, null))
  return (
    <div class="practice" lang="en" dir="ltr">
      <div class="row">
        <label class="row">
          Set
          <input
            class="text"
            inputMode="numeric"
            key={seed}
            defaultValue={seed}
            onChange={(event) => choose(event.currentTarget.value.trim())}
          />
        </label>
        <button
          type="button"
          class="action"
          onClick={() => choose(String(seeds ? seeds[(seeds.indexOf(seed) + 1) % seeds.length] : (seed + 1) % 1e9))}
        >
          Another set
        </button>
      </div>
      {places.map((place) => (
        <QuestionCard key={tour.keyOf(place)} figure={figure} place={place} />
      ))}
      {places.length ? (
        <p class="fine">
          {"To print: "}
          <a href={sheet("worksheet")}>this set as a worksheet</a>
          {", and "}
          <a href={sheet("key")}>its key</a>.
        </p>
      ) : (
        <NoSet figure={figure} />
      )}
    </div>
  )
}

export function NoSet({ figure: { lesson } }: { figure: Figure }) {
  const seeds = lesson.source.stored?.seeds
  if (!seeds) return <p class="fine awaited">Making the questions…</p>
  const run = seeds.filter((seed, i) => seed === i + 1).length
  const held = [`1 to ${run}`, ...seeds.slice(run)].join(" and ")
  return <p class="notice problem" role="alert">{`This file holds sets ${held}, not set ${lesson.app.seed.value}.`}</p>
}
