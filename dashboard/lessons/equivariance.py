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
    OwnPicture,
    Play,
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
from dashboard.frame.page import Figure
from dashboard.frame.scene import Cell, Map, Notes, Scale, Scene, Setting, Twin, signed, telling_decimals
from dashboard.lessons.pictures import (
    DRIFT,
    IMAGE_CONTROL,
    NEAR,
    OWN_KERNEL,
    SHIFT_PANES,
    SLIDE,
    PictureLesson,
    grey,
    kernel_setting,
    lay_over,
    picture_pair,
    ring_around,
    twins,
)
from dashboard.report.words import direction, number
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
    maps = picture_pair(pixels, grey(layer.picture), ring_around(layer.graph.stages, 0))
    maps |= _output_maps(outputs, layer.scale)
    moved, start = 0 if outputs.moved is None else outputs.moved.sum(), (0, layer.start.row, layer.start.col)
    facts = {
        "total": outputs.changed.size, "moved": moved, "others": outputs.changed.size - moved,
        "in_place": outputs.changed.sum(),
        "traced": number(round(outputs.original[start], 4)), "left_behind": number(round(outputs.shifted[start], 4)),
    }  # fmt: skip
    return Scene(_summary(outputs, int(outputs.stage.jump[1])), maps, layer.start, layer.graph, facts=facts)


def _summary(outputs: Comparison, stride: int) -> Tree:
    total = outputs.changed.size
    if outputs.twins is None or outputs.moved is None:
        odd = "an odd shift" if stride == 2 else f"a shift that is no multiple of {stride}"
        cause = f" outputs have a twin: with stride {stride}, {odd} lands no window on its old pixels."
        return el("span", strong(f"0 of {total}"), cause, " The stride does this, not the border.")
    result = strong(f"{outputs.moved.sum()} of {total}")
    if outputs.move is None:
        return el(
            "span", result, " outputs are the old ones: only the pixels that wrapped round have moved by whole strides."
        )
    if outputs.by == (0, 0):
        return el("span", result, " outputs are the old ones: nothing has moved.")
    in_cells = f" ({direction(outputs.move, '')} in cells)" if stride > 1 else ""
    return el(
        "span",
        result,
        f" outputs are the old ones, moved {direction(outputs.by)}{in_cells}.",
        _rest(outputs, paired(outputs.twins), outputs.moved),
    )


def _rest(outputs: Comparison, twinned: Mask, moved: Mask) -> str:
    """Accounts for every output that is not an old one."""
    new, differ = (~twinned).sum(), (twinned & ~moved).sum()
    are_new = f"{'is' if new == 1 else 'are'} new, {'with wrapped pixels' if outputs.wrap else 'at the border'}"
    come_apart = (
        f"{'differs from its twin' if differ == 1 else 'differ from their twins'}, since a window meets the border"
    )
    if new and differ:
        return f" Of the other {new + differ}, {new} {are_new}, and {differ} {come_apart}."
    return f" The other {new + differ} {are_new if new else come_apart}." if new or differ else ""


def _output_maps(outputs: Comparison, scale: Scale) -> dict[str, Map]:
    nowhere = np.zeros(outputs.stage.size, bool)
    twinned = twinned_back = moved = moved_back = nowhere
    back, decimals = outputs.reversed().twins, 2
    if outputs.twins is not None and back is not None and outputs.moved is not None:
        twinned, twinned_back = paired(outputs.twins), paired(back)
        moved, moved_back = outputs.moved, outputs.moved[np.ix_(*back)]
        apart = twinned & ~moved
        decimals = telling_decimals(outputs.shifted[0][apart], outputs.original[0][np.ix_(*outputs.twins)][apart])
    arrived, left = _why_no_twin(outputs)
    to_original, to_shifted = twins(outputs, "original-output", "shifted-output")
    return {
        "shifted-output": Map(
            "Shifted output", outputs.shifted, scale, side="shifted", node=1, twin=to_original,
            notes=_notes("original", twinned, moved, arrived),
            struck=None if outputs.move is None else ~twinned, changed=twinned & ~moved, decimals=decimals,
        ),
        "original-output": Map(
            "Original output", outputs.original, scale, node=1, twin=to_shifted,
            notes=_notes("shifted", twinned_back, moved_back, left), decimals=decimals,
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
        "dense-weights": Map(
            "Weights for “duck”", _DENSE.weights, signed(_DENSE.weights), twin=Twin("dense-input"), notes=notes
        ),
    }
    opening = f"Moved {direction(by)}, it says " if any(by) else "In place, it says "
    start = Cell("dense-weights", HEAD_EDGE[0] // 2, HEAD_EDGE[1] // 2 + 1)
    slots: dict[str, Tree] = {"scores": el("div.bars.centred", *bars)}
    return Scene(el("span", opening, strong(verdict), "."), maps, start, slots=slots, facts={"verdict": verdict})


class Equivariance(WindowState, KernelState, ShiftState, PictureLesson):
    slug = "equivariance"
    figures = {
        "maps": Figure(
            "A convolution of a picture and of its shifted copy",
            controls=(ShiftPad(), Control("kernel", "menu"), Control("stride"), Play([DRIFT, SLIDE])),
            body=(
                SHIFT_PANES,
                legend(
                    "original-output",
                    unit="traced output",
                    field="its window",
                    struck="new",
                    changed="differs from its twin",
                ),
                Summary(),
                UnitReadout(),
            ),
            more=(
                IMAGE_CONTROL,
                Control("padding", "menu"),
                Control("dilation"),
                Control("fill"),
                Control("size"),
                OWN_KERNEL,
                OwnPicture(),
            ),
        ),
        "dense": Figure(
            "A dense layer looking for the duck",
            controls=(ShiftPad(), Play([DRIFT])),
            body=(
                panes("dense-input", "dense-weights"),
                legend("dense-weights"),
                Slot("scores"),
                Summary(),
                UnitReadout(),
            ),
        ),
    }
    drills = {
        "twins": {"size": (8, 16, 32), "stride": (1, 1, 2), "right": (-4, -3, -2, -1, 1, 2, 3, 4), "down": (0, 0, 2)},
        "twin": {"size": (16,), "stride": (1, 2), "right": (-4, -2, 2, 4), "down": (-2, 0, 2)},
        "size": {"size": (8, 16, 32), "stride": (1, 2, 3), "padding": (0, 1, 2), "dilation": (1, 2)},
    }

    window = fixed(WindowState.param.window)  # the kernel has its own

    def live(self) -> dict[str, list[str]]:
        return {"kernel": list(KERNELS), "stride": ["1", "2", "3"], "down": NEAR, "right": NEAR}

    def choices(self, name: str) -> dict[Any, str]:
        choices = super().choices(name)
        return choices | {"same": self.name_of_same(*self._kernel().weights.shape)} if name == "padding" else choices

    def setting(self, name: str) -> Setting:
        setting = super().setting(name)
        return kernel_setting(setting, self.kernel) if name == "kernel" else setting

    def draw(self, figure: str) -> Scene:
        if figure == "dense":
            return _dense_scene(self.by, self.fill)
        rows, cols = map(self.axis, self._kernel().weights.shape)
        layer = self.recall(_convolution, self.picture(), self._kernel(), rows, cols)
        return self.recall(_maps_scene, layer, self.by, self.fill)

    def _kernel(self) -> Kernel:
        return self.recall(read_kernel, self.kernel)
