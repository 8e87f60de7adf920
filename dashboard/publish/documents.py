"""The HTML around a lesson, live or saved. It asks nothing of any other host."""

from functools import cache
from pathlib import Path

import bokeh
import panel as pn
from bokeh.document import Document
from jinja2 import Environment, FileSystemLoader

from dashboard.frame.markup import Settings
from dashboard.frame.page import Setup
from dashboard.frame.palette import css_variables
from dashboard.frame.wire import dumps
from dashboard.lessons.lesson import Lesson
from dashboard.live.layout import BUNDLE, LessonLayout
from dashboard.plots.pane import MapPane
from dashboard.publish.store import Frames
from dashboard.session.page import page_json

PAGES = Environment(loader=FileSystemLoader(Path(__file__).with_name("pages")), autoescape=True, auto_reload=False)
PAGES.globals.update(colours=css_variables(), build=BUNDLE.digest)
Links = tuple[tuple[str, str], ...]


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
def _item(lesson: type[Lesson], links: Links) -> dict[str, object]:
    """The lesson's layout as Bokeh's JSON, with the images of its default state."""
    scenes = lesson.default.frame().scenes
    maps = {name: scenes[each].maps[name] for each, figure in lesson.figures.items() for name in figure.panes}
    setup = Setup(list(maps), owner=True, stored=True, links=dict(links))
    layout = LessonLayout(panes=list(map(MapPane, maps.values())), page=page_json(lesson), setup=dumps(setup))
    document = Document()
    root = layout.get_root(document)
    document.add_root(root)
    document.config.notifications = None
    item: dict[str, object] = {"doc": document.to_json(deferred=False), "root_id": root.id}
    layout._cleanup(root)
    return item


def saved_page(
    lesson: type[Lesson], frames: Frames, view: Settings, links: Links = (), shared: str | None = None
) -> str:
    """A snapshot. With `shared` it loads `libraries()` from that relative address instead of holding them."""
    return PAGES.get_template("saved.html").render(
        title=f"{lesson.title} · shiftlens",
        heading=lesson.title,
        summary=frames.summary,
        item=_item(lesson, links),
        frames=frames.content,
        view=view,
        shared=shared,
        libraries=libraries(),
    )
