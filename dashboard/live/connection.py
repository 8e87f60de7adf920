"""A visitor's websocket."""

import asyncio
from collections.abc import Callable
from threading import get_ident
from typing import Any

import panel as pn
from bokeh.document import Document
from bokeh.document.events import DocumentPatchedEvent
from panel.io.document import dispatch_tornado
from panel.io.state import set_curdoc

POLL_SECONDS = 0.25


class Connection:
    """Make it once the browser has spoken."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self._context: Any = document.session_context
        self._thread = get_ident()
        self._writes: set[asyncio.Task[None]] = set()
        # Bokeh writes a message in parts, and TCP would hold the last back until the first is acknowledged.
        for connection in self._context.session._subscribed_connections:
            connection._socket.set_nodelay(True)

    @property
    def open(self) -> bool:
        """Bokeh keeps a session for a while after its visitor has left; work for it should stop at once."""
        return not self._context.destroyed and self._context.session.connection_count > 0

    @property
    def usable(self) -> bool:
        """From the thread that asks."""
        return get_ident() == self._thread and self.open

    async def watch(self, on_close: Callable[[], None]) -> None:
        while self.open:
            await asyncio.sleep(POLL_SECONDS)
        on_close()

    def send(self, change: Callable[[], None]) -> None:
        """Send all that `change` does to the document as one message, and in order.

        Bokeh would send a message for each property. Panel's `unlocked` can strand one while the socket is busy.
        """
        self._writes.add(task := asyncio.create_task(self._send(change), eager_start=True))
        task.add_done_callback(self._writes.discard)

    async def _send(self, change: Callable[[], None]) -> None:
        session = self._context.session
        async with session._lock:  # while it is held, one of Bokeh's threads may be using the document
            if not self.open or not (patches := self._patches(change)):
                return
            messages = {each: each.protocol.create("PATCH-DOC", patches) for each in session._subscribed_connections}
        for connection, message in messages.items():
            await _write(connection, message)

    def _patches(self, change: Callable[[], None]) -> list[DocumentPatchedEvent]:
        callbacks = self._document.callbacks
        hold, held = callbacks._hold, callbacks._held_events
        callbacks._hold, callbacks._held_events = "collect", []
        connected = pn.state._connected.get(self._document, False)
        pn.state._connected[self._document] = True  # or Panel puts changes off until the whole page has loaded
        try:
            with set_curdoc(self._document):
                change()
        finally:
            pn.state._connected[self._document] = connected
            events, callbacks._hold, callbacks._held_events = callbacks._held_events, hold, held
        return [event for event in events if isinstance(event, DocumentPatchedEvent)]


async def _write(connection: Any, message: Any) -> None:
    with await connection._socket.write_lock.acquire():
        writes = dispatch_tornado(connection, msg=message)
    await asyncio.gather(*writes, return_exceptions=True)  # the visitor may have left
