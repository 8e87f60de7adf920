"""Which pixels one unit of one layer can see."""

from typing import Any

import param

from core.axes import Window
from core.field import Unit, trace
from core.layers import AvgPool, Conv, Layer, MaxPool
from dashboard.frame import Frame, graph, map_parts, operation, planes
from dashboard.lesson import Figure, Step
from dashboard.lessons.common import IMAGE_CONTROL, OWN_PICTURE, PIXEL_SUMMARY, PictureLesson
from dashboard.markup import Tree, control, el, legend, more, pane, part, plain, readout, slot, strong
from dashboard.words import count, extent

LAYERS = {"Conv2d": "conv", "MaxPool2d": "max", "AvgPool2d": "average"}
NECK = (9, 17)
"""Where the opening unit is, in 32nds of its map."""


class Field(PictureLesson):
    slug = "field"
    title = "What one unit can see"
    intro = el(
        "p",
        "A ", strong("unit"), " is one number in a layer's map. Its ", strong("receptive field"),
        " is the pixels that have any say in it: repaint all the others and the unit will not notice. "
        "Change the numbers in the code, drag the stack to turn it, and click a square to trace it.",
    )  # fmt: skip
    controls = (part("listing"), IMAGE_CONTROL, more(control("size"), OWN_PICTURE))
    figures = {
        "maps": Figure(
            "The receptive field of one layer",
            el(
                "div.views",
                el(
                    "div.above",
                    el("stack"),
                    legend(unit="unit", field="field", span="span, r × r", cut="side view's cut"),
                ),
                el("div.flat", el("div.panes.two", pane("original"), pane("output")), el("side")),
                el("div.words", readout("summary"), readout("unit")),
            ),
        ),
    }
    steps = (
        Step("Kernel 1", "The field is a single pixel.", {"window": 1}),
        Step("Kernel 5", "With one layer, the field is whatever the kernel covers.", {"window": 5}),
        Step("Kernel 7", "A wider kernel, a wider field.", {"window": 7}),
        Step("Dilation 2", "Kernel 3 again, with its taps spread out: a wider span, with holes.", {"dilation": 2}),
        Step("Stride 2", "A plain kernel 3 that skips places. The map shrinks; the field does not.", {"stride": 2}),
        Step("A corner", "Taps on padding read a constant, so they add nothing to the field.", cell=("output", 0, 0)),
        Step("2×2 max pooling", "A pooling unit sees its window.", {"layer": "max", "window": 2, "stride": 2}),
        Step(
            "Trace a pixel", "A pixel is its own field. Every unit that reads it lights up.", cell=("original", *NECK)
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

    layer = param.Selector(objects=LAYERS, label="Layer", doc="Convolution, max pooling or average pooling.")
    window = param.Integer(3, bounds=(1, 7), label="Kernel size", doc="Taps along each side of the window.")
    stride = param.Integer(1, bounds=(1, 4), label="Stride", doc="Pixels from one window to the next.")
    dilation = param.Integer(1, bounds=(1, 4), label="Dilation", doc="Pixels from one tap to the next.")
    padding = param.Selector(
        objects=["auto", "same", *range(13)],
        label="Padding",
        doc="Cells added on every side. Auto is d(k−1)/2 for convolution and 0 for pooling.",
    )

    def choices(self, name: str) -> dict[Any, str]:
        """Only what PyTorch accepts."""
        choices, pooling = super().choices(name), self.layer != "conv"
        if name == "window":
            return {k: label for k, label in choices.items() if (k > 1 if pooling else k % 2)}
        if name == "dilation" and self.layer == "average":
            return {1: "1"}
        if name == "padding":
            return {
                p: f"{self._padding(p)} ({p})" if isinstance(p, str) else label
                for p, label in choices.items()
                if not pooling or self._padding(p) <= self.window // 2
            }
        return choices

    def live(self) -> dict[str, list[str]]:
        three = ["1", "2", "3"]
        every = {name: self.range_of(name) for name in ("layer", "window")}
        return every | {"dilation": three, "stride": three, "padding": ["auto", "same", "0", "1", "2"]}

    def parts(self) -> Frame:
        picture, k, d = self.picture(), self.window, self.dilation
        _, stages = self.lay_over_picture(layer := self._layer())
        x, stage = picture.values[None], stages[1]
        unit = int(stage.size[0] * NECK[0] / 32), int(stage.size[1] * NECK[1] / 32)
        (seen,) = trace(stages, [Unit(1, unit)])
        summary = el(
            "span",
            strong(f"r = {stage.r[1]}"),
            f", from d(k − 1) + 1 = {d} × ({k} − 1) + 1. This unit of the {extent(stage.size)} map reads ",
            el("strong", slot("pixels", count(seen.count(), "pixel"))),
            f". Dilation leaves holes {count(d - 1, 'cell')} wide between its taps." if d > 1 and k > 1 else ".",
        )
        winners = layer.winners(x).ravel() if isinstance(layer, MaxPool) else None
        return {
            **map_parts("original", "Image", x, self.grey(), summary=PIXEL_SUMMARY),
            **map_parts("output", "Layer 1", layer(x), self.grey(), node=1, winners=winners),
            "graph:maps": graph(stages, {1: operation(layer)}),
            "planes": planes(stages, {0: "original", 1: "output"}),
            "start:maps": ("output", *unit),
            "summary:maps": summary,
            "listing": self._listing(),
        }

    def _padding(self, setting: int | str) -> int:
        if isinstance(setting, int):
            return setting
        return int(self.dilation * (self.window - 1) // 2) if setting == "same" or self.layer == "conv" else 0

    def _layer(self) -> Layer:
        padding = self._padding(self.padding)
        window = Window(self.window, self.stride, self.dilation, padding, padding)
        kinds: dict[str, type[Layer]] = {"conv": Conv, "max": MaxPool, "average": AvgPool}
        return kinds[self.layer](window, window)

    def _listing(self) -> Tree:
        def setting(name: str, text: object) -> Tree:
            return el("control", str(text), name=name, look="inline")

        code = el(
            "code",
            "nn.", setting("layer", self.choices("layer")[self.layer]), "(1, 1, " if self.layer == "conv" else "(",
            "kernel_size=", setting("window", self.window),
            ", stride=", setting("stride", self.stride),
            ", padding=", setting("padding", self._padding(self.padding)),
            *([] if self.layer == "average" else [", dilation=", setting("dilation", self.dilation)]),
            ")",
        )  # fmt: skip
        return el("div.listing", code, el("copy", text=plain(code), label="Copy the code"))
