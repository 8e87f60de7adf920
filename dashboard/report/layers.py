"""What there is to say about each layer of a network, on the page and on the command line."""

import math
from collections.abc import Sequence

from core.axes import Window
from core.base import Pair
from core.geometry import Stage, first_global
from core.network import Network, Node
from core.shift import Comparison, Motion
from dashboard.report.words import count, direction, extent, per_axis, ratio

GEOMETRY_HEADS = ["Map", "Jump", "r", "Pixels read", "Parameters"]
SHIFT_HEADS = ["Moves with the shift?", "Change in place"]
CAUSES = {"stride": "a stride", "border": "the border", "grid": "the resampling grid", "weights": "a weight per place"}


def title(node: Node) -> str:
    return f"{node.name} ({node.alias})" if node.alias else node.name


def called(node: Node) -> str:
    """In a sentence, where the bare number that `nn.Sequential` gives a layer would read as an amount."""
    return f"layer {node.name}" if node.name[0].isdigit() else node.name


def along_axes(network: Network, values: Sequence[object]) -> str:
    """A value for rows and one for columns. A 1-D network has only the second."""
    return per_axis(values[1:] if network.line_shaped else values)


def map_shape(network: Network, stage: Stage) -> str:
    """C×H×W, or H×W if the input's channels are not known either."""
    if stage.node.channels is None and network.nodes[0].channels is None:
        return extent(stage.size)
    return f"{stage.node.channels or '?'}×{extent(stage.size)}"


def geometry_cells(network: Network, stage: Stage, pixels: int) -> list[str]:
    jump, r = along_axes(network, stage.jump), along_axes(network, stage.r)
    return [map_shape(network, stage), jump, r, f"{pixels:,}", _parameters(stage.node)]


def flat_cells(node: Node) -> list[str]:
    return [f"{node.channels:,}" if node.channels else "?", "", "", "", _parameters(node)]


def _parameters(node: Node) -> str:
    return "?" if node.parameters is None else f"{node.parameters:,}"


def parameter_total(network: Network) -> str | None:
    counts = [node.parameters for node in (*network.nodes, *network.flat)]
    if None in counts or not any(counts):
        return None
    unused = ", ".join(network.unused[:4]) + (" and more" if len(network.unused) > 4 else "")
    aside = f" Not counted, since the output does not use them: {unused}." if unused else ""
    return f"These layers have {count(sum(filter(None, counts)), 'parameter')}.{aside}"


def locality(network: Network, local: list[Pair], index: int) -> str | None:
    source = first_global(network, index)
    if source is None or (source == index and not network.nodes[index].layer.whole):
        return None
    return (
        f"From {network.nodes[source].name} on, the field is global, so r grows with the input. "
        f"With squeeze-excite and whole-map norms left out, r = {along_axes(network, local[index])}."
    )


def shift_cells(motion: Motion) -> list[str]:
    if not isinstance(motion, Comparison):
        return [f"no, {CAUSES[motion.lost_to]} loses it" if motion.lost_to else "yes, except at the border", "–"]
    if motion.cause is None:
        verdict = "yes, exactly"
    elif math.isnan(motion.error):
        verdict = "nothing to compare"
    elif motion.cause == "border":
        verdict = f"yes, except at the border, which puts it off by {ratio(motion.error)}"
    else:
        verdict = f"no, {CAUSES[motion.cause]} puts it off by {ratio(motion.error)}"
    return [verdict, ratio(motion.change)]


def survivors(network: Network, stage: Stage) -> str:
    """Which shifts survive to this map."""
    down, across = stage.period
    if network.line_shaped or down == across:
        return f"{_multiples(across).capitalize()} to {stage.node.name}."
    return f"Up and down, {_multiples(down)} to {stage.node.name}; sideways, {_multiples(across)}."


def _multiples(period: int | None) -> str:
    if period is None:
        return "no shift survives"
    return "every shift survives" if period == 1 else f"only shifts by multiples of {period} px survive"


def survival(network: Network, motion: Motion, loss: Motion | None) -> str:
    """The verdict of geometry, which holds for any weights."""
    fate = f"is lost at {loss.stage.node.name}, to {CAUSES[loss.lost_to]}" if loss and loss.lost_to else "survives"
    return f"{survivors(network, motion.stage)} This one, {direction(motion.by)}, {fate}."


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
