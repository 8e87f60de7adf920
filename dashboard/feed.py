"""Turns a visitor's changing state into frames, and falls back to the last good one."""

import asyncio
from collections.abc import AsyncIterator, Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import cache
from itertools import islice
from time import thread_time
from typing import Any, TypeVar

import param

from core.base import InputError
from dashboard.frame import encode
from dashboard.lesson import Lesson, Settings

T = TypeVar("T")
Encoded = dict[str, bytes]
CHEAP_SECONDS = 0.015
"""Frames are made ahead of a press only while the last one took less than this."""
MOST_FORESEEN = 8


@cache
def _pool(name: str) -> ThreadPoolExecutor:
    return ThreadPoolExecutor(2 if name in ("frames", "files") else 1, f"shiftlens-{name}")


async def in_thread(pool: str, function: Callable[..., T], *args: Any) -> T:
    """Keep slow work off the event loop that all visitors share. Each kind waits only for its own kind."""
    return await asyncio.get_running_loop().run_in_executor(_pool(pool), function, *args)


class Feed:
    def __init__(self, state: Lesson, deliver: Callable[[Encoded, dict[str, str]], None]) -> None:
        """`deliver` gets each frame, with what went wrong on the way to it."""
        self.state, self.deliver = state, deliver
        self.frame: Encoded = {}
        self.problems: dict[str, str] = {}
        self.wanted: Callable[[], bool] = lambda: True
        self._good = type(state)().values()
        self._stale = self._busy = False
        self._seconds = 0.0

    def refresh(self) -> None:
        """Show the present state: at once, or from a thread if the lesson has a worker."""
        self._stale = True
        if self._busy:
            return
        self._busy = True
        if self.state.worker:
            param.parameterized.async_executor(self._follow)
            return
        try:
            while self._stale:
                state = self._take()
                self._show(state, self._attempt(state))
        finally:
            self._busy = False

    async def foresee(self, changes: Mapping[str, Settings]) -> AsyncIterator[tuple[str, Encoded]]:
        """The frames that each of these changes would lead to, for as long as the state stands still."""
        now = self.state.values()
        for key, change in islice(changes.items(), MOST_FORESEEN):
            if self._seconds > CHEAP_SECONDS or self.state.values() != now:
                return
            (future := self.state.copy(aside=True)).apply(change)
            frame = await in_thread("frames", self._attempt, future)
            if not isinstance(frame, InputError) and self.state.values() == now:
                yield key, frame

    def _take(self) -> Lesson:
        self.state.apply({})
        self._stale = False
        return self.state.copy() if self.state.worker else self.state

    def _attempt(self, state: Lesson) -> Encoded | InputError:
        start = thread_time()
        try:
            return encode(state.draft())
        except InputError as error:
            return error
        finally:
            self._seconds = thread_time() - start

    def _show(self, state: Lesson, result: Encoded | InputError) -> None:
        if not isinstance(result, InputError):
            self.frame, self._good = result, state.values()
        elif not self._stale:
            self.problems["state"] = str(result)
            self.state.param.update(self._good)  # the watcher marks the feed stale
        if not self._stale:
            problems, self.problems = self.problems, {}
            self.deliver(self.frame, problems)

    async def _follow(self) -> None:
        try:
            while self._stale and self.wanted():
                state = self._take()
                self._show(state, await in_thread("frames", self._attempt, state))
                try:
                    await self._work(state)
                except InputError as error:
                    self.deliver(self.frame, {"work": str(error)})
        finally:
            self._busy = False

    async def _work(self, state: Lesson) -> None:
        with closing(state.work()) as steps:
            while not self._stale and self.wanted():
                news = await in_thread(str(state.worker), next, steps, None)
                if news is None:
                    return
                if news:
                    self._show(state, await in_thread("frames", self._attempt, state))
