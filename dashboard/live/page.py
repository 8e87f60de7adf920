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
from dashboard.live.drawings import draw
from dashboard.live.exports import Exporter
from dashboard.live.layout import PageLayout
from dashboard.live.lesson import LiveLesson
from dashboard.pages.article import Article
from dashboard.plots.panes import ScenePane
from dashboard.session.links import rules_for
from dashboard.session.messages import Approach, Delta, Draw, Export, Hello, Piece, Reply, Request
from dashboard.session.running import Send, Tasks

Watch = Callable[[Send], Coroutine[Any, Any, None]]
"""Runs for as long as the visitor is there."""


class LivePage:
    """A message either way is a pair: the number of an exhibit, and what is said to it or by it."""

    def __init__(
        self, article: Article, states: Mapping[int, Lesson], *, figure: str | None = None,
        links: Mapping[str, str] | None = None, place: int = 0, watch: Watch | None = None, theme: str | None = None,
    ) -> None:  # fmt: skip
        """With `links` it is a page of its own, and follows the page's address. See `Setup` for the rest."""
        self._article, self._watch = article, watch
        self._connection: Connection | None = None
        self._tasks, self._exporter = Tasks(), Exporter(article)
        self.lessons = {i: LiveLesson(i, state, partial(self._post, i)) for i, state in states.items()}
        shown = [
            each
            for each in article.page.placements.values()
            if each.exhibit in states
            and each.figure in self.lessons[each.exhibit].streams
            and figure in (None, each.id)
        ]
        # Panes are most of the cost of a visit, so in an article each figure but the first waits until it is near.
        panes = [
            pane for each in (shown if links is None else shown[:1]) for pane in self._panes(each.exhibit, each.figure)
        ]
        setup = Setup(
            rules_for(article.page), figure, owner=links is not None, links=links or {}, place=place, theme=theme
        )
        self.layout = PageLayout(self._openings, panes=panes, page=article.json, setup=dumps(setup))
        self.layout.on_msg(self._receive)

    def _panes(self, exhibit: int, figure: str) -> list[ScenePane]:
        return self.lessons[exhibit].add_panes(figure, self._article.panes(exhibit, figure))

    def _openings(self) -> str:
        return dumps({i: Delta(*each.session.frame.packed) for i, each in self.lessons.items()})

    def _post(self, exhibit: int, message: Reply, update_panes: Callable[[], None] = lambda: None) -> None:
        def deliver() -> None:
            update_panes()
            self.layout._send_msg(dumps([exhibit, message]))

        self._as_one_message(deliver)

    def _as_one_message(self, change: Callable[[], None]) -> None:
        if self._connection and self._connection.usable:
            self._connection.send(change)
        else:
            change()

    def _receive(self, event: Any) -> None:
        exhibit, message = read(tuple[int, Request], json.loads(event.data))
        if isinstance(message, Hello) and not self._tasks.running("connection"):
            self._connect(exhibit)
        if not (lesson := self.lessons.get(exhibit)):  # a page without figures says hello only to hear of changes
            return
        match message:
            case Export():
                states = {i: each.session.drawn for i, each in self.lessons.items()}
                self._tasks.start("export", self._exporter.export(message, states, lesson.send))
            case Draw():
                self._tasks.start("export", draw(message, lesson.session.drawn, lesson.send))
            case Approach(figure):
                if new := self._panes(exhibit, figure):
                    self._as_one_message(partial(self.layout.param.update, panes=[*self.layout.panes, *new]))
            case Piece():
                lesson.receive(message)
                gc.collect(1)  # earlier pieces lie in cycles, and are too few objects to start a collection
            case _:
                lesson.receive(message)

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
