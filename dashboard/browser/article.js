// The page around the figures.

import {uncarried} from "./address.js";
import {expand, icon} from "./dom.js";

const LOGO = ["svg.logo", {viewBox: "0 0 16 16", "aria-hidden": "true"}, ["path", {d: "M1 5h10v10H1z"}], ["path", {d: "M7 1h8v8H7z"}]]

export function article(app) {
  const {page, embedded} = app
  const ownControls = name => (embedded || app.measuring) && page.figures[name].controls.length > 0
    && ["div.controls.own-controls", {}, ...page.figures[name].controls]
  const lacking = page.owner && app.source.connected && uncarried(app)
  const figure = name => expand([name === app.mainFigure ? "section.figure.chosen" : "section.figure", {
    "data-figure": name, "aria-label": page.figures[name].title,
  }, name !== "maps" && ["h2", {}, page.figures[name].title], ownControls(name), page.figures[name].body], {...app.tags, ...app.figures.get(name).tags})
  const shown = embedded ? [app.mainFigure] : Object.keys(page.figures), others = shown.filter(name => name !== "maps")
  return [
    !embedded && masthead(app),
    [page.owner ? "main" : "div", {},
      embedded ? page.owner && ["h1.unseen", {}, page.figures[app.mainFigure].title] : ["div.lead.prose", {}, ["h1", {}, page.title], page.intro],
      ["div.notices", {role: "alert"}, ...notices(app)],
      ["div.status", {role: "status"}, app.status && ["p", {}, app.status]],
      [others.length ? "div.stage.split" : "div.stage", {"data-lesson": page.lesson},
        !(embedded && ownControls(app.mainFigure)) && expand(["div.controls", {}, ...page.controls], app.tags),
        shown.includes("maps") && figure("maps"),
        others.length > 0 && ["div.beside", {}, ...others.map(figure)],
      ],
      lacking && ["p.notice.row", {}, `The link cannot carry ${lacking}.`, app.snapshotButton("Save a snapshot instead")],
      !embedded && ["section.steps.prose", {}, ["h2", {}, "Try this"], ["ol", {}, ...page.steps.map(step => stepItem(app, step))]],
      !embedded && ["div.notes.prose", {}, ...page.notes],
    ],
    app.share.element,
  ]
}

function masthead(app) {
  const {page, view} = app
  const links = (page.links ?? []).map(([name, href]) => ["a", {
    href: view.theme ? `${href}${href.includes("?") ? "&" : "?"}theme=${view.theme}` : href, "aria-current": name === page.lesson && "page",
  }, name])
  return ["header.prose", {},
    ["span.brand", {}, LOGO, "shiftlens"],
    links.length > 0 && ["nav", {"aria-label": "Lessons"}, ...links],
    page.owner && ["div.row", {},
      ["button.action", {onclick: () => app.share.open()}, icon("M8 10V2M5 5l3-3 3 3M3 9v5h10V9"), "Share"],
      app.snapshotButton(),
    ],
  ]
}

function notices(app) {
  return [
    app.source.lost && ["p.notice.problem", {}, "The connection to the server was lost. Pointing still works; the controls need the server. ",
      ["button.action", {onclick: () => location.reload()}, "Reconnect"]],
    ...Object.values(app.problems).map(problem => ["p.notice.problem", {}, problem]),
    app.frame.notice && ["p.notice.problem", {}, app.frame.notice],
  ]
}

function stepItem(app, step) {
  const {settings, cell, action, notice} = step, pinned = app.figures.get(step.figure).pinned
  const current = Object.entries(settings).every(([name, value]) => app.settings[name] === value)
    && String(cell) === String(pinned && [pinned.pane, pinned.row, pinned.col])
  const content = [["strong", {}, action], " ", ["span", {}, notice]]
  if (!app.source.offers(settings)) return ["li", {}, ["div.step", {}, ...content]]
  return ["li", {}, ["button.step", {"aria-current": current && "step", onclick: () => app.takeStep(step)}, ...content]]
}
