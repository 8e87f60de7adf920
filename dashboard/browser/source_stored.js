// Frames from the block that a snapshot carries.

export class StoredSource {
  static async open(app) {
    const bytes = Uint8Array.from(atob(document.getElementById("frames").textContent), letter => letter.charCodeAt(0))
    const store = await new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json()
    return new StoredSource(app, store)
  }

  constructor(app, store) {
    Object.assign(this, {app, store, connected: false, pending: {}, base: store.opening, names: Object.keys(store.opening)})
    this.states = new Map(store.states.map(row => [JSON.stringify(row.slice(0, -1)), row.at(-1)]))
  }

  find(settings) {
    return this.states.get(JSON.stringify(this.names.map(name => settings[name])))
  }

  frame(number) {
    const {frames, parts, settled} = this.store
    const held = Object.entries(frames).filter(([, numbers]) => numbers[number] !== null)
    const settings = Object.fromEntries(this.names.map((name, i) => [name, settled[number][i]]))
    return {...Object.fromEntries(held.map(([name, numbers]) => [name, parts[numbers[number]]])), settings}
  }

  /** Open on as many of the link's settings as one stored state has, and name the others. */
  start(link) {
    const {defaults, lesson, options} = this.app.page, {settled} = this.store
    const asked = Object.entries(link).filter(([name, value]) => name === "lesson" ? value !== lesson : !Object.hasOwn(options, name))
    let settings = this.base
    for (const change of asked) {
      const trial = {...settings, ...Object.fromEntries([change])}
      if (this.find(trial) !== undefined) settings = trial
    }
    const whole = start => this.find({...start, ...Object.fromEntries(asked)})
    const frame = this.frame(whole(this.base) ?? whole(defaults) ?? this.find(settings) ?? settled.length - 1)
    const missed = asked.filter(([name, value]) => frame.settings[name] !== value)
    const problems = missed.map(([name, value]) => [name, `This snapshot does not hold ${name.slice(0, 40)}=${value.slice(0, 40)}.`])
    this.app.show(frame, {problems: Object.fromEntries(problems)})
  }

  offers(changes) {
    return this.find({...this.app.settings, ...changes}) !== undefined
  }

  set(changes) {
    if (this.offers(changes)) this.app.show(this.frame(this.find({...this.app.settings, ...changes})), {answered: true})
  }

  foresee() {} // every frame is here already

  point() {} // no Python is listening
}
