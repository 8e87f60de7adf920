"""Pooling forgives some of a small shift, never all of it."""

import numpy as np
import param

from core.axes import Window
from core.base import Ints, Mask, Pair
from core.geometry import Stage, lay_out
from core.layers import AvgPool, BlurPool, Layer, MaxPool, blur_window
from core.network import Network
from core.shift import Comparison, compare
from dashboard.frame import Frame, Scale, graph, letters, map_parts, operation, twin
from dashboard.lesson import Figure, Step, remembered
from dashboard.lessons.common import (
    IMAGE_CONTROL,
    NEAR,
    OWN_PICTURE,
    SHIFT_CONTROL,
    SHIFT_PANES,
    SIDES,
    ShiftLesson,
    twin_tables,
)
from dashboard.markup import Tree, choose, control, el, legend, more, part, readout, strong, table
from dashboard.words import direction, number
from data.samples.drawings import DRAWINGS, WORKED_ROW

MODES = {"max": "Max", "average": "Average", "blur": "Blur"}
DIRECTIONS = {"Right": (0, 1), "Left": (0, -1), "Down": (1, 0), "Up": (-1, 0)}
_MAX_NOTES = {
    "s": "Unchanged: the window holds the same values.",
    "k": "Unchanged: the winner stayed in the window, and nothing larger came in.",
    "t": "Unchanged: the winner left, but an equal value stands in for it.",
    "u": "Changed: a larger value came into the window.",
    "d": "Changed: the winner left the window.",
}
NOTES = {
    "max": _MAX_NOTES,
    "average": {
        "s": _MAX_NOTES["s"],
        "k": "Unchanged: the pixels differ, but the differences cancel.",
        "u": "Changed: what came in is brighter than what left.",
        "d": "Changed: what came in is darker than what left.",
    },
    "blur": {
        "s": "Unchanged: the maxima under the blur are the same.",
        "k": "Unchanged: the maxima under the blur differ, but the differences cancel.",
        "u": "Changed: the maxima under the blur are larger on balance.",
        "d": "Changed: the maxima under the blur are smaller on balance.",
    },
}
Run = tuple[Network, list[Stage]]


def _strip(side: str) -> Tree:
    return el("div.strip", el("sheet", name=f"row-{side}"), el("sheet", name=f"row-{side}-output"))


class Pooling(ShiftLesson):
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
        SHIFT_CONTROL,
        control("mode"),
        IMAGE_CONTROL,
        control("window"),
        control("stride"),
        more(control("fill"), control("size"), OWN_PICTURE),
    )
    figures = {
        "maps": Figure(
            "Pooling a picture and its shifted copy",
            el(
                "div",
                SHIFT_PANES,
                legend(unit="traced output", field="its window", winner="winner", changed="changed"),
                readout("summary"),
                readout("unit"),
            ),
        ),
        "row": Figure(
            "One row, window 2, stride 2",
            el("div", _strip("original"), _strip("shifted"), readout("summary"), readout("unit")),
            (el("shift", only="right"), control("mode")),
        ),
        "table": Figure(
            "What a 1 px shift changes",
            el("div", part("table"), readout("summary")),
            (IMAGE_CONTROL, control("window"), control("stride")),
        ),
    }
    steps = (
        Step("The row, moved 1", "The 9 stays in its window and the 1 loses to the 4.", {"image": "row"}),
        Step(
            "Average it",
            "Now the 1 counts. The picture's windows take in a row of zeros, so they give half the strip's values.",
            {"image": "row", "mode": "average"},
        ),
        Step("The row, moved 2", "The 9 crosses into the next window and wins there.", {"image": "row", "right": 2}),
        Step("The row, moved left", "This way a single pixel is enough.", {"image": "row", "right": -1}),
        Step("The row, moved up", "It leaves its row of windows altogether.", {"image": "row", "right": 0, "down": -1}),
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

    size = param.Selector(default=16, objects=list(SIDES))
    mode = param.Selector(
        objects={label: mode for mode, label in MODES.items()},
        label="Pooling",
        doc="Each window's largest value, its mean, or maxima that are blurred before they are sampled.",
    )
    window = param.Integer(2, bounds=(1, 4), label="Window", doc="The window's side, in pixels.")
    stride = param.Integer(2, bounds=(1, 4), label="Stride", doc="Pixels from one window to the next.")

    def live(self) -> dict[str, list[str]]:
        return {"image": list(DRAWINGS), "mode": list(MODES), "down": NEAR, "right": NEAR}

    def parts(self) -> Frame:
        run = self._runs()[self.mode]
        steps = list(compare(*run, self.picture().values[None], self.by, self.fill))
        outputs, sizes = steps[-1], abs(steps[-1].difference[0])
        summary = el(
            "span",
            strong(f"{outputs.changed.sum()} of {sizes.size}"),
            f" outputs changed when the picture moved {direction(self.by)}",
            f", by {number(sizes[outputs.changed].mean(), 2)} on average." if sizes.any() else ".",
        )
        return {
            **self._fixed(),
            **self._row(),
            **self._table(),
            **_pooled_parts(steps, self.mode, self.grey(), "maps"),
            "summary:maps": summary,
        }

    @remembered("image", "size", "own", "window", "stride")
    def _runs(self) -> dict[str, Run]:
        cols = Window(self.window, self.stride)
        rows = cols if self.picture().size[0] > 1 else Window()
        return {mode: self.lay_over_picture(*_layers(mode, rows, cols)) for mode in MODES}

    @remembered("image", "size", "own", "window", "stride", "mode")
    def _fixed(self) -> Frame:
        """It opens on the output that a step to the right changes most, or on the largest."""
        run = self._runs()[self.mode]
        *_, outputs = compare(*run, self.picture().values[None], (0, 1), "edge")
        interest = abs(outputs.difference if outputs.changed.any() else outputs.original)[0]
        return {
            "graph:maps": _graph(run[1]),
            "start:maps": ("shifted-output", *divmod(int(interest.argmax()), len(interest[0]))),
        }

    @remembered("mode", "right", "fill")
    def _row(self) -> Frame:
        network = Network.chain(*_layers(self.mode, Window(), Window(2, 2)))
        stages = lay_out(network, (1, len(WORKED_ROW)))
        steps = list(compare(network, stages, np.array([[WORKED_ROW]]), (0, self.right), self.fill))
        before, after = (
            f"[{', '.join(map(number, row.ravel().tolist()))}]" for row in (steps[-1].original, steps[-1].shifted)
        )
        return {
            **_pooled_parts(steps, self.mode, ("grey", 0, max(WORKED_ROW)), "row"),
            "graph:row": _graph(stages),
            "start:row": ("row-shifted-output", 0, 1),
            "summary:row": el("span", f"{before}, then ", strong(after), f" at {direction((0, self.right))}."),
        }

    @remembered("image", "size", "own", "window", "stride", "fill")
    def _table(self) -> Frame:
        def cell(mode: str, by: Pair) -> Tree:
            *_, outputs = compare(*self._runs()[mode], self.picture().values[None], by, self.fill)
            sizes = abs(outputs.difference[0][outputs.changed])
            mean = el("small", f" by {number(sizes.mean(), 2)}" if sizes.size else "")
            return el("td", choose({"mode": mode, "down": by[0], "right": by[1]}, strong(str(sizes.size)), mean))

        rows = [
            el("tr", el("th", way, scope="row"), *(cell(mode, by) for mode in MODES)) for way, by in DIRECTIONS.items()
        ]
        return {
            "table": table("Changed outputs by direction and pooling", ["Shift", *MODES.values()], rows, ".counts"),
            "summary:table": "How many outputs change, and by how much on average.",
        }


def _layers(mode: str, rows: Window, cols: Window) -> list[Layer]:
    if mode != "blur":
        return [(MaxPool if mode == "max" else AvgPool)(rows, cols)]
    blur = blur_window(3, cols.stride)
    return [MaxPool(Window(rows.size), Window(cols.size)), BlurPool(blur if rows == cols else rows, blur)]


def _graph(stages: list[Stage]) -> object:
    return graph(stages, {i: operation(stage.node.layer) for i, stage in enumerate(stages) if i})


def _pooled_parts(steps: list[Comparison], mode: str, scale: Scale, figure: str) -> Frame:
    """Every map of one figure. With blur, the maxima between picture and output have no pane."""
    pixels, layer = steps[0], steps[-1].stage.node.layer
    prefix, noun = ("", "image") if figure == "maps" else (f"{figure}-", "row")
    sides = {"shifted": [step.shifted for step in steps], "original": [step.original for step in steps]}
    winners = {side: layer.winners(maps[0])[0] for side, maps in sides.items()} if isinstance(layer, MaxPool) else {}
    reasons = _reasons(steps, winners.get("original"))
    pixel_twins = twin_tables(pixels, f"{prefix}original", f"{prefix}shifted")
    frame: Frame = {}
    for (side, maps), other, pixel_twin in zip(sides.items(), reversed(sides), pixel_twins, strict=True):
        name, title, about = prefix + side, side.capitalize(), {"figure": figure, "side": side}
        frame |= map_parts(name, f"{title} {noun}", maps[0], scale, **about, twin=pixel_twin)
        if mode == "blur":
            frame |= map_parts(f"{name}-maxima", "the maxima", maps[1], scale, **about, node=1)
        frame |= map_parts(
            f"{name}-output", f"{title}, pooled", maps[-1], scale, **about, node=len(steps) - 1,
            twin=twin(f"{prefix}{other}-output"), letters=reasons, notes=NOTES[mode],
            marks={"changed": "ud"} if side == "shifted" else {}, winners=winners[side].ravel() if winners else None,
        )  # fmt: skip
    return frame


def _reasons(steps: list[Comparison], winners: Ints | None) -> str:
    """A letter of `NOTES` per output."""
    *_, inputs, outputs = steps
    layer, difference = outputs.stage.node.layer, outputs.difference[0]
    same: Mask = np.asarray(~layer.patches(inputs.difference).any(axis=(0, 1, 2)))
    masks = {"u": difference > 0, "d": difference < 0, "s": same}
    now = steps[0].twins  # per axis, where each shifted pixel came from
    if winners is not None and now is not None:
        was = np.divmod(winners, steps[0].stage.size[1])
        rows, cols = (origins[axis.table(len(origins))] for origins, axis in zip(now, layer.axes, strict=True))
        stayed = (rows[:, None] == was[0][..., None]).any(axis=2) & (cols[None] == was[1][..., None]).any(axis=2)
        masks["t"] = ~stayed
    return letters("k", **masks)
