// The Share dialog, which hands out the link to the present state and a frame for one figure.

import { useRef, useState } from "preact/hooks"
import type { App } from "../app.ts"
import { addressWith, uncarried } from "../work/address.ts"
import { Copy, Icon, Labelled } from "./controls.tsx"
import { renderNow } from "./rendering.ts"

const FOLLOW_HEIGHT =
  '<script>addEventListener("message",e=>{for(const f of document.querySelectorAll("iframe[data-shiftlens]"))' +
  'if(f.contentWindow===e.source&&e.data?.shiftlensHeight>0)f.style.height=+e.data.shiftlensHeight+"px"})</script>'

export function SnapshotButton({ app, label, before }: { app: App; label: string; before?: () => void }) {
  const ask = () => {
    before?.()
    app.clearProblems()
    app.live?.transfers.export({ ...app.view, ...app.figures[app.mainFigure].pinSettings })
  }
  if (!app.live || app.live.lost.value) return null
  return (
    <button type="button" class="action" onClick={ask}>
      <Icon path="M8 2v8M5 7l3 3 3-3M3 14h10" />
      {label}
    </button>
  )
}

export function useShare(app: App, heightOf: (figure: string) => number) {
  const dialog = useRef<HTMLDialogElement>(null)
  const [chosen, choose] = useState<{ figure: string; height: number } | null>(null)
  const open = (figure = app.mainFigure) => {
    choose({ figure, height: heightOf(figure) })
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
  figure: string
  height: number
  open(figure: string): void
  close(): void
}

function Sharing({ app, figure, height, open, close }: Props) {
  const { figures } = app.page
  const lacking = uncarried(app.settings.value, app.source.base)
  const theme = app.view.theme ?? (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light")
  const src = addressWith(app.queryFor({ embed: "1", figure, theme }))
  const frame = Object.assign(document.createElement("iframe"), {
    src,
    title: figures[figure].title,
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
          <SnapshotButton app={app} label="Download snapshot" before={close} />
        </p>
      )}
      <Field label="Link" text={addressWith(app.queryFor(app.view))} />
      {Object.keys(figures).length > 1 && (
        <Labelled label="Figure">
          <div class="segments">
            {Object.keys(figures).map((name) => (
              <button type="button" key={name} aria-pressed={name === figure} onClick={() => open(name)}>
                {name}
              </button>
            ))}
          </div>
        </Labelled>
      )}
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
        <textarea readOnly rows={3} value={text} />
      </label>
      <Copy text={text} label={`Copy: ${label}`} />
    </div>
  )
}
