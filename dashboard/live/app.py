"""One visit to the live app."""

import gc
import sys
from collections.abc import Mapping
from functools import partial
from urllib.parse import urlencode

import panel as pn
from bokeh.document import Document
from bokeh.settings import settings
from threadpoolctl import threadpool_limits

import data.readers.onnx.weights
import data.readers.photos  # noqa: F401 (loading these later would hold everyone up for half a second)
from dashboard.lessons import DEFAULT_LESSON, LESSONS
from dashboard.live.page import LivePage
from dashboard.live.watching import WatchedPage
from dashboard.pages import built_in
from dashboard.publish.documents import PAGES

pn.config.browser_info = False
settings.simple_ids = False  # a page that outlives a restart must not meet its old models' ids again
settings.perform_document_validation = False  # every visitor's is the same
threadpool_limits(1)  # visitors share the cores: one visitor's matrix product may not take them all
sys.setswitchinterval(0.0005)  # while a thread computes, the event loop waits this long after each read or write
gc.set_threshold(
    20_000, 3, 200
)  # a visit makes many objects and little garbage; short collections, and rarely a full one
gc.freeze()  # Panel collects garbage whenever visits end; it need not walk the libraries each time


def visit(document: Document, pages: Mapping[str, WatchedPage | None] | None = None) -> None:
    """A page opens as it is written, which costs nothing. The browser then asks for the link's settings.

    `pages` make the menu: a teacher's own, and None for a built-in lesson. Links to the other lessons still work.
    """
    link = {name: values[-1].decode(errors="replace") for name, values in pn.state.session_args.items()}
    menu, name = pages or dict.fromkeys(LESSONS), link.get("lesson", "")
    if name not in menu and name not in LESSONS:
        name = next(iter(pages)) if pages else DEFAULT_LESSON
    watched = menu.get(name)
    article = watched.latest() if watched else built_in(name)
    live = LivePage(
        article, article.opened(article.alone(link)), links={each: f"?{urlencode({'lesson': each})}" for each in menu},
        watch=partial(watched.tell_of_changes, article) if watched else None,
    )  # fmt: skip
    document.template = PAGES.get_template("page.html")
    document.template_variables.update(
        heading=article.page.title, summary=article.summary, language=article.page.language
    )
    live.layout.server_doc(document, f"{article.page.title} · shiftlens", location=False)
