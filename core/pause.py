"""Places where long work can be held up or stopped, by whoever runs it."""

from collections.abc import Callable
from contextvars import ContextVar

on_pause: ContextVar[Callable[[], None]] = ContextVar("on_pause", default=lambda: None)


def pause() -> None:
    """Call this every few milliseconds, and never while holding a lock. It may wait, or raise to end the work."""
    on_pause.get()()
