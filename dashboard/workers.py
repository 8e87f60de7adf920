"""Sharing one process among all its visitors."""

import asyncio
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from math import exp
from time import monotonic, process_time
from typing import Any, TypeVar

T = TypeVar("T")
TURN_SECONDS = 0.02


@cache
def _pool(name: str) -> ThreadPoolExecutor:
    return ThreadPoolExecutor(2 if name in ("frames", "files") else 1, f"shiftlens-{name}")


async def in_thread(pool: str, function: Callable[..., T], *args: Any) -> T:
    """Keep slow work off the event loop. Each kind of work waits only for its own kind."""
    return await asyncio.get_running_loop().run_in_executor(_pool(pool), function, *args)


def take_turn(steps: Iterator[bool]) -> bool | None:
    """Work for a moment, then give up the thread. Returns whether there is news, or None once the work is done."""
    until = monotonic() + TURN_SECONDS
    for news in steps:
        if news or monotonic() > until:
            return news
    return None


class Load:
    def __init__(self) -> None:
        self._clock, self._used, self._share = monotonic(), process_time(), 0.0

    def share(self) -> float:
        """How much of a core this process has used, over about the last second."""
        clock, used = monotonic(), process_time()
        if elapsed := clock - self._clock:
            self._share += (1 - exp(-elapsed)) * ((used - self._used) / elapsed - self._share)
            self._clock, self._used = clock, used
        return self._share


load = Load()
