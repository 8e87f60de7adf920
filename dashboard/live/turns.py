"""Fair turns on one process. Each job has a thread, and only the one whose turn it is goes on.

A job gives way, or ends if nobody waits for it any more, wherever its code calls `core.pause`.
"""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from itertools import count
from threading import Semaphore, Thread
from time import perf_counter  # on Windows, `monotonic` ticks only once in a turn
from typing import Any
from weakref import WeakKeyDictionary

from core.pause import on_pause
from dashboard.session.running import Rank

TURN_SECONDS = 0.02
CALM_SECONDS = 0.04
"""Fetching ahead waits for this long a gap between answers, since sending its frames also takes the event loop."""
LONG = 4
"""The standing of an answer that has had eight turns. Jobs of one standing go in order of arrival, but these rotate."""


class _Dropped(BaseException):
    """Ends a job's thread. It is no `Exception`, so that nothing on the way catches it."""


class _Job:
    def __init__(self, rank: Rank, function: Callable[[], Any], turns: Turns) -> None:
        self.rank, self.turns_had, self.arrival = rank, 0, 0
        self.result: asyncio.Future[Any] = asyncio.get_running_loop().create_future()
        self.until = 0.0
        """The job watches the clock itself, so that it also gives way to an event loop too busy to tell it."""
        self._function, self._turns = function, turns
        self._started = False
        """Its thread holds the job, so to keep the thread would leave a large file to the collector."""
        self._go = Semaphore(0)

    @property
    def standing(self) -> int:
        """Lower goes first: short answers, then longer ones, then all long work alike, and last what nobody awaits."""
        if self.rank is Rank.ANSWER:
            return min(self.turns_had.bit_length(), LONG)
        return LONG if self.rank is Rank.BACKGROUND else LONG + 1

    def go_on(self) -> None:
        self.until = perf_counter() + TURN_SECONDS
        if not self._started:
            self._started = True
            Thread(target=self._run, daemon=True, name="shiftlens").start()  # a daemon cannot hold up Ctrl-C
        else:
            self._go.release()

    def drop(self) -> None:
        self.result.cancel()
        self._go.release()

    def _run(self) -> None:
        on_pause.set(self._pause)
        try:
            self._on_loop(self._turns.finish, self, self.result.set_result, self._function())
        except Exception as error:
            self._on_loop(self._turns.finish, self, self.result.set_exception, error)
        except _Dropped:
            pass

    def _pause(self) -> None:
        if perf_counter() > self.until:
            self._on_loop(self._turns.line_up, self)
            self._go.acquire()
        if self.result.done():
            raise _Dropped

    def _on_loop(self, function: Callable[..., None], *arguments: object) -> None:
        with suppress(RuntimeError):  # the server has stopped
            self.result.get_loop().call_soon_threadsafe(function, *arguments)


class Turns:
    """All its methods run on the event loop."""

    def __init__(self) -> None:
        self._waiting: set[_Job] = set()
        self._current: _Job | None = None
        self._timer: asyncio.TimerHandle | None = None
        self._arrivals = count()
        self._calm_at = 0.0

    async def run[T](self, rank: Rank, function: Callable[[], T]) -> T:
        if rank is Rank.ANSWER:
            self._calm_at = perf_counter() + CALM_SECONDS
        while rank is Rank.AHEAD and perf_counter() < self._calm_at:
            await asyncio.sleep(self._calm_at - perf_counter())
        job = _Job(rank, function, self)
        job.arrival = next(self._arrivals)
        self.line_up(job)
        try:
            result: T = await job.result
            return result
        finally:
            job.drop()
            self._leave(job)

    def line_up(self, job: _Job) -> None:
        if not job.result.done():
            self._waiting.add(job)
            if job is self._current:
                self._time_is_up(job)
            elif not self._current or job.standing < self._current.standing:
                self._next_turn()

    def finish(self, job: _Job, settle: Callable[[Any], None], outcome: object) -> None:
        if not job.result.done():
            settle(outcome)
        self._leave(job)

    def _leave(self, job: _Job) -> None:
        self._waiting.discard(job)
        if job is self._current:
            self._current = None
            self._next_turn()

    def _next_turn(self) -> None:
        """The last job runs on until its next pause. The next does not wait for that, in case it is far off."""
        if self._timer:
            self._timer.cancel()
        if self._current:
            self._current.until = 0
        self._current = min(self._waiting, key=lambda job: (job.standing, job.arrival), default=None)
        if job := self._current:
            self._waiting.remove(job)
            self._timer = job.result.get_loop().call_later(TURN_SECONDS, self._time_is_up, job)
            job.go_on()

    def _time_is_up(self, job: _Job) -> None:
        job.turns_had += 1
        if job.standing >= LONG:
            job.arrival = next(self._arrivals)
        self._next_turn()


_turns: WeakKeyDictionary[asyncio.AbstractEventLoop, Turns] = WeakKeyDictionary()


async def in_turn[T](rank: Rank, function: Callable[[], T]) -> T:
    return await _turns.setdefault(asyncio.get_running_loop(), Turns()).run(rank, function)
