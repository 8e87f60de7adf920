"""The frames that a snapshot carries: which states, and each distinct part only once."""

import gzip
from base64 import b64encode
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from math import prod

from core.base import InputError
from core.pause import pause
from dashboard.frame.markup import Settings, plain
from dashboard.frame.wire import dumps
from dashboard.lessons.lesson import Lesson, Unavailable
from dashboard.session.files import kinds_for
from dashboard.state import OWN

MAX_STATES = 5000
MAX_BYTES = 200_000_000
"""Of frames before compression, which a browser has to unpack."""


@dataclass(frozen=True)
class Stored:
    """The first line of a snapshot's frames. Each further line is a part: its id, a space and its JSON."""

    opening: Settings
    values: dict[str, list[str]]
    """Every value of each setting."""
    states: dict[str, str]
    """Each state's frame. A state is the places of its settings in `values`, with commas between."""


@dataclass(frozen=True)
class Frames:
    summary: str
    """The opening result, for readers without scripts."""
    content: str
    """Gzipped, in base64."""


def as_shown(state: Lesson) -> Lesson:
    """A copy without the visitor's files that are not on screen, whose names must not leak into a snapshot."""
    shown = state.copy()
    for kind in kinds_for(state).values():
        if getattr(state, kind.setting) != OWN:
            setattr(shown, kind.parameter, None)
    return shown


class Store:
    def __init__(self, state: Lesson, live: Sequence[str] | None = None) -> None:
        """Plan a snapshot that opens on `state`. `live` names the controls that work in it."""
        self.state, self.opening = state, state.settings
        self._ranges = _ranges(state, live)
        self.total = prod(map(len, self._ranges.values()))
        if self.total > MAX_STATES:
            counts = ", ".join(f"{name} has {len(values)}" for name, values in self._ranges.items())
            raise InputError(
                f"Those live controls make {self.total:,} states, and the limit is {MAX_STATES:,}. "
                f"Drop {' and '.join(_to_drop(self._ranges))} ({counts})."
            )
        self.total += 1 + len(state.steps)
        self._summary, self._bytes = "", 0
        self._parts: dict[str, tuple[int, str]] = {}  # by id: its place in its first frame, and its JSON
        self._roots: dict[tuple[str, ...], str] = {}  # by state; several may settle on one frame

    def fill(self) -> Iterator[int]:
        """Make the frames, in short steps. Yields how many of the `total` states are done."""
        walker = self.state.copy()
        for done, settings in enumerate(self._plan()):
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
                self._summary = self._summary or plain(frame.scenes["maps"].summary)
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
        head = dumps(Stored(self.opening, dict(zip(self.opening, columns, strict=True)), states))
        # Like parts lie side by side, where gzip's short memory finds what they share.
        parts = sorted(self._parts.items(), key=lambda item: item[1][0])
        pause()
        content = "\n".join([head, *(f"{name} {text}" for name, (_, text) in parts)]).encode()
        return Frames(self._summary, b64encode(gzip.compress(content, 6, mtime=0)).decode())

    def _plan(self) -> Iterator[Settings]:
        yield self.opening
        for values in product(*self._ranges.values()):
            yield self.opening | dict(zip(self._ranges, values, strict=True))
        yield from (step.settings for step in self.state.steps_in_full())

    def _add(self, parts: dict[str, str]) -> None:
        for place, (name, text) in enumerate(parts.items()):
            if name not in self._parts:
                self._parts[name] = place, text
                self._bytes += len(text)
        if self._bytes > MAX_BYTES:
            raise InputError(f"The frames pass {MAX_BYTES // 10**6} MB. Choose fewer live controls or a smaller size.")


def _ranges(state: Lesson, live: Sequence[str] | None) -> dict[str, list[str]]:
    """The values of each live setting, always with the opening one."""
    ranges = usual = state.live()
    if live is not None:
        names = [name for given in live for name in (("down", "right") if given == "shift" else (given,))]
        possible = [name for name in state.declared() if state.range_of(name)]
        if unknown := [name for name in names if name not in possible]:
            raise InputError(f"“{unknown[0]}” cannot be live in {state.slug}. Choose from {', '.join(possible)}.")
        ranges = {name: usual.get(name) or state.range_of(name) for name in state.declared() if name in names}
        ranges = dict(sorted(ranges.items(), key=lambda item: item[0] in ("down", "right")))
    for name, values in ranges.items():
        opening = state.settings[name]
        if name in ("down", "right"):  # a shift moves a pixel at a time, so its range has no gaps
            reach = [int(value) for value in (*values, opening)]
            values = [str(pixels) for pixels in range(min(reach), max(reach) + 1)]
        ranges[name] = list(dict.fromkeys([*values, opening]))
    return ranges


def _to_drop(ranges: dict[str, list[str]]) -> list[str]:
    """The widest settings, until the rest fit."""
    kept = sorted(ranges, key=lambda name: len(ranges[name]))
    while prod(len(ranges[name]) for name in kept) > MAX_STATES:
        kept.pop()
    return [name for name in ranges if name not in kept]
