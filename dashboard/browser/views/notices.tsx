// What went wrong, and what is under way.

import { useLayoutEffect } from "preact/hooks"
import type { App } from "../app.ts"
import type { Lesson } from "../lesson.ts"
import type { Engine } from "../sources/engine.ts"
import { uncarried } from "../work/address.ts"
import { Icon } from "./controls.tsx"
import { SnapshotButton } from "./downloads.tsx"
import { useSize } from "./size.ts"

export function Notices({ app, reconnect }: { app: App; reconnect(): void }) {
  const lessons = [...app.lessons.values()]
  const lives = lessons.flatMap(({ live }) => live ?? [])
  const notices = lessons.flatMap(({ problems, frame }) => [
    ...Object.values(problems.value),
    ...Object.values(frame.value?.scenes ?? {}).map((scene) => scene.notice),
  ])
  const slow =
    lives.some(({ slow }) => slow.value) && (app.engine ? "Working it out…" : "The server is slow to answer…")
  const loaded = app.engine?.loaded.value ?? null
  const starting = loaded !== null && (loaded < 1 ? `Loading Python… ${Math.round(100 * loaded)}%` : "Starting Python…")
  const statuses = [
    ...lives.flatMap(({ transfers }) => [transfers.uploading.value, transfers.exporting.value]),
    slow,
    starting,
  ].filter(Boolean)
  const dismiss = () => {
    for (const lesson of lessons) lesson.clearProblems()
  }
  const [ref, , height] = useSize<HTMLDivElement>()
  useLayoutEffect(() => ref.current?.parentElement?.style.setProperty("--notices", `${height}px`), [height])
  return (
    <>
      <div class="notices" role="alert" ref={ref}>
        {app.engine?.failed.value && <EngineNotice engine={app.engine} />}
        {!app.engine && lives.some(({ lost }) => lost.value) && (
          <p class="notice problem">
            The connection to the server was lost. Your work is kept and pointing still works.{" "}
            {app.setup.owner && "Changes will show once the server is back. "}
            <button type="button" class="action" onClick={reconnect}>
              Reconnect
            </button>
          </p>
        )}
        {[...new Set([app.mistake.value, ...notices])].filter(Boolean).map((problem) => (
          <p class="notice problem">{problem}</p>
        ))}
        {lessons.some(({ problems }) => Object.keys(problems.value).length) && (
          <button type="button" class="dismiss" aria-label="Dismiss" onClick={dismiss}>
            <Icon path="M4 4l8 8M12 4l-8 8" />
          </button>
        )}
      </div>
      <div class="status" role="status">
        {statuses.map((status) => (
          <p>{status}</p>
        ))}
      </div>
    </>
  )
}

function EngineNotice({ engine }: { engine: Engine }) {
  const retry = () => {
    engine.failed.value = false
  }
  return (
    <p class="notice problem">
      Python could not be started in this page, so it shows only the states that were saved with it. Your work is kept.{" "}
      <button type="button" class="action" onClick={retry}>
        Try again
      </button>
    </p>
  )
}

export function LinkNotice({ lesson }: { lesson: Lesson }) {
  const { app, live, frame, source } = lesson
  const lacking = app.setup.owner && live && uncarried(frame.value?.settings ?? {}, source.base)
  if (!lacking) return null
  return (
    <p class="notice row">
      {`The link cannot carry ${lacking}.`}
      <SnapshotButton app={app} />
    </p>
  )
}
