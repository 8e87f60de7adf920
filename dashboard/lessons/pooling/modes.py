"""The figures that set the three kinds of pooling side by side."""

import numpy as np

from core.axes import Window
from core.base import Pair
from core.shift import shift
from dashboard.frame.graph import Graph
from dashboard.frame.markup import Block, Table, Tree, el, strong
from dashboard.frame.scene import Cell, Chart, Map, Scene, steadily_rounded
from dashboard.lessons.charts import levels_between
from dashboard.lessons.pictures import grey
from dashboard.lessons.pooling.scenes import Pool, pool_over
from dashboard.report.words import direction, number
from dashboard.state.pool import MODES
from data.readers.pictures import Picture

DIRECTIONS = {"Right": (0, 1), "Left": (0, -1), "Down": (1, 0), "Up": (-1, 0)}
NEAREST_REACH = 4
"""The curves run this far each way, and further only to follow the shift."""


def table_scene(picture: Picture, window: Window, fill: str) -> Scene:
    columns, facts = [Block(list(DIRECTIONS))], {}
    for mode in MODES:
        pool = pool_over(picture, mode, window)
        outputs = [pool.compare(by, fill)[-1] for by in DIRECTIONS.values()]
        sizes = [abs(each.difference[0][each.changed]) for each in outputs]
        columns.append(Block([_changes(len(each), each.sum()) for each in sizes]))
        facts[f"{mode}_range"] = f"{min(map(len, sizes))} to {max(map(len, sizes))}"
    table = Table("Changed outputs by direction and pooling", ["Shift", *MODES.values()], columns, "counts")
    summary = f"Each count is out of {outputs[0].changed.size} outputs, after a shift of one pixel."
    return Scene(summary, slots={"table": table}, facts=facts)


def _changes(changed: int, total: float) -> Tree:
    size = f" average change {number(total / changed, 2)}" if changed else ""
    return el("span", strong(str(changed)), " changed", el("small", size))


def curves_of(picture: Picture, window: Window, fill: str, down: int, reach: int) -> Chart:
    """Every output of every mode, at each shift sideways."""
    rights, scale = range(-reach, reach + 1), grey(picture)
    pictures = [shift(picture.values[None], (down, right), fill) for right in rights]
    curves = {}
    for mode, label in MODES.items():
        network = pool_over(picture, mode, window).network
        curves[label] = steadily_rounded(np.stack([network(each).ravel() for each in pictures], axis=1), scale.decimals)
    return Chart(
        "The traced output", "Shift to the right, in pixels", list(map(number, rights)), curves,
        levels_between(min(scale.low, 0), scale.high), first=-reach,
        picks=[{"right": str(right)} for right in rights], follows="curves-output",
    )  # fmt: skip


def curves_scene(pool: Pool, by: Pair, fill: str, tables: Graph, chart: Chart) -> Scene:
    """It opens on the output whose maximum jumps about most, and of those on the most central."""
    steps, scale = pool.compare(by, fill), grey(pool.picture)
    maps = {
        "curves-shifted": Map("Shifted image", steps[0].shifted, scale, side="shifted"),
        "curves-output": Map(
            f"{MODES[pool.mode]} pooled", steps[-1].shifted, scale, side="shifted", node=len(steps) - 1
        ),
    }
    if pool.mode == "blur":
        maps["curves-maxima"] = Map("the maxima", steps[1].shifted, scale, side="shifted", node=1)
    jumps = {mode: abs(np.diff(chart.curves[label])) for mode, label in MODES.items()}
    travel = jumps["max"].sum(axis=1).round(9).reshape(steps[-1].stage.size)
    candidates = np.argwhere(travel == travel.max())
    row, col = candidates[abs(candidates - steps[-1].stage.centre).sum(axis=1).argmin()].tolist()
    facts = {f"{mode}_jump": number(jump[row * len(travel[0]) + col].max(), 2) for mode, jump in jumps.items()}
    summary = el("span", "The picture has moved ", strong(direction(by)), ".")
    return Scene(summary, maps, Cell("curves-output", row, col), tables, charts={"curves": chart}, facts=facts)
