"""One visitor's page: its live lessons, and the Panel layout that carries their panes and messages."""

import gc
import json
from collections.abc import Callable, Coroutine, Mapping
from functools import partial
from typing import Any

import panel as pn

from dashboard.frame.page import Setup
from dashboard.frame.wire import dumps, read
from dashboard.lessons.lesson import Lesson
from dashboard.live.connection import Connection
from dashboard.live.exports import Exporter
from dashboard.live.layout import PageLayout
from dashboard.live.lesson import LiveLesson
from dashboard.pages.article import Article
from dashboard.session.links import rules_for
from dashboard.session.messages import Delta, Export, Hello, Piece, Reply, Request
from dashboard.session.running import Send, Tasks

Watch = Callable[[Send], Coroutine[Any, Any, None]]
"""Runs for as long as the visitor is there."""


class LivePage:
    """A message either way is a pair: the number of an exhibit, and what is said to it or by it."""

    def __init__(
        self, article: Article, states: Mapping[int, Lesson], *, figure: str | None = None,
        links: Mapping[str, str] | None = None, place: int = 0, watch: Watch | None = None,
    ) -> None:  # fmt: skip
        """With `links` it is a page of its own, and follows the page's address. See `Setup` for the rest."""
        self._article, self._watch = article, watch
        self._connection: Connection | None = None
        self._tasks, self._exporter = Tasks(), Exporter(article)
        self.lessons: dict[int, LiveLesson] = {}
        for i, state in states.items():
            panes = {name: each for name, each in article.panes(i, state).items() if figure in (None, each)}
            self.lessons[i] = LiveLesson(state, panes, partial(self._post, i))
        panes_by_place = {(i, name): pane for i, each in self.lessons.items() for name, pane in each.panes.items()}
        setup = Setup(
            list(panes_by_place), rules_for(article.page), figure, links is not None, links=links or {}, place=place
        )
        self.layout = PageLayout(
            self._openings, panes=list(panes_by_place.values()), page=article.json, setup=dumps(setup)
        )
        self.layout.on_msg(self._receive)

    def _openings(self) -> str:
        return dumps({i: Delta(*each.session.frame.packed) for i, each in self.lessons.items()})

    def _post(self, exhibit: int, message: Reply, update_panes: Callable[[], None] = lambda: None) -> None:
        def deliver() -> None:
            update_panes()
            self.layout._send_msg(dumps([exhibit, message]))

        if self._connection and self._connection.usable:
            self._connection.send(deliver)
        else:
            deliver()

    async def _receive(self, event: Any) -> None:
        exhibit, message = read(tuple[int, Request], json.loads(event.data))
        if isinstance(message, Hello) and not self._tasks.running("connection"):
            self._connect(exhibit)
        if not (lesson := self.lessons.get(exhibit)):  # a page without figures says hello only to hear of changes
            return
        if isinstance(message, Export):
            states = {i: each.session.drawn for i, each in self.lessons.items()}
            self._tasks.start("export", self._exporter.export(message, states, lesson.send))
            return
        lesson.receive(message)
        if isinstance(message, Piece):
            gc.collect(1)  # earlier pieces lie in cycles, and are too few objects to start a collection

    def _connect(self, exhibit: int) -> None:
        if pn.state.curdoc and pn.state.curdoc.session_context:
            self._connection = Connection(pn.state.curdoc)
            self._tasks.start("connection", self._connection.watch(self._close))
            if self._watch:
                self._tasks.start("watch", self._watch(partial(self._post, exhibit)))

    def _close(self) -> None:
        for lesson in self.lessons.values():
            lesson.session.close()
        self._tasks.stop_all()
