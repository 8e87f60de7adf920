"""What there is to say about each layer of a network, on the page and on the command line."""

import math

from core.axes import Window
from core.field import fields
from core.geometry import Stage
from core.network import Network
from core.shift import Comparison, Motion
from dashboard.words import extent, per_axis, ratio

GEOMETRY_HEADS = ["Map", "Jump", "r", "Pixels read"]
SHIFT_HEADS = ["Moves with the shift?", "Change in place"]


def pixels_read(network: Network, stages: list[Stage]) -> list[int]:
    """By the centre unit of each map."""
    return [seen.count(stage.centre) for stage, seen in zip(stages, fields(network, stages[0].size), strict=True)]


def geometry_cells(stage: Stage, pixels: int, line_shaped: bool) -> list[str]:
    jump, r = (values[line_shaped:] for values in (stage.jump, stage.r))
    return [extent(stage.size), per_axis(jump), per_axis(r), f"{pixels:,}"]


def shift_cells(motion: Motion) -> list[str]:
    if not isinstance(motion, Comparison):
        return ["yes, but for the border" if motion.survives else "no, a stride loses it", "–"]
    if motion.cause is None:
        verdict = "yes, exactly"
    elif math.isnan(motion.error):
        verdict = "nothing to compare"
    else:
        verdict = f"no, the {motion.cause} puts it off by {ratio(motion.error)}"
    return [verdict, ratio(motion.change)]


def recurrence(stages: list[Stage], index: int, line_shaped: bool) -> str:
    """How this layer's r and jump follow from its inputs'. A formula is given only where it holds."""
    asked = stage = stages[index]
    while len(stage.node.inputs) == 1 and stage.node.layer.pointwise:
        stage = stages[stage.node.inputs[0]]
    lead = "" if stage is asked else f"{asked.node.name} keeps the r and jump of "
    if not stage.node.inputs:
        return f"{lead}the input: r = 1; jump = 1."
    layer, inputs = stage.node.layer, [stages[i] for i in stage.node.inputs]

    def along(axis: int) -> str:
        r, jump, rule = stage.r[axis], stage.jump[axis], layer.axes[axis]
        before = [source.r[axis] for source in inputs]
        if layer.whole:
            return f"every unit depends on the whole map below, which spans r = {r} with its padding; jump = {jump}"
        if len(inputs) > 1 and r == max(before):
            return f"paths join, so r = max({', '.join(map(str, before))}) = {r}; jump = {jump}"
        step = inputs[0].jump[axis]
        if len(inputs) == 1 and isinstance(rule, Window) and r == before[0] + (rule.span - 1) * step:
            return (
                f"r = r′ + d(k − 1) × jump′ = {before[0]} + {rule.dilation} × ({rule.size} − 1) × {step} = {r}; "
                f"jump = jump′ × stride = {step} × {rule.stride} = {jump}"
            )
        return f"r = {r}, the widest span found by following each unit's taps; jump = {jump}"

    rows, cols = along(0), along(1)
    return (
        f"{lead}{stage.node.name}: {cols}."
        if line_shaped or rows == cols
        else f"{lead}{stage.node.name}, rows: {rows}. Columns: {cols}."
    )
