// A set of practice questions on paper, or its key.

import type { Figure } from "../figure.ts"
import { NoSet } from "./question.tsx"
import { drawn } from "./tree.tsx"

export function Worksheet({ figure }: { figure: Figure }) {
  const { app, source } = figure.lesson
  const isKey = app.view.sheet === "key"
  const questions = source.practice(app.seed.value)
  if (!questions) return <NoSet figure={figure} />
  return (
    <div class="worksheet">
      <button type="button" class="action primary" onClick={() => print()}>
        Print
      </button>
      <h1 lang={app.page.language} dir="auto">
        {app.page.title}
      </h1>
      <p class="row">
        <strong>{`${isKey ? "Key to set" : "Set"} ${app.seed.value}`}</strong>
        <span>Rows and columns count from 0.</span>
        {!isKey && <span class="blank">Name:</span>}
      </p>
      <ol>
        {questions.map(({ prompt, blank, solved, right }) => (
          <li>
            <p>{drawn(prompt, figure)}</p>
            {drawn(isKey ? solved : blank, figure)}
            {isKey && <p>{right.remark}</p>}
          </li>
        ))}
      </ol>
    </div>
  )
}
