"""A lesson's figure, for any Panel app."""

from functools import partial
from typing import Literal, get_args
from weakref import WeakKeyDictionary

import holoviews as hv
import panel as pn
from bokeh.document import Document

from dashboard.frame.scene import Cell, Scene
from dashboard.lessons.lesson import Lesson
from dashboard.live.layout import PageLayout
from dashboard.live.page import LivePage
from dashboard.pages.article import Article
from dashboard.plots import elements
from dashboard.plots.lighting import holds

Theme = Literal["light", "dark"]


class LessonView(pn.viewable.Viewer):  # type: ignore[misc]
    """One figure of a lesson or, with `figure=None`, all of them. By default it has the app's theme."""

    def __init__(self, state: Lesson, figure: str | None = "maps", theme: Theme | None = None) -> None:
        super().__init__()
        if theme not in (None, *get_args(Theme)):
            raise ValueError(f"theme cannot be {theme!r}. Choose light or dark.")
        theme = theme or ("dark" if pn.config.theme == "dark" else "light")
        if figure is not None and figure not in state.figures:
            raise ValueError(f"The {state.slug} lesson has no figure {figure!r}; it has {', '.join(state.figures)}.")
        self._page = LivePage(Article.bare(state), {0: state}, figure=figure, place=_place(state), theme=theme)
        self._live = self._page.lessons[0]
        self._session = self._live.session
        self.state, self.streams, self.panes = state, self._live.streams, self._live.panes
        self.pointer = self.streams[figure or "maps"]

    def __panel__(self) -> PageLayout:
        return self._page.layout

    def map(self, name: str) -> hv.DynamicMap:
        """A map under its highlight. It follows the state and the pointer, and pointing at it moves the pointer.

        Cell (row, col) lies at x = col, y = −row.
        """
        frame = self._session.frame
        if not (figure := frame.figure_of(name)):
            maps = (each for scene in frame.scenes.values() for each in scene.maps)
            raise ValueError(f"There is no map {name!r}; there are {', '.join(maps)}.")
        latest = frame.scenes[figure]

        def scene() -> Scene:
            nonlocal latest
            if name in self._session.frame.scenes[figure].maps:  # another network may lack a layer
                latest = self._session.frame.scenes[figure]
            return latest

        image = hv.DynamicMap(lambda **_: elements.image(scene().maps[name]), streams=[self._live.frames])
        hv.streams.PointerXY(source=image).add_subscriber(partial(self._point_at, figure, name))
        return image * hv.DynamicMap(
            lambda **_: elements.highlight(scene(), name, self._live.pointed(figure)),
            streams=[self._live.frames, self.streams[figure]],
        )

    def elements(self, figure: str = "maps") -> dict[str, hv.Overlay | hv.NdOverlay]:
        """A figure as it is now: each map under its highlight, and each chart's curves."""
        return elements.figure(self._session.frame.scenes[figure], self._live.pointed(figure))

    def _point_at(self, figure: str, name: str, x: float | None, y: float | None) -> None:
        if x is not None and y is not None:
            cell = Cell(name, round(-y), round(x))
            if holds(self._session.frame.scenes[figure], cell) and cell != self._live.pointed(figure):
                self.streams[figure].event(**vars(cell))


_states: WeakKeyDictionary[Document, list[int]] = WeakKeyDictionary()


def _place(state: Lesson) -> int:
    """Which of this page's states it is. The same script gives the same answer after a reload."""
    states = _states.setdefault(pn.state.curdoc, []) if pn.state.curdoc else []
    if id(state) not in states:
        states.append(id(state))
    return states.index(id(state))
