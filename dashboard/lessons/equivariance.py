"""A convolution's map moves with the picture; a dense layer's answer breaks."""

from functools import lru_cache

import numpy as np
import param

from core.axes import Window
from core.base import Pair
from core.dense import Template
from core.geometry import Stage
from core.layers import Conv
from core.network import Network
from core.shift import Comparison, compare, paired, shift
from dashboard.frame import Frame, Scale, graph, letters, map_parts, signed, twin, weighted_sum
from dashboard.lesson import Figure, Step, remembered
from dashboard.lessons.common import (
    IMAGE_CONTROL,
    NEAR,
    OWN_KERNEL,
    OWN_PICTURE,
    SHIFT_CONTROL,
    SHIFT_PANES,
    KernelLesson,
    twin_tables,
)
from dashboard.markup import Tree, bar, control, el, legend, more, pane, part, readout, slot, strong
from dashboard.words import count, direction, number
from data.readers.pictures import drawing
from data.samples.drawings import SKY
from data.samples.kernels import KERNELS, read_kernel

HEAD_EDGE = (8, 15)
"""The pixel of the 32 px duck under the middle of the opening window."""
_SMALL_DUCK = drawing("duck", (16, 16)).values
_DENSE = Template.between(_SMALL_DUCK, np.full((16, 16), SKY / 100))


def _notes(other: str, lost: str, wrapped: str) -> dict[str, Tree]:
    """Per letter: moved, border, no twin, no twin for the wrapping, or stride."""
    here = [f" In the {other} map this same place reads ", slot(f"{other}-output"), "."]
    return {
        "m": el("span", "Its twin at ", slot("twin"), " has the same value.", *here),
        "b": el("span", "Its twin at ", slot("twin"), " differs: one of the two windows meets the border.", *here),
        "n": el("span", lost, *here),
        "w": el("span", wrapped, *here),
        "s": el("span", "It has no twin: no window stops on the dotted place where its pixels lie.", *here),
    }


_SHIFTED_NOTES = _notes(
    "original",
    "It is new: its twin would lie outside the original map.",
    "It is new: it reads wrapped pixels, in a window that the original lacks.",
)
_ORIGINAL_NOTES = _notes(
    "shifted",
    "Its twin has moved off the edge of the shifted map.",
    "It has no twin: after wrapping, no window holds just its pixels.",
)


class Equivariance(KernelLesson):
    slug = "equivariance"
    title = "Move the picture, and the map moves with it"
    intro = el(
        "p",
        "A convolution uses one small kernel everywhere (", strong("weight sharing"),
        ") and each output reads only a few pixels (", strong("local connections"),
        "). Shift the duck and the same outputs turn up a little further along. Point at any square to check.",
    )  # fmt: skip
    controls = (
        SHIFT_CONTROL,
        control("kernel", "menu"),
        control("stride"),
        IMAGE_CONTROL,
        more(
            control("padding", "menu"),
            control("dilation"),
            control("fill"),
            control("size"),
            OWN_KERNEL,
            OWN_PICTURE,
        ),
    )
    figures = {
        "maps": Figure(
            "A convolution of a picture and of its shifted copy",
            el(
                "div",
                SHIFT_PANES,
                legend(unit="traced output", field="its window", new="new", changed="differs from its twin"),
                readout("summary"),
                readout("unit"),
            ),
        ),
        "dense": Figure(
            "Dense layer, 16×16 duck",
            el(
                "div",
                el("div.panes.two", pane("dense-input"), pane("dense-weights")),
                part("scores"),
                readout("summary"),
                readout("unit"),
                el("p.fine", "Weights: duck minus empty sky, less the mean; negated for sky. The bias puts 0 halfway."),
            ),
            (SHIFT_CONTROL,),
        ),
    }
    steps = (
        Step("Shift by 1 px", "The head's red edge keeps its value, one column along. Its old place is sky now."),
        Step("Shift by 2 px", "One more column is new; all the rest are old outputs.", {"right": 2}),
        Step("Shift by 3 px", "The map is still intact, but the dense layer has lost the duck.", {"right": 3}),
        Step(
            "Change the kernel",
            "Any kernel, any direction: the map follows.",
            {"kernel": "blur", "right": -2, "down": 2},
        ),
        Step(
            "Stride 2, shift 1", "No window lands on the same pixels as before, so no output has a twin.", {"stride": 2}
        ),
        Step("Stride 2, shift 2", "A whole stride: the twins are back, one cell along.", {"stride": 2, "right": 2}),
        Step("Add padding", "Windows that meet the border see zeros that stay put.", {"padding": "same", "right": 2}),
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

    stride = param.Integer(1, bounds=(1, 4), label="Stride", doc="Pixels from one window to the next.")
    dilation = param.Integer(1, bounds=(1, 4), label="Dilation", doc="Pixels from one tap to the next.")
    padding = param.Selector(default=0, objects=[*range(13), "same"], label="Padding", doc="Zeros added on every side.")

    def live(self) -> dict[str, list[str]]:
        return {"kernel": list(KERNELS), "stride": ["1", "2", "3"], "down": NEAR, "right": NEAR}

    def parts(self) -> Frame:
        network, stages, scale, fixed = self._layer()
        pixels, outputs = compare(network, stages, self.picture().values[None], self.by, self.fill)
        return {
            **fixed,
            **self.picture_pair(pixels),
            **_output_parts(outputs, scale),
            **_dense_parts(self.by, self.fill),
            "summary:maps": self._summary(outputs),
        }

    @remembered("image", "size", "own", "kernel", "stride", "dilation", "padding")
    def _layer(self) -> tuple[Network, list[Stage], Scale, Frame]:
        """All that the shift leaves alone."""
        kernel, picture = read_kernel(self.kernel), self.picture()
        pads = [self.dilation * (k - 1) // 2 if self.padding == "same" else self.padding for k in kernel.weights.shape]
        rows, cols = (
            Window(k, self.stride, self.dilation, p, p) for k, p in zip(kernel.weights.shape, pads, strict=True)
        )
        network, stages = self.lay_over_picture(Conv(rows, cols, kernel.weights))
        averages = kernel.weights.min() >= 0 and np.isclose(kernel.weights.sum(), 1)
        scale = self.grey() if averages else signed(network(picture.values[None]))
        over_head = (
            int(abs(spans.mean(axis=0) - pixel * side / 32).argmin())
            for spans, pixel, side in zip(stages[1].spans, HEAD_EDGE, picture.size, strict=True)
        )
        fixed = {
            "graph:maps": graph(stages, {1: weighted_sum(kernel.numerators, kernel.divisor)}),
            "start:maps": ("original-output", *over_head),
        }
        return network, stages, scale, fixed

    def _summary(self, outputs: Comparison) -> Tree:
        total, in_place = outputs.changed.size, f" {outputs.changed.sum()} changed in place."
        if outputs.twins is None or outputs.moved is None:
            odd = "an odd shift" if self.stride == 2 else f"a shift that is no multiple of {self.stride}"
            cause = f" outputs have a twin: with stride {self.stride}, {odd} lands no window on its old pixels."
            return el("span", strong(f"0 of {total}"), cause, " The stride does this, not the border.", in_place)
        if outputs.move is None:
            cause = " outputs are the old ones: only the pixels that wrapped round have moved by whole strides."
            return el("span", strong(f"{outputs.moved.sum()} of {total}"), cause, in_place)
        if self.by == (0, 0):
            return el(
                "span", strong(f"{outputs.moved.sum()} of {total}"), " outputs are the old ones: nothing has moved."
            )
        twinned = paired(outputs.twins)
        new, differ = (~twinned).sum(), (twinned & ~outputs.moved).sum()
        return el(
            "span",
            strong(f"{outputs.moved.sum()} of {total}"),
            f" outputs are the old ones, moved {direction(self.by)}",
            f" ({direction(outputs.move, '')} in cells)." if self.stride > 1 else ".",
            f" {new} {'with wrapped pixels' if outputs.wrap else 'at the border'} {'is' if new == 1 else 'are'} new."
            if new
            else "",
            f" Because a window meets the border, {count(differ, 'twin pair')} came apart." if differ else "",
            in_place,
        )


def _output_parts(outputs: Comparison, scale: Scale) -> Frame:
    shifted = original = "s" * outputs.changed.size
    back = outputs.reversed().twins
    if outputs.twins is not None and back is not None and outputs.moved is not None:
        alone = "s" if outputs.move is None else "w" if outputs.wrap else "n"
        shifted = letters("b", **{alone: ~paired(outputs.twins)}, m=outputs.moved)
        original = letters("b", **{alone: ~paired(back)}, m=outputs.moved[np.ix_(*back)])
    to_original, to_shifted = twin_tables(outputs, "original-output", "shifted-output")
    return {
        **map_parts(
            "shifted-output", "Shifted output", outputs.shifted, scale, side="shifted", node=1, twin=to_original,
            letters=shifted, notes=_SHIFTED_NOTES, marks={"new": "nw", "changed": "b"},
        ),
        **map_parts(
            "original-output", "Original output", outputs.original, scale, node=1, twin=to_shifted,
            letters=original, notes=_ORIGINAL_NOTES,
        ),
    }  # fmt: skip


@lru_cache(maxsize=64)
def _dense_parts(by: Pair, fill: str) -> Frame:
    picture = shift(_SMALL_DUCK[None], by, fill)[0]
    scores = dict(zip(("duck", "empty sky"), _DENSE.scores(picture), strict=True))
    verdict, largest = max(scores, key=scores.__getitem__), _DENSE.scores(_SMALL_DUCK)[0]
    note = el("span", "Pixel ", slot("dense-input"), " × weight ", slot("dense-weights"), " ≈ ", slot("product"), ".")

    bars = [
        bar(name, number(round(score, 2)), 0.5, 0.5 + np.clip(score / largest, -1, 1) / 2, best=name == verdict)
        for name, score in scores.items()
    ]
    return {
        **map_parts("dense-input", "Shifted duck", picture, ("grey", 0, 1), figure="dense", side="shifted",
                    twin=twin("dense-weights"), note=note),
        **map_parts("dense-weights", "Weights", _DENSE.weights, signed(_DENSE.weights), figure="dense",
                    twin=twin("dense-input"), note=note),
        "start:dense": ("dense-weights", HEAD_EDGE[0] // 2, HEAD_EDGE[1] // 2 + 1),
        "scores": el("div.bars.centred", *bars),
        "summary:dense": el("span", f"Moved {direction(by)}, it says " if any(by) else "In place, it says ",
                            strong(verdict), "."),
    }  # fmt: skip
