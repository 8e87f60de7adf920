"""Which pixels one unit of one layer can see."""

from typing import Any

import param

from core.axes import Window
from core.field import Unit, trace
from core.layers import AvgPool, Conv, Layer, MaxPool
from dashboard.frame.graph import graph, planes
from dashboard.frame.markup import (
    Control,
    Copy,
    Lookup,
    More,
    OwnPicture,
    SideView,
    Slot,
    Stack,
    Summary,
    Tree,
    UnitReadout,
    el,
    legend,
    panes,
    plain,
    strong,
)
from dashboard.frame.page import Figure, Step
from dashboard.frame.scene import Cell, Map, Scene
from dashboard.lessons.pictures import IMAGE_CONTROL, PIXEL_SUMMARY, PictureLesson, grey, lay_over
from dashboard.report.words import count, extent
from dashboard.state import WindowState, adapted
from dashboard.state.window import PADDINGS
from data.readers.pictures import Picture

LAYERS: dict[str, tuple[str, type[Layer]]] = {
    "conv": ("Conv2d", Conv),
    "max": ("MaxPool2d", MaxPool),
    "average": ("AvgPool2d", AvgPool),
}
NECK = (9, 17)
"""Where the opening unit is, in 32nds of its map."""


def _scene(picture: Picture, kind: str, window: Window) -> Scene:
    layer = LAYERS[kind][1](window, window)
    _, stages = lay_over(picture.size, layer)
    x, stage, k, d = picture.values[None], stages[1], window.size, window.dilation
    unit = int(stage.size[0] * NECK[0] / 32), int(stage.size[1] * NECK[1] / 32)
    (seen,) = trace(stages, [Unit(1, unit)])
    summary = el(
        "span",
        strong(f"r = {stage.r[1]}"),
        f", from d(k − 1) + 1 = {d} × ({k} − 1) + 1. This unit of the {extent(stage.size)} map reads ",
        strong(Lookup("pixels", count(seen.count(), "pixel"))),
        f". Dilation leaves holes {count(d - 1, 'cell')} wide between its taps." if d > 1 and k > 1 else ".",
    )
    winners = layer.winners(x) if isinstance(layer, MaxPool) else None
    maps = {
        "original": Map("Image", x, grey(picture), summary=PIXEL_SUMMARY),
        "output": Map("Layer 1", layer(x), grey(picture), node=1, winners=winners),
    }
    stack = planes(stages, {0: "original", 1: "output"})
    return Scene(summary, maps, Cell("output", *unit), graph(stages), stack, {"listing": _listing(kind, window)})


def _listing(kind: str, window: Window) -> Tree:
    def setting(name: str, shown: object) -> Tree:
        return Control(name, "inline", str(shown))

    code = el(
        "code",
        "nn.", setting("layer", LAYERS[kind][0]), "(1, 1, " if kind == "conv" else "(",
        "kernel_size=", setting("window", window.size),
        ", stride=", setting("stride", window.stride),
        ", padding=", setting("padding", window.before),
        *([] if kind == "average" else [", dilation=", setting("dilation", window.dilation)]),
        ")",
    )  # fmt: skip
    return el("div.listing", code, Copy(plain(code), "Copy the code"))


class Field(WindowState, PictureLesson):
    slug = "field"
    title = "What one unit can see"
    intro = el(
        "p",
        "A ", strong("unit"), " is one number in a layer's map. Its ", strong("receptive field"),
        " is the pixels that have any say in it: repaint all the others and the unit will not notice. "
        "Change the numbers in the code, drag the stack to turn it, and click a square to trace it.",
    )  # fmt: skip
    controls = (Slot("listing"), IMAGE_CONTROL, More([Control("size"), OwnPicture()]))
    figures = {
        "maps": Figure(
            "The receptive field of one layer",
            el(
                "div.views",
                el("div.above", Stack(), legend(unit="unit", field="field", span="span, r × r", cut="side view's cut")),
                el("div.flat", panes("original", "output"), SideView()),
                el("div.words", Summary(), UnitReadout()),
            ),
        ),
    }
    steps = (
        Step("Kernel 1", "The field is a single pixel.", {"window": "1"}),
        Step("Kernel 5", "With one layer, the field is whatever the kernel covers.", {"window": "5"}),
        Step("Kernel 7", "A wider kernel, a wider field.", {"window": "7"}),
        Step("Dilation 2", "Kernel 3 again, with its taps spread out: a wider span, with holes.", {"dilation": "2"}),
        Step("Stride 2", "A plain kernel 3 that skips places. The map shrinks; the field does not.", {"stride": "2"}),
        Step(
            "A corner", "Taps on padding read a constant, so they add nothing to the field.", cell=Cell("output", 0, 0)
        ),
        Step("2×2 max pooling", "A pooling unit sees its window.", {"layer": "max", "window": "2", "stride": "2"}),
        Step(
            "Trace a pixel",
            "A pixel is its own field. Every unit that reads it lights up.",
            cell=Cell("original", *NECK),
        ),
    )
    notes = (
        (
            "Span and pixels",
            "A tap is one place where the window reads. With k taps a side and dilation d, they lie d pixels apart. "
            "The field size r measures the field from end to end, in input pixels. It is the same for every unit of "
            "the layer. The number of pixels really read can be far below r × r: dilation leaves gaps, and near the "
            "border some taps fall on padding. Calculators that give only r miss both.",
        ),
        (
            "The weights here",
            "A field depends on where the taps land, not on what they are multiplied by. So that there is something to "
            "look at, this convolution has binomial weights, which blur the picture, and no bias.",
        ),
    )

    layer = param.Selector(
        objects={title: kind for kind, (title, _) in LAYERS.items()},
        label="Layer",
        doc="Convolution, max pooling or average pooling.",
    )
    window = adapted(WindowState.param.window, label="Kernel size")
    padding = adapted(
        WindowState.param.padding,
        objects=["auto", "same", *PADDINGS],
        default="auto",
        doc="Cells added on every side. Auto is d(k − 1)/2 for convolution and 0 for pooling.",
    )

    def choices(self, name: str) -> dict[Any, str]:
        """Only what PyTorch accepts."""
        choices, pooling = super().choices(name), self.layer != "conv"
        if name == "window":
            return {k: label for k, label in choices.items() if (k > 1 if pooling else k % 2)}
        if name == "dilation" and self.layer == "average":
            return {1: "1"}
        if name == "padding":
            cells = {padding: self._window(padding).before for padding in choices}
            named = {"auto": f"{cells['auto']} (auto)", "same": f"{cells['same']} ({self.name_of_same(self.window)})"}
            return {p: label for p, label in (choices | named).items() if not pooling or cells[p] <= self.window // 2}
        return choices

    def live(self) -> dict[str, list[str]]:
        three = ["1", "2", "3"]
        every = {name: self.range_of(name) for name in ("layer", "window")}
        return every | {"dilation": three, "stride": three, "padding": ["auto", "same", "0", "1", "2"]}

    def draw(self) -> dict[str, Scene]:
        return {"maps": self.recall(_scene, self.picture(), self.layer, self._window(self.padding))}

    def _window(self, padding: int | str) -> Window:
        automatic = "same" if self.layer == "conv" else 0
        return self.axis(padding=automatic if padding == "auto" else padding)
