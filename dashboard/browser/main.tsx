// The entry point. Panel calls `render` for each view of a page, and again for each new session of a page's own.

import "./styles/index.css"
import { computed } from "@preact/signals"
import { render as mount } from "preact"
import { App, type Snapshot } from "./app.ts"
import { channelsOf, type Model, Redialler, type View } from "./sources/panel.ts"
import { readFrames } from "./sources/stored.ts"
import { followFragment } from "./teach/fragment.ts"
import type { Page, Setup } from "./types"
import { Article } from "./views/article.tsx"
import { renderNow } from "./views/rendering.ts"
import { keepScroll } from "./views/scrolling.ts"
import { dropOldFiles } from "./work/files.ts"
import { catchUp } from "./work/kept.ts"

addEventListener("pageshow", (event) => event.persisted && catchUp())

/** The page that this document belongs to, if any. */
let owner: App | undefined

export async function render({ model, view, el }: { model: Model; view: View; el: HTMLElement }): Promise<void> {
  const setup: Setup = JSON.parse(model.setup)
  if (owner && setup.owner) {
    if (JSON.stringify(JSON.parse(model.page)) !== JSON.stringify(owner.page)) return location.reload()
    await connect(owner, model, true)
    owner.plots.adopt(model, view)
    return
  }
  const { hash } = location // the address soon follows the state instead
  const page: Page = JSON.parse(model.page)
  const app = new App(page, setup, setup.stored ? await readSnapshot(page) : undefined)
  const redialler = new Redialler(setup.owner)
  const themed = setup.owner ? document.documentElement : el
  themed.style.colorScheme = app.view.theme ?? (app.mode === "embed" || app.mode === "sheet" ? "light" : "")
  if (app.mode === "present") document.documentElement.style.fontSize = "min(100vw / 80, 100vh / 45)"
  app.plots.adopt(model, view)
  mount(<Article app={app} reconnect={() => redialler.now()} />, el)
  model.on("remove", () => mount(null, el))
  if (setup.owner) owner = app
  if (!setup.stored) {
    const lost = computed(() => [...app.lessons.values()].some(({ live }) => live?.lost.value))
    lost.subscribe((isLost) => (isLost && setup.owner ? redialler.soon() : redialler.stop()))
    await connect(app, model, false)
    setTimeout(dropOldFiles, 10_000)
  }
  renderNow() // Panel draws the plots that are in place when this returns
  if (!setup.owner) return
  document.getElementById("waiting")?.remove()
  if (app.main) followFragment(app.main)
  if (app.mode === "article") keepScroll(el, hash)
}

/** Resolves once every lesson has a frame on screen or, `again`, once the new session's frames are. */
async function connect(app: App, model: Model, again: boolean): Promise<void> {
  const channelOf = channelsOf(model, (message) => app.revise(message))
  if (!app.lessons.size) channelOf(0).send({ type: "Hello", changes: [] })
  const attached = [...app.lessons.values()].map(async ({ live, index, frame }) => {
    await live?.attach(channelOf(index))
    if (again || !frame.value) await live?.restored()
  })
  await Promise.all(attached)
}

async function readSnapshot(page: Page): Promise<Snapshot> {
  const textOf = (id: string) => document.getElementById(id)?.textContent ?? ""
  const blocks = await Promise.all(page.exhibits.map((_, i) => readFrames(textOf(`frames-${i}`))))
  return { blocks, view: JSON.parse(textOf("view")) }
}
