"""Pooling forgives some of a small shift, never all of it."""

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
from dashboard.frame.markup import (
    Block,
    Choice,
    Control,
    More,
    OwnPicture,
    Pane,
    ShiftPad,
    Slot,
    Summary,
    Table,
    Tree,
    UnitReadout,
    el,
    legend,
    strong,
)
from dashboard.frame.page import Figure, Step
from dashboard.frame.scene import Cell, Map, Notes, Scale, Scene, Twin
from dashboard.lessons.pictures import IMAGE_CONTROL, NEAR, SHIFT_PANES, PictureLesson, grey, lay_over, twins
from dashboard.report.words import direction, number
from dashboard.state import ImageState, PoolState, ShiftState, WindowState, adapted, fixed
from dashboard.state.pool import MODES
from data.readers.pictures import Picture
from data.samples.drawings import DRAWINGS, WORKED_ROW

DIRECTIONS = {"Right": (0, 1), "Left": (0, -1), "Down": (1, 0), "Up": (-1, 0)}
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


def _pool(picture: Picture, mode: str, cols: Window) -> Pool:
    rows = cols if picture.size[0] > 1 else Window()
    layers: list[Layer] = [(MaxPool if mode == "max" else AvgPool)(rows, cols)]
    if mode == "blur":
        blur = blur_window(3, cols.stride)
        layers = [MaxPool(Window(rows.size), Window(cols.size)), BlurPool(blur if rows == cols else rows, blur)]
    return Pool(picture, mode, *lay_over(picture.size, *layers))


def _opening(pool: Pool) -> tuple[Graph, Cell]:
    """It opens on the output that a step to the right changes most, or on the largest."""
    outputs = pool.compare((0, 1), "edge")[-1]
    interest = abs(outputs.difference if outputs.changed.any() else outputs.original)[0]
    return graph(pool.stages), Cell("shifted-output", *divmod(int(interest.argmax()), len(interest[0])))


def _maps_scene(pool: Pool, by: Pair, fill: str, tables: Graph, start: Cell) -> Scene:
    steps = pool.compare(by, fill)
    outputs, sizes = steps[-1], abs(steps[-1].difference[0])
    summary = el(
        "span",
        strong(f"{outputs.changed.sum()} of {sizes.size}"),
        f" outputs changed when the picture moved {direction(by)}",
        f", by {number(sizes[outputs.changed].mean(), 2)} on average." if sizes.any() else ".",
    )
    return Scene(summary, _maps(steps, pool.mode, grey(pool.picture), "", "image"), start, tables)


@lru_cache(maxsize=64)  # it holds nothing of any visitor's
def _row_scene(mode: str, right: int, fill: str) -> Scene:
    pool = _pool(ROW, mode, Window(2, 2))
    steps = pool.compare((0, right), fill)
    before, after = (
        f"[{', '.join(map(number, row.ravel().tolist()))}]" for row in (steps[-1].original, steps[-1].shifted)
    )
    summary = el("span", f"{before}, then ", strong(after), f" at {direction((0, right))}.")
    maps = _maps(steps, mode, grey(ROW), "row-", "row")
    return Scene(summary, maps, Cell("row-shifted-output", 0, 1), graph(pool.stages))


def _table_scene(picture: Picture, window: Window, fill: str) -> Scene:
    def cell(pool: Pool, by: Pair) -> Tree:
        outputs = pool.compare(by, fill)[-1]
        sizes = abs(outputs.difference[0][outputs.changed])
        mean = el("small", f" by {number(sizes.mean(), 2)}" if sizes.size else "")
        return Choice({"mode": pool.mode, "down": str(by[0]), "right": str(by[1])}, [strong(str(sizes.size)), mean])

    pools = [_pool(picture, mode, window) for mode in MODES]
    columns = [Block(list(DIRECTIONS)), *(Block([cell(pool, by) for by in DIRECTIONS.values()]) for pool in pools)]
    table = Table("Changed outputs by direction and pooling", ["Shift", *MODES.values()], columns, "counts")
    return Scene("How many outputs change, and by how much on average.", slots={"table": table})


def _maps(steps: list[Comparison], mode: str, scale: Scale, prefix: str, noun: str) -> dict[str, Map]:
    """Every map of one figure. With blur, the maxima between picture and output have no pane."""
    pixels, outputs, last = steps[0], steps[-1], len(steps) - 1
    original, shifted, layer = f"{prefix}original", f"{prefix}shifted", outputs.stage.node.layer
    to_original, to_shifted = twins(pixels, original, shifted)
    old_winners = new_winners = None
    if isinstance(layer, MaxPool):
        old_winners, new_winners = layer.winners(pixels.original)[0], layer.winners(pixels.shifted)[0]
    notes = _notes(steps, REASONS[mode], old_winners)
    maps = {
        shifted: Map(f"Shifted {noun}", pixels.shifted, scale, side="shifted", twin=to_original),
        original: Map(f"Original {noun}", pixels.original, scale, twin=to_shifted),
        f"{shifted}-output": Map(
            "Shifted, pooled", outputs.shifted, scale, side="shifted", node=last, twin=Twin(f"{original}-output"),
            notes=notes, winners=new_winners, changed=outputs.changed,
        ),
        f"{original}-output": Map(
            "Original, pooled", outputs.original, scale, node=last, twin=Twin(f"{shifted}-output"),
            notes=notes, winners=old_winners,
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


def _strip(side: str) -> Tree:
    return el("div.strip", Pane(f"row-{side}"), Pane(f"row-{side}-output"))


class Pooling(WindowState, PoolState, ShiftState, PictureLesson):
    slug = "pooling"
    title = "Pooling forgives a small shift, but only in part"
    intro = el(
        "p",
        "A duck that drifts one pixel is the same duck, so we would like outputs that stay put: ",
        strong("shift invariance"),
        ". Pooling keeps one number per window and is often said to provide it. The red outlines show where it does "
        "not.",
    )  # fmt: skip
    controls = (
        ShiftPad(),
        Control("mode"),
        IMAGE_CONTROL,
        Control("window"),
        Control("stride"),
        More([Control("fill"), Control("size"), OwnPicture()]),
    )
    figures = {
        "maps": Figure(
            "Pooling a picture and its shifted copy",
            el(
                "div",
                SHIFT_PANES,
                legend(unit="traced output", field="its window", winner="winner", changed="changed"),
                Summary(),
                UnitReadout(),
            ),
        ),
        "row": Figure(
            "One row, window 2, stride 2",
            el("div", _strip("original"), _strip("shifted"), Summary(), UnitReadout()),
            (ShiftPad(("right",)), Control("mode")),
        ),
        "table": Figure(
            "What a 1 px shift changes",
            el("div", Slot("table"), Summary()),
            (IMAGE_CONTROL, Control("window"), Control("stride")),
        ),
    }
    steps = (
        Step("The row, moved 1", "The 9 stays in its window and the 1 loses to the 4.", {"image": "row"}),
        Step(
            "Average it",
            "Now the 1 counts. The picture's windows take in a row of zeros, so they give half the strip's values.",
            {"image": "row", "mode": "average"},
        ),
        Step("The row, moved 2", "The 9 crosses into the next window and wins there.", {"image": "row", "right": "2"}),
        Step("The row, moved left", "This way a single pixel is enough.", {"image": "row", "right": "-1"}),
        Step(
            "The row, moved up",
            "It leaves its row of windows altogether.",
            {"image": "row", "right": "0", "down": "-1"},
        ),
        Step("The duck, with max", "Red appears only on the outline and the pond's edge."),
        Step("The duck, averaged", "Many more squares react. The table has every direction.", {"mode": "average"}),
        Step("A texture", "With detail in every window, max shields far fewer.", {"image": "texture"}),
        Step(
            "Blur, then sample", "More outputs change than with max, but by less.", {"image": "texture", "mode": "blur"}
        ),
    )
    notes = (
        (
            "When an output holds",
            "A maximum holds while its winner stays in the window and no larger value arrives. An average counts "
            "every pixel, so it holds only if what enters adds up to what leaves. Which case you get depends on "
            "where the picture happens to lie on the grid of windows, and a network has no say in that.",
        ),
        (
            "Blur before you sample",
            "Max pooling is a maximum at every pixel followed by skipping most of the results, and the skipping is "
            "what makes it jumpy. Richard Zhang (“Making Convolutional Networks Shift-Invariant Again”, 2019) puts a "
            "small blur between the two. Stacking pools adds tolerance too, yet real classifiers still flip on one "
            "pixel.",
        ),
    )

    size = adapted(ImageState.param.size, default=16)
    window = adapted(WindowState.param.window, default=2, bounds=(1, 4))
    stride = adapted(WindowState.param.stride, default=2)
    dilation = fixed(WindowState.param.dilation)
    padding = fixed(WindowState.param.padding)

    def live(self) -> dict[str, list[str]]:
        return {"image": list(DRAWINGS), "mode": list(MODES), "down": NEAR, "right": NEAR}

    def draw(self) -> dict[str, Scene]:
        picture, window = self.picture(), Window(self.window, self.stride)
        pool = self.recall(_pool, picture, self.mode, window)
        return {
            "maps": self.recall(_maps_scene, pool, self.by, self.fill, *self.recall(_opening, pool)),
            "row": _row_scene(self.mode, self.right, self.fill),
            "table": self.recall(_table_scene, picture, window, self.fill),
        }
