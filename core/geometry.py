"""A network laid over an input of one size: each map's size, jump and span."""

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from math import lcm

import numpy as np

from core.axes import Bins
from core.base import Floats, InputError, Pair
from core.layers import Polyphase
from core.network import Network, Node

MAX_SIDE = 4096
MAX_MAP_SIDE = 4 * MAX_SIDE
MAX_LAYERS = 2000
MAX_TABLE = 2**19
"""Outputs × taps, along one axis of one layer."""
MAX_SPAN_WORK = 2**25
"""Taps followed along one axis of the whole network, those on padding included."""


@dataclass(frozen=True)
class Stage:
    """One node's map."""

    node: Node
    size: Pair
    jump: tuple[Fraction, Fraction]
    """Input pixels between neighbouring units."""
    period: Pair
    """The smallest shift that every stride up to here lets through."""
    spans: tuple[Floats, Floats]
    """Per axis, the first and last input position under each unit, padding included; NaN if it has no taps."""

    @cached_property
    def r(self) -> Pair:
        """The field size: the widest span."""
        rows, cols = (int(np.fmax.reduce(last - first + 1, initial=0)) for first, last in self.spans)
        return rows, cols

    @property
    def centre(self) -> Pair:
        return self.size[0] // 2, self.size[1] // 2


def lay_out(network: Network, size: Pair) -> list[Stage]:
    """A stage per node, or an `InputError` that names the layer that does not fit."""
    if not 1 <= min(size) <= max(size) <= MAX_SIDE:
        raise InputError(f"The input is {size[0]}×{size[1]}; each side must be from 1 to {MAX_SIDE} px.")
    if len(network.nodes) > MAX_LAYERS + 1:
        raise InputError(f"The network has {len(network.nodes) - 1} layers; the limit is {MAX_LAYERS}.")
    sizes = [size]
    for node in network.nodes[1:]:
        sizes.append(output_size(node, [sizes[i] for i in node.inputs]))
    lengths = list(zip(*sizes, strict=True))
    spans = zip(*(_spans(network, axis, lengths[axis]) for axis in (0, 1)), strict=True)
    rows, cols = (_jumps(network, axis, lengths[axis]) for axis in (0, 1))
    return [
        Stage(node, size, (row[0], col[0]), (row[1], col[1]), span)
        for node, size, row, col, span in zip(network.nodes, sizes, rows, cols, spans, strict=True)
    ]


def table_sizes(stages: list[Stage]) -> list[list[int]]:
    """Each layer's outputs × taps, per axis. Their product is what it gathers in one pass over one channel."""
    return [
        [
            n * axis.taps(side)
            for axis, n, side in zip(s.node.layer.axes, s.size, stages[s.node.inputs[0]].size, strict=True)
        ]
        for s in stages[1:]
    ]


def output_size(node: Node, inputs: list[Pair]) -> Pair:
    height, width = inputs[0]
    if len(set(inputs)) > 1:
        sizes = " and ".join(f"{h}×{w}" for h, w in dict.fromkeys(inputs))
        raise InputError(f"{node.where}: its paths give maps of different sizes, {sizes}.")
    rows, cols = node.layer.rows.length(height), node.layer.cols.length(width)
    if min(rows, cols) < 1:
        raise InputError(f"{node.where}: its {height}×{width} input is too small, and the map shrinks to nothing.")
    if max(rows, cols) > MAX_MAP_SIDE:
        raise InputError(f"{node.where}: its map would be {rows}×{cols}; the limit is {MAX_MAP_SIDE} a side.")
    if max(rows * node.layer.rows.taps(height), cols * node.layer.cols.taps(width)) > MAX_TABLE:
        raise InputError(f"{node.where}: its kernel is too large; outputs × taps may be {MAX_TABLE:,} along an axis.")
    return rows, cols


def _jumps(network: Network, axis: int, lengths: tuple[int, ...]) -> list[tuple[Fraction, int]]:
    """Each node's jump and period."""

    def step(i: int, inputs: list[tuple[Fraction, int]]) -> tuple[Fraction, int]:
        node = network.nodes[i]
        stride = node.layer.axes[axis].step(lengths[node.inputs[0]])
        # Paths disagree only when one was resized to fit another; the one with a whole jump sets the grid.
        jump = stride * min((jump for jump, _ in inputs), key=lambda jump: (jump.denominator, -jump))
        period = lcm(*(period for _, period in inputs))
        forgiving = stride == 1 or isinstance(node.layer, Polyphase) or node.layer.axes[axis] == Bins(1)
        return jump, period if forgiving else lcm(period, jump.numerator)

    return list(network.flow((Fraction(1), 1), step))


def _spans(network: Network, axis: int, lengths: tuple[int, ...]) -> list[Floats]:
    """Each node's (first, last) rows. Padding counts, so maps are followed past their ends as far as taps go."""
    starts, stops = [0] * len(lengths), list(lengths)
    taps: dict[int, Floats] = {}
    work = 0
    for i, node in reversed(list(enumerate(network.nodes))[1:]):
        rule, n = node.layer.axes[axis], lengths[node.inputs[0]]
        start, stop = starts[i], stops[i]
        if node.layer.whole:
            continue
        if not node.layer.pointwise:
            work += (stop - start) * rule.taps(n)
            if work > MAX_SPAN_WORK:
                raise InputError(f"{node.where}: the field has grown too wide to follow, to {stop - start:,} cells.")
            taps[i] = rule.positions(np.arange(start, stop), n).T
            start, stop = (
                int(np.fmin.reduce(taps[i], None, initial=0)),
                int(np.fmax.reduce(taps[i], None, initial=0)) + 1,
            )
        for source in node.inputs:
            starts[source], stops[source] = min(starts[source], start), max(stops[source], stop)
    if stops[0] - starts[0] > MAX_SPAN_WORK:
        raise InputError(f"The field has grown too wide to follow, to {stops[0] - starts[0]:,} pixels.")

    def hull(spans: Floats) -> Floats:
        """Reduce (first or last, many, unit) over the many."""
        return np.stack([np.fmin.reduce(spans[0]), np.fmax.reduce(spans[1])])

    def real(i: int, spans: Floats) -> Floats:
        return spans[:, -starts[i] : lengths[i] - starts[i]]

    def step(i: int, inputs: list[Floats]) -> Floats:
        sources = network.nodes[i].inputs
        if network.nodes[i].layer.whole:
            return hull(real(sources[0], inputs[0])[:, :, None]).repeat(stops[i] - starts[i], axis=1)
        if i in taps:
            missing = np.isnan(taps[i])
            read = inputs[0][:, np.where(missing, 0, taps[i]).astype(int) - starts[sources[0]]]
            return hull(np.where(missing, np.nan, read))
        paths = [x[:, starts[i] - starts[s] : stops[i] - starts[s]] for s, x in zip(sources, inputs, strict=True)]
        return paths[0] if len(paths) == 1 else hull(np.stack(paths, axis=1))

    pixels = np.tile(np.arange(starts[0], stops[0], dtype=float), (2, 1))
    return [real(i, spans).copy() for i, spans in enumerate(network.flow(pixels, step))]
