// Axes, a marker and a key around a chart's HoloViews curves.

import { useComputed } from "@preact/signals"
import { useCallback, useLayoutEffect, useState } from "preact/hooks"
import type { Figure } from "../figure.ts"
import { agree } from "../sources/source.ts"
import { clamp, indexOf } from "../trace/cells.ts"
import { rounded, spelled } from "../words.ts"
import { polyline } from "./shapes.ts"

const MOST_LABELS = 11

export function Chart({ figure, name }: { figure: Figure; name: string }) {
  const { lesson } = figure
  const { plots, rules } = lesson.app
  const chart = useComputed(() => figure.scene.value.charts[name]).value
  const { ticks, levels, picks, first, follows } = chart
  const [pointed, point] = useState<number | null>(null)
  const { start, maps } = figure.scene.value
  const cell = follows && (figure.cell.value?.pane === follows ? figure.cell.value : start)
  const row = cell ? indexOf(cell, maps[cell.pane]) : 0
  const curves = Object.entries(chart.curves).map(([label, values], i) => ({
    label,
    ys: values.slice(row * ticks.length, (row + 1) * ticks.length),
    pen: rules.pens[i],
  }))
  const spare = rules.headroom * (levels[levels.length - 1] - levels[0])
  const [low, high] = [levels[0] - spare, levels[levels.length - 1] + spare]
  const host = useCallback(
    (element: HTMLElement | null) => void (element && plots.place(lesson.index, name, element)),
    [lesson, name],
  )
  useLayoutEffect(() => {
    const xs = ticks.map((_, i) => first + i)
    const across: [number, number] = [first - 0.5, first + ticks.length - 0.5]
    plots.plot(lesson.index, name, { xs, ys: curves.map(({ ys }) => ys), across, up: [low, high] })
  }, [chart, row])

  const present = picks.findIndex((each) => agree(each, lesson.frame.value?.settings ?? {}))
  const marked = Math.min(pointed ?? (picks.length ? present : Infinity), ticks.length - 1)
  const left = `left:${(100 * (marked + 0.5)) / ticks.length}%`
  const bottom = (y: number) => `bottom:${(100 * (y - low)) / (high - low)}%`
  const under = ({ clientX, currentTarget }: MouseEvent & { currentTarget: HTMLElement }) => {
    const { left, width } = currentTarget.getBoundingClientRect()
    return clamp(Math.floor(((clientX - left) / width) * ticks.length), 0, ticks.length - 1)
  }
  const pick = (i: number) => (picks[i] && lesson.source.offers(picks[i]) ? lesson.set(picks[i]) : point(i))
  const every = Math.ceil(ticks.length / MOST_LABELS)

  return (
    <div class="pane chart telling" data-chart={name}>
      <p class="caption">
        {chart.label}
        {cell && <small>{` row ${cell.row}, column ${cell.col}`}</small>}
      </p>
      {/* biome-ignore lint/a11y: the ticks below are its keyboard route */}
      <div
        class="area"
        onPointerMove={(event) => point(under(event))}
        onPointerLeave={() => point(null)}
        onClick={(event) => pick(under(event))}
      >
        {levels.map((level) => (
          <span class="level" style={bottom(level)}>
            <span>{spelled(level)}</span>
          </span>
        ))}
        {marked >= 0 && <i class="marker" style={left} />}
        {figure.near.value && <div class="picture plot" inert ref={host} />}
        {lesson.app.printing.value && (
          <svg class="lines" viewBox={`-0.5 0 ${ticks.length} 1000`} preserveAspectRatio="none" aria-hidden="true">
            {curves.map(({ ys, pen: [colour, dashes] }) => (
              <path
                d={
                  ys.every(Number.isFinite)
                    ? polyline([...ys].map((y, x) => [x, (1000 * (high - y)) / (high - low)]))
                    : ""
                }
                stroke={colour}
                stroke-dasharray={dashes.join(" ")}
              />
            ))}
          </svg>
        )}
        {curves.map(
          ({ ys, pen }) =>
            Number.isFinite(ys[marked]) && (
              <i class="dot" style={`${left};${bottom(ys[marked])};background:${pen[0]}`} />
            ),
        )}
      </div>
      <div class="ticks">
        {ticks.map((tick, i) => (
          <button
            type="button"
            aria-label={`${chart.across}: ${tick}`}
            aria-pressed={i === marked}
            onClick={() => pick(i)}
            onBlur={() => point(null)}
          >
            {(i + first) % every ? "" : tick}
          </button>
        ))}
      </div>
      <p class="across">{chart.across}</p>
      <p class="legend" data-readout="chart">
        {curves.map(({ label, ys, pen: [colour, dashes] }) => (
          <span>
            <svg viewBox="0 0 22 4" aria-hidden="true">
              <path d="M0 2h22" stroke={colour} stroke-dasharray={dashes.join(" ")} />
            </svg>
            {label}{" "}
            <strong>
              {Number.isFinite(ys[marked]) ? rounded(ys[marked], Number.isInteger(ys[marked]) ? 12 : 3) : ""}
            </strong>{" "}
          </span>
        ))}
      </p>
    </div>
  )
}
