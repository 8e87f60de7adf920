// The entry point. Panel calls `render` for each view of a lesson, and again for each new session of a page's own.

import "./styles/index.css"
import { render as mount } from "preact"
import { App, type Snapshot } from "./app.ts"
import { channelOf, type Model, Redialler } from "./sources/panel.ts"
import { readFrames } from "./sources/stored.ts"
import type { Setup } from "./types"
import { Article } from "./views/article.tsx"
import { renderNow } from "./views/rendering.ts"
import { dropOldFiles } from "./work/files.ts"
import { catchUp } from "./work/kept.ts"

addEventListener("pageshow", (event) => event.persisted && catchUp())

/** The lesson that this document belongs to, if any. */
let owner: App | undefined

export async function render({ model, el }: { model: Model; el: HTMLElement }): Promise<void> {
  const setup: Setup = JSON.parse(model.setup)
  if (owner?.live && setup.owner) {
    await owner.live.attach(channelOf(model))
    await owner.live.restored()
    owner.plots.adopt(model)
    return
  }
  const app = new App(JSON.parse(model.page), setup, setup.stored ? await readSnapshot() : undefined)
  const redialler = new Redialler(setup.owner)
  const theme = app.view.theme ?? (app.view.embed === "1" ? "light" : "")
  const themed = setup.owner ? document.documentElement : el
  themed.style.colorScheme = theme
  app.plots.adopt(model)
  mount(<Article app={app} reconnect={() => redialler.now()} />, el)
  model.on("remove", () => mount(null, el))
  if (setup.owner) owner = app
  if (app.live) {
    app.live.lost.subscribe((lost) => (lost && setup.owner ? redialler.soon() : redialler.stop()))
    await app.live.attach(channelOf(model))
    if (!app.frame.value) await app.live.restored()
    setTimeout(dropOldFiles, 10_000)
  }
  renderNow() // Panel draws the plots that are in place when this returns
  if (setup.owner) document.getElementById("waiting")?.remove()
}

async function readSnapshot(): Promise<Snapshot> {
  const textOf = (id: string) => document.getElementById(id)?.textContent ?? ""
  const [stored, texts] = await readFrames(textOf("frames"))
  return { stored, texts, view: JSON.parse(textOf("view")) }
}
