// The entry point: holds the present frame, and passes changes between the page and its source of frames.

import {ShareDialog, linkTo, readLink} from "./address.js";
import {article} from "./article.js";
import {controlTags} from "./controls.js";
import {icon, kept, patch} from "./dom.js";
import {Figure} from "./figure.js";
import {keepPicture, keptPicture} from "./keeping.js";
import {LiveSource} from "./source_live.js";
import {StoredSource} from "./source_stored.js";

const PAINTED_SIDE = 64

export async function render({model, el}) {
  const app = new App(model)
  el.append(app.root)
  if (app.page.owner) document.getElementById("waiting")?.remove()
  app.start(app.page.stored ? await StoredSource.open(app) : new LiveSource(app, model))
}

class App {
  constructor(model) {
    Object.assign(this, {model, page: JSON.parse(model.page), frame: {}, problems: {}, refused: {}, brush: null, unfolded: false})
    this.root = kept(["div.shiftlens", {}])
    this.share = new ShareDialog(this)
    this.figures = new Map(Object.keys(this.page.figures).map(name => [name, new Figure(this, name)]))
    this.tags = {...controlTags(this), part: ({name}) => this.frame[name]}
  }

  start(source) {
    const {page, root} = this
    this.source = source
    this.link = page.owner ? readLink() : {}
    const {unit, pane, ...view} = this.checked({...page.view, ...source.store?.view, ...this.link})
    this.view = view
    this.embedded = view.embed === "1"
    this.mainFigure = this.embedded && view.figure || "maps"
    if (unit) this.awaited = {figure: this.mainFigure, cell: [pane, ...unit.split(",").map(Number)]}
    root.classList.toggle("embed", this.embedded)
    const themed = page.owner ? document.documentElement : root
    themed.style.colorScheme = view.theme ?? (this.embedded ? "light" : "")
    if (page.owner && parent !== window) {
      new ResizeObserver(() => parent.postMessage({shiftlensHeight: Math.ceil(root.scrollHeight)}, "*")).observe(root)
    }
    for (const type of ["pointerover", "focusin"]) root.addEventListener(type, event => this.aim(event.target.closest("[data-foresee]")))
    source.start(this.link)
    this.restorePicture()
  }

  /** The well-formed view options. */
  checked(given) {
    const view = {}
    for (const [name, [pattern, advice]] of Object.entries(this.page.options)) {
      if (given[name] === undefined) continue
      if (new RegExp(`^(?:${pattern})$`).test(given[name])) view[name] = given[name]
      else this.problems[name] = `${name} cannot be “${given[name].slice(0, 40)}”. ${advice}`
    }
    return view
  }

  get settings() {
    return {...this.frame.settings, ...this.source.pending}
  }

  get paintable() {
    const picture = this.frame["map:original"]
    return Boolean(this.frame["values:original"]) && Math.max(...picture.shape) <= PAINTED_SIDE
  }

  plot(name) {
    const i = this.page.panes.indexOf(name)
    return i < 0 ? null : {model: this.model.panes[i], element: this.model.get_child("panes")[i]}
  }

  /** `answered` says that this frame is the reply to the last change that was asked for. */
  show(frame, {problems = {}, answered = false} = {}) {
    const first = !this.frame.settings, names = Object.keys({...frame, ...this.frame})
    const same = !first && !Object.keys(problems).length && names.every(name => frame[name] === this.frame[name])
    this.frame = frame
    if (this.restoring) delete problems.image
    Object.assign(this.problems, problems)
    if (first && Object.keys(problems).length) this.refused = {...this.link}
    for (const figure of this.figures.values()) figure.update(frame)
    if (!same || this.cleared) this.draw()
    if (this.awaited && frame.settings && (answered || first)) this.pinAwaited()
    this.writeAddress()
    if (answered) this.aim(this.aimed)
    if (frame.own && frame.own !== this.savedPicture) keepPicture(this.page.lesson, this.savedPicture = frame.own)
  }

  draw() {
    this.cleared = false
    patch(this.root, article(this))
    for (const figure of this.figures.values()) figure.draw()
  }

  set(changes) {
    Object.assign(this, {problems: {}, cleared: true})
    for (const name of Object.keys(changes)) delete this.refused[name]
    this.source.set(changes)
  }

  aim(control) {
    this.aimed = control
    if (control?.dataset.foresee) this.source.foresee(JSON.parse(control.dataset.foresee))
  }

  takeStep({settings, figure, cell}) {
    for (const each of this.figures.values()) each.pinned = null
    this.awaited = cell && {figure, cell}
    this.set(settings)
    const still = matchMedia("(prefers-reduced-motion: reduce)").matches
    const evidence = this.root.querySelector(figure === "maps" ? ".stage" : `[data-figure="${figure}"]`)
    if (evidence.getBoundingClientRect().top < 0) evidence.scrollIntoView({behavior: still ? "auto" : "smooth"})
  }

  pinAwaited() {
    const figure = this.figures.get(this.awaited.figure), [pane, row, col] = this.awaited.cell
    const cell = {pane: pane ?? figure.cell?.pane, row, col}, map = figure.maps.get(cell.pane)
    this.awaited = null
    if (figure.holds(cell)) figure.pin(cell)
    else if (map) this.problems.unit = `unit cannot be “${row},${col}”. The map is ${map.shape.join("×")}, counted from 0.`
    else this.problems.unit = pane ? `pane cannot be “${pane}”. This figure has no such pane.` : "unit: this figure has no map."
    this.draw()
  }

  pointFromPython(name, {pane, row, col}) {
    const figure = this.figures.get(name), cell = {pane: pane ?? figure.cell?.pane, row, col}
    if (figure.holds(cell)) figure.pin(figure.told = cell)
  }

  /** A figure's pinned cell, as link settings. */
  pinnedIn(name) {
    const {pinned} = this.figures.get(name)
    if (!pinned) return {}
    return {unit: `${pinned.row},${pinned.col}`, pane: pinned.pane === this.frame[`start:${name}`][0] ? null : pinned.pane}
  }

  /** Soon, and without a new entry in the history: browsers ration these calls. */
  writeAddress() {
    if (!this.page.owner || !this.frame.settings || this.restoring) return
    this.addressing ??= setTimeout(() => {
      this.addressing = null
      try {
        history.replaceState(null, "", linkTo(this))
      } catch {} // a sandboxed frame has no address of its own
    }, 120)
  }

  /** For what only the page knows: an open drawer, a brush, a status line. */
  change(values) {
    Object.assign(this, values)
    this.draw()
  }

  report(status) {
    this.change({status})
  }

  async upload(kind, file) {
    if (this.uploading) return
    Object.assign(this, {uploading: true, problems: {}})
    const problem = await this.source.upload(kind, file, share => this.report(`Reading ${file.name}… ${Math.round(100 * share)}%`))
    if (problem) this.problems.upload = problem
    this.uploading = false
    this.report(null)
  }

  /** After a reload or a reconnection, hand the server the picture that this tab kept. */
  async restorePicture() {
    const table = this.link.image === "own" && this.source.connected && keptPicture(this.page.lesson)
    if (!table) return
    this.restoring = true
    await this.upload("picture", new File([table], "your picture"))
    this.restoring = false
    this.set({size: this.link.size ?? this.page.defaults.size})
  }

  snapshotButton(label = "Download snapshot") {
    const ask = () => {
      this.share.element.close()
      this.source.send({snapshot: Object.fromEntries(Object.entries({...this.view, ...this.pinnedIn(this.mainFigure)}).filter(([, value]) => value))})
      this.report("Writing the snapshot…")
    }
    return this.source.connected && ["button.action", {onclick: ask}, icon("M8 2v8M5 7l3 3 3-3M3 14h10"), label]
  }

  download({download, problem}) {
    if (problem) this.problems.snapshot = problem
    else {
      const href = URL.createObjectURL(new Blob([download], {type: "text/html"}))
      Object.assign(document.createElement("a"), {href, download: `shiftlens-${this.page.lesson}.html`}).click()
      setTimeout(() => URL.revokeObjectURL(href), 60000)
    }
    this.report(null)
  }
}
