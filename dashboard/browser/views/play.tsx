// Play, pause and step.

import { useComputed } from "@preact/signals"
import { useState } from "preact/hooks"
import type { Figure } from "../figure.ts"
import { Icon } from "./controls.tsx"

export function Play({ figure }: { figure: Figure }) {
  const { film } = figure
  const [preferred, prefer] = useState("")
  const possible = useComputed(() =>
    figure.animations.map((each) => Number(each.name === "unit" || film.valuesOf(each).length > 1)).join(""),
  ).value
  const offered = figure.animations.filter((_, i) => possible[i] === "1")
  const chosen = film.animation.value ?? offered.find(({ name }) => name === preferred) ?? offered[0]
  const playing = film.playing.value
  if (!chosen || !figure.allows("play")) return null
  const veiled = Boolean(figure.quiz.veiled.value)
  const button = (label: string, path: string, act: () => void) => (
    <button type="button" aria-label={label} title={label} aria-disabled={veiled} onClick={() => veiled || act()}>
      <Icon path={path} />
    </button>
  )
  const choose = (name: string) => {
    film.stop()
    prefer(name)
  }
  return (
    // biome-ignore lint/a11y/useSemanticElements: a fieldset cannot be a grid everywhere
    <div class="control play" role="group" aria-label="Motion">
      {offered.length > 1 ? (
        <select
          class="label"
          aria-label="What moves"
          value={chosen.name}
          onChange={(event) => choose(event.currentTarget.value)}
        >
          {offered.map(({ name, label }) => (
            <option value={name}>{label}</option>
          ))}
        </select>
      ) : (
        <span class="label">{chosen.label}</span>
      )}
      <div class="segments">
        {button("Step back", "M4 4v8M12 4 7 8l5 4z", () => film.step(chosen, -1))}
        {playing
          ? button("Pause", "M5.5 3v10M10.5 3v10", () => film.pause())
          : button("Play", "M4.5 3v10l8-5z", () => film.play(chosen))}
        {button("Step forward", "M12 4v8M4 4l5 4-5 4z", () => film.step(chosen, 1))}
      </div>
    </div>
  )
}
