// The page around the figures.

import { useComputed } from "@preact/signals"
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks"
import type { App } from "../app.ts"
import type { Step } from "../types"
import { Icon } from "./controls.tsx"
import { LinkNotice, Notices } from "./notices.tsx"
import { renderNow } from "./rendering.ts"
import { SnapshotButton, useShare } from "./share.tsx"
import { allDrawn, drawn } from "./tree.tsx"

const EMBED_WIDTHS = [640, 720, 900, 1100]
/** In px: a line more of readout. */
const SPARE_HEIGHT = 24

export function Article({ app, reconnect }: { app: App; reconnect(): void }) {
  const { page, setup, figures } = app
  const root = useRef<HTMLDivElement>(null)
  const ready = useComputed(() => Boolean(app.frame.value)).value
  const [measured, measure] = useState<string | null>(null)
  const embedded = app.view.embed === "1"
  const whole = ready && !embedded
  const Main = setup.owner ? "main" : "div"

  /** The tallest that a figure gets in the usual widths of a course page, found by laying it out so. */
  const heightOf = (figure: string) => {
    const [element, scrolled] = [root.current, scrollY]
    if (!element) return 0
    const unfolded = app.unfolded.value
    app.unfolded.value = false
    measure(figure)
    renderNow()
    const heights = EMBED_WIDTHS.map((width) => {
      element.style.width = `${width}px`
      return element.offsetHeight
    })
    element.style.width = ""
    app.unfolded.value = unfolded
    measure(null)
    renderNow()
    scrollTo(scrollX, scrolled)
    return Math.max(...heights) + SPARE_HEIGHT
  }
  const share = useShare(app, heightOf)

  useLayoutEffect(() => {
    if (!ready || !setup.owner || parent === window || !root.current) return
    const report = ([{ target }]: ResizeObserverEntry[]) =>
      parent.postMessage({ shiftlensHeight: Math.ceil(target.scrollHeight) }, "*")
    new ResizeObserver(report).observe(root.current)
  }, [ready, setup])

  const takeStep = (step: Step) => {
    app.takeStep(step)
    const evidence = root.current?.querySelector(step.figure === "maps" ? ".stage" : `[data-figure="${step.figure}"]`)
    const behavior = matchMedia("(prefers-reduced-motion: reduce)").matches ? "auto" : "smooth"
    if (evidence && evidence.getBoundingClientRect().top < 0) evidence.scrollIntoView({ behavior })
  }

  return (
    <div class={embedded || measured ? "shiftlens embed" : "shiftlens"} ref={root}>
      {whole && <Masthead app={app} share={() => share.open()} />}
      <Main>
        {whole && (
          <div class="lead prose">
            <h1>{page.title}</h1>
            {drawn(page.intro, figures.maps)}
          </div>
        )}
        {embedded && setup.owner && <h1 class="unseen">{page.figures[app.mainFigure].title}</h1>}
        <Notices app={app} reconnect={reconnect} />
        {ready && <Stage app={app} alone={measured ?? (embedded ? app.mainFigure : null)} />}
        <LinkNotice app={app} />
        {whole && page.steps.length > 0 && (
          <section class="steps prose">
            <h2>Try this</h2>
            <ol>
              {page.steps.map((step) => (
                <StepItem app={app} step={step} take={takeStep} />
              ))}
            </ol>
          </section>
        )}
        {whole && (
          <div class="notes prose">
            {page.notes.map(([heading, text]) => (
              <section>
                <h2>{heading}</h2>
                <p>{text}</p>
              </section>
            ))}
          </div>
        )}
      </Main>
      {share.element}
    </div>
  )
}

/** A figure that is shown `alone` brings its own controls, if it has any. */
function Stage({ app, alone }: { app: App; alone: string | null }) {
  const { page, figures } = app
  const shown = app.view.embed === "1" ? [app.mainFigure] : Object.keys(page.figures)
  const others = shown.filter((name) => name !== "maps")
  const ownControls = (name: string) => name === alone && page.figures[name].controls.length > 0
  const behind = useComputed(() => app.live?.behind.value).value
  const controls = useMemo(() => allDrawn(page.controls, figures.maps), [page, figures])
  const figure = (name: string) => (
    <section
      key={name}
      class={name === (alone ?? "maps") ? "figure chosen" : "figure"}
      data-figure={name}
      aria-label={page.figures[name].title}
    >
      {name !== "maps" && <h2>{page.figures[name].title}</h2>}
      {ownControls(name) && (
        <div class="controls own-controls">{allDrawn(page.figures[name].controls, figures[name])}</div>
      )}
      {drawn(page.figures[name].body, figures[name])}
    </section>
  )
  return (
    <div class={others.length ? "stage split" : "stage"} data-lesson={page.lesson} aria-busy={behind}>
      {!(alone && ownControls(alone)) && <div class="controls">{controls}</div>}
      {shown.includes("maps") && figure("maps")}
      {others.length > 0 && <div class="beside">{others.map(figure)}</div>}
    </div>
  )
}

function Masthead({ app, share }: { app: App; share(): void }) {
  const links = Object.entries(app.setup.links)
  return (
    <header class="prose">
      <span class="brand">
        <svg class="logo" viewBox="0 0 16 16" aria-hidden="true">
          <path d="M1 5h10v10H1z" />
          <path d="M7 1h8v8H7z" />
        </svg>
        shiftlens
      </span>
      {links.length > 0 && (
        <nav aria-label="Lessons">
          {links.map(([name, href]) => (
            <a
              key={name}
              href={app.live?.lost.value ? undefined : app.addressOf(name, href)}
              aria-current={name === app.page.lesson ? "page" : undefined}
            >
              {name}
            </a>
          ))}
        </nav>
      )}
      {app.setup.owner && (
        <div class="row">
          <button type="button" class="action" onClick={share}>
            <Icon path="M8 10V2M5 5l3-3 3 3M3 9v5h10V9" />
            Share
          </button>
          <SnapshotButton app={app} label="Download snapshot" />
        </div>
      )}
    </header>
  )
}

function StepItem({ app, step, take }: { app: App; step: Step; take(step: Step): void }) {
  const current = useComputed(() => app.isAt(step)).value
  const offered = useComputed(() => app.source.offers(step.settings)).value
  const content = (
    <>
      <strong>{step.action}</strong> <span>{step.notice}</span>
    </>
  )
  return (
    <li>
      {offered ? (
        <button type="button" class="step" aria-current={current ? "step" : undefined} onClick={() => take(step)}>
          {content}
        </button>
      ) : (
        <div class="step">{content}</div>
      )}
    </li>
  )
}
