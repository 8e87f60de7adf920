"""The Panel layout that holds a page's HoloViews panes, with the browser's layer over them."""

from collections.abc import Callable
from typing import Any

import param
from bokeh.document import Document
from bokeh.models import ImportedStyleSheet
from panel.custom import Children, JSComponent
from panel.io.state import set_curdoc

from dashboard.bundle import built
from dashboard.frame.palette import css_variables

BUNDLE = built()


class PageLayout(JSComponent):  # type: ignore[misc]
    panes = Children(doc="A HoloViews pane for each map and chart.")
    page = param.String(doc="A `Page`, as JSON.")
    setup = param.String(doc="A `Setup`, as JSON.")
    opening = param.String(doc="Each exhibit's frame at the time of rendering, as the JSON of a `Delta`.")

    _esm = BUNDLE.script
    _stylesheets = [css_variables() + BUNDLE.styles]

    def __init__(self, current: Callable[[], str] = str, **values: Any) -> None:
        """`current` gives the `opening` of each rendering."""
        super().__init__(sizing_mode="stretch_width", margin=0, **values)
        self._current = current

    def _get_properties(self, doc: Document | None) -> dict[str, Any]:
        with param.discard_events(self):
            self.opening = self._current()
        properties: dict[str, Any] = super()._get_properties(doc)
        # Panel links stylesheets of its own. None is needed, and a saved page would ask a CDN for them.
        sheets = [sheet for sheet in properties["stylesheets"] if not isinstance(sheet, ImportedStyleSheet)]
        # Calling the script a bundle spares the browser a pass through a TypeScript compiler.
        return properties | {"stylesheets": sheets, "bundle": "shiftlens"}

    def _server_event(self, doc: Document, event: Any) -> None:
        """Bokeh calls this on a thread. Panel would pass it through others, where a later message can overtake it."""

        def receive() -> None:
            with set_curdoc(doc):
                self._process_event(event)

        doc.session_context.server_context.application_context.io_loop.add_callback(receive)

    def _preprocess(self, *_: object) -> None:
        """As a root it holds nothing to link, and Panel would walk every model twice to find that out."""
