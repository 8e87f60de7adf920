"""Snapshots for visitors: one at a time, and once for all who ask for the same state."""

from collections.abc import Hashable
from functools import partial
from itertools import islice
from weakref import WeakValueDictionary

from dashboard.lessons.lesson import Lesson
from dashboard.lessons.queue import Queue
from dashboard.live.turns import in_turn
from dashboard.publish.documents import saved_page
from dashboard.publish.store import Frames, Store, as_shown
from dashboard.session.files import kinds_for
from dashboard.session.messages import Export, Exported, Exporting, Failed
from dashboard.session.running import Rank, Send, admitted, worded

STATES_A_TURN = 16
_line = Queue(1)
_made: WeakValueDictionary[Hashable, Frames] = WeakValueDictionary()


class Exporter:
    def __init__(self, send: Send) -> None:
        self._send = send
        self._last: Frames | None = None  # which keeps them for others, as long as this visit lasts

    async def export(self, request: Export, state: Lesson) -> None:
        state = as_shown(state)
        own = [getattr(state, kind.parameter) for kind in kinds_for(state).values()]
        key = type(state), *state.settings.values(), *own, getattr(state, "strokes", ())
        try:
            with _line.ticket() as ticket:
                await admitted(ticket, request.id, self._send, unless=lambda: key in _made)
                self._last = _made[key] = _made.get(key) or await self._frames(request, state)
            self._send(Exported(request.id, saved_page(type(state), self._last, request.view)))
        except Exception as error:
            self._send(Failed(request.id, worded(error)))

    async def _frames(self, request: Export, state: Lesson) -> Frames:
        store = await in_turn(Rank.BACKGROUND, partial(Store, state))
        steps = store.fill()
        while done := await in_turn(Rank.BACKGROUND, lambda: list(islice(steps, STATES_A_TURN))):
            self._send(Exporting(request.id, done[-1] / store.total))
        return await in_turn(Rank.BACKGROUND, store.frames)
