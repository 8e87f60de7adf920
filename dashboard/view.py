"""A live lesson: its session, its HoloViews panes and streams, and the Panel layout that carries them."""

import gc
import json
from collections.abc import Mapping
from functools import partial
from typing import Any
from weakref import WeakKeyDictionary

import holoviews as hv
import panel as pn
import param
from bokeh.document import Document

from dashboard.frame.page import Setup
from dashboard.frame.scene import Cell, Scene
from dashboard.frame.wire import dumps, read
from dashboard.lessons.lesson import Lesson
from dashboard.live.connection import Connection
from dashboard.live.exports import Exporter
from dashboard.live.layout import LessonLayout
from dashboard.live.turns import in_turn
from dashboard.plots import elements
from dashboard.plots.lighting import holds
from dashboard.plots.pane import MapPane
from dashboard.session.messages import Delta, Export, Hello, Piece, Point, Reply, Request, Shown
from dashboard.session.page import page_json
from dashboard.session.session import Session


class Pointer(hv.streams.Stream):  # type: ignore[misc]
    """The cell that is pointed at in one figure. Send it an event to move the highlight."""

    pane = param.String(None, constant=True)
    row = param.Integer(None, constant=True)
    col = param.Integer(None, constant=True)


class LessonView(pn.viewable.Viewer):  # type: ignore[misc]
    """One figure of a lesson, for any Panel app. With `figure=None`, the whole lesson."""

    def __init__(self, state: Lesson, figure: str | None = "maps", *, links: Mapping[str, str] | None = None) -> None:
        """With `links` to the lessons it is a page of its own, and follows the page's address."""
        super().__init__()
        if figure is not None and figure not in state.figures:
            raise ValueError(f"The {state.slug} lesson has no figure {figure!r}; it has {', '.join(state.figures)}.")
        self.state = state
        self.streams = {name: Pointer() for name in state.figures}
        self.pointer = self.streams[figure or "maps"]
        self._connection: Connection | None = None
        self._session, self._exporter = Session(state, self._send, in_turn), Exporter(self._send)
        self._frames = hv.streams.Counter()
        self._heard: Point | None = None

        scenes, shown = self._session.frame.scenes, [figure] if figure else list(state.figures)
        self._figure_of = {name: each for each in shown for name in state.figures[each].panes}
        self.panes = {name: MapPane(scenes[each].maps[name]) for name, each in self._figure_of.items()}
        setup = Setup(list(self.panes), figure, owner=links is not None, links=links or {}, place=_place(state))
        self._layout = LessonLayout(
            self._opening, panes=list(self.panes.values()), page=page_json(type(state)), setup=dumps(setup)
        )
        self._layout.on_msg(self._receive)
        for name, stream in self.streams.items():
            stream.add_subscriber(lambda name=name, **_: self._tell_pointer(name))

    def __panel__(self) -> LessonLayout:
        return self._layout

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

        image = hv.DynamicMap(lambda **_: elements.image(scene().maps[name]), streams=[self._frames])
        hv.streams.PointerXY(source=image).add_subscriber(partial(self._point_at, figure, name))
        return image * hv.DynamicMap(
            lambda **_: elements.highlight(scene(), name, self._pointed(figure)),
            streams=[self._frames, self.streams[figure]],
        )

    def elements(self, figure: str = "maps") -> dict[str, hv.Overlay]:
        """A figure as it is now: each map under its highlight."""
        return elements.figure(self._session.frame.scenes[figure], self._pointed(figure))

    def _pointed(self, figure: str) -> Cell | None:
        """An event that names no pane means the one that the figure opens on."""
        stream, start = self.streams[figure], self._session.frame.scenes[figure].start
        if not start or stream.row is None or stream.col is None:
            return None
        return Cell(stream.pane or start.pane, stream.row, stream.col)

    def _point_at(self, figure: str, name: str, x: float | None, y: float | None) -> None:
        if x is not None and y is not None:
            cell = Cell(name, round(-y), round(x))
            if holds(self._session.frame.scenes[figure], cell) and cell != self._pointed(figure):
                self.streams[figure].event(**vars(cell))

    def _tell_pointer(self, figure: str) -> None:
        if (cell := self._pointed(figure)) and Point(figure, cell) != self._heard:
            self._send(Point(figure, cell))

    def _opening(self) -> str:
        return dumps(Delta(*self._session.frame.packed))

    def _send(self, message: Reply) -> None:
        if self._connection and self._connection.usable:
            self._connection.send(partial(self._deliver, message))
        else:
            self._deliver(message)
        if isinstance(message, Shown):
            self._frames.event()

    def _deliver(self, message: Reply) -> None:
        if isinstance(message, Shown):
            for name, pane in self.panes.items():
                pane.show(self._session.frame.scenes[self._figure_of[name]].maps[name], quietly=message.foreseen)
        self._layout._send_msg(dumps(message))

    async def _receive(self, event: Any) -> None:
        match message := read(Request, json.loads(event.data)):
            case Point(figure, cell):
                self._heard = message
                self.streams[figure].event(**vars(cell))
                self._heard = None
            case Export():
                self._session.tasks.start("export", self._exporter.export(message, self._session.drawn))
            case Hello():
                self._session.receive(message)
                if pn.state.curdoc and pn.state.curdoc.session_context:
                    self._connection = Connection(pn.state.curdoc)
                    self._session.tasks.start("connection", self._connection.watch(self._session.close))
                for figure in self.streams:
                    self._tell_pointer(figure)
            case Piece():
                self._session.receive(message)
                gc.collect(1)  # earlier pieces lie in cycles, and are too few objects to start a collection
            case _:
                self._session.receive(message)


_states: WeakKeyDictionary[Document, list[int]] = WeakKeyDictionary()


def _place(state: Lesson) -> int:
    """Which of this page's states it is. The same script gives the same answer after a reload."""
    states = _states.setdefault(pn.state.curdoc, []) if pn.state.curdoc else []
    if id(state) not in states:
        states.append(id(state))
    return states.index(id(state))
