// The Share dialog, which hands out the link to the present state and a frame for one figure.

import { useRef, useState } from "preact/hooks"
import type { App } from "../app.ts"
import type { Placement, Settings } from "../types"
import { addressWith, uncarried } from "../work/address.ts"
import { Copy, Icon, Labelled } from "./controls.tsx"
import { renderNow } from "./rendering.ts"

const FOLLOW_HEIGHT =
  '<script>addEventListener("message",e=>{for(const f of document.querySelectorAll("iframe[data-shiftlens]"))' +
  'if(f.contentWindow===e.source&&e.data?.shiftlensHeight>0)f.style.height=+e.data.shiftlensHeight+"px"})</script>'

export function SnapshotButton({ app, before }: { app: App; before?: () => void }) {
  const { main } = app
  const live = main?.lesson.live
  if (!live || live.lost.value) return null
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

export function useShare(app: App, heightOf: (id: string) => number) {
  const dialog = useRef<HTMLDialogElement>(null)
  const [chosen, choose] = useState<{ placement: Placement; height: number } | null>(null)
  const open = (placement = app.placements[0]) => {
    choose({ placement, height: heightOf(placement.id) })
    renderNow()
    if (!dialog.current?.open) dialog.current?.showModal()
  }
  const close = () => dialog.current?.close()
  const element = (
    <dialog class="share" ref={dialog} aria-label="Share" onClose={() => choose(null)}>
      {chosen && <Sharing app={app} {...chosen} open={open} close={close} />}
    </dialog>
  )
  return { open, element }
}

interface Props {
  app: App
  placement: Placement
  height: number
  open(placement: Placement): void
  close(): void
}

function Sharing({ app, placement, height, open, close }: Props) {
  const figure = app.figureAt(placement)
  const lacking = uncarried(figure.lesson.settings.value, figure.lesson.source.base)
  const theme = app.view.theme ?? (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light")
  const src = addressWith(app.queryFor({ embed: "1", figure: placement.id, theme }, figure))
  const frame = Object.assign(document.createElement("iframe"), {
    src,
    title: figure.data.title,
    width: "100%",
    height,
  })
  frame.setAttribute("style", "border:0")
  frame.toggleAttribute("data-shiftlens")
  return (
    <div>
      <h2>Share this state</h2>
      {lacking && (
        <p class="notice">
          {`A link cannot carry ${lacking}. A snapshot can. `}
          <SnapshotButton app={app} before={close} />
        </p>
      )}
      <Field label="Link" text={addressWith(app.queryFor(app.view))} />
      {app.placements.length > 1 && (
        <Labelled label="Figure">
          <div class="segments">
            {app.placements.map((each) => (
              <button type="button" key={each.id} aria-pressed={each === placement} onClick={() => open(each)}>
                {each.id}
              </button>
            ))}
          </div>
        </Labelled>
      )}
      <Field label="For a projector" text={addressWith(app.queryFor({ present: "1", figure: placement.id }, figure))} />
      <Field label="Embed code" text={frame.outerHTML} />
      <Field label="Optional, once a page: makes frames follow their content" text={FOLLOW_HEIGHT} />
      <button type="button" class="action" onClick={close}>
        Close
      </button>
    </div>
  )
}

function Field({ label, text }: { label: string; text: string }) {
  return (
    <div class="field">
      <label>
        <span class="label">{label}</span>
        <textarea readOnly rows={2} value={text} />
      </label>
      <Copy text={text} label={`Copy: ${label}`} />
    </div>
  )
}
