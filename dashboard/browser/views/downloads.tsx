// Files that a server makes of the state on screen: a snapshot, a still or a film.

import { useState } from "preact/hooks"
import type { App } from "../app.ts"
import type { Figure } from "../figure.ts"
import type { Draw, Settings } from "../types"
import { Icon, Labelled } from "./controls.tsx"

const STILLS: Draw["format"][] = ["svg", "pdf", "png"]
const FILMS: Draw["format"][] = ["gif", "mp4"]
const VIEWS: Record<string, string | undefined> = { above: "From above", side: "From the side" }

export function SnapshotButton({ app, before }: { app: App; before?: () => void }) {
  const { main } = app
  const live = main?.lesson.live
  if (!live || live.lost.value || app.setup.stored) return null
  const ask = () => {
    const seed: Settings = app.chosenSeed.value ? { seed: app.chosenSeed.value } : {}
    before?.()
    main.lesson.clearProblems()
    live.transfers.export({ ...app.view, ...main.pinSettings, ...seed })
  }
  return (
    <button type="button" class="action" onClick={ask}>
      <Icon path="M8 2v8M5 7l3 3 3-3M3 14h10" />
      Download snapshot
    </button>
  )
}

export function Pictures({ figure, theme, before }: { figure: Figure; theme: string; before(): void }) {
  const { lesson, name, animations } = figure
  const { maps, charts } = figure.scene.value
  const labelOf = (pane: string) => VIEWS[pane] ?? (maps[pane] ?? charts[pane])?.label
  const offered = figure.panes.filter(labelOf)
  const [panes, setPanes] = useState(figure.isTrimmed ? offered : undefined)
  const { live } = lesson
  if (lesson.app.setup.stored) {
    return <p class="fine">Pictures and films are made by a shiftlens server, or by the command shiftlens export.</p>
  }
  if (!live || live.lost.value) return null
  const shown = panes ?? offered.filter((pane) => !figure.folded.includes(pane))
  const toggle = (pane: string) => setPanes(offered.filter((each) => shown.includes(each) !== (each === pane)))
  const buttons = (formats: Draw["format"][], play?: string) =>
    formats.map((format) => {
      const ask = () => {
        before()
        lesson.clearProblems()
        const cell = figure.film.cell.value ?? figure.pinned.value ?? figure.placement.cell
        live.transfers.draw({ figure: name, format, panes, cell, play, theme })
      }
      return (
        <button type="button" key={format} class="action" disabled={panes?.length === 0} onClick={ask}>
          {format.toUpperCase()}
        </button>
      )
    })
  return (
    <>
      {offered.length > 1 && (
        <Labelled label="Panes to draw">
          <div class="segments">
            {offered.map((pane) => (
              <button type="button" key={pane} aria-pressed={shown.includes(pane)} onClick={() => toggle(pane)}>
                {labelOf(pane)}
              </button>
            ))}
          </div>
        </Labelled>
      )}
      <div class="row downloads">
        <Labelled label="Download a picture">
          <div class="row">{buttons(STILLS)}</div>
        </Labelled>
        {animations.map((animation) => (
          <Labelled key={animation.name} label={`Film: ${animation.label}`}>
            <div class="row">{buttons(FILMS, animation.name)}</div>
          </Labelled>
        ))}
      </div>
    </>
  )
}
