"""A live lesson: its state, its layout and its streams, and the messages between them and the browser."""

from collections.abc import AsyncIterator, Mapping
from contextlib import closing
from functools import partial
from itertools import islice
from typing import Any

import holoviews as hv
import orjson
import panel as pn
import param

from core.base import InputError
from dashboard.component import LessonLayout
from dashboard.connection import Connection
from dashboard.documents import saved_page
from dashboard.feed import Encoded, Feed
from dashboard.frame import dumps
from dashboard.lesson import Lesson
from dashboard.lessons.common import PictureLesson
from dashboard.panes import image_of
from dashboard.store import Store
from dashboard.uploads import Upload
from dashboard.workers import in_thread


class Cell(hv.streams.Stream):  # type: ignore[misc]
    """The cell that is pointed at in one figure. Send it an event to move the highlight."""

    pane = param.String(None, constant=True)
    row = param.Integer(None, constant=True)
    col = param.Integer(None, constant=True)


class LessonView(pn.viewable.Viewer):  # type: ignore[misc]
    """One figure of a lesson, for any Panel app. With `figure=None`, the whole lesson."""

    def __init__(
        self,
        state: Lesson,
        figure: str | None = "maps",
        *,
        setup: Mapping[str, object] = {},
        problems: Mapping[str, str] = {},
    ) -> None:
        super().__init__()
        if figure is not None and figure not in state.figures:
            raise ValueError(f"The {state.slug} lesson has no figure {figure!r}; it has {', '.join(state.figures)}.")
        self.state = state
        self.streams = {name: Cell() for name in state.figures}
        self.pointer = self.streams[figure or "maps"]
        self._upload = Upload(state.upload_limits)
        self._shown: Encoded | None = None  # what the browser holds, once it has said that it is there
        self._opening: Encoded = {}
        self._answering = 0
        self._hearing = self._exporting = False

        self._feed = Feed(state, self._deliver)
        self._feed.problems.update(problems)
        state.param.watch(lambda *_: self._feed.refresh(), list(state.values()))
        if not state.worker:
            self._feed.refresh()
            self._opening = self._feed.frame
        view = {"embed": "1", "figure": figure} if figure else {}
        self._layout = LessonLayout.of(
            type(state), {"view": view, **setup}, opening=dumps(_difference({}, self._opening))
        )
        self._layout.on_msg(self._receive)
        for name, stream in self.streams.items():
            stream.add_subscriber(partial(self._point, name))

    def __panel__(self) -> LessonLayout:
        return self._layout

    def map(self, name: str) -> hv.DynamicMap:
        """A pane's map as a HoloViews object that follows the state. Cell (row, col) lies at x = col, y = −row."""
        if f"map:{name}" not in (frame := self.state.draft()):
            maps = (part.removeprefix("map:") for part in frame if part.startswith("map:"))
            raise ValueError(f"There is no map {name!r}; there are {', '.join(maps)}.")
        changes = hv.streams.Params(self.state, list(self.state.values()))
        return hv.DynamicMap(lambda **_: image_of(self.state.draft(), name), streams=[changes])

    def _send(self, **message: object) -> None:
        self._layout._send_msg(dumps(message))

    def _deliver(self, frame: Encoded, problems: dict[str, str]) -> None:
        if self._shown is None:
            self._feed.problems |= problems  # they keep until it is there
            return
        self._send(**_difference(self._shown, frame), problems=problems, answers=self._answering)
        self._shown = frame

    async def _foresee(self, futures: AsyncIterator[tuple[str, Encoded]]) -> None:
        async for key, frame in futures:
            self._send(**_difference(self._shown or {}, frame), foreseen=key)

    def _point(self, figure: str, **cell: object) -> None:
        if not self._hearing:
            self._send(point={"figure": figure, **cell})

    def _receive(self, event: Any) -> None:
        match orjson.loads(event.data):
            case {"ready": True}:
                self._greet()
            case {"set": dict(changes), "number": int(number)}:
                self._answering, before = number, self.state.values()
                with param.parameterized.batch_call_watchers(self.state):
                    self._feed.problems |= self.state.apply(changes)
                    unchanged = self.state.values() == before
                if unchanged:
                    self._feed.refresh()
            case {"foresee": dict(changes)}:
                param.parameterized.async_executor(partial(self._foresee, self._feed.foresee(changes)))
            case {"point": {"figure": str(figure), "pane": str(pane), "row": int(row), "col": int(col)}}:
                self._hearing = True
                try:
                    self.streams[figure].event(pane=pane, row=row, col=col)
                finally:
                    self._hearing = False
            case {"paint": list(cells), "shade": shade} if isinstance(self.state, PictureLesson):
                self.state.paint(cells, shade)
            case {"upload": dict(piece)}:
                param.parameterized.async_executor(partial(self._take_piece, **piece))
            case {"snapshot": dict(view)} if not self._exporting:
                self._exporting = True
                param.parameterized.async_executor(partial(self._export, view))

    def _greet(self) -> None:
        connection = Connection()
        connection.hurry()
        self._feed.wanted = lambda: connection.open
        self._shown = self._opening
        self._feed.refresh()
        for name, stream in self.streams.items():
            if stream.row is not None:
                self._point(name, **stream.contents)

    async def _take_piece(self, kind: str, name: str, size: int, offset: int, piece: str) -> None:
        try:
            content = self._upload.add(kind, size, offset, piece)
            if content is not None:
                self.state.param.update(
                    await in_thread("files", self.state.copy().read_upload, kind, name[:80], content)
                )
            self._send(received=None)
        except InputError as error:
            self._send(received=f"{name[:80]}: {error}")

    async def _export(self, view: dict[str, str]) -> None:
        try:
            store = await in_thread("exports", Store, self.state.copy())
            with closing(store.fill()) as steps:
                while done := await in_thread("exports", lambda: list(islice(steps, 8))):
                    if not self._feed.wanted():
                        return
                    self._send(progress=done[-1] / store.total)
            packed = await in_thread("exports", store.packed, view)
            self._send(download=saved_page(store, packed))
        except InputError as error:
            self._send(download=None, problem=str(error))
        finally:
            self._exporting = False


def _difference(old: Encoded, new: Encoded) -> dict[str, object]:
    """Parts travel as JSON text, so that the browser can tell when it already has one."""
    changed = {name: part for name, part in new.items() if old.get(name) != part}
    return {"parts": changed, "gone": [name for name in old if name not in new]}
