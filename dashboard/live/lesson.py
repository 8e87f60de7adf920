"""One state of a lesson, live: its session, its HoloViews panes, and a pointer stream for each figure."""

from collections.abc import Callable
from functools import partial

import holoviews as hv
import param

from dashboard.frame.scene import Cell, Frame
from dashboard.lessons.lesson import Lesson
from dashboard.live.turns import in_turn
from dashboard.plots.panes import ScenePane, pane_for
from dashboard.session.messages import Hello, Point, Reply, Request, Shown
from dashboard.session.session import Session

Post = Callable[[Reply, Callable[[], None]], None]
"""Sends a reply, together with all that the function does to the panes."""


class Pointer(hv.streams.Stream):  # type: ignore[misc]
    """The cell that is pointed at in one figure. Send it an event to move the highlight."""

    pane = param.String(None, constant=True)
    row = param.Integer(None, constant=True)
    col = param.Integer(None, constant=True)


class LiveLesson:
    def __init__(self, exhibit: int, state: Lesson, post: Post) -> None:
        self._exhibit, self._post = exhibit, post
        self._figure_of: dict[str, str] = {}
        self._heard: Point | None = None
        self.session = Session(state, self.send, in_turn)
        self.frames = hv.streams.Counter()
        """Fires with each new frame."""
        self.streams = {name: Pointer() for name in self.session.frame.scenes}
        self.panes: dict[str, ScenePane] = {}
        for figure, stream in self.streams.items():
            stream.add_subscriber(lambda figure=figure, **_: self._pointer_moved(figure))

    def add_panes(self, figure: str, names: list[str]) -> list[ScenePane]:
        """Returns those that are new."""
        scene = self.session.frame.scenes[figure]
        new = {name: pane_for(self._exhibit, name, scene) for name in names if name not in self.panes}
        self.panes |= new
        self._figure_of |= dict.fromkeys(new, figure)
        return list(new.values())

    def pointed(self, figure: str) -> Cell | None:
        """An event that names no pane means the one that the figure opens on."""
        stream, start = self.streams[figure], self.session.frame.scenes[figure].start
        if not start or stream.row is None or stream.col is None:
            return None
        return Cell(stream.pane or start.pane, stream.row, stream.col)

    def receive(self, message: Request) -> None:
        if isinstance(message, Point):
            self._heard = message
            self.streams[message.figure].event(**vars(message.cell))
            self._heard = None
            return
        self.session.receive(message)
        if isinstance(message, Hello):
            for figure in self.streams:
                self._pointer_moved(figure)

    def send(self, message: Reply) -> None:
        if isinstance(message, Shown):
            self._post(message, partial(self._update_panes, self.session.frame, message.foreseen))
            self.frames.event()
        else:
            self._post(message, lambda: None)

    def _update_panes(self, frame: Frame, quietly: bool) -> None:
        for name, figure in self._figure_of.items():
            self.panes[name].follow(frame.scenes[figure], self.pointed(figure), quietly)

    def _pointer_moved(self, figure: str) -> None:
        scene, cell = self.session.frame.scenes[figure], self.pointed(figure)
        for name in scene.charts.keys() & self.panes.keys():
            self.panes[name].follow(scene, cell, quietly=True)  # the browser's own curves follow its pointer at once
        if cell and Point(figure, cell) != self._heard:
            self.send(Point(figure, cell))
