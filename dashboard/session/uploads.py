"""A visitor's file, fetched in pieces that are small enough for any transport."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial
from io import BytesIO

from core.base import InputError
from dashboard.frame.markup import FileKind
from dashboard.lessons.lesson import Lesson
from dashboard.lessons.queue import Queue
from dashboard.session.files import kinds_for, read_file
from dashboard.session.messages import Failed, File, Offer, Piece, Received, Wanted
from dashboard.session.running import Rank, Run, Send, admitted, worded

PIECE_BYTES = 2**19
PIECE_SECONDS = 30
"""A sender who is silent for longer loses their place."""
HELD = Queue(250_000_000)
"""Bytes of files in one process's memory. Reading a model takes as much again."""
READING = Queue(3)
"""Files being decoded, since even a small one can hold 100 megapixels. A model takes two places, so goes alone."""
Read = Callable[[FileKind, str, bytes], Awaitable[tuple[File, object]]]
"""Does what `read_file` does."""


def read_by(run: Run) -> Read:
    return lambda *file: run(Rank.ANSWER, partial(read_file, *file))


class Upload:
    def __init__(self, offer: Offer, send: Send, read: Read) -> None:
        self._offer, self._send, self._read = offer, send, read
        self._next: asyncio.Future[bytes] | None = None

    def add(self, piece: Piece) -> None:
        if piece.id == self._offer.id and self._next and not self._next.done():
            self._next.set_result(piece.content)

    async def read_for(self, lesson: Lesson) -> None:
        offer, name = self._offer, self._offer.name[:80]
        try:
            if not (kind := kinds_for(lesson).get(offer.kind)):
                raise InputError(f"This lesson takes no {offer.kind}.")
            if not 0 <= offer.size <= kind.limit:
                raise InputError(f"This file is too large: the limit is {kind.limit // 10**6} MB.")
            with HELD.ticket(offer.size) as room:
                await admitted(room, offer.id, self._send)
                content = await self._fetch()
                with READING.ticket(2 if offer.kind == "model" else 1) as turn:
                    await admitted(turn, offer.id, self._send)
                    file, brought = await self._read(offer.kind, name, content)
            self._send(Received(offer.id, file, lesson.settings_for(offer.kind, brought)))
        except Exception as error:
            self._send(Failed(offer.id, f"{name}: {worded(error)}"))

    async def _fetch(self) -> bytes:
        content, size = BytesIO(), self._offer.size
        for start in range(0, size, PIECE_BYTES):
            stop = min(start + PIECE_BYTES, size)
            self._next = asyncio.get_running_loop().create_future()
            self._send(Wanted(self._offer.id, start, stop))
            await asyncio.wait([self._next], timeout=PIECE_SECONDS)
            if not self._next.done() or len(piece := self._next.result()) != stop - start:
                raise InputError("The upload was interrupted. Please choose the file again.")
            content.write(piece)
        self._next = None
        return content.getvalue()
