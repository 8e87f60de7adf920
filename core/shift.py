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
from core.base import Floats, InputError, Ints, Mask, Pair
from core.geometry import Stage
from core.layers import Conv, Pad
from core.network import Network

FILLS: dict[str, Border] = {"edge": "replicate", "zero": "zeros", "wrap": "circular"}
ROUNDING = 1e-12
"""Of the largest value: a thousand times float64's error, and far below one level of a 16-bit picture."""
LARGEST = 1e100
"""Past this a norm could overflow."""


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
class Motion:
    """What a shift of the picture means for one map, going by geometry alone."""

    stage: Stage
    by: Pair
    wraps: tuple[bool, ...]
    """Per axis: whether what leaves one side of this map comes back on the other."""

    @property
    def cells(self) -> tuple[Fraction, Fraction]:
        return self.by[0] / self.stage.jump[0], self.by[1] / self.stage.jump[1]

    @cached_property
    def move(self) -> Pair | None:
        """The shift in cells of this map, if it is a whole number of them."""
        rows, cols = self.cells
        return (int(rows), int(cols)) if rows.denominator == cols.denominator == 1 else None

    @property
    def survives(self) -> bool:
        """Whether every stride up to here lets the shift through."""
        return not any(d % period for d, period in zip(self.by, self.stage.period, strict=True))

    def twins(self, move: Pair) -> tuple[Ints, Ints]:
        """Per axis, the original cell that each shifted cell would be after `move`."""
        rows, cols = map(sources, self.stage.size, move, self.wraps)
        return rows, cols

    def has_twin(self, move: Pair) -> Mask:
        rows, cols = self.twins(move)
        return np.outer(rows != NOTHING, cols != NOTHING)


@dataclass(frozen=True)
class Comparison(Motion):
    """One layer's map of the original picture and of the shifted one."""

    original: Floats
    shifted: Floats
    noise: float
    """Differences up to this are rounding."""

    @property
    def difference(self) -> Floats:
        return self._denoised(self.shifted - self.original)

    @cached_property
    def changed(self) -> Mask:
        """The outputs that differ in place."""
        return np.asarray(self.difference.any(axis=0))

    @cached_property
    def change(self) -> float:
        """‖shifted − original‖ / ‖original‖; NaN if something changed in a map of zeros."""
        return self._relative(self.difference, self.original)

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
        for rows, cols in product(*({floor(cells), ceil(cells)} for cells in self.cells)):
            overlap, carried = self.has_twin((rows, cols)), self._carried((rows, cols))
            if overlap.any():
                errors.append(self._relative(self._denoised(self.shifted - carried) * overlap, carried * overlap))
        return float(np.fmin.reduce([np.nan, *errors]))

    @property
    def cause(self) -> Literal["stride", "border"] | None:
        """Why the map does not move exactly. A shift that survives the strides leaves only the border."""
        return None if self.error == 0 else "border" if self.survives else "stride"

    def _carried(self, move: Pair) -> Floats:
        rows, cols = self.twins(move)
        return self.original.take(rows, axis=1).take(cols, axis=2)

    def _denoised(self, x: Floats) -> Floats:
        return np.where(abs(x) > self.noise, x, 0)

    def _relative(self, difference: Floats, reference: Floats) -> float:
        if not difference.any():
            return 0.0
        return float(np.linalg.norm(difference) / (np.linalg.norm(self._denoised(reference)) or np.nan))


def motions(stages: list[Stage], by: Pair, fill: str) -> Iterator[Motion]:
    """A map wraps with a wrapping picture if its units tile that picture."""
    for stage in stages:
        axes = zip(stage.size, stage.jump, stages[0].size, strict=True)
        yield Motion(stage, by, tuple(fill == "wrap" and n * jump == side for n, jump, side in axes))


def compare(
    network: Network, stages: list[Stage], picture: Floats, by: Pair, fill: str, rounding: float = ROUNDING
) -> Iterator[Comparison]:
    """Run a picture and its shifted copy through a network, and yield a comparison per node."""
    runs = network.run(picture), network.run(shift(picture, by, fill))
    scales: list[float] = []
    for motion, original, shifted in zip(motions(stages, by, fill), *runs, strict=True):
        node = motion.stage.node
        largest = float(np.maximum(abs(original).max(), abs(shifted).max()))
        if not largest < LARGEST:
            raise InputError(f"{node.where}: its values are infinite or too large to compare.")
        # An output near zero still carries the rounding of the values that made it, unless small weights shrank both.
        weights = node.layer.weights if isinstance(node.layer, Conv) else None
        gain = 1 if weights is None else min(1, float(abs(weights).sum()))
        scales.append(max([largest, *(gain * scales[i] for i in node.inputs)]))
        yield Comparison(motion.stage, by, motion.wraps, original, shifted, rounding * scales[-1])
