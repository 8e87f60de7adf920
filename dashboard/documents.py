"""The HTML around a lesson, live or saved. It asks nothing of any other host."""

from functools import cache
from pathlib import Path

import bokeh
import panel as pn
from bokeh.document import Document
from bokeh.model import Model
from bokeh.models import ImportedStyleSheet, UIElement
from jinja2 import Environment, FileSystemLoader

from dashboard.component import LessonLayout
from dashboard.lessons import LESSONS
from dashboard.palette import css_variables
from dashboard.store import Store

PAGES = Environment(loader=FileSystemLoader(Path(__file__).with_name("pages")), autoescape=True, auto_reload=False)
PAGES.globals["colours"] = css_variables()


def drop_panel_styles(root: Model) -> None:
    """Panel links its own stylesheets to every model. None is needed, and a saved page would ask a CDN for them."""
    for model in root.references():
        if isinstance(model, UIElement) and model.stylesheets:
            model.stylesheets = [sheet for sheet in model.stylesheets if not isinstance(sheet, ImportedStyleSheet)]


@cache
def libraries() -> str:
    """Bokeh's and Panel's scripts."""
    bokeh_js, panel_js = Path(bokeh.__file__).parent / "server/static/js", Path(pn.__file__).parent / "dist"
    paths = [
        *(bokeh_js / f"{name}.min.js" for name in ("bokeh", "bokeh-widgets", "bokeh-tables")),
        panel_js / "panel.min.js",
    ]
    return "\n;".join(path.read_text("utf-8") for path in paths)


@cache
def _item(name: str, links: tuple[tuple[str, str], ...]) -> dict[str, object]:
    """The lesson's layout as Bokeh's JSON. It holds no state."""
    document, layout = (
        Document(),
        LessonLayout.of(LESSONS[name], {"stored": True, "owner": True, "links": links, "view": {}}),
    )
    root = layout.get_root(document)
    drop_panel_styles(root)
    document.add_root(root)
    document.config.notifications = None
    item: dict[str, object] = {"doc": document.to_json(deferred=False), "root_id": root.id}
    layout._cleanup(root)
    return item


def saved_page(store: Store, frames: str, links: tuple[tuple[str, str], ...] = (), shared: str | None = None) -> str:
    """A snapshot. With `shared` it loads `libraries()` from that relative address instead of holding them."""
    lesson = type(store.state)
    return PAGES.get_template("saved.html").render(
        title=f"{lesson.title} · shiftlens",
        heading=lesson.title,
        summary=store.summary,
        item=_item(lesson.slug, links),
        frames=frames,
        shared=shared,
        libraries=libraries(),
    )
