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
    OwnPicture,
    Play,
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
from dashboard.frame.page import Figure
from dashboard.frame.scene import Cell, Map, Scene
from dashboard.lessons.pictures import IMAGE_CONTROL, PIXEL_SUMMARY, SLIDE, PictureLesson, grey, lay_over, ring_around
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
        "original": Map("Image", x, grey(picture), summary=PIXEL_SUMMARY, ring=ring_around(stages, 0)),
        "output": Map("Layer 1", layer(x), grey(picture), node=1, winners=winners),
    }
    stack = planes(stages, {0: "original", 1: "output"})
    slots, facts = (
        {"listing": _listing(kind, window)},
        {"r": stage.r[1], "pixels": seen.count(), "output": extent(stage.size)},
    )
    return Scene(summary, maps, Cell("output", *unit), graph(stages), stack, slots, facts=facts)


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
    figures = {
        "maps": Figure(
            "The receptive field of one layer",
            controls=(Slot("listing"), Play([SLIDE])),
            body=(
                el("div.views", Stack(), el("div.flat", panes("original", "output"), SideView())),
                legend(unit="unit", field="field", span="span, r × r", padding="padding", cut="side view's cut"),
                Summary(),
                UnitReadout(),
            ),
            more=(IMAGE_CONTROL, Control("size"), OwnPicture()),
        ),
    }
    drills = {
        "r": {"window": (3, 5, 7), "dilation": (1, 2, 3), "stride": (1, 2, 3)},
        "pixels": {"size": (8, 16), "window": (3, 5), "dilation": (1, 2, 3), "stride": (1, 2)},
        "size": {"size": (8, 16, 32), "window": (3, 5), "stride": (1, 2, 3), "padding": ("auto", 0, 1)},
        "reads": {"size": (8,), "window": (3,), "dilation": (1, 2), "stride": (1, 2), "padding": ("auto", 0)},
    }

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

    def draw(self, figure: str) -> Scene:
        return self.recall(_scene, self.picture(), self.layer, self._window(self.padding))

    def _window(self, padding: int | str) -> Window:
        automatic = "same" if self.layer == "conv" else 0
        return self.axis(padding=automatic if padding == "auto" else padding)
