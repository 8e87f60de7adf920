"""Turns a visitor's changing state into frames, and falls back to the last good one."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import cache
from typing import Any, TypeVar

import param

from core.base import InputError
from dashboard.frame import Frame, encode
from dashboard.lesson import Lesson

T = TypeVar("T")
Encoded = dict[str, bytes]


@cache
def _pool(name: str) -> ThreadPoolExecutor:
    return ThreadPoolExecutor(1 if name == "sweeps" else 2, f"shiftlens-{name}")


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

    def refresh(self) -> None:
        """Show the present state: at once, or as soon as the lesson's worker is free."""
        self._stale = True
        if not self.state.worker:
            while self._stale:
                self._show(*_attempt(self._take()))
        elif not self._busy:
            self._busy = True
            param.parameterized.async_executor(self._follow)

    def _take(self) -> Lesson:
        self._stale = False
        with param.discard_events(self.state):
            self.state.apply({})
        return self.state.copy() if self.state.worker else self.state

    def _show(self, state: Lesson, result: Encoded | InputError) -> bool:
        if isinstance(result, InputError):
            self.problems["state"] = str(result)
            if not self._stale and state.values() != self._good:
                self.state.param.update(self._good)
                self._stale = True
                return False
        else:
            self.frame, self._good = result, state.values()
        if not self._stale:
            problems, self.problems = self.problems, {}
            self.deliver(self.frame, problems)
        return not isinstance(result, InputError)

    async def _follow(self) -> None:
        pool = self.state.worker or ""
        try:
            while self._stale and self.wanted():
                state = self._take()
                if not self._show(*await in_thread("frames", _attempt, state)):
                    continue
                with closing(state.work()) as steps:
                    while not self._stale and self.wanted():
                        news = await in_thread(pool, next, steps, None)
                        if news is None:
                            break
                        if news:
                            self._show(*await in_thread("frames", _attempt, state))
        except InputError as error:
            self.deliver(self.frame, {"state": str(error)})
        finally:
            self._busy = False


def _attempt(state: Lesson) -> tuple[Lesson, Encoded | InputError]:
    try:
        frame: Frame = state.draft()
    except InputError as error:
        return state, error
    return state, encode(frame)
