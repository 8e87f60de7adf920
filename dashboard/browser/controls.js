// Controls, made from the lesson's parameters. One that can do nothing is shown as a plain value.

import {icon} from "./dom.js";

const MOST_FORESEEN = 6
const MOVES = [["left", "right", -1, "M13 8H3M7 4 3 8l4 4"], ["right", "right", 1, "M3 8h10M9 4l4 4-4 4"],
  ["up", "down", -1, "M8 13V3M4 7l4-4 4 4"], ["down", "down", 1, "M8 3v10M4 9l4 4 4-4"]]

const labelled = (label, doc, ...content) =>
  ["div.control", {role: "group", "aria-label": label, title: doc}, ["span.label", {"aria-hidden": "true"}, label], ...content]

export function controlTags(app) {
  return {
    control: ({name, look, ...rest}, text) => {
      const about = app.frame.controls?.[name]
      if (!about) return null
      const value = app.settings[name], pick = choice => app.set({[name]: choice})
      if (look === "editor") return editor(app, {name, label: about.label, ...rest})
      const options = about.options.filter(([choice]) => choice === value || app.source.offers({[name]: choice}))
      if (options.length < 2) return look === "inline" ? text : labelled(about.label, about.doc, ["span.plain", {}, options[0]?.[1] ?? value])
      const others = options.filter(([choice]) => choice !== value).map(([choice]) => ({[name]: choice}))
      const ahead = {"data-foresee": others.length <= MOST_FORESEEN && JSON.stringify(others)}
      const menu = ["select", {...ahead, "aria-label": about.label, value, onchange: event => pick(event.target.value)},
        ...options.map(([choice, label]) => ["option", {value: choice}, label])]
      if (look === "inline") return ["span.inline", {title: about.doc}, text, menu]
      if (look === "menu") return ["label.control", {title: about.doc}, ["span.label", {}, about.label], menu]
      return labelled(about.label, about.doc, ["div.segments", ahead, ...options.map(([choice, label]) =>
        ["button", {"aria-pressed": String(choice === value), onclick: () => pick(choice)}, label])])
    },
    shift: ({only}) => app.frame.settings && shiftPad(app, only),
    more: (_, ...controls) => ["div.more", {},
      ["button.action", {"aria-expanded": String(app.unfolded), onclick: () => app.change({unfolded: !app.unfolded})}, "More"],
      ["div.drawer", {hidden: !app.unfolded}, ...controls],
    ],
    choose: ({settings}, ...content) => {
      const current = Object.entries(settings).every(([name, value]) => app.settings[name] === value)
      const attributes = {"aria-pressed": String(current), onclick: () => app.set(settings)}
      return app.source.offers(settings) ? ["button.choice", attributes, ...content] : ["span.choice", {}, ...content]
    },
    copy: ({text, label}) => ["button.copy", {"aria-label": label, onclick: event => copy(event.currentTarget, text)}, "Copy"],
    upload: ({kind, label}) => app.source.connected && fileButton(app, kind, label),
    "own-picture": () => app.source.connected && ownPicture(app),
  }
}

function shiftPad(app, only) {
  const step = (name, by) => ({[name]: String(Number(app.settings[name]) + by)})
  const offered = MOVES.map(([, name, by]) => (only ?? name) === name && app.source.offers(step(name, by)))
  const buttons = MOVES.map(([way, name, by, arrow], i) => ["button", {
    "aria-label": `Shift ${way}`, "aria-disabled": String(!offered[i]),
    onclick: () => app.source.offers(step(name, by)) && app.set(step(name, by)),
  }, icon(arrow)]).filter((_, i) => offered[i] || offered[i ^ 1])
  const steps = MOVES.filter((_, i) => offered[i]).map(([, name, by]) => step(name, by))
  const amount = (name, on, back) => `${Math.abs(app.frame.settings[name])} ${app.frame.settings[name] < 0 ? back : on}`
  return labelled("Shift", "Move the picture, a pixel a press.", ["div.shift", {},
    buttons.length > 0 && ["div.segments", {"data-foresee": JSON.stringify(steps)}, ...buttons],
    ["span.plain", {}, amount("right", "right", "left") + (only ? "" : `, ${amount("down", "down", "up")}`)],
  ])
}

/** Text that is applied as a whole. Text that is refused stays in it, whether typed or from the link. */
function editor(app, {name, label, text, rows, also, beside, placeholder}) {
  const refused = app.refused[name], value = refused?.match(/[(\d]/) && refused !== app.frame.settings[name] ? refused : app.frame[text]
  if (!app.source.connected) {
    return ["div.control.editor", {}, ["span.label", {}, label], ["pre", {tabindex: 0, role: "region", "aria-label": label}, value]]
  }
  const apply = event => {
    event.preventDefault()
    const changes = Object.fromEntries(new FormData(event.currentTarget))
    if (also && changes[also] === app.frame[`${also}-text`]) changes[also] = app.frame[`${also}-untouched`]
    app.set(changes)
  }
  return ["form.control.editor", {onsubmit: apply, onkeydown: event => event.key === "Enter" && (event.ctrlKey || event.metaKey) && apply(event)},
    ["label", {}, ["span.label", {}, label], ["textarea", {name, rows, value, placeholder, spellcheck: "false", wrap: "off"}]],
    ["div.row", {},
      also && ["label.row", {}, ["span.label", {}, app.frame.controls[also].label], ["input", {name: also, size: 8, value: app.frame[`${also}-text`]}]],
      ["button.action", {title: "Ctrl+Enter"}, "Apply"],
      beside,
    ],
  ]
}

function fileButton(app, kind, label) {
  const choose = ({target}) => {
    if (target.files[0]) app.upload(kind, target.files[0])
    target.value = ""
  }
  return ["label.action", {}, label, ["input.unseen", {type: "file", onchange: choose}]]
}

function ownPicture(app) {
  const paste = event => {
    event.preventDefault()
    app.upload("picture", new File([event.currentTarget.elements[0].value], "Pasted table"))
  }
  const brushes = [[null, "Off"], [0, "Black"], [0.5, "Grey"], [1, "White"]].map(([shade, label]) =>
    ["button", {"aria-pressed": String(app.brush === shade), onclick: () => app.change({brush: shade})}, label])
  return ["div.own", {},
    app.paintable && labelled("Paint on the original", "Drag, or press Enter on a pixel.", ["div.segments", {}, ...brushes]),
    ["form.control.editor", {onsubmit: paste},
      ["label", {}, ["span.label", {}, "Your own picture, as numbers"], ["textarea", {rows: 2, spellcheck: "false", wrap: "off", placeholder: "0 0 9\n1 4 0"}]],
      ["div.row", {}, fileButton(app, "picture", "Upload a picture"), ["button.action", {}, "Use these numbers"]],
    ],
  ]
}

/** The clipboard API is closed to sandboxed frames and plain HTTP; the old command works everywhere. */
function copy(button, text) {
  const fill = event => {
    event.clipboardData.setData("text/plain", text)
    event.preventDefault()
  }
  addEventListener("copy", fill)
  button.firstChild.data = document.execCommand("copy") ? "Copied" : "Select it"
  removeEventListener("copy", fill)
  setTimeout(() => button.firstChild.data = "Copy", 1500)
}
