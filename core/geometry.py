"""A network laid over an input of one size: each map's size, jump and span."""

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from math import lcm
from typing import Literal, NamedTuple

from core.axes import Bins
from core.base import Floats, InputError, Pair
from core.budget import Budget
from core.layers import Polyphase
from core.network import Network, Node, ancestors
from core.spans import WIDEST, spans, widest

LARGEST_SQUARE = 4096
LONGEST_INPUT = 1_000_000
MAX_LAYERS = 2000
EXACT = 2**53
"""The largest whole number that JSON's readers hold exactly."""


class TooSmall(InputError):
    """A map shrinks to nothing."""


class Grid(NamedTuple):
    """How a map's units lie over the input, along one axis."""

    jump: Fraction = Fraction(1)
    """Input pixels between neighbouring units."""
    period: int = 1
    """The smallest shift that every stride up to here lets through."""
    anchor: Literal["grid", "weights"] | None = None
    """What lets no shift through: a resampling grid pinned to the map's ends, or weights tied to places."""


@dataclass(frozen=True)
class Stage:
    """One node's map."""

    node: Node
    size: Pair
    grids: tuple[Grid, Grid]
    spans: tuple[Floats, Floats]
    """Per axis, the first and last input position under each unit, padding included; NaN if it has no taps."""

    @cached_property
    def r(self) -> Pair:
        """The field size: the widest span."""
        return widest(self.spans[0]), widest(self.spans[1])

    @property
    def jump(self) -> tuple[Fraction, Fraction]:
        return self.grids[0].jump, self.grids[1].jump

    @property
    def period(self) -> tuple[int | None, int | None]:
        """The shifts that survive are its multiples; None if no shift does."""
        rows, cols = (None if grid.anchor else grid.period for grid in self.grids)
        return rows, cols

    @property
    def centre(self) -> Pair:
        return self.size[0] // 2, self.size[1] // 2


def lay_out(network: Network, size: Pair, budget: Budget | None = None) -> list[Stage]:
    """A stage per node, or an `InputError` that names the layer that does not fit."""
    budget = budget or Budget()
    check_input(size)
    sizes = [size]
    for node in network.nodes[1:]:
        sizes.append(output_size(node, [sizes[i] for i in node.inputs]))
    heights, widths = zip(*sizes, strict=True)
    found = zip(spans(network, 0, heights, budget), spans(network, 1, widths, budget), strict=True)
    grids = zip(_grids(network, 0, heights), _grids(network, 1, widths), strict=True)
    stages: list[Stage] = []
    for node, own_size, grid, (rows, cols) in zip(network.nodes, sizes, grids, found, strict=True):
        passed_on = node.layer.pointwise and len(node.inputs) == 1
        budget.spend(node.where, 20_000 + 2 * sum(own_size), keeping=0 if passed_on else 8 * sum(own_size))
        span = stages[node.inputs[0]].spans if passed_on else (rows.copy(), cols.copy())
        stages.append(Stage(node, own_size, grid, span))
    return stages


def check_input(size: Pair) -> None:
    height, width = size
    if min(size) < 1 or max(size) > LONGEST_INPUT or height * width > LARGEST_SQUARE**2:
        raise InputError(
            f"The input is {height}×{width}. It may have up to {LARGEST_SQUARE}×{LARGEST_SQUARE} pixels in all, "
            f"and from 1 to {LONGEST_INPUT:,} a side."
        )


def output_size(node: Node, inputs: list[Pair]) -> Pair:
    height, width = inputs[0]
    if len(set(inputs)) > 1:
        sizes = " and ".join(f"{h}×{w}" for h, w in list(dict.fromkeys(inputs))[:4])
        raise InputError(f"{node.where}: its paths give maps of different sizes, {sizes}.")
    rows, cols = node.layer.rows.length(height), node.layer.cols.length(width)
    if min(rows, cols) < 1:
        raise TooSmall(f"{node.where}: its {height}×{width} input is too small, and the map shrinks to nothing.")
    if max(rows, cols) > WIDEST:
        raise InputError(f"{node.where}: its map would be {rows}×{cols}; the limit is {WIDEST:,} a side.")
    return rows, cols


def first_global(network: Network, index: int) -> int | None:
    """The first layer on the way to node `index` that makes a unit depend on a whole map's rows or columns."""
    return next((i for i in ancestors(network.nodes, [index]) if network.nodes[i].layer.sees_all), None)


def local_sizes(network: Network, stages: list[Stage], budget: Budget) -> list[Pair]:
    """Each node's r with squeeze-excite and whole-map norms left out. A map that has only those keeps its r."""
    if not any(node.layer.sees_all for node in network.nodes):
        return [stage.r for stage in stages]
    heights, widths = zip(*(stage.size for stage in stages), strict=True)
    rows, cols = spans(network, 0, heights, budget, local=True), spans(network, 1, widths, budget, local=True)
    return [
        (widest(down) or stage.r[0], widest(across) or stage.r[1])
        for stage, down, across in zip(stages, rows, cols, strict=True)
    ]


def _grids(network: Network, axis: int, lengths: tuple[int, ...]) -> list[Grid]:
    def step(i: int, inputs: list[Grid]) -> Grid:
        node = network.nodes[i]
        layer, rule, n = node.layer, node.layer.axes[axis], lengths[node.inputs[0]]
        # Paths disagree only when one was resized to fit another; the one with a whole jump sets the grid.
        jump = rule.step(n) * min((grid.jump for grid in inputs), key=lambda jump: (jump.denominator, -jump))
        period = lcm(*(grid.period for grid in inputs))
        if not (rule.step(n) == 1 or rule == Bins(1) or isinstance(layer, Polyphase)):
            period = lcm(period, jump.numerator)
        if max(jump.numerator, jump.denominator, period) > EXACT:
            raise InputError(f"{node.where}: the strides up to here multiply to more than 2⁵³.")
        anchor = next((grid.anchor for grid in inputs if grid.anchor), None)
        if not anchor and layer.tied[axis]:
            anchor = "weights"
        if not anchor and rule.drifts(n):
            anchor = "grid"
        return Grid(jump, period, anchor)

    return list(network.flow(Grid(), step))
