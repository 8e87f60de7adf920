"""A visitor's websocket."""

from typing import Any

import panel as pn


class Connection:
    """The one on whose behalf the present callback runs."""

    def __init__(self) -> None:
        self._context: Any = pn.state.curdoc and pn.state.curdoc.session_context

    @property
    def open(self) -> bool:
        """Bokeh keeps a session for a while after its visitor has left; work for it should stop at once."""
        return not self._context or (not self._context.destroyed and self._context.session.connection_count > 0)

    def hurry(self) -> None:
        """Bokeh writes a message in three parts, and TCP would hold the last back until the first is acknowledged."""
        for connection in self._context.session._subscribed_connections if self._context else ():
            connection._socket.set_nodelay(True)
