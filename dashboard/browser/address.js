// The link to the present state, and the Share dialog that hands it out.

import {expand, kept, patch} from "./dom.js";

const LONGEST_VALUE = 16000 // characters, once encoded; servers refuse much longer addresses
const EMBED_WIDTHS = [640, 720, 900, 1100]
const FOLLOW_HEIGHT = `<script>addEventListener("message",e=>{for(const f of document.querySelectorAll("iframe[data-shiftlens]"))`
  + `if(f.contentWindow===e.source&&e.data?.shiftlensHeight>0)f.style.height=+e.data.shiftlensHeight+"px"})</script>`

export function readLink() {
  return Object.fromEntries(new URLSearchParams(location.search))
}

/** What the present state has that no link can carry, if anything. */
export function uncarried(app) {
  for (const [name, value] of Object.entries(app.settings)) {
    if (value === app.source.base[name] && app.page.stored) continue
    if (value === "own") return name === "network" ? "your own model" : "your own picture"
    if (encodeURIComponent(value).length > LONGEST_VALUE) return `so long a ${name}`
  }
  return null
}

export function linkTo(app, view = app.view) {
  const query = new URLSearchParams(app.page.stored ? {} : {lesson: app.page.lesson})
  for (const [name, value] of Object.entries(app.frame.settings ?? {})) {
    if (value !== app.source.base[name]) query.set(name, encodeURIComponent(value).length > LONGEST_VALUE ? "own" : value)
  }
  for (const [name, value] of Object.entries({...view, ...app.pinnedIn(view.embed === "1" && view.figure || "maps")})) {
    if (value != null) query.set(name, value)
  }
  return Object.assign(new URL(location.href), {search: String(query).replaceAll("%2C", ",")}).href
}

export class ShareDialog {
  constructor(app) {
    Object.assign(this, {app, element: kept(["dialog.share", {"aria-label": "Share"}])})
  }

  open(figure = this.app.mainFigure) {
    const {app} = this, {figures} = app.page, lacking = uncarried(app)
    const frame = document.createElement("iframe")
    const theme = app.view.theme ?? (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light")
    Object.assign(frame, {src: linkTo(app, {embed: "1", figure, theme}), title: figures[figure].title, width: "100%", height: this.heightOf(figure)})
    frame.setAttribute("style", "border:0")
    frame.toggleAttribute("data-shiftlens")
    const field = (label, text) => ["div.field", {},
      ["label", {}, ["span.label", {}, label], ["textarea", {readonly: true, rows: 3, value: text}]], ["copy", {text, label: `Copy: ${label}`}]]
    const tabs = Object.keys(figures).map(name => ["button", {"aria-pressed": String(name === figure), onclick: () => this.open(name)}, name])
    patch(this.element, [expand(["div", {},
      ["h2", {}, "Share this state"],
      lacking && ["p.notice", {}, `A link cannot carry ${lacking}. A snapshot can. `, app.snapshotButton()],
      field("Link", linkTo(app)),
      tabs.length > 1 && ["div.control", {role: "group", "aria-label": "Figure"}, ["span.label", {}, "Figure to embed"], ["div.segments", {}, ...tabs]],
      field("Embed code", frame.outerHTML),
      field("Optional, once a page: makes frames follow their content", FOLLOW_HEIGHT),
      ["button.action", {onclick: () => this.element.close()}, "Close"],
    ], app.tags)])
    if (!this.element.open) this.element.showModal()
  }

  /** The tallest that the figure gets in the usual widths of a course page, found by laying it out so. */
  heightOf(figure) {
    const {root} = this.app, scrolled = scrollY, classes = root.className, chosen = root.querySelector(".chosen")
    const wanted = root.querySelector(`[data-figure="${figure}"]`)
    this.app.change({measuring: true})
    root.classList.add("embed")
    chosen.classList.remove("chosen")
    wanted.classList.add("chosen")
    const heights = EMBED_WIDTHS.map(width => (root.style.width = `${width}px`, root.offsetHeight))
    wanted.classList.remove("chosen")
    chosen.classList.add("chosen")
    root.style.width = ""
    root.className = classes
    this.app.change({measuring: false})
    scrollTo(scrollX, scrolled)
    return Math.max(...heights) + 24 // a line more of readout
  }
}
