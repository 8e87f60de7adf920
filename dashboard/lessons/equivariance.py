"""A convolution's map moves with the picture; a dense layer's answer breaks."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from core.axes import Window
from core.base import Mask, Pair
from core.dense import Template
from core.layers import Conv
from core.network import Network
from core.shift import Comparison, compare, paired, shift
from dashboard.frame.graph import Graph, graph, weighted_sum
from dashboard.frame.markup import (
    Block,
    Control,
    Lookup,
    More,
    OwnPicture,
    ShiftPad,
    Slot,
    Summary,
    Tree,
    UnitReadout,
    ValueIn,
    bar,
    el,
    legend,
    panes,
    strong,
)
from dashboard.frame.page import Figure, Step
from dashboard.frame.scene import Cell, Map, Notes, Scale, Scene, Setting, Twin, signed
from dashboard.lessons.pictures import (
    IMAGE_CONTROL,
    NEAR,
    OWN_KERNEL,
    SHIFT_PANES,
    PictureLesson,
    grey,
    kernel_setting,
    lay_over,
    picture_pair,
    twins,
)
from dashboard.report.words import count, direction, number
from dashboard.state import KernelState, ShiftState, WindowState, fixed
from data.readers.pictures import Picture, drawing
from data.samples.drawings import SKY
from data.samples.kernels import KERNELS, Kernel, read_kernel

HEAD_EDGE = (8, 15)
"""The pixel of the 32 px duck under the middle of the opening window."""
_SMALL_DUCK = drawing("duck", (16, 16)).values
_DENSE = Template.between(_SMALL_DUCK, np.full((16, 16), SKY / 100))
_BETWEEN_STOPS = "It has no twin: no window stops on the dotted place where its pixels lie."


@dataclass(frozen=True, eq=False)
class Convolution:
    """All that the shift leaves alone."""

    picture: Picture
    network: Network
    graph: Graph
    scale: Scale
    start: Cell


def _convolution(picture: Picture, kernel: Kernel, rows: Window, cols: Window) -> Convolution:
    network, stages = lay_over(picture.size, Conv(rows, cols, kernel.weights))
    averages = kernel.weights.min() >= 0 and np.isclose(kernel.weights.sum(), 1)
    scale = grey(picture) if averages else signed(network(picture.values[None]))
    over_head = (
        int(abs(spans.mean(axis=0) - pixel * side / 32).argmin())
        for spans, pixel, side in zip(stages[1].spans, HEAD_EDGE, picture.size, strict=True)
    )
    tables = graph(stages, {1: weighted_sum(kernel.numerators, kernel.divisor)})
    return Convolution(picture, network, tables, scale, Cell("original-output", *over_head))


def _maps_scene(layer: Convolution, by: Pair, fill: str) -> Scene:
    pixels, outputs = compare(layer.network, layer.graph.stages, layer.picture.values[None], by, fill)
    maps = picture_pair(pixels, grey(layer.picture)) | _output_maps(outputs, layer.scale)
    return Scene(_summary(outputs, int(outputs.stage.jump[1])), maps, layer.start, layer.graph)


def _summary(outputs: Comparison, stride: int) -> Tree:
    total, in_place = outputs.changed.size, f" {outputs.changed.sum()} changed in place."
    if outputs.twins is None or outputs.moved is None:
        odd = "an odd shift" if stride == 2 else f"a shift that is no multiple of {stride}"
        cause = f" outputs have a twin: with stride {stride}, {odd} lands no window on its old pixels."
        return el("span", strong(f"0 of {total}"), cause, " The stride does this, not the border.", in_place)
    if outputs.move is None:
        cause = " outputs are the old ones: only the pixels that wrapped round have moved by whole strides."
        return el("span", strong(f"{outputs.moved.sum()} of {total}"), cause, in_place)
    if outputs.by == (0, 0):
        return el("span", strong(f"{outputs.moved.sum()} of {total}"), " outputs are the old ones: nothing has moved.")
    twinned = paired(outputs.twins)
    new, differ = (~twinned).sum(), (twinned & ~outputs.moved).sum()
    return el(
        "span",
        strong(f"{outputs.moved.sum()} of {total}"),
        f" outputs are the old ones, moved {direction(outputs.by)}",
        f" ({direction(outputs.move, '')} in cells)." if stride > 1 else ".",
        f" {new} {'with wrapped pixels' if outputs.wrap else 'at the border'} {'is' if new == 1 else 'are'} new."
        if new
        else "",
        f" Because a window meets the border, {count(differ, 'twin pair')} came apart." if differ else "",
        in_place,
    )


def _output_maps(outputs: Comparison, scale: Scale) -> dict[str, Map]:
    nowhere = np.zeros(outputs.stage.size, bool)
    twinned = twinned_back = moved = moved_back = nowhere
    back = outputs.reversed().twins
    if outputs.twins is not None and back is not None and outputs.moved is not None:
        twinned, twinned_back = paired(outputs.twins), paired(back)
        moved, moved_back = outputs.moved, outputs.moved[np.ix_(*back)]
    arrived, left = _why_no_twin(outputs)
    to_original, to_shifted = twins(outputs, "original-output", "shifted-output")
    return {
        "shifted-output": Map(
            "Shifted output", outputs.shifted, scale, side="shifted", node=1, twin=to_original,
            notes=_notes("original", twinned, moved, arrived),
            new=None if outputs.move is None else ~twinned, changed=twinned & ~moved,
        ),
        "original-output": Map(
            "Original output", outputs.original, scale, node=1, twin=to_shifted,
            notes=_notes("shifted", twinned_back, moved_back, left),
        ),
    }  # fmt: skip


def _why_no_twin(outputs: Comparison) -> tuple[str, str]:
    """For a shifted output, and for an original one."""
    if outputs.move is None:
        return _BETWEEN_STOPS, _BETWEEN_STOPS
    if outputs.wrap:
        return (
            "It is new: it reads wrapped pixels, in a window that the original lacks.",
            "It has no twin: after wrapping, no window holds just its pixels.",
        )
    return (
        "It is new: its twin would lie outside the original map.",
        "Its twin has moved off the edge of the shifted map.",
    )


def _notes(other: str, twinned: Mask, moved: Mask, alone: str) -> Notes:
    twin = "Its twin at ", Lookup("twin")
    here = f" In the {other} map this same place reads ", ValueIn(f"{other}-output"), "."
    return Notes.where(
        (~twinned, el("span", alone, *here)),
        (moved, el("span", *twin, " has the same value.", *here)),
        otherwise=el("span", *twin, " differs: one of the two windows meets the border.", *here),
    )


@lru_cache(maxsize=64)  # it holds nothing of any visitor's
def _dense_scene(by: Pair, fill: str) -> Scene:
    picture = shift(_SMALL_DUCK[None], by, fill)[0]
    scores = dict(zip(("duck", "empty sky"), _DENSE.scores(picture), strict=True))
    verdict, largest = max(scores, key=scores.__getitem__), _DENSE.scores(_SMALL_DUCK)[0]
    bars = [
        bar(name, number(round(score, 2)), 0.5, 0.5 + np.clip(score / largest, -1, 1) / 2, best=name == verdict)
        for name, score in scores.items()
    ]
    product = "Pixel ", ValueIn("dense-input"), " × weight ", ValueIn("dense-weights"), " ≈ ", Lookup("product"), "."
    notes, pixels = Notes(Block([el("span", *product)])), Scale("grey", 0, 1)
    maps = {
        "dense-input": Map("Shifted duck", picture, pixels, side="shifted", twin=Twin("dense-weights"), notes=notes),
        "dense-weights": Map("Weights", _DENSE.weights, signed(_DENSE.weights), twin=Twin("dense-input"), notes=notes),
    }
    opening = f"Moved {direction(by)}, it says " if any(by) else "In place, it says "
    start = Cell("dense-weights", HEAD_EDGE[0] // 2, HEAD_EDGE[1] // 2 + 1)
    return Scene(
        el("span", opening, strong(verdict), "."), maps, start, slots={"scores": el("div.bars.centred", *bars)}
    )


class Equivariance(WindowState, KernelState, ShiftState, PictureLesson):
    slug = "equivariance"
    title = "Move the picture, and the map moves with it"
    intro = el(
        "p",
        "A convolution uses one small kernel everywhere (", strong("weight sharing"),
        ") and each output reads only a few pixels (", strong("local connections"),
        "). Shift the duck and the same outputs turn up a little further along. Point at any square to check.",
    )  # fmt: skip
    controls = (
        ShiftPad(),
        Control("kernel", "menu"),
        Control("stride"),
        IMAGE_CONTROL,
        More(
            [
                Control("padding", "menu"),
                Control("dilation"),
                Control("fill"),
                Control("size"),
                OWN_KERNEL,
                OwnPicture(),
            ]
        ),
    )
    figures = {
        "maps": Figure(
            "A convolution of a picture and of its shifted copy",
            el(
                "div",
                SHIFT_PANES,
                legend(unit="traced output", field="its window", new="new", changed="differs from its twin"),
                Summary(),
                UnitReadout(),
            ),
        ),
        "dense": Figure(
            "Dense layer, 16×16 duck",
            el(
                "div",
                panes("dense-input", "dense-weights"),
                Slot("scores"),
                Summary(),
                UnitReadout(),
                el("p.fine", "Weights: duck minus empty sky, less the mean; negated for sky. The bias puts 0 halfway."),
            ),
            (ShiftPad(),),
        ),
    }
    steps = (
        Step("Shift by 1 px", "The head's red edge keeps its value, one column along. Its old place is sky now."),
        Step("Shift by 2 px", "One more column is new; all the rest are old outputs.", {"right": "2"}),
        Step("Shift by 3 px", "The map is still intact, but the dense layer has lost the duck.", {"right": "3"}),
        Step(
            "Change the kernel",
            "Any kernel, any direction: the map follows.",
            {"kernel": "blur", "right": "-2", "down": "2"},
        ),
        Step(
            "Stride 2, shift 1",
            "No window lands on the same pixels as before, so no output has a twin.",
            {"stride": "2"},
        ),
        Step("Stride 2, shift 2", "A whole stride: the twins are back, one cell along.", {"stride": "2", "right": "2"}),
        Step("Add padding", "Windows that meet the border see zeros that stay put.", {"padding": "same", "right": "2"}),
    )
    notes = (
        (
            "Equivariant",
            "Shift the input and the output shifts to match: that is shift-equivariance. An output's twin reads the "
            "same pixels, because connections are local, and multiplies them by the same numbers, because weights "
            "are shared. A dense layer keeps a separate weight for each place, so a moved duck lands on weights "
            "meant for the sky.",
        ),
        (
            "Not invariant",
            "An invariant layer would give the very same output after a shift. A convolution does not: stay on one "
            "square and its value changes as the edge passes. That is useful, since the map says where each feature "
            "is. To ask only whether there is a duck, later layers must merge places. Pooling is one way.",
        ),
    )

    window = fixed(WindowState.param.window)  # the kernel has its own

    def live(self) -> dict[str, list[str]]:
        return {"kernel": list(KERNELS), "stride": ["1", "2", "3"], "down": NEAR, "right": NEAR}

    def choices(self, name: str) -> dict[Any, str]:
        choices = super().choices(name)
        return choices | {"same": self.name_of_same(*self._kernel().weights.shape)} if name == "padding" else choices

    def setting(self, name: str) -> Setting:
        setting = super().setting(name)
        return kernel_setting(setting, self.kernel) if name == "kernel" else setting

    def draw(self) -> dict[str, Scene]:
        rows, cols = map(self.axis, self._kernel().weights.shape)
        layer = self.recall(_convolution, self.picture(), self._kernel(), rows, cols)
        return {
            "maps": self.recall(_maps_scene, layer, self.by, self.fill),
            "dense": _dense_scene(self.by, self.fill),
        }

    def _kernel(self) -> Kernel:
        return self.recall(read_kernel, self.kernel)
