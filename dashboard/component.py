"""The Panel layout that holds a lesson's HoloViews images, with the browser's layer over them."""

from typing import Any

import param
from bokeh.document import Document
from panel.custom import Children, JSComponent

from dashboard.frame import dumps
from dashboard.layout import page_data, pane_names, script, stylesheet
from dashboard.lesson import Lesson
from dashboard.panes import image_pane


class LessonLayout(JSComponent):  # type: ignore[misc]
    panes = Children(doc="A HoloViews image for each pane of the lesson.")
    page = param.String(doc="JSON: the lesson's fixed content, and how this view is set up.")
    opening = param.String(doc="JSON: the first frame, where there is one to hand.")

    _esm = script()
    _stylesheets = [stylesheet()]

    def _get_properties(self, doc: Document | None) -> dict[str, Any]:
        """Calling the script a bundle spares the browser a pass through a TypeScript compiler."""
        return {**super()._get_properties(doc), "bundle": "shiftlens"}

    @classmethod
    def of(cls, lesson: type[Lesson], setup: dict[str, object], **values: Any) -> "LessonLayout":
        page = dumps(page_data(lesson) | setup)
        return cls(
            panes=[image_pane() for _ in pane_names(lesson)], page=page, sizing_mode="stretch_width", margin=0, **values
        )
