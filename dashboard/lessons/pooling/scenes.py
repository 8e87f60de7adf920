"""A picture or a row, pooled before and after a shift, with the reason for each output."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from core.axes import Window
from core.base import Ints, Mask, Pair
from core.geometry import Stage
from core.layers import AvgPool, BlurPool, Layer, MaxPool, blur_window
from core.network import Network
from core.shift import Comparison, compare
from dashboard.frame.graph import Graph, graph
from dashboard.frame.markup import el, strong
from dashboard.frame.scene import Cell, Map, Notes, Scale, Scene, Twin, steadily_rounded, telling_decimals
from dashboard.lessons.pictures import grey, lay_over, twins
from dashboard.report.words import direction, number
from data.readers.pictures import Picture
from data.samples.drawings import WORKED_ROW

ROW = Picture("row", np.array([WORKED_ROW]), white=max(WORKED_ROW))


@dataclass(frozen=True)
class Reasons:
    """Why an output rose, fell or held."""

    rose: str
    fell: str
    same_inputs: str
    other_inputs: str


REASONS = {
    "max": Reasons(
        "Changed: a larger value came into the window.",
        "Changed: the winner left the window.",
        "Unchanged: the window holds the same values.",
        "Unchanged: the winner stayed in the window, and nothing larger came in.",
    ),
    "average": Reasons(
        "Changed: what came in is brighter than what left.",
        "Changed: what came in is darker than what left.",
        "Unchanged: the window holds the same values.",
        "Unchanged: the pixels differ, but the differences cancel.",
    ),
    "blur": Reasons(
        "Changed: the maxima under the blur are larger on balance.",
        "Changed: the maxima under the blur are smaller on balance.",
        "Unchanged: the maxima under the blur are the same.",
        "Unchanged: the maxima under the blur differ, but the differences cancel.",
    ),
}
STAND_IN = "Unchanged: the winner left, but an equal value stands in for it."


@dataclass(frozen=True, eq=False)
class Pool:
    """One kind of pooling, laid over a picture."""

    picture: Picture
    mode: str
    network: Network
    stages: list[Stage]

    def compare(self, by: Pair, fill: str) -> list[Comparison]:
        return list(compare(self.network, self.stages, self.picture.values[None], by, fill))


def pool_over(picture: Picture, mode: str, cols: Window) -> Pool:
    rows = cols if picture.size[0] > 1 else Window()
    layers: list[Layer] = [(MaxPool if mode == "max" else AvgPool)(rows, cols)]
    if mode == "blur":
        blur = blur_window(3, cols.stride)
        layers = [MaxPool(Window(rows.size), Window(cols.size)), BlurPool(blur if rows == cols else rows, blur)]
    return Pool(picture, mode, *lay_over(picture.size, *layers))


def opening(pool: Pool) -> tuple[Graph, Cell]:
    """It opens on the output that a step to the right changes most, or on the largest."""
    outputs = pool.compare((0, 1), "edge")[-1]
    interest = abs(outputs.difference if outputs.changed.any() else outputs.original)[0]
    return graph(pool.stages), Cell("shifted-output", *divmod(int(interest.argmax()), len(interest[0])))


def maps_scene(pool: Pool, by: Pair, fill: str, tables: Graph, start: Cell) -> Scene:
    steps = pool.compare(by, fill)
    outputs, sizes = steps[-1], abs(steps[-1].difference[0])
    mean, largest = number(sizes.sum() / max(outputs.changed.sum(), 1), 2), number(sizes.max(), 3)
    summary = el(
        "span",
        strong(f"{outputs.changed.sum()} of {sizes.size}"),
        f" outputs changed when the picture moved {direction(by)}.",
        f" Their changes average about {mean}, and the largest is {largest}." if sizes.any() else "",
    )
    facts = {"changed": outputs.changed.sum(), "total": sizes.size, "mean": mean, "largest": largest}
    return Scene(summary, _maps(steps, pool.mode, grey(pool.picture), "", "image"), start, tables, facts=facts)


@lru_cache(maxsize=64)  # it holds nothing of any visitor's
def row_scene(mode: str, right: int, fill: str) -> Scene:
    pool = pool_over(ROW, mode, Window(2, 2))
    steps = pool.compare((0, right), fill)
    before, after = (
        f"[{', '.join(map(number, row.ravel().tolist()))}]" for row in (steps[-1].original, steps[-1].shifted)
    )
    summary = el("span", f"The row pools to {before}. Moved {direction((0, right))}, it pools to ", strong(after), ".")
    maps = _maps(steps, mode, grey(ROW), "row-", "row")
    return Scene(
        summary, maps, Cell("row-shifted-output", 0, 1), graph(pool.stages), facts={"before": before, "after": after}
    )


def _maps(steps: list[Comparison], mode: str, scale: Scale, prefix: str, noun: str) -> dict[str, Map]:
    """Every map of one figure. With blur, the maxima between picture and output have no pane."""
    pixels, outputs, last = steps[0], steps[-1], len(steps) - 1
    original, shifted, layer = f"{prefix}original", f"{prefix}shifted", outputs.stage.node.layer
    to_original, to_shifted = twins(pixels, original, shifted)
    old_winners = new_winners = None
    if isinstance(layer, MaxPool):
        old_winners, new_winners = layer.winners(pixels.original)[0], layer.winners(pixels.shifted)[0]
    notes = _notes(steps, REASONS[mode], old_winners)
    decimals = telling_decimals(outputs.original[0][outputs.changed], outputs.shifted[0][outputs.changed])
    change = steadily_rounded(abs(outputs.difference[0]) / (scale.high - scale.low), 2)
    maps = {
        shifted: Map(f"Shifted {noun}", pixels.shifted, scale, side="shifted", twin=to_original, decimals=decimals),
        original: Map(f"Original {noun}", pixels.original, scale, twin=to_shifted, decimals=decimals),
        f"{shifted}-output": Map(
            "Shifted, pooled", outputs.shifted, scale, side="shifted", node=last, twin=Twin(f"{original}-output"),
            notes=notes, winners=new_winners, changed=outputs.changed, change=change, decimals=decimals,
        ),
        f"{original}-output": Map(
            "Original, pooled", outputs.original, scale, node=last, twin=Twin(f"{shifted}-output"),
            notes=notes, winners=old_winners, decimals=decimals,
        ),
    }  # fmt: skip
    if mode == "blur":
        maps[f"{shifted}-maxima"] = Map("the maxima", steps[1].shifted, scale, side="shifted", node=1)
        maps[f"{original}-maxima"] = Map("the maxima", steps[1].original, scale, node=1)
    return maps


def _notes(steps: list[Comparison], reasons: Reasons, winners: Ints | None) -> Notes:
    *_, inputs, outputs = steps
    layer, difference = outputs.stage.node.layer, outputs.difference[0]
    same: Mask = np.asarray(~layer.patches(inputs.difference).any(axis=(0, 1, 2)))
    cases = [(difference > 0, reasons.rose), (difference < 0, reasons.fell), (same, reasons.same_inputs)]
    origins = steps[0].twins  # per axis, where each shifted pixel came from
    if winners is not None and origins is not None:
        won_row, won_col = np.divmod(winners, steps[0].stage.size[1])
        rows, cols = (
            came_from[axis.table(len(came_from))] for came_from, axis in zip(origins, layer.axes, strict=True)
        )
        stayed = (rows[:, None] == won_row[..., None]).any(axis=2) & (cols[None] == won_col[..., None]).any(axis=2)
        cases.append((~stayed, STAND_IN))
    return Notes.where(*cases, otherwise=reasons.other_inputs)
