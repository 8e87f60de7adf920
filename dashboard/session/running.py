"""How a session gets its work done. Whoever carries it decides where and when."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Coroutine
from enum import Enum, auto
from typing import Any, Protocol

from core.base import InputError
from dashboard.lessons.queue import Ticket
from dashboard.session.messages import Queued, Reply

Send = Callable[[Reply], None]
POLL_SECONDS = 0.1


class Rank(Enum):
    ANSWER = auto()
    BACKGROUND = auto()
    AHEAD = auto()


class Run(Protocol):
    def __call__[T](self, rank: Rank, function: Callable[[], T], /) -> Awaitable[T]:
        """Cancelling the wait should stop the function, at its next `core.pause`."""


async def directly[T](rank: Rank, function: Callable[[], T]) -> T:
    await asyncio.sleep(0)
    return function()


class Tasks:
    """At most one of each name."""

    def __init__(self) -> None:
        self._tasks: dict[str, asyncio.Task[None]] = {}

    def start(self, name: str, coroutine: Coroutine[Any, Any, None]) -> None:
        self.stop(name)
        task = self._tasks[name] = asyncio.ensure_future(coroutine)
        task.add_done_callback(lambda _: self._tasks.get(name) is task and self._tasks.pop(name))

    def running(self, name: str) -> bool:
        return name in self._tasks and not self._tasks[name].done()

    def stop(self, name: str) -> None:
        if task := self._tasks.pop(name, None):
            task.cancel()

    def stop_all(self) -> None:
        for name in list(self._tasks):
            self.stop(name)


async def admitted(ticket: Ticket, request: str, send: Send, unless: Callable[[], bool] = lambda: False) -> None:
    """Wait in a queue, telling the browser each new place."""
    told = 0
    while (place := ticket.place()) and not unless():
        if place != told:
            send(Queued(request, told := place))
        await asyncio.sleep(POLL_SECONDS)


def worded(error: Exception) -> str:
    """For the visitor. A fault of ours is logged, and must not leave a page waiting for an answer."""
    if isinstance(error, InputError):
        return str(error)
    logging.getLogger("shiftlens").error("A lesson failed", exc_info=error)
    return f"shiftlens failed on this, with {type(error).__name__}. The server's or browser's log says more."
