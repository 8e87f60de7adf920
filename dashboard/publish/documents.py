"""The HTML around a page, live or saved. It asks nothing of any other host."""

from collections.abc import Sequence
from functools import cache, lru_cache
from pathlib import Path

import bokeh
import panel as pn
from bokeh.document import Document
from jinja2 import Environment, FileSystemLoader

from dashboard.frame.markup import Settings
from dashboard.frame.page import EngineFiles, Setup
from dashboard.frame.palette import css_variables
from dashboard.frame.wire import dumps
from dashboard.live.layout import BUNDLE, PageLayout
from dashboard.pages.article import Article
from dashboard.plots.panes import pane_for
from dashboard.publish.preview import html_of
from dashboard.publish.store import Frames
from dashboard.session.links import rules_for

PAGES = Environment(loader=FileSystemLoader(Path(__file__).with_name("pages")), autoescape=True, auto_reload=False)
PAGES.globals.update(colours=css_variables(), build=BUNDLE.digest)
Links = tuple[tuple[str, str], ...]


@cache
def libraries() -> str:
    """Bokeh's and Panel's scripts."""
    bokeh_js, panel_js = Path(bokeh.__file__).parent / "server/static/js", Path(pn.__file__).parent / "dist"
    paths = bokeh_js / "bokeh.min.js", bokeh_js / "bokeh-widgets.min.js", panel_js / "panel.min.js"
    return "\n;".join(path.read_text("utf-8") for path in paths)


@lru_cache(maxsize=16)
def _item(article: Article, setup: str) -> dict[str, object]:
    """The page's layout as Bokeh's JSON, with the images of its figures as they are written."""
    states = article.opened()
    panes = [
        pane_for(each.exhibit, name, states[each.exhibit].draw(each.figure))
        for each in article.page.placements.values()
        for name in article.panes(each.exhibit, each.figure)
    ]
    layout = PageLayout(panes=panes, page=article.json, setup=setup)
    document = Document()
    root = layout.get_root(document)
    document.add_root(root)
    document.config.notifications = None
    item: dict[str, object] = {"doc": document.to_json(deferred=False), "root_id": root.id}
    layout._cleanup(root)
    return item


def saved_page(
    article: Article, frames: Sequence[Frames], view: Settings, links: Links = (), shared: str | None = None,
    engine: EngineFiles | None = None,
) -> str:  # fmt: skip
    """A snapshot. With `shared` it loads `libraries()` from that relative address instead of holding them."""
    setup = Setup(rules_for(article.page), owner=True, stored=True, links=dict(links), engine=engine)
    first, *others = article.page.sections
    # With any other value for one of these, a link shows something else than the poster does.
    opening = frames[0].settings | {"figure": first.placement.id, "panes": "", "sheet": ""} if first.placement else {}
    return PAGES.get_template("saved.html").render(
        title=f"{article.page.title} · shiftlens",
        language=article.page.language,
        before=html_of(*first.before),
        after=html_of(*first.after, *(tree for each in others for tree in (*each.before, *each.after))),
        summary=frames[0].summary if frames else "",
        poster=frames[0].poster if frames else None,
        opening=opening,
        item=_item(article, dumps(setup)),
        frames=[each.content for each in frames],
        view=view,
        shared=shared,
        libraries=libraries(),
    )
