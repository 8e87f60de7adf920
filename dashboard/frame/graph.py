"""The tables that the browser follows from map to map. It has no formula for sizes, strides or padding."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from core.axes import NOTHING, Axis, Window
from core.base import Floats, Ints, Pair
from core.geometry import Stage
from core.layers import AvgPool, Conv, Layer, MaxPool, binomial
from core.pause import pause
from dashboard.frame.wire import LOCAL, Part

MOST_SPELLED_TAPS = 121
MOST_SIDE_TAPS = 16


@dataclass(frozen=True, eq=False)
class Taps:
    """Along one axis."""

    count: int
    """For each unit."""
    reads: Ints
    """Unit by unit, the cell that each tap reads, or -1."""
    padding: dict[str, int]
    """By index into `reads`, where the taps on padding land. Any other that reads nothing does not exist."""


@dataclass(frozen=True, eq=False)
class Operation:
    """How the readout spells out a layer."""

    name: str
    weights: Floats | None = None
    ignores_padding: bool = False


@dataclass(frozen=True, eq=False)
class Node:
    shape: Pair
    inputs: tuple[int, ...]
    whole: bool
    spans: tuple[Floats, Floats]
    """Per axis, every unit's first pixel and then every unit's last; NaN where it has no taps."""
    axes: tuple[Taps, Taps] | None
    """None if each unit reads its own place, or the `whole` input."""
    operation: Operation | None


@dataclass(frozen=True, eq=False)
class Graph(Part):
    nodes: Sequence[Node]
    shade: bool
    """Whether a cell is lit more strongly the more paths reach it."""
    stages: list[Stage] = field(metadata=LOCAL)


@dataclass(frozen=True, eq=False)
class Plane(Part):
    map: str
    taps: Taps | None = None
    """Along its row and down to the plane below, where a short plain chain leads there."""


def graph(stages: list[Stage], operations: Mapping[int, Operation | None] | None = None, shade: bool = False) -> Graph:
    """Unless `operations` are given by node, each layer is spelled out with its usual weights."""
    nodes = []
    for i, stage in enumerate(stages):
        pause()
        layer, inputs, axes = stage.node.layer, stage.node.inputs, None
        if not (layer.pointwise or layer.whole):
            height, width = stages[inputs[0]].size
            axes = _taps((layer.rows, height)), _taps((layer.cols, width))
        spelled = operation(layer) if operations is None else operations.get(i)
        nodes.append(Node(stage.size, inputs, layer.whole, stage.spans, axes, spelled))
    return Graph(nodes, shade, stages)


def _taps(*steps: tuple[Axis, int]) -> Taps:
    """Tables composed, from the top down, each with the length of its input."""
    table: Ints = np.arange(steps[0][0].length(steps[0][1]))
    units = len(table)
    for axis, n in steps:
        real = (table >= 0)[:, None]
        at = np.where(real, axis.positions(table, n), np.nan).ravel()
        if isinstance(axis, Window) and axis.ceil:  # its last window may hang over the padding too
            at[at >= n + axis.padding(n)[1]] = np.nan
        table = np.where(real, axis.table(n)[table], NOTHING).ravel()
    outside = np.flatnonzero((table < 0) & ~np.isnan(at))
    return Taps(len(table) // units, table, {str(i): int(at[i]) for i in outside})


def planes(stages: list[Stage], names: Mapping[int, str]) -> list[Plane]:
    """The stack of these maps, given by node."""
    found = [Plane(names[0])]
    for lower, upper in pairwise(sorted(names)):
        steps, node = [], upper
        while node > lower and len(inputs := stages[node].node.inputs) == 1 and not stages[node].node.layer.whole:
            if not stages[node].node.layer.pointwise:
                steps.append((stages[node].node.layer.cols, stages[inputs[0]].size[1]))
            node = inputs[0]
        direct = node == lower and math.prod(axis.taps(n) for axis, n in steps) <= MOST_SIDE_TAPS
        steps = steps or [(Window(), stages[lower].size[1])]
        found.append(Plane(names[upper], _taps(*steps) if direct else None))
    return found


def weighted_sum(weights: Floats, divisor: int = 1) -> Operation:
    return Operation(f"sum ÷ {divisor}" if divisor > 1 else "sum", weights)


def operation(layer: Layer) -> Operation | None:
    """None unless one rule holds for all the layer's units."""
    rows, cols = (axis.taps(1) for axis in layer.axes)
    overhangs = any(not isinstance(axis, Window) or axis.ceil for axis in layer.axes)
    match layer:
        case Conv(weights=None) if rows * cols <= MOST_SPELLED_TAPS:
            divisor = 2 ** (rows + cols - 2)
            return weighted_sum(binomial(rows, cols) * divisor, divisor)
        case Conv(weights=np.ndarray() as weights, bias=None) if weights.ndim == 2:
            return weighted_sum(weights)
        case AvgPool() if layer.divisor or (layer.count_padding and not overhangs):
            return Operation(f"sum ÷ {layer.divisor or rows * cols}")
        case AvgPool():
            return Operation("average", ignores_padding=not layer.count_padding)
        case MaxPool():
            return Operation("max", ignores_padding=True)
    return None
