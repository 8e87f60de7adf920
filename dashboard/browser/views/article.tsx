// The page around the figures.

import { createContext } from "preact"
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks"
import type { App } from "../app.ts"
import type { Section as SectionData } from "../types"
import { addressWith } from "../work/address.ts"
import { useClicker } from "./clicker.ts"
import { Icon } from "./controls.tsx"
import { SnapshotButton } from "./downloads.tsx"
import { FigureView } from "./figure.tsx"
import { heightsOf } from "./heights.ts"
import { Notices } from "./notices.tsx"
import { usePrinting } from "./printing.ts"
import { followAnchor } from "./scrolling.ts"
import { useShare } from "./share.tsx"
import { allDrawn } from "./tree.tsx"
import { Worksheet } from "./worksheet.tsx"

export const AppContext = createContext<App | null>(null)

export function Article({ app, reconnect }: { app: App; reconnect(): void }) {
  const { page, setup, mode } = app
  const root = useRef<HTMLDivElement>(null)
  const ready = app.ready.value
  /** The id of a figure that is laid out as if embedded, for a moment. */
  const [measured, measure] = useState<string | null>(null)
  const Main = setup.owner ? "main" : "div"

  const share = useShare(app, (id) => heightsOf(root.current as HTMLElement, (alone) => measure(alone ? id : null)))
  usePrinting(app, root)
  useClicker(app)

  useLayoutEffect(() => {
    if (!ready || !setup.owner || parent === window || !root.current) return
    const report = ([{ target }]: ResizeObserverEntry[]) =>
      parent.postMessage({ shiftlensHeight: Math.ceil(target.scrollHeight) }, "*")
    new ResizeObserver(report).observe(root.current)
  }, [ready, setup])

  const article = mode === "article" && setup.owner
  const printing = app.printing.value
  const usual = mode === "article" && !article ? "bare" : mode
  const look = measured || (printing && mode === "present") ? "embed" : usual
  return (
    <AppContext.Provider value={app}>
      <div
        class={["shiftlens", look, (measured || app.touch.value) && "touch", printing && "printing"]
          .filter(Boolean)
          .join(" ")}
        lang="en"
        ref={root}
      >
        {ready && article && <Masthead app={app} share={() => share.open()} />}
        <Main>
          {(mode === "embed" || mode === "present") && setup.owner && <h1 class="unseen">{app.main?.data.title}</h1>}
          <Notices app={app} reconnect={reconnect} />
          {ready && mode === "sheet" && app.main && <Worksheet figure={app.main} />}
          {ready &&
            mode !== "sheet" &&
            app.sections.map((section) => (
              <Section app={app} section={section} withText={article} measured={measured} />
            ))}
        </Main>
        {page.exhibits.length > 0 && share.element}
      </div>
    </AppContext.Provider>
  )
}

interface SectionProps {
  app: App
  section: SectionData
  withText: boolean
  measured: string | null
}

function Section({ app, section: { before, placement, after }, withText, measured }: SectionProps) {
  const figure = placement && app.figureAt(placement)
  const [above, below] = useMemo(() => [before, after].map((trees) => withText && allDrawn(trees, figure)), [])
  const text = { lang: app.page.language, dir: "auto", onClick: followAnchor } as const
  return (
    <section class={figure ? "section" : "section plain-text"} hidden={Boolean(measured && measured !== placement?.id)}>
      {withText && (
        <div class="prose before" {...text}>
          {above}
        </div>
      )}
      {figure && <FigureView figure={figure} alone={app.mode !== "article" || measured === placement.id} />}
      {withText && (
        <div class="prose after" {...text}>
          {below}
        </div>
      )}
    </section>
  )
}

function PresentLink({ app }: { app: App }) {
  return (
    <a class="action for-projector" href={addressWith(app.queryFor({ ...app.view, present: "1" }))}>
      <Icon path="M2 3h12v8H2zM6 14h4" />
      Present
    </a>
  )
}

function Masthead({ app, share }: { app: App; share(): void }) {
  const names = Object.keys(app.setup.links)
  const lost = !app.setup.stored && app.main?.lesson.live?.lost.value
  return (
    <header>
      <span class="brand">
        <svg class="logo" viewBox="0 0 16 16" aria-hidden="true">
          <path d="M1 5h10v10H1z" />
          <path d="M7 1h8v8H7z" />
        </svg>
        shiftlens
      </span>
      {names.length > 1 && (
        <nav aria-label="Lessons">
          {names.map((name) => (
            <a
              key={name}
              href={lost ? undefined : app.addressOf(name)}
              aria-current={name === app.page.name ? "page" : undefined}
            >
              {name}
            </a>
          ))}
        </nav>
      )}
      {app.main && (
        <div class="row">
          <PresentLink app={app} />
          <button type="button" class="action" onClick={share}>
            <Icon path="M8 10V2M5 5l3-3 3 3M3 9v5h10V9" />
            Share
          </button>
          <SnapshotButton app={app} />
        </div>
      )}
    </header>
  )
}
