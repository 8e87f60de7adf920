"""One visit to the live app."""

import gc
import sys

import panel as pn
from bokeh.document import Document
from bokeh.settings import settings
from threadpoolctl import threadpool_limits

import data.readers.onnx.weights
import data.readers.photos  # noqa: F401 (loading these later would hold everyone up for half a second)
from dashboard.frame.markup import plain
from dashboard.lessons import DEFAULT_LESSON, LESSONS
from dashboard.publish.documents import PAGES
from dashboard.view import LessonView

pn.config.browser_info = False
settings.simple_ids = False  # a page that outlives a restart must not meet its old models' ids again
settings.perform_document_validation = False  # every visitor's is the same
threadpool_limits(1)  # visitors share the cores: one visitor's matrix product may not take them all
sys.setswitchinterval(0.0005)  # while a thread computes, the event loop waits this long after each read or write
gc.set_threshold(
    20_000, 3, 200
)  # a visit makes many objects and little garbage; short collections, and rarely a full one
gc.freeze()  # Panel collects garbage whenever visits end; it need not walk the libraries each time

_LINKS = {name: f"?lesson={name}" for name in LESSONS}


def visit(document: Document) -> None:
    """The page opens on the lesson's defaults, which cost nothing. The browser then asks for the link's settings."""
    link = {name: values[-1].decode(errors="replace") for name, values in pn.state.session_args.items()}
    lesson = LESSONS.get(link.get("lesson", ""), LESSONS[DEFAULT_LESSON])
    figure = link["figure"] if link.get("figure") in lesson.figures else "maps"
    view = LessonView(lesson(), figure if link.get("embed") == "1" else None, links=_LINKS)
    document.template = PAGES.get_template("page.html")
    document.template_variables.update(heading=lesson.title, summary=plain(lesson.intro))
    view.__panel__().server_doc(document, f"{lesson.title} · shiftlens", location=False)
