"""The frames that a snapshot carries, with each distinct part only once."""

import gzip
from base64 import b64encode
from collections.abc import Iterator
from dataclasses import dataclass

from core.base import InputError
from core.pause import pause
from dashboard.frame.markup import Settings, plain
from dashboard.frame.wire import dumps
from dashboard.lessons.lesson import Unavailable
from dashboard.publish.plan import Plan
from dashboard.publish.preview import Poster, poster_of

MAX_BYTES = 200_000_000
"""Of frames before compression, which a browser has to unpack."""
ROOM_FOR_EXTRAS = MAX_BYTES // 2


@dataclass(frozen=True)
class Stored:
    """The first line of a snapshot's frames. Each further line is a part: its id, a space and its JSON."""

    opening: Settings
    values: dict[str, list[str]]
    """Every value of each setting."""
    states: dict[str, str]
    """Each state's frame. A state is the places of its settings in `values`, with commas between."""
    seeds: list[int]
    """Each has a set of questions, as the part `set-SEED`."""
    implied: dict[str, Settings]
    """By setting: what else a change of it changes."""


@dataclass(frozen=True)
class Frames:
    settings: Settings
    summary: str
    poster: Poster | None
    """These three are of the opening state, for the time before scripts have run."""
    content: str
    """Gzipped, in base64."""


class Store:
    def __init__(self, plan: Plan) -> None:
        self.plan, self.total = plan, len(plan.states) + len(plan.extras)
        self._walker, self._summary, self._bytes = plan.state.copy(), "", 0
        self._parts: dict[str, tuple[int, str]] = {}  # by id: its place in its first frame, and its JSON
        self._roots: dict[tuple[str, ...], str] = {}  # by state; several may settle on one frame

    def fill(self) -> Iterator[int]:
        """Make the frames, in short steps. Yields how many of the `total` states are done."""
        walker = self._walker
        for done, settings in enumerate([*self.plan.states, *self.plan.extras]):
            if done >= len(self.plan.states) and self._bytes > ROOM_FOR_EXTRAS:
                return
            walker.restore(settings)
            settled = tuple(walker.settings.values())
            if settled not in self._roots:
                try:
                    yield from (done for _ in walker.working())
                    frame = walker.frame()
                except InputError as error:
                    if not done or isinstance(error, Unavailable):
                        raise
                    continue  # the snapshot will not offer this state
                self._summary = self._summary or plain(next(iter(frame.scenes.values())).summary)
                self._roots[settled] = frame.packed.id
                self._add(frame.packed.parts)
            self._roots[tuple(settings.values())] = self._roots[settled]
            yield done + 1

    def frames(self) -> Frames:
        columns = [list(dict.fromkeys(column)) for column in zip(*self._roots, strict=True)]
        states = {
            ",".join(str(column.index(value)) for column, value in zip(columns, state, strict=True)): root
            for state, root in self._roots.items()
        }
        opening = self.plan.state.settings
        values = dict(zip(opening, columns, strict=True))
        others = {name: value for name, column in values.items() for value in column if value != opening[name]}
        implied = {name: self.plan.state.implied({name: value}) for name, value in others.items()}
        head = dumps(Stored(opening, values, states, list(self.plan.sets), implied))
        sets = [f"set-{seed} {dumps(questions)}" for seed, questions in self.plan.sets.items()]
        # Parts that begin alike lie side by side, where gzip's short memory finds what they share.
        parts = sorted(self._parts.items(), key=lambda item: (item[1][1][:12], item[1][0]))
        pause()
        content = "\n".join([head, *sets, *(f"{name} {text}" for name, (_, text) in parts)]).encode()
        return Frames(opening, self._summary, self._poster(), b64encode(gzip.compress(content, 6, mtime=0)).decode())

    def _poster(self) -> Poster | None:
        if not self.plan.pictured:
            return None
        self._walker.restore(self.plan.state.settings)
        self._walker.finished_frame()
        return poster_of(self._walker, self.plan.pictured)

    def _add(self, parts: dict[str, str]) -> None:
        for place, (name, text) in enumerate(parts.items()):
            if name not in self._parts:
                self._parts[name] = place, text
                self._bytes += len(text)
        if self._bytes > MAX_BYTES:
            raise InputError(f"The frames pass {MAX_BYTES // 10**6} MB. Choose fewer live controls or a smaller size.")
