// The Share dialog, which hands out the link to the present state, and a frame or a picture of one figure.

import { useRef, useState } from "preact/hooks"
import type { App } from "../app.ts"
import type { Placement, Settings } from "../types"
import { addressWith, uncarried, whyLocal } from "../work/address.ts"
import { Copy, Labelled } from "./controls.tsx"
import { Pictures, SnapshotButton } from "./downloads.tsx"
import type { Heights } from "./heights.ts"
import { renderNow } from "./rendering.ts"

const FOLLOW_HEIGHT =
  '<script>addEventListener("message",e=>{for(const f of document.querySelectorAll("iframe[data-shiftlens]"))' +
  'if(f.contentWindow===e.source&&e.data?.shiftlensHeight>0)f.style.height=+e.data.shiftlensHeight+"px"})</script>'
const THEMES = { light: "Light", dark: "Dark" }

export function useShare(app: App, measure: (id: string) => Heights) {
  const dialog = useRef<HTMLDialogElement>(null)
  const [chosen, choose] = useState<{ placement: Placement; heights: Heights } | null>(null)
  const open = (placement = app.placements[0]) => {
    choose({ placement, heights: measure(placement.id) })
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
  heights: Heights
  open(placement: Placement): void
  close(): void
}

function Sharing({ app, placement, heights, open, close }: Props) {
  const [theme, setTheme] = useState(app.view.theme ?? "light")
  const figure = app.figureAt(placement)
  const lacking = uncarried(figure.lesson.settings.value, figure.lesson.source.base)
  const local = whyLocal(new URL(location.href))
  const trims = Object.entries(app.view).filter(([name]) => figure === app.main && ["controls", "panes"].includes(name))
  const addressFor = (view: Settings) =>
    addressWith(app.queryFor({ ...view, figure: placement.id, ...Object.fromEntries(trims), theme }, figure))
  const src = addressFor({ embed: "1" })
  const name = `${app.page.name}-${tagOf(src)}`
  return (
    <div>
      <h2>Share this state</h2>
      {local && <p class="notice problem">{local}</p>}
      {lacking && (
        <p class="notice">
          {`A link cannot carry ${lacking}. ${app.setup.stored ? "" : "A snapshot can. "}`}
          <SnapshotButton app={app} before={close} />
        </p>
      )}
      <Field label="Link" text={addressWith(app.queryFor(app.view))} />
      <div class="row">
        {app.placements.length > 1 && (
          <Labelled label="Figure">
            <div class="segments">
              {app.placements.map((each) => (
                <button
                  type="button"
                  key={each.id}
                  title={app.figureAt(each).data.title}
                  aria-pressed={each === placement}
                  onClick={() => open(each)}
                >
                  {each.id}
                </button>
              ))}
            </div>
          </Labelled>
        )}
        <Labelled label="Theme">
          <div class="segments">
            {Object.entries(THEMES).map(([value, label]) => (
              <button type="button" key={value} aria-pressed={value === theme} onClick={() => setTheme(value)}>
                {label}
              </button>
            ))}
          </div>
        </Labelled>
      </div>
      <Field label="For a projector" text={addressFor({ present: "1" })} />
      <Field label="Embed code" text={frameFor(src, figure.data.title, name, heights)} />
      <Field label="A link that changes that frame: write your settings after the #" text={linkTo(src, name)} />
      <Field label="Optional, once a page: makes frames follow their content" text={FOLLOW_HEIGHT} />
      <Pictures key={placement.id} figure={figure} theme={theme} before={close} />
      <button type="button" class="action" onClick={close}>
        Close
      </button>
    </div>
  )
}

/** Its style picks the height by the column's width. A host that strips styles leaves the tallest, which cuts nothing. */
function frameFor(src: string, title: string, name: string, { tallest, fitting }: Heights): string {
  const frame = Object.assign(document.createElement("iframe"), { src, title, width: "100%", height: tallest, name })
  frame.setAttribute("style", `border:0;height:${fitting}`)
  frame.toggleAttribute("data-shiftlens")
  return `<div style="container-type:inline-size;width:100%">${frame.outerHTML}</div>`
}

/** Short, and different for frames that differ, since a link goes to the first frame of its name. */
function tagOf(text: string): string {
  return [...text].reduce((hash, letter) => (hash * 131 + letter.charCodeAt(0)) % 1_679_609, 0).toString(36)
}

function linkTo(src: string, target: string): string {
  return Object.assign(document.createElement("a"), { href: `${src}#reset`, target, text: "Start again" }).outerHTML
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
