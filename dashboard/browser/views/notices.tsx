// What went wrong, and what is under way.

import type { App } from "../app.ts"
import { uncarried } from "../work/address.ts"
import { SnapshotButton } from "./share.tsx"

export function Notices({ app, reconnect }: { app: App; reconnect(): void }) {
  const { live } = app
  const notices = Object.values(app.frame.value?.scenes ?? {}).flatMap((scene) => scene.notice ?? [])
  const slow = live?.slow.value && "The server is slow to answer…"
  const statuses = [live?.transfers.uploading.value, live?.transfers.exporting.value, slow].filter(Boolean)
  return (
    <>
      <div class="notices" role="alert">
        {live?.lost.value && (
          <p class="notice problem">
            The connection to the server was lost. Your work is kept and pointing still works.{" "}
            {app.setup.owner && "Changes will show once the server is back. "}
            <button type="button" class="action" onClick={reconnect}>
              Reconnect
            </button>
          </p>
        )}
        {[...Object.values(app.problems.value), ...notices].map((problem) => (
          <p class="notice problem">{problem}</p>
        ))}
      </div>
      <div class="status" role="status">
        {statuses.map((status) => (
          <p>{status}</p>
        ))}
      </div>
    </>
  )
}

export function LinkNotice({ app }: { app: App }) {
  const lacking = app.setup.owner && app.live && uncarried(app.frame.value?.settings ?? {}, app.source.base)
  if (!lacking) return null
  return (
    <p class="notice row">
      {`The link cannot carry ${lacking}.`}
      <SnapshotButton app={app} label="Save a snapshot instead" />
    </p>
  )
}
