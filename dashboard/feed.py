"""Turns a visitor's changing state into frames, and falls back to the last good one."""

import asyncio
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import closing
from itertools import islice
from time import thread_time

import param

from core.base import InputError
from dashboard.frame import encode
from dashboard.lesson import Lesson, Settings
from dashboard.workers import in_thread, load, take_turn

Encoded = dict[str, str]
CHEAP_SECONDS = 0.012
"""A frame that takes less is made on the event loop, even ahead of a press: threads would only fight over the GIL."""
MOST_FORESEEN = 8
SPARE_LOAD = 0.3
"""The share of a core above which nothing is made ahead."""


class Feed:
    def __init__(self, state: Lesson, deliver: Callable[[Encoded, dict[str, str]], None]) -> None:
        """`deliver` gets each frame, with what went wrong on the way to it."""
        self.state, self.deliver = state, deliver
        self.frame: Encoded = {}
        self.problems: dict[str, str] = {}
        self.wanted: Callable[[], bool] = lambda: True
        self._good = type(state)().values()
        self._stale = self._busy = False
        self._cost: tuple[object, float] = None, 0

    def refresh(self) -> None:
        """Show the present state: at once if that is cheap, else from a thread. Any slow work follows."""
        self._stale = True
        if self._busy:
            return
        self._busy = True
        try:
            while self._stale and (not self.state.worker or self._cheap(self.state)):
                state = self._take()
                self._show(state, self._attempt(state))
        finally:
            self._busy = bool(self.state.worker)
            if self._busy:
                param.parameterized.async_executor(self._follow)

    async def foresee(self, changes: Mapping[str, Settings]) -> AsyncIterator[tuple[str, Encoded]]:
        """The frames that these changes would lead to, for as long as the state stands still and the server is idle."""
        now = self.state.values()
        for key, change in islice(changes.items(), MOST_FORESEEN):
            await asyncio.sleep(0)
            if load.share() > SPARE_LOAD or self.state.values() != now:
                return
            (future := self.state.copy(aside=True)).apply(change)
            if self._cheap(future) and not isinstance(frame := self._attempt(future), InputError):
                yield key, frame

    def _cheap(self, state: Lesson) -> bool:
        """Frames of this state's size have been quick so far."""
        return self._cost[0] == state.bulk() and self._cost[1] < CHEAP_SECONDS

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
            bulk, slowest = self._cost
            self._cost = state.bulk(), max(thread_time() - start, slowest if bulk == state.bulk() else 0)

    async def _make(self, state: Lesson) -> Encoded | InputError:
        return self._attempt(state) if self._cheap(state) else await in_thread("frames", self._attempt, state)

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
            while self.wanted():
                unshown, state = self._stale, self._take()
                if unshown:
                    self._show(state, await self._make(state))
                try:
                    await self._work(state)
                except InputError as error:
                    self.deliver(self.frame, {"work": str(error)})
                if not self._stale:
                    break
        finally:
            self._busy = False

    async def _work(self, state: Lesson) -> None:
        with closing(state.work()) as steps:
            while not self._stale and self.wanted():
                news = await in_thread(str(state.worker), take_turn, steps)
                if news is None:
                    return
                if news:
                    self._show(state, await self._make(state))
