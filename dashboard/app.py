"""One visit to the live app."""

import gc
import sys

import panel as pn
from bokeh.document import Document
from threadpoolctl import threadpool_limits

from dashboard.documents import PAGES, drop_panel_styles
from dashboard.lessons import LESSONS
from dashboard.links import open_link
from dashboard.markup import plain
from dashboard.view import LessonView

pn.config.browser_info = False
threadpool_limits(1)  # visitors share the cores: one visitor's matrix product may not take them all
sys.setswitchinterval(0.0005)  # while a thread computes, the event loop waits this long after each read or write
gc.set_threshold(50_000)  # a visit makes many objects and little garbage
gc.freeze()  # Panel collects garbage whenever visits end; it need not walk the libraries each time

_LINKS = [(name, f"?lesson={name}") for name in LESSONS]


def visit(document: Document) -> None:
    link = {name: values[-1].decode(errors="replace") for name, values in pn.state.session_args.items()}
    state, problems = open_link(link)
    view = LessonView(state, None, setup={"owner": True, "links": _LINKS}, problems=problems)
    document.template = PAGES.get_template("page.html")
    document.template_variables.update(heading=state.title, summary=plain(state.intro))
    view.__panel__().server_doc(document, f"{state.title} · shiftlens", location=False)
    drop_panel_styles(document.roots[0])
