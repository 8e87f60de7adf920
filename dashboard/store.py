"""The frames that a snapshot carries: which states, and each distinct part only once."""

import gzip
from base64 import b64encode
from collections.abc import Generator, Iterator, Mapping, Sequence
from itertools import product
from math import prod

import orjson

from core.base import InputError
from dashboard.frame import dumps, encode
from dashboard.layout import step_settings
from dashboard.lesson import Lesson, Settings, Unavailable
from dashboard.markup import plain

MAX_STATES = 5000
MAX_BYTES = 200_000_000
"""Of frames before compression, which a browser has to unpack."""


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
        self.summary = ""
        self._parts: dict[str, int] = {}
        self._bytes = 0
        self._frames: dict[tuple[str, ...], dict[str, int]] = {}
        self._states: dict[tuple[str, ...], tuple[str, ...]] = {}

    def fill(self) -> Generator[int, None, None]:
        """Make the frames, in short steps. Yields how many of the `total` states are done."""
        walker = self.state.copy(aside=True)
        for done, settings in enumerate(self._plan()):
            walker.restore(settings)
            settled = tuple(walker.settings.values())
            if settled not in self._frames:
                try:
                    yield from (done for _ in walker.work())
                    frame = walker.draft()
                except InputError as error:
                    if not done or isinstance(error, Unavailable):
                        raise
                    continue  # the snapshot will not offer this state
                self.summary = self.summary or plain(frame["summary:maps"])
                parts = encode(frame | {"own": None, "settings": None})
                self._frames[settled] = {name: self._number(part) for name, part in parts.items()}
            self._states[tuple(settings.values())] = self._states[settled] = settled
            yield done + 1

    def packed(self, view: Mapping[str, str]) -> str:
        """Gzipped JSON, in base64. A state is a row of settings; several may settle on one frame."""
        frames = {settled: i for i, settled in enumerate(self._frames)}
        names = list(dict.fromkeys(name for frame in self._frames.values() for name in frame))
        # Like parts lie side by side, where gzip's short memory finds what they share.
        order = list(dict.fromkeys(frame[name] for name in names for frame in self._frames.values() if name in frame))
        place, parts = {number: i for i, number in enumerate(order)}, list(self._parts)
        content = {
            "view": view,
            "opening": self.opening,
            "states": [[*settings, frames[settled]] for settings, settled in self._states.items()],
            "settled": list(frames),
            "frames": {name: [place.get(frame.get(name, -1)) for frame in self._frames.values()] for name in names},
            "parts": [orjson.Fragment(parts[number]) for number in order],
        }
        return b64encode(gzip.compress(dumps(content).encode(), 6, mtime=0)).decode()

    def _plan(self) -> Iterator[Settings]:
        yield self.opening
        for values in product(*self._ranges.values()):
            yield self.opening | dict(zip(self._ranges, values, strict=True))
        yield from step_settings(type(self.state))

    def _number(self, part: str) -> int:
        if part not in self._parts:
            self._bytes += len(part)
            if self._bytes > MAX_BYTES:
                raise InputError(
                    f"The frames pass {MAX_BYTES // 10**6} MB. Choose fewer live controls or a smaller size."
                )
        return self._parts.setdefault(part, len(self._parts))


def _ranges(state: Lesson, live: Sequence[str] | None) -> dict[str, list[str]]:
    """The values of each live setting, always with the opening one."""
    ranges = usual = state.live()
    if live is not None:
        names = [name for given in live for name in (("down", "right") if given == "shift" else (given,))]
        possible = [name for name in state.names() if state.range_of(name)]
        if unknown := [name for name in names if name not in possible]:
            raise InputError(f"“{unknown[0]}” cannot be live in {state.slug}. Choose from {', '.join(possible)}.")
        ranges = {name: usual.get(name) or state.range_of(name) for name in state.names() if name in names}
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
