"""The parts of the network lesson's frame: its maps, its table and its sentences."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, product
from math import prod

import numpy as np

from core.base import Pair
from core.budget import SECOND, Budget, OverBudget
from core.geometry import Stage
from core.layers import Conv, Join, Pad, Pointwise
from core.network import Network, Node, ancestors
from core.shift import Comparison, Motion, first_loss, pay_to_compare
from dashboard.frame import Frame, Scale, graph, map_parts, operation, planes, signed, twin, weighted_sum
from dashboard.lessons.common import twin_tables
from dashboard.markup import Tree, choose, el, slot, strong, table
from dashboard.report import (
    GEOMETRY_HEADS,
    SHIFT_HEADS,
    along_axes,
    flat_cells,
    geometry_cells,
    locality,
    parameter_total,
    recurrence,
    shift_cells,
    survival,
    title,
)
from dashboard.words import count, direction
from data.samples.kernels import Kernel

MAX_MAP_CELLS, MAX_MAP_SIDE = 1024**2, 2**14
MAX_TRACED_CELLS = 50_000_000
MAX_TABLE_ENTRIES = 2_000_000
MAX_VALUED_CELLS, MAX_VALUED_TAPS = 5_000_000, 50_000_000
MOST_REMARKS = 4
MOST_PLANES = 5
SPELLED_OUT_CELLS = 64 * 64
"""A map under the stack's other layers is sent for their arithmetic only up to this size."""


@dataclass(frozen=True)
class Study:
    """A network at one input size."""

    network: Network
    stages: list[Stage]
    pixels: list[int]
    local: list[Pair]
    without_values: str | None = None
    """Why the page shows geometry alone, if it does."""

    def graph(self, kernel: Kernel | None) -> object:
        def spelled(node: Node) -> object:
            layer = node.layer
            if kernel and isinstance(layer, Conv) and layer.weights is not None:
                return weighted_sum(kernel.numerators, kernel.divisor)
            if isinstance(layer, Join):
                return {"name": "sum"} if layer.function is np.add else None
            return {"name": node.kind} if isinstance(layer, Pointwise) else operation(layer)

        valued = [] if self.without_values else self.network.nodes[1:]
        return graph(self.stages, {i: spelled(node) for i, node in enumerate(valued, 1)}, shade=True)

    def landmarks(self, chosen: int) -> list[int]:
        """The layers that the stack shows: all that do spatial work or, in a deep network, the last at each size.

        They lie on the way to the head that the chosen layer feeds.
        """
        stages, network = self.stages, self.network
        ways = (ancestors(network.nodes, [end]) for end in (network.last_map, *(head.node for head in network.heads)))
        way = next((way for way in ways if chosen in way), None) or ancestors(network.nodes, [network.last_map])
        layers = {i: stages[i].node.layer for i in way}
        found = [
            i
            for i, layer in layers.items()
            if isinstance(layer, Join) or not (layer.pointwise or isinstance(layer, Pad))
        ]
        last_at_each_size = [list(run)[-1] for _, run in groupby(found, lambda i: stages[i].size)]
        if len(found) > MOST_PLANES and len(last_at_each_size) > 2:
            found = last_at_each_size
        if len(found) > MOST_PLANES:
            found = [found[round(at)] for at in np.linspace(0, len(found) - 1, MOST_PLANES + 1)[1:]]
        return found

    def summary(self, index: int) -> Tree:
        stage = self.stages[index]
        return el(
            "span",
            strong(f"r = {along_axes(self.network, stage.r)}"),
            " at the widest" * any(np.ptp(last - first) != 0 for first, last in stage.spans),
            f" in {stage.node.name}, with jump {along_axes(self.network, stage.jump)}. This unit reads ",
            el("strong", slot("pixels", count(self.pixels[index], "pixel"))),
            ".",
        )


def layer_maps(study: Study, moves: Sequence[Motion], chosen: int, grey: Scale) -> Frame:
    """The chosen layer for both pictures, the stack's other layers, and the maps that their arithmetic reads."""
    stages, names = study.stages, {0: "original", chosen: "original-output"}
    others = [i for i in study.landmarks(chosen) if not (i < chosen and _only_pointwise(stages, i, chosen))]
    shown = {i: f"layer-{stages[i].node.name}" for i in others} | names

    def one(name: str, index: int, side: str, label: str, **details: object) -> Frame:
        move = moves[index]
        details |= {"side": side, "node": index, "short": stages[index].node.name, "summary": study.summary(index)}
        if not isinstance(move, Comparison):
            return map_parts(name, label, move.stage.size, ("blank", 0, 1), **details)
        low, high = float(move.original.min()), float(move.original.max())
        scale = (
            signed(move.original) if low < min(grey[1], -move.noise) else ("grey", grey[1], max(high, move.noise) or 1)
        )
        return map_parts(name, label, getattr(move, side), scale, **details)

    frame: Frame = {"planes": planes(stages, shown), "start:maps": ("original-output", *stages[chosen].centre)}
    twins = twin_tables(moves[chosen], "original-output", "shifted-output")
    for side, other, paired in zip(("shifted", "original"), ("original", "shifted"), twins, strict=True):
        label = f"{side.capitalize()} {stages[chosen].node.name}"
        # With no twin, the same place is traced in both, so that the stack is never dark.
        frame |= one(f"{side}-output", chosen, side, label, twin=paired or twin(f"{other}-output"))
    for index, name in shown.items():
        if index not in names:
            frame |= one(name, index, "original", stages[index].node.name)
    if not study.without_values:
        small = (i for top in shown for i in stages[top].node.inputs if prod(stages[i].size) <= SPELLED_OUT_CELLS)
        read = {*product(("shifted", "original"), stages[chosen].node.inputs), *product(("original",), small)}
        for side, index in sorted(read):
            if index and (side == "shifted" or index not in shown):
                frame |= one(f"{side}-{index}", index, side, stages[index].node.name)
    return frame


def _only_pointwise(stages: list[Stage], lower: int, upper: int) -> bool:
    """Whether `upper` is just `lower` with pointwise layers on top, so that one plane serves for both."""
    return all(
        stages[i].node.inputs == (i - 1,) and stages[i].node.layer.pointwise for i in range(lower + 1, upper + 1)
    )


def layer_table(study: Study, moves: Sequence[Motion], chosen: int) -> Frame:
    network = study.network

    def row(name: Tree, cells: list[str]) -> Tree:
        return el("tr", el("th", name, scope="row"), *(el("td", cell) for cell in cells))

    rows = [
        row(
            choose({"layer": stage.node.name}, title(stage.node)),
            [*geometry_cells(network, stage, pixels), *shift_cells(move)],
        )
        for stage, pixels, move in list(zip(study.stages, study.pixels, moves, strict=True))[1:]
    ]
    rows += [row(title(node), [*flat_cells(node), "", ""]) for node in network.flat]
    sentences = (
        recurrence(study.stages, chosen, network.line_shaped),
        locality(network, study.local, chosen),
        parameter_total(network),
    )
    return {
        "table": table("Every layer of the network", ["Layer", *GEOMETRY_HEADS, *SHIFT_HEADS], rows, ".layers"),
        "summary:table": " ".join(filter(None, sentences)),
    }


def verdict(study: Study, moves: list[Motion], chosen: int) -> str:
    move = moves[chosen]
    if not isinstance(move, Comparison):
        return survival(study.network, move, first_loss(study.network, moves, chosen))
    answer, change = shift_cells(move)
    question = f"Does {move.stage.node.name} follow a shift of {direction(move.by)}?"
    return f"{question} {answer.capitalize()}. Change in place: {change}."


def fits_a_browser(stages: list[Stage]) -> bool:
    """It is sent every layer's tables, and traces over every map."""
    cells = [prod(stage.size) for stage in stages]
    entries = sum(map(sum, _table_sizes(stages)))
    longest = max(max(stage.size) for stage in stages)
    return (
        longest <= MAX_MAP_SIDE
        and max(cells) <= MAX_MAP_CELLS
        and sum(cells) <= MAX_TRACED_CELLS
        and entries <= MAX_TABLE_ENTRIES
    )


def runs_promptly(study: Study) -> bool:
    """The page runs it again for every shift, and keeps every map."""
    try:
        pay_to_compare(study.network, study.stages, (1, 1), Budget(SECOND))
    except OverBudget:
        return False
    cells, taps = sum(prod(stage.size) for stage in study.stages), sum(map(prod, _table_sizes(study.stages)))
    return cells <= MAX_VALUED_CELLS and taps <= MAX_VALUED_TAPS


def _table_sizes(stages: list[Stage]) -> Iterator[list[int]]:
    """Each layer's outputs × taps, per axis."""
    for stage in stages[1:]:
        axes = zip(stage.node.layer.axes, stage.size, stages[stage.node.inputs[0]].size, strict=True)
        yield [outputs * axis.taps(inputs) for axis, outputs, inputs in axes]


def remarks(sentences: list[str]) -> Tree:
    left_out = len(sentences) - MOST_REMARKS
    shown = [*sentences[:MOST_REMARKS], f"And {left_out} more."] if left_out > 1 else sentences
    return el("div", *(el("p.notice.problem", sentence) for sentence in shown), role="status", data_readout="remarks")
