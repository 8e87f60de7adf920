"""Moving a picture, and comparing what a network makes of it before and after."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import product
from math import ceil, floor
from typing import Literal

import numpy as np

from core.axes import NOTHING, Border, Window
from core.base import Floats, Ints, Mask, Pair
from core.geometry import Stage
from core.layers import Pad
from core.network import Network

FILLS: dict[str, Border] = {"edge": "replicate", "zero": "zeros", "wrap": "circular"}
ROUNDING = 1e-12
"""Of the largest value: a thousand times float64's error, and far below one level of a 16-bit picture."""


def shift(x: Floats, by: Pair, fill: str = "edge") -> Floats:
    """Move a map down and right.

    >>> shift(np.array([[[1.0, 2, 3]]]), (0, 1)).tolist()
    [[[1.0, 1.0, 2.0]]]
    """
    rows, cols = (Window(before=d, after=-d, border=FILLS[fill]) for d in by)
    return Pad(rows, cols)(x)


def sources(n: int, move: int, wraps: bool) -> Ints:
    """Where each of `n` cells was before it moved, or `NOTHING` if it is new."""
    return Window(before=move, after=-move, border="circular" if wraps else "zeros").table(n)[:, 0]


@dataclass(frozen=True)
class Comparison:
    """One layer's map of the original picture and of the shifted one."""

    stage: Stage
    original: Floats
    shifted: Floats
    by: Pair
    wraps: tuple[bool, ...]
    """Per axis: whether what leaves one side of this map comes back on the other."""
    noise: float
    """Differences up to this are rounding."""

    @cached_property
    def difference(self) -> Floats:
        return self._denoised(self.shifted - self.original)

    @property
    def changed(self) -> Mask:
        """The outputs that differ in place."""
        return np.asarray(self.difference.any(axis=0))

    @property
    def change(self) -> float:
        """‖shifted − original‖ / ‖original‖; NaN if something changed in a map of zeros."""
        return self._relative(self.difference, self.original)

    @cached_property
    def move(self) -> Pair | None:
        """The shift in cells of this map, if it is a whole number of them."""
        rows, cols = self._cells
        return (int(rows), int(cols)) if rows.denominator == cols.denominator == 1 else None

    def twins(self, move: Pair) -> tuple[Ints, Ints]:
        """Per axis, the original cell that each shifted cell would be after `move`."""
        rows, cols = map(sources, self.stage.size, move, self.wraps)
        return rows, cols

    def has_twin(self, move: Pair) -> Mask:
        rows, cols = self.twins(move)
        return np.outer(rows != NOTHING, cols != NOTHING)

    @cached_property
    def moved(self) -> Mask | None:
        """The outputs that equal their twin in the original map."""
        if self.move is None:
            return None
        return self.has_twin(self.move) & ~self._denoised(self.shifted - self._carried(self.move)).any(axis=0)

    @cached_property
    def error(self) -> float:
        """How far the shifted map is from the original moved by the nearest whole cells, where they overlap.

        Relative, like `change`. It is 0 when the shift moves the map exactly, and NaN when nothing overlaps.
        """
        errors = []
        for rows, cols in product(*({floor(cells), ceil(cells)} for cells in self._cells)):
            overlap, carried = self.has_twin((rows, cols)), self._carried((rows, cols))
            if overlap.any():
                errors.append(self._relative(self._denoised(self.shifted - carried) * overlap, carried * overlap))
        return float(np.fmin.reduce([np.nan, *errors]))

    @property
    def cause(self) -> Literal["stride", "border"] | None:
        """Why the map does not move exactly. A shift that every stride lets through leaves only the border."""
        if self.error == 0:
            return None
        return "stride" if any(d % period for d, period in zip(self.by, self.stage.period, strict=True)) else "border"

    @property
    def _cells(self) -> tuple[Fraction, Fraction]:
        return self.by[0] / self.stage.jump[0], self.by[1] / self.stage.jump[1]

    def _carried(self, move: Pair) -> Floats:
        rows, cols = self.twins(move)
        return self.original.take(rows, axis=1).take(cols, axis=2)

    def _denoised(self, x: Floats) -> Floats:
        return np.where(abs(x) > self.noise, x, 0)

    def _relative(self, difference: Floats, reference: Floats) -> float:
        if not difference.any():
            return 0.0
        return float(np.linalg.norm(difference) / (np.linalg.norm(self._denoised(reference)) or np.nan))


def compare(
    network: Network, stages: list[Stage], picture: Floats, by: Pair, fill: str, rounding: float = ROUNDING
) -> Iterator[Comparison]:
    """Run a picture and its shifted copy through a network, and yield a comparison per node."""
    runs = network.run(picture), network.run(shift(picture, by, fill))
    largest = 0.0  # so far: an output near zero still carries the rounding of the values that made it
    for stage, original, shifted in zip(stages, *runs, strict=True):
        largest = max(largest, float(abs(original).max()), float(abs(shifted).max()))
        tiles = (n * jump == side for n, jump, side in zip(stage.size, stage.jump, stages[0].size, strict=True))
        wraps = tuple(fill == "wrap" and tiled for tiled in tiles)
        yield Comparison(stage, original, shifted, by, wraps, rounding * largest)
