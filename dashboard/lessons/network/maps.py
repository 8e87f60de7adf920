"""The network lesson's main figure: the stack, the flat panes and the sentences beside them."""

from dataclasses import dataclass
from itertools import groupby
from math import prod

import numpy as np

from core.geometry import Stage
from core.layers import Conv, Join, Pad, Pointwise
from core.network import Node, ancestors
from core.shift import Comparison, Motion, first_loss
from dashboard.frame.graph import Graph, Operation, Plane, graph, operation, planes, weighted_sum
from dashboard.frame.markup import Lookup, Tree, el, strong
from dashboard.frame.scene import BLANK, Cell, Map, Scale, Scene, Side, Twin, signed
from dashboard.lessons.network.study import Geometry, Response, Study
from dashboard.lessons.pictures import PIXEL_SUMMARY, picture_pair, ring_around, twins
from dashboard.report.layers import along_axes, shift_cells, survival
from dashboard.report.words import count, direction, extent, steady
from data.samples.kernels import KERNELS

MOST_PLANES = 5
SPELLED_OUT_CELLS = 64 * 64
"""A map under the stack's other layers is sent for their arithmetic only up to this size."""


@dataclass(frozen=True, eq=False)
class Layers:
    """Those that the figure shows."""

    chosen: int
    names: dict[int, str]
    """The stack's maps, by node."""
    planes: list[Plane]
    summaries: dict[int, Tree]


def graph_of(study: Study) -> Graph:
    def spelled(node: Node) -> Operation | None:
        layer = node.layer
        if study.kernel and isinstance(layer, Conv) and layer.weights is not None:
            return weighted_sum(study.kernel.numerators, study.kernel.divisor)
        if isinstance(layer, Join):
            return Operation("sum") if layer.function is np.add else None
        return Operation(node.kind) if isinstance(layer, Pointwise) else operation(layer)

    valued = [] if study.without_values else study.weighted.nodes[1:]
    return graph(study.geometry.stages, {i: spelled(node) for i, node in enumerate(valued, 1)}, shade=True)


def layers_around(geometry: Geometry, chosen: int) -> Layers:
    stages = geometry.stages
    others = [i for i in _landmarks(geometry, chosen) if not (i < chosen and _only_pointwise(stages, i, chosen))]
    names = {i: f"layer-{stages[i].node.name}" for i in others} | {0: "original", chosen: "original-output"}
    return Layers(chosen, names, planes(stages, names), {i: _summary(geometry, i) for i in names})


def maps_scene(study: Study, tables: Graph, layers: Layers, response: Response, grey: Scale) -> Scene:
    stages, reading, chosen = study.geometry.stages, study.geometry.survey.reading, layers.chosen
    maps = picture_pair(response.pixels, grey, ring_around(stages, 0), PIXEL_SUMMARY, "input")
    maps |= _layer_maps(study, layers, response.moves, grey)
    slots: dict[str, Tree] = {
        "verdict": _verdict(study.geometry, response.moves, chosen),
        "weights": study.without_values or _weights(study),
    }
    notice = reading.stopped and f"Only the layers before this one are shown. {reading.stopped}"
    start = Cell("original-output", *stages[chosen].centre)
    network, stage = study.geometry.network, stages[chosen]
    facts = {
        "r": along_axes(network, stage.r),
        "jump": along_axes(network, stage.jump),
        "pixels": study.geometry.pixels[chosen],
    }
    return Scene(layers.summaries[chosen], maps, start, tables, layers.planes, slots, notice=notice, facts=facts)


def _layer_maps(study: Study, layers: Layers, moves: list[Motion], grey: Scale) -> dict[str, Map]:
    """The chosen layer for both pictures, the stack's other layers, and the maps that their arithmetic reads."""
    stages, chosen = study.geometry.stages, layers.chosen

    def one(index: int, side: Side, twin: Twin | None = None) -> Map:
        move, name = moves[index], stages[index].node.name
        values, scale = (getattr(move, side), _scale(move, grey)) if isinstance(move, Comparison) else (None, BLANK)
        label = f"{side.capitalize()} {name}" if index == chosen else name
        return Map(label, values, scale, move.stage.size, side, index, name, twin, summary=layers.summaries.get(index))

    to_original, to_shifted = twins(moves[chosen], "original-output", "shifted-output")
    maps = {name: one(index, "original") for index, name in layers.names.items() if index not in (0, chosen)}
    # With no twin, the same place is traced in both, so that the stack is never dark.
    maps["shifted-output"] = one(chosen, "shifted", to_original or Twin("original-output"))
    maps["original-output"] = one(chosen, "original", to_shifted or Twin("shifted-output"))
    if not study.without_values:
        under_chosen = set(stages[chosen].node.inputs)
        under_any = {i for top in layers.names for i in stages[top].node.inputs}
        small = {i for i in under_any if prod(stages[i].size) <= SPELLED_OUT_CELLS}
        maps |= {f"shifted-{i}": one(i, "shifted") for i in sorted(under_chosen - {0})}
        maps |= {f"original-{i}": one(i, "original") for i in sorted((under_chosen | small) - layers.names.keys())}
    return maps


def _scale(move: Comparison, grey: Scale) -> Scale:
    if move.original.min() < min(grey.low, -move.noise):
        return signed(move.original)
    return Scale("grey", grey.low, steady(max(float(move.original.max()), move.noise)) or 1)


def _landmarks(geometry: Geometry, chosen: int) -> list[int]:
    """The layers that the stack shows: all that do spatial work or, in a deep network, the last at each size.

    They lie on the way to the head that the chosen layer feeds.
    """
    stages, network = geometry.stages, geometry.network
    ways = (ancestors(network.nodes, [end]) for end in (network.last_map, *(head.node for head in network.heads)))
    way = next((way for way in ways if chosen in way), None) or ancestors(network.nodes, [network.last_map])
    layers = {i: stages[i].node.layer for i in way}
    found = [
        i for i, layer in layers.items() if isinstance(layer, Join) or not (layer.pointwise or isinstance(layer, Pad))
    ]
    last_at_each_size = [list(run)[-1] for _, run in groupby(found, lambda i: stages[i].size)]
    if len(found) > MOST_PLANES and len(last_at_each_size) > 2:
        found = last_at_each_size
    if len(found) > MOST_PLANES:
        found = [found[round(at)] for at in np.linspace(0, len(found) - 1, MOST_PLANES + 1)[1:]]
    return found


def _only_pointwise(stages: list[Stage], lower: int, upper: int) -> bool:
    """Whether `upper` is just `lower` with pointwise layers on top, so that one plane serves for both."""
    return all(
        stages[i].node.inputs == (i - 1,) and stages[i].node.layer.pointwise for i in range(lower + 1, upper + 1)
    )


def _summary(geometry: Geometry, index: int) -> Tree:
    network, stage = geometry.network, geometry.stages[index]
    spans_differ = any(np.ptp(last - first) != 0 for first, last in stage.spans)
    return el(
        "span",
        strong(f"r = {along_axes(network, stage.r)}"),
        " at the widest" if spans_differ else "",
        f" in {stage.node.name}, with jump {along_axes(network, stage.jump)}. This unit reads ",
        strong(Lookup("pixels", count(geometry.pixels[index], "pixel"))),
        ".",
    )


def _verdict(geometry: Geometry, moves: list[Motion], chosen: int) -> str:
    move = moves[chosen]
    if not isinstance(move, Comparison):
        return survival(geometry.network, move, first_loss(geometry.network, moves, chosen))
    answer, change = shift_cells(move)
    question = f"Does {move.stage.node.name} follow a shift of {direction(move.by)}?"
    in_place = "" if np.isnan(move.change) else " of the map's own size"
    return f"{question} {answer.capitalize()}. Change in place: {change}{in_place}."


def _weights(study: Study) -> str:
    kernel, own = study.kernel, ""
    if kernel and kernel is not KERNELS["blur"]:
        own = f"; {extent(kernel.weights.shape)} convolutions use “{kernel.title}”"
    return f"Values are computed on one channel, with fixed binomial weights and no bias{own}. Branches are added up."
