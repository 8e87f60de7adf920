"""Stills and films for visitors, one at a time."""

import asyncio
from collections.abc import Callable
from contextvars import copy_context
from functools import partial

from core.base import InputError
from dashboard.lessons.lesson import Lesson
from dashboard.lessons.queue import Queue
from dashboard.live.turns import in_turn
from dashboard.session.messages import Draw, Drawn, Exporting, Failed
from dashboard.session.running import Rank, Send, admitted, worded

DRAWING = Queue(1)
"""Matplotlib cannot draw in two threads at once."""


async def draw(request: Draw, state: Lesson, send: Send) -> None:
    loop, context = asyncio.get_running_loop(), copy_context()

    def report(share: float) -> None:
        loop.call_soon_threadsafe(send, Exporting(request.id, share), context=context)

    try:
        with DRAWING.ticket() as ticket:
            await admitted(ticket, request.id, send)
            send(Drawn(request.id, await in_turn(Rank.BACKGROUND, partial(_content, request, state.copy(), report))))
    except Exception as error:
        send(Failed(request.id, worded(error)))


def _content(request: Draw, state: Lesson, report: Callable[[float], None]) -> bytes:
    from dashboard.stills.files import still  # Matplotlib is slow to import, and most servers never need it
    from dashboard.stills.films import film
    from dashboard.stills.sheet import Subject

    if request.figure not in state.figures:
        raise InputError(f"There is no figure “{request.figure[:40]}”.")
    state.finished_frame()
    subject = Subject(state, request.figure, request.panes, request.cell, request.theme)
    if request.format in ("gif", "mp4"):
        return film(subject, request.play, request.format, report)
    return still(subject, request.format)
