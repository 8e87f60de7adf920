"""Cutting a large picture into overlapping tiles, so that the results join without a seam.

A tile has a core, whose edges lie on multiples of `align`, and a `halo` around it. A unit of the tile is *spoilt* if
any path from it meets the tile's padding, where the whole picture would have had more pixels. The halo must hold
them all.
"""

from collections.abc import Sequence
from fractions import Fraction
from math import ceil, floor, lcm
from typing import Literal, NamedTuple

import numpy as np

from core.axes import Axis, Window, batches
from core.base import Mask
from core.budget import Budget
from core.geometry import Stage
from core.network import Network, ancestors

Obstacle = Literal["pool", "norm", "weights", "grid", "size", "wrap"]


class Cut(NamedTuple):
    """Along one axis."""

    align: int
    halo: int
    jump: Fraction
    inset: int
    """Cells by which the output is short of the picture at its start. With several outputs, these are the first's."""

    @property
    def drop(self) -> int:
        """Cells of a tile's output that come before those of its core."""
        return int(self.halo / self.jump) - self.inset


def obstacle(stages: Sequence[Stage], index: int, resized: Sequence[Stage] | None = None) -> Obstacle | None:
    """What makes this layer depend on more than a neighbourhood. `resized` is the network over another input size."""
    stage, layer = stages[index], stages[index].node.layer
    if any(layer.tied):
        return "weights"
    if layer.sees_all:
        return "norm" if layer.whole else "pool"
    if resized and resized[index].jump != stage.jump:
        return "size"
    if any(grid.anchor for grid in stage.grids):
        return "grid"
    wraps = (isinstance(rule, Window) and rule.border == "circular" and rule.before + rule.after for rule in layer.axes)
    return "wrap" if any(wraps) else None


def alignment(stages: Sequence[Stage], ends: Sequence[int], axis: int) -> int:
    return lcm(*(stages[end].grids[axis].period for end in ends))


def cut(network: Network, stages: Sequence[Stage], ends: Sequence[int], axis: int, budget: Budget) -> Cut | None:
    """For these maps, going by a tile of the size that `stages` has. None if that is too small to have a core."""
    align, length = alignment(stages, ends, axis), stages[0].size[axis]
    spoilt = _spoilt(network, stages, ends, axis, budget)
    needs: list[Fraction] = []
    for end in ends:
        jump, middle = stages[end].jump[axis], len(spoilt[end]) // 2
        if spoilt[end][middle]:
            return None
        first = max(np.flatnonzero(spoilt[end][:middle]), default=-1) + 1
        stop = min(np.flatnonzero(spoilt[end][middle:]) + middle, default=len(spoilt[end]))
        inset = _inset(stages, end, axis)
        needs += [(int(first) + inset) * jump, length - length % align - (int(stop) + inset) * jump]
    halo = align * max(0, ceil(max(needs) / align))
    return Cut(align, halo, stages[ends[0]].jump[axis], _inset(stages, ends[0], axis))


def _inset(stages: Sequence[Stage], index: int, axis: int) -> int:
    """Without padding a map is smaller than the picture, and belongs to its middle. It starts this many cells in."""
    stage, length = stages[index], stages[0].size[axis]
    return floor((length / stage.jump[axis] - stage.size[axis]) / 2)


def _spoilt(
    network: Network, stages: Sequence[Stage], ends: Sequence[int], axis: int, budget: Budget
) -> dict[int, Mask]:
    found = {0: np.zeros(stages[0].size[axis], bool)}
    for i in ancestors(network.nodes, ends)[1:]:
        node = network.nodes[i]
        below, rule = np.logical_or.reduce([found[source] for source in node.inputs]), node.layer.axes[axis]
        budget.spend(node.where, 20_000 + 12 * len(below) * rule.taps(len(below)), keeping=stages[i].size[axis])
        found[i] = below if rule == Window() else _reading(rule, below)
    return found


def _reading(rule: Axis, below: Mask) -> Mask:
    """The units that have a tap on a spoilt cell, or past either end."""
    n, parts = len(below), []
    ringed = np.concatenate([[True], below, [True, False]])  # the last is for taps that do not exist
    for units in batches(range(rule.length(n)), rule.taps(n)):
        taps = rule.positions(np.arange(units.start, units.stop), n)
        parts.append(ringed[np.where(np.isnan(taps), n + 2, taps.clip(-1, n) + 1).astype(int)].any(axis=1))
    return np.concatenate(parts)
