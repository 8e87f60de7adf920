"""Snapshots for visitors: one at a time, and once for all who ask for the same state."""

from collections.abc import Hashable, Mapping
from functools import partial
from itertools import islice
from weakref import WeakValueDictionary

from dashboard.lessons.lesson import Lesson
from dashboard.lessons.queue import Queue
from dashboard.live.drawings import DRAWING
from dashboard.live.turns import in_turn
from dashboard.pages.article import Article
from dashboard.publish.documents import saved_page
from dashboard.publish.plan import Plan, as_shown
from dashboard.publish.store import Frames, Store
from dashboard.session.files import kinds_for
from dashboard.session.messages import Export, Exported, Exporting, Failed
from dashboard.session.running import Rank, Send, admitted, worded

STATES_A_TURN = 16
_line = Queue(1)
_made: WeakValueDictionary[Hashable, Frames] = WeakValueDictionary()


class Exporter:
    def __init__(self, article: Article) -> None:
        self._article = article
        self._last: list[Frames] = []  # which keeps them for others, as long as this visit lasts

    async def export(self, request: Export, shown: Mapping[int, Lesson], send: Send) -> None:
        """The whole page. An exhibit that is not `shown` opens as it is written."""
        article = self._article
        states = [as_shown(shown.get(i, written), written) for i, written in enumerate(article.states)]
        keys = [(article, i, request.view.get("seed"), *_identity(state)) for i, state in enumerate(states)]
        try:
            with _line.ticket() as ticket:
                await admitted(ticket, request.id, send, unless=lambda: all(key in _made for key in keys))
                frames = []
                for i, (key, state) in enumerate(zip(keys, states, strict=True)):
                    frames.append(_made.get(key) or await self._frames(request, i, state, send))
                    _made[key] = frames[-1]
            self._last = frames
            send(Exported(request.id, saved_page(article, frames, request.view)))
        except Exception as error:
            send(Failed(request.id, worded(error)))

    async def _frames(self, request: Export, exhibit: int, state: Lesson, send: Send) -> Frames:
        seed = request.view.get("seed")
        store = Store(await in_turn(Rank.BACKGROUND, partial(Plan.of, self._article, exhibit, state, seed=seed)))
        steps = store.fill()
        while done := await in_turn(Rank.BACKGROUND, lambda: list(islice(steps, STATES_A_TURN))):
            send(Exporting(request.id, (exhibit + done[-1] / store.total) / len(self._article.states)))
        with DRAWING.ticket() as ticket:  # for the poster
            await admitted(ticket, request.id, send)
            return await in_turn(Rank.BACKGROUND, store.frames)


def _identity(state: Lesson) -> tuple[Hashable, ...]:
    own = [getattr(state, kind.parameter) for kind in kinds_for(state).values()]
    return *state.settings.values(), *own, getattr(state, "strokes", ())
