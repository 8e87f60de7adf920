// Frames from a Python server.

const REMEMBERED = 300 // parts
const PIECE = 2 ** 19 // bytes of an upload per message

export class LiveSource {
  constructor(app, model) {
    Object.assign(this, {app, model, connected: true, sent: 0, pending: {}, base: app.page.defaults})
    Object.assign(this, {confirmed: {}, foreseen: new Map(), parsed: new Map()})
    model.on("msg:custom", text => this.receive(JSON.parse(text)))
    model.document.on_event("connection_lost", () => {
      Object.assign(this, {connected: false, lost: true, pending: {}})
      this.answer?.("The connection was lost.")
      app.report(null)
    })
  }

  start() {
    this.app.show(this.confirmed = this.changedBy(JSON.parse(this.model.opening)))
    this.send({ready: true})
  }

  send(message) {
    if (this.connected) this.model.send_msg(JSON.stringify(message))
  }

  offers(changes) {
    const {controls} = this.app.frame
    return this.connected && (Object.keys(changes).length > 1 || Object.entries(changes).every(([name, value]) =>
      controls[name].options.some(([choice]) => choice === value)))
  }

  /** Until they are answered, changes count as made, so that quick presses add up. */
  set(changes) {
    const frame = this.foreseen.get(this.keyOf(changes))
    this.foreseen.clear()
    Object.assign(this.pending, frame?.settings ?? changes)
    this.send({set: changes, number: ++this.sent})
    if (frame) this.app.show(frame)
  }

  /** Fetch the frames behind the control that a visitor is about to press, so that the press waits for nothing. */
  foresee(options) {
    const wanted = options.map(changes => [this.keyOf(changes), changes]).filter(([key]) => !this.foreseen.has(key))
    if (!wanted.length || Object.keys(this.pending).length) return
    for (const [key] of wanted) this.foreseen.set(key, null)
    this.send({foresee: Object.fromEntries(wanted)})
  }

  keyOf(changes) {
    return JSON.stringify({...this.app.settings, ...changes})
  }

  /** The server's last frame with a message's parts in it. Equal parts are one object, so nothing is drawn twice. */
  changedBy({parts, gone}) {
    const frame = {...this.confirmed}
    for (const name of gone) delete frame[name]
    for (const [name, text] of Object.entries(parts)) {
      if (!this.parsed.has(text)) this.parsed.set(text, JSON.parse(text))
      frame[name] = this.parsed.get(text)
      if (this.parsed.size > REMEMBERED) this.parsed.delete(this.parsed.keys().next().value)
    }
    return frame
  }

  /** After the highlight is painted, and only the latest. */
  point(figure, {pane, row, col}) {
    (this.points ??= new Map()).set(figure, {figure, pane, row, col})
    this.pointing ??= setTimeout(() => {
      for (const point of this.points.values()) this.send({point})
      this.points = this.pointing = null
    }, 20)
  }

  receive(message) {
    const {app} = this
    if (message.foreseen) {
      if (this.foreseen.has(message.foreseen)) this.foreseen.set(message.foreseen, this.changedBy(message))
    } else if (message.parts) {
      this.confirmed = this.changedBy(message)
      this.foreseen.clear()
      if (message.answers !== this.sent) return // a later press is still on its way
      this.pending = {}
      app.show(this.confirmed, {problems: message.problems, answered: true})
    } else if (message.point) {
      const {figure, ...cell} = message.point
      app.pointFromPython(figure, cell)
    } else if ("received" in message) this.answer(message.received)
    else if ("progress" in message) app.report(`Writing the snapshot… ${Math.round(100 * message.progress)}%`)
    else if ("download" in message) app.download(message)
  }

  /** Resolves to what went wrong, or to null. */
  async upload(kind, file, progress) {
    const {name, size} = file, limit = this.app.page.uploads[kind]
    if (size > limit) return `${name}: This file is too large: the limit is ${Math.floor(limit / 1e6)} MB.`
    for (let offset = 0; offset < size || offset === 0; offset += PIECE) {
      progress(offset / (size || 1))
      const reader = new FileReader()
      reader.readAsDataURL(new Blob([file.slice(offset, offset + PIECE)]))
      await new Promise(resolve => reader.onloadend = resolve)
      if (reader.error || !this.connected) return `${name}: The file could not be sent.`
      this.send({upload: {kind, name, size, offset, piece: reader.result.split(",")[1] ?? ""}})
      const problem = await new Promise(resolve => this.answer = resolve)
      if (problem) return problem
    }
    return null
  }
}
