"""The network lesson's table of layers."""

from contextlib import suppress

from core.budget import SECOND, Budget, OverBudget
from dashboard.frame.markup import Block, Choice, Table, Tree
from dashboard.frame.scene import Scene
from dashboard.lessons.network.study import Geometry, Response
from dashboard.report.layers import (
    GEOMETRY_HEADS,
    SHIFT_HEADS,
    flat_cells,
    geometry_cells,
    locality,
    parameter_total,
    recurrence,
    shift_cells,
    title,
)
from dashboard.report.tiling import Tiler
from dashboard.report.words import direction


def fixed_columns(geometry: Geometry) -> tuple[Block, ...]:
    """Those that no shift changes."""
    network = geometry.network
    rows: list[list[Tree]] = [
        [Choice({"layer": stage.node.name}, [title(stage.node)]), *geometry_cells(network, stage, pixels)]
        for stage, pixels in zip(geometry.stages[1:], geometry.pixels[1:], strict=True)
    ]
    rows += [[title(node), *flat_cells(node)] for node in network.flat]
    return tuple(map(Block, zip(*rows, strict=True)))


def tiler_of(geometry: Geometry) -> Tiler | None:
    with suppress(OverBudget):
        return Tiler.of(geometry.survey, Budget(SECOND))
    return None


def tiling_sentence(tiler: Tiler | None, layer: str) -> str:
    with suppress(OverBudget):
        if tiler and (chosen := tiler.survey.network.find(layer)):
            return tiler.up_to([chosen], Budget(SECOND)).sentence()
    return "To find how this network can be tiled, use the command `shiftlens tile`."


def table_summary(geometry: Geometry, chosen: int, tiler: Tiler | None) -> str:
    network = geometry.network
    sentences = (
        recurrence(geometry.stages, chosen, network.line_shaped),
        locality(network, geometry.local, chosen),
        parameter_total(network),
        tiling_sentence(tiler, network.nodes[chosen].name),
    )
    return " ".join(filter(None, sentences))


def table_scene(summary: str, fixed: tuple[Block, ...], response: Response) -> Scene:
    """The flat layers, which come last, have nothing in the shift's columns."""
    moving = map(Block, zip(*map(shift_cells, response.moves[1:]), strict=True))
    caption = f"Every layer, with the picture moved {direction(response.pixels.by)}"
    table = Table(caption, ["Layer", *GEOMETRY_HEADS, *SHIFT_HEADS], [*fixed, *moving], "layers")
    return Scene(summary, slots={"table": table})
