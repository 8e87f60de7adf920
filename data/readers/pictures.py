"""A grey picture, built in or brought by a user."""

from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Self

from core.base import Floats, InputError, Pair
from data.readers.resizing import resize_grey
from data.readers.tables import decode, parse_table
from data.samples.drawings import DRAWINGS


@dataclass(frozen=True, eq=False)
class Picture:
    name: str
    values: Floats
    black: float = 0
    white: float = 1
    is_table: bool = False

    def __post_init__(self) -> None:
        self.values.flags.writeable = False

    @property
    def size(self) -> Pair:
        return len(self.values), len(self.values[0])

    def resized(self, size: Pair) -> Self:
        """Its centre, at exactly this size."""
        if size == self.size:
            return self
        return replace(self, values=resize_grey(self.values, size))

    def size_within(self, longest: int) -> Pair:
        """Reduced, if need be, until no side is longer."""
        rows, cols = (max(1, round(n * min(1, longest / max(self.size)))) for n in self.size)
        return rows, cols


@lru_cache(maxsize=16)
def drawing(name: str, size: Pair) -> Picture:
    draw, white = DRAWINGS[name]
    return Picture(name, draw(size), white=white)


def read_picture(name: str, content: bytes, longest: int) -> Picture:
    """A photo, as grey from 0 to 1 and no longer than `longest`; or a table of numbers, as it stands."""
    from data.readers.photos import NotAPicture, read_grey

    try:
        return Picture(name, read_grey(content, longest))
    except NotAPicture as error:
        return read_table(name, content, str(error))


def read_table(name: str, content: bytes, no_picture: str) -> Picture:
    """A file that has turned out to be no picture, as the sentence `no_picture` says."""
    try:
        text = decode(content)
    except InputError:
        raise InputError(f"{no_picture} If it is a table of numbers, save it as UTF-8 text.") from None
    values = parse_table(text)
    return Picture(name, values, min(0, float(values.min())), max(1, float(values.max())), is_table=True)
