"""The smallest input that a network takes, found by trying sizes."""

from bisect import bisect_left
from collections.abc import Callable
from enum import Enum, auto
from functools import cache

from core.base import Pair
from core.geometry import LARGEST_SQUARE, LONGEST_INPUT


class Fit(Enum):
    TOO_SMALL = auto()
    """And so is every smaller input."""
    MISFIT = auto()
    """A larger input may yet fit, as when two paths must meet at one size."""
    TOO_LARGE = auto()
    """And so is every larger input."""
    FITS = auto()

    @classmethod
    def missing(cls, have: int, want: int) -> Fit:
        """For a count that grows with the input, and is not the one wanted."""
        return cls.TOO_SMALL if have < want else cls.TOO_LARGE


def smallest_input(fit: Callable[[Pair], Fit], known: Pair, line_shaped: bool) -> Pair | None:
    """The smallest square that fits, or else `known` if that does, then cut down along each axis in turn.

    >>> smallest_input(lambda size: Fit.FITS if size[0] >= 3 and size[1] >= 7 else Fit.TOO_SMALL, (9, 9), False)
    (3, 7)
    """
    fit = cache(fit)
    if line_shaped:
        length = _least(lambda n: fit((1, n)), LONGEST_INPUT)
        return (1, length) if length else None
    side = _least(lambda n: fit((n, n)), LARGEST_SQUARE)
    height, width = (side, side) if side else known
    if fit((height, width)) is not Fit.FITS:
        return None
    if height > 1 and fit((height - 1, width)) is not Fit.TOO_SMALL:
        height = _least(lambda n: fit((n, width)), height) or height
    if width > 1 and fit((height, width - 1)) is not Fit.TOO_SMALL:
        width = _least(lambda n: fit((height, n)), width) or width
    return height, width


def _least(fit: Callable[[int], Fit], most: int) -> int | None:
    low, high = 1, 1
    while high < most and fit(high) is Fit.TOO_SMALL:
        low, high = high + 1, min(2 * high, most)
    first = bisect_left(range(high), True, low, key=lambda n: fit(n) is not Fit.TOO_SMALL)
    for n in range(first, most + 1):
        if fit(n) in (Fit.FITS, Fit.TOO_LARGE):
            return n if fit(n) is Fit.FITS else None
    return None
