"""A frame: everything that the browser shows for one state, as named parts of plain data.

`map:NAME` and `values:NAME` describe a map, `graph:FIGURE` holds the tables that link a figure's maps,
`start:FIGURE` is the cell traced at first, and `summary:FIGURE` is its result. Other parts are trees.
"""

import math
from collections.abc import Iterable, Mapping
from itertools import pairwise
from typing import Any

import numpy as np
import orjson

from core.axes import NOTHING, Axis, Window
from core.base import Floats, Ints, Mask, Pair
from core.geometry import Stage
from core.layers import AvgPool, Conv, Layer, MaxPool, binomial

Frame = dict[str, Any]
Scale = tuple[str, float, float]
"""A name in `palette.SCALES`, and the values at its two ends."""


def json_bytes(value: object) -> bytes:
    return orjson.dumps(value, default=np.ndarray.tolist, option=orjson.OPT_SERIALIZE_NUMPY)


def dumps(value: object) -> str:
    return json_bytes(value).decode()


def encode(frame: Frame) -> dict[str, str]:
    """Each part as JSON, so that equal parts are sent or stored once."""
    return {name: dumps(value) for name, value in frame.items()}


def signed(values: Floats) -> Scale:
    limit = float(abs(values).max().round(12)) or 1.0
    return "signed", -limit, limit


def rounded(values: Floats, scale: Scale) -> Floats:
    """As they are shown: to four decimals, or as suits a scale that is very small or very large."""
    power = math.floor(math.log10(max(abs(scale[1]), abs(scale[2])) or 1))
    return np.asarray(values.round(min(max(4, 3 - power), max(0, 6 - power), 300)).ravel() + 0.0)


def map_parts(name: str, label: str, values: Floats | Pair, scale: Scale, **details: object) -> Frame:
    """One map, or only the shape of one. `details` are listed in docs/architecture.md."""
    shape, cells = (values, None) if isinstance(values, tuple) else (values.shape[-2:], rounded(values, scale))
    about = {
        "label": label,
        "shape": shape,
        "scale": scale,
        "figure": "maps",
        "side": "original",
        "node": 0,
    }
    return {f"map:{name}": about | details, f"values:{name}": cells}


def letters(otherwise: str, **masks: Mask) -> str:
    """A letter per cell: that of the first mask which holds it."""
    codes = np.select([mask.ravel() for mask in masks.values()], [ord(letter) for letter in masks], ord(otherwise))
    return codes.astype(np.uint8).tobytes().decode()


def twin(name: str, tables: Iterable[Ints] | None = None) -> dict[str, object]:
    """Pairs cells with those of map `name`, by a table per axis or else place for place."""
    return {"map": name, "tables": tables and list(tables)}


def graph(stages: list[Stage], operations: Mapping[int, object], shade: bool = False) -> dict[str, object]:
    """The tables that the browser follows. With `shade` it weighs each cell by the paths that reach it."""
    nodes = []
    for i, stage in enumerate(stages):
        layer, inputs = stage.node.layer, stage.node.inputs
        node = {"shape": stage.size, "inputs": inputs, "whole": layer.whole, "spans": stage.spans}
        if not (layer.pointwise or layer.whole):
            node["axes"] = list(map(_axis, zip(layer.axes, stages[inputs[0]].size, strict=True)))
        nodes.append(node | {"operation": operations.get(i)})
    return {"nodes": nodes, "shade": shade}


def _axis(*steps: tuple[Axis, int]) -> dict[str, object]:
    """Tables composed, from the top down, each with the length of its input.

    `reads` is the table; `padding` says where the taps that read nothing land, if they land anywhere.
    """
    table: Ints = np.arange(steps[0][0].length(steps[0][1]))
    units = len(table)
    for axis, n in steps:
        real = (table >= 0)[:, None]
        at = np.where(real, axis.positions(table, n), np.nan).ravel()
        table = np.where(real, axis.table(n)[table], NOTHING).ravel()
    outside = np.flatnonzero((table < 0) & ~np.isnan(at))
    return {"taps": len(table) // units, "reads": table, "padding": {str(i): int(at[i]) for i in outside}}


def planes(stages: list[Stage], names: Mapping[int, str]) -> list[dict[str, object]]:
    """The maps of the stack, by node. Where a short plain chain leads down to the next, `axis` has its taps."""
    found: list[dict[str, object]] = [{"map": names[0]}]
    for lower, upper in pairwise(sorted(names)):
        steps, node = [], upper
        while node > lower and len(inputs := stages[node].node.inputs) == 1 and not stages[node].node.layer.whole:
            if not stages[node].node.layer.pointwise:
                steps.append((stages[node].node.layer.cols, stages[inputs[0]].size[1]))
            node = inputs[0]
        direct = node == lower and math.prod(axis.taps(n) for axis, n in steps) <= 16
        found.append(
            {"map": names[upper], "axis": _axis(*steps or [(Window(), stages[lower].size[1])]) if direct else None}
        )
    return found


def weighted_sum(weights: Floats, divisor: int = 1) -> dict[str, object]:
    """How the readout spells out a convolution."""
    return {"name": f"sum ÷ {divisor}" if divisor > 1 else "sum", "weights": weights.ravel()}


def operation(layer: Layer) -> dict[str, object] | None:
    """How the readout spells out a layer with the usual weights, if one rule holds for all its units."""
    rows, cols = (axis.taps(1) for axis in layer.axes)
    overhangs = any(not isinstance(axis, Window) or axis.ceil for axis in layer.axes)
    match layer:
        case Conv():
            divisor = 2 ** (rows + cols - 2)
            return weighted_sum(binomial(rows, cols) * divisor, divisor) if rows * cols <= 121 else None
        case AvgPool(count_padding=True) if not overhangs:
            return {"name": f"sum ÷ {layer.divisor or rows * cols}"}
        case AvgPool():
            return {"name": "average"}
        case MaxPool():
            return {"name": "max", "ignores_padding": True}
    return None
