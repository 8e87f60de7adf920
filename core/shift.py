"""Moving a picture, and comparing what a network makes of it before and after."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import product
from math import ceil, floor, prod
from typing import Literal

import numpy as np

from core.axes import NOTHING, Border, Window
from core.base import Floats, InputError, Ints, Mask, Pair
from core.budget import Budget
from core.geometry import Stage
from core.layers import Conv, Pad
from core.network import Network, ancestors

FILLS: dict[str, Border] = {"edge": "replicate", "zero": "zeros", "wrap": "circular"}
ROUNDING = 1e-12
"""Of the largest value: a thousand times float64's error, and far below one level of a 16-bit picture."""
LARGEST = 1e100
"""Past this a norm could overflow."""
CACHED = 2**20
"""Fewer values than this stay in a processor's cache, where they are several times faster to work on."""
Cause = Literal["stride", "grid", "weights", "border"]
Twins = tuple[Ints, Ints]
"""Per axis: the cell of the other map that each cell pairs with, or `NOTHING`."""


def shift(x: Floats, by: Pair, fill: str = "edge") -> Floats:
    """Move a map down and right.

    >>> shift(np.array([[[1.0, 2, 3]]]), (0, 1)).tolist()
    [[[1.0, 1.0, 2.0]]]
    """
    rows, cols = (Window(before=d, after=-d, border=FILLS[fill]) for d in by)
    return Pad(rows, cols)(x)


def paired(twins: Twins) -> Mask:
    """The cells that have a twin."""
    rows, cols = twins
    return np.outer(rows != NOTHING, cols != NOTHING)


@dataclass(frozen=True)
class Motion:
    """What a shift of the picture means for one map, going by geometry alone."""

    stage: Stage
    by: Pair
    wrap: Pair | None = None
    """The picture's size, if what leaves one side of it comes back on the other."""

    @property
    def cells(self) -> tuple[Fraction, Fraction]:
        return self.by[0] / self.stage.jump[0], self.by[1] / self.stage.jump[1]

    @cached_property
    def move(self) -> Pair | None:
        """The shift in cells of this map, if it is a whole number of them."""
        rows, cols = self.cells
        return (int(rows), int(cols)) if rows.denominator == cols.denominator == 1 else None

    @property
    def lost_to(self) -> Cause | None:
        """What keeps the shift from surviving up to here, if anything does."""
        moving = [(pixels, grid) for pixels, grid in zip(self.by, self.stage.grids, strict=True) if pixels]
        if any(pixels % grid.period for pixels, grid in moving):
            return "stride"
        return next((grid.anchor for _, grid in moving if grid.anchor), None)

    @property
    def survives(self) -> bool:
        """Whether the map moves with the picture, away from the border, whatever the weights."""
        return self.lost_to is None

    @cached_property
    def twins(self) -> Twins | None:
        """For each shifted cell, the original one that reads the same pixels; None if they fall between cells."""
        twins = self._twins(self.cells)
        return twins if self.move is not None or paired(twins).any() else None

    def reversed(self) -> Motion:
        """Its `twins` are those of the original map's cells."""
        return Motion(self.stage, (-self.by[0], -self.by[1]), self.wrap)

    def _twins(self, cells: tuple[Fraction | int, Fraction | int]) -> Twins:
        return self._twins_along(0, Fraction(cells[0])), self._twins_along(1, Fraction(cells[1]))

    def _twins_along(self, axis: int, cells: Fraction) -> Ints:
        n, grid, moves = self.stage.size[axis], self.stage.grids[axis], [cells]
        if self.wrap:
            # The pixels that wrapped have moved by a whole side more or less, and so have the outputs that read them.
            side = self.wrap[axis]
            around = cells % (side / grid.jump), cells % (side / grid.jump) - side / grid.jump
            moves += [move for move in around if side % grid.period == 0 or move * grid.jump % grid.period == 0]
        twins = np.full(n, NOTHING)
        for move in moves:
            if move.denominator == 1 and abs(move) < n:
                before = np.arange(n) - int(move)
                twins = np.where((twins == NOTHING) & (before >= 0) & (before < n), before, twins)
        return twins


@dataclass(frozen=True, kw_only=True)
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
        if self.twins is None:
            return None
        return paired(self.twins) & ~self._denoised(self.shifted - self._carried(self.twins)).any(axis=0)

    @cached_property
    def error(self) -> float:
        """How far the shifted map is from the original moved by the nearest whole cells, where they overlap.

        Relative, like `change`. It is 0 when the shift moves the map exactly, and NaN when nothing overlaps.
        """
        errors = []
        for rows, cols in product(*({floor(cells), ceil(cells)} for cells in self.cells)):
            twins = self._twins((rows, cols))
            if paired(twins).any():
                here = [np.flatnonzero(each != NOTHING) for each in twins]
                carried = _cells(self.original, twins[0][here[0]], twins[1][here[1]])
                errors.append(self._relative(self._denoised(_cells(self.shifted, *here) - carried), carried))
        return float(np.fmin.reduce([np.nan, *errors]))

    @property
    def cause(self) -> Cause | None:
        """Why the map does not move exactly. A shift that survives leaves only the border."""
        return None if self.error == 0 else self.lost_to or "border"

    def _carried(self, twins: Twins) -> Floats:
        return self.original.take(twins[0], axis=1).take(twins[1], axis=2)

    def _denoised(self, x: Floats) -> Floats:
        return np.where(abs(x) > self.noise, x, 0) if self.noise else x

    def _relative(self, difference: Floats, reference: Floats) -> float:
        if not difference.any():
            return 0.0
        return float(np.linalg.norm(difference) / (np.linalg.norm(self._denoised(reference)) or np.nan))


def _cells(x: Floats, rows: Ints, cols: Ints) -> Floats:
    """Without a copy, where they are a plain block."""
    if (np.diff(rows) == 1).all() and (np.diff(cols) == 1).all():
        return x[:, rows[0] : rows[-1] + 1, cols[0] : cols[-1] + 1]
    return x.take(rows, axis=1).take(cols, axis=2)


def motions(stages: list[Stage], by: Pair, fill: str) -> list[Motion]:
    return [Motion(stage, by, stages[0].size if fill == "wrap" else None) for stage in stages]


def first_loss(network: Network, moves: list[Motion], index: int) -> Motion | None:
    """Where the shift is lost on the way to node `index`, if it is."""
    return next((moves[i] for i in ancestors(network.nodes, [index]) if not moves[i].survives), None)


def pay_to_compare(network: Network, stages: list[Stage], by: Pair, budget: Budget) -> None:
    """Spend what it costs to `compare` one channel and measure every layer."""
    cells = [prod(stage.size) for stage in stages]
    for stage, own, held in zip(stages, cells, network.held(cells), strict=True):
        node, layer = stage.node, stage.node.layer
        height, width = stages[node.inputs[0]].size if node.inputs else stage.size
        rows, cols = stage.size[0] * layer.rows.taps(height), stage.size[1] * layer.cols.taps(width)
        gathered = (height + 1 + rows) * cols + height * width
        moves = prod(1 if cells.denominator == 1 else 2 for cells in Motion(stage, by).cells)
        steps = 2 * layer.effort * gathered * max(len(node.inputs), 1) + 25 * (rows + cols) + own * (20 + 25 * moves)
        using = (
            16 * held + 8 * max(layer.copies * gathered + 4 * (rows + cols), 6 * own) + 16 * (cells[0] + height * width)
        )
        budget.spend(node.where, 150_000 + (steps // 4 if gathered < CACHED else steps), using=using)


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
        yield Comparison(motion.stage, by, motion.wrap, original=original, shifted=shifted, noise=rounding * scales[-1])
