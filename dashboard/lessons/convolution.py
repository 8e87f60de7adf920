"""One window on a small grid of whole numbers."""

from dataclasses import replace
from typing import Any

import numpy as np
import param

from core.axes import Transposed, Window
from core.base import Floats, InputError
from core.layers import Conv
from dashboard.frame.graph import graph, weighted_sum
from dashboard.frame.markup import Control, Editor, Pane, Play, Slot, Summary, Tree, UnitReadout, el, legend, strong
from dashboard.frame.page import Figure
from dashboard.frame.scene import Cell, Map, Notes, Option, Scale, Scene, Setting, signed
from dashboard.lessons.lesson import Lesson
from dashboard.lessons.pictures import SLIDE, lay_over, ring_around
from dashboard.report.formulas import Sliding, size_formula
from dashboard.report.words import count, extent, number
from dashboard.state import KernelState, WindowState, adapted
from data.readers.tables import parse_table

LARGEST_INPUT, LARGEST_WINDOW = 12, 7
MAX_TABLE_CHARACTERS = 3000
CHANNELS = {"original": "Red", "green": "Green", "blue": "Blue"}
"""By pane."""
_MIXED = {  # from the generator whose stream NumPy promises never to change
    "numbers": np.random.RandomState(4).randint(0, 6, (len(CHANNELS), LARGEST_INPUT, LARGEST_INPUT)),
    "kernel": np.random.RandomState(3).randint(-1, 3, (len(CHANNELS), LARGEST_WINDOW, LARGEST_WINDOW)),
}
_NAMED = {"mixed": "Mixed", "ones": "All ones"}
_SIDE_OF = {"numbers": "size", "kernel": "window"}
"""The setting that a typed table decides."""


def _table(name: str, text: str) -> Floats:
    if len(text) > MAX_TABLE_CHARACTERS:
        raise InputError(f"A table here may have {MAX_TABLE_CHARACTERS:,} characters.")
    if not any(map(str.isdigit, text)):
        raise InputError("Choose mixed or ones, or give a table.")
    table, (low, high) = parse_table(text), (3, LARGEST_INPUT) if name == "numbers" else (1, LARGEST_WINDOW)
    if len(table) != len(table[0]) or not low <= len(table) <= high:
        raise InputError(f"The table is {len(table)}×{len(table[0])}. Give a square of {low} to {high} a side.")
    return table


def _grids(name: str, text: str, side: int, channels: int) -> Floats:
    """One for each channel. The mixed numbers stay in their places as the side changes."""
    if text == "mixed":
        return _MIXED[name][:channels, :side, :side].astype(float)
    return np.ones((channels, side, side)) * (1 if text == "ones" else _table(name, text))


def _scene(numbers: str, kernel: str, size: int, channels: int, axis: Sliding) -> Scene:
    x, weights = _grids("numbers", numbers, size, channels), _grids("kernel", kernel, axis.size, channels)
    network, stages = lay_over((size, size), Conv(axis, axis, weights))
    y, side, ring = network(x), stages[1].size[0], ring_around(stages, 0)
    reached = np.isin(np.arange(size), axis.table(size))
    unread = ~np.outer(reached, reached)
    notes = Notes.where((unread, "No window reaches it, so it has no say in any output."), otherwise=None)
    room = max(side, size + (ring.left + ring.right if ring else 0))
    low, high = min(0, float(x.min())), max(1, float(x.max()))
    grey = Scale("grey", low - 2 * (high - low), high)  # only its pale end, since here the numbers matter most
    maps = {
        pane: Map(label if channels > 1 else "Input", values, grey, notes=notes, struck=unread, ring=ring, room=room)
        for (pane, label), values in zip(CHANNELS.items(), x, strict=False)
    }
    scale = signed(y) if y.min() < 0 else Scale("amount", 0, float(y.max()) or 1)
    maps["output"] = Map("Output", y, scale, node=1, room=room)
    summary = el(
        "span",
        "The output is ",
        strong(extent(stages[1].size)),
        ".",
        f" No window reaches {count(int(unread.sum()), 'input')}." if unread.any() else "",
    )
    start = min(axis.stride if isinstance(axis, Transposed) else 1, side - 1)  # where stamps overlap
    facts = {"output": extent(stages[1].size), "side": side, "unread": unread.sum(), "weights": weights.size}
    return Scene(
        summary, maps, Cell("output", start, start), graph(stages, {1: weighted_sum(weights)}),
        slots={"kernel": _kernels(weights), "formula": size_formula(axis, size)},
        facts=facts | {"values": ", ".join(map(number, np.unique(y).tolist()))},
    )  # fmt: skip


def _kernels(weights: Floats) -> Tree:
    across = f"--across:{weights.shape[2]}"
    grids = [el("div.grid", *(el("span", f"{number(w, 3)} ") for w in each.ravel()), style=across) for each in weights]
    return el("div.kernels", el("p.caption", "Kernel"), el("div", *grids))


class Convolution(WindowState, Lesson):
    slug = "convolution"
    figures = {
        "maps": Figure(
            "One window sliding over a grid of numbers",
            controls=(
                Play([SLIDE]),
                Control("size", "stepper"),
                Control("window", "stepper"),
                Control("stride", "stepper"),
                Control("padding", "stepper"),
                Control("dilation", "stepper"),
            ),
            body=(
                el(
                    "div.panes.layer",
                    *(Pane(name, optional=name != "original") for name in CHANNELS),
                    Slot("kernel"),
                    Pane("output"),
                ),
                legend("output", unit="traced output", field="its window", padding="padding", struck="never read"),
                el("div.sized", Summary(), el("div.telling", Slot("formula"))),
                UnitReadout(),
            ),
            more=(
                Control("channels"),
                Control("transposed"),
                Control("output_padding", "stepper"),
                Control("numbers", "menu"),
                Control("kernel", "menu"),
                Editor("numbers", "Your own input", rows=4),
                Editor("kernel", "Your own kernel", rows=4),
            ),
        )
    }
    drills = {
        "size": {
            "size": range(5, 13),
            "window": range(2, 6),
            "stride": (1, 2, 3),
            "padding": (0, 1, 2),
            "dilation": (1, 1, 2),
        },
        "value": {"size": range(4, 9), "window": (2, 2, 3), "stride": (1, 2), "padding": (0, 1)},
        "reads": {"size": range(6, 11), "window": (2, 3), "stride": (1, 2, 3), "padding": (0, 1), "dilation": (1, 2)},
    }

    size = param.Integer(7, bounds=(3, LARGEST_INPUT), label="Input n", doc="Cells along each side of the input.")
    window = adapted(WindowState.param.window, label="Kernel k")
    stride = adapted(WindowState.param.stride, label="Stride s")
    padding = adapted(WindowState.param.padding, label="Padding p")
    dilation = adapted(WindowState.param.dilation, label="Dilation d")
    channels = param.Selector(objects=[1, 3], label="Channels", doc="Grids that are summed into one output.")
    transposed = param.Boolean(False, label="Transposed", doc="Each input stamps the kernel onto the output.")
    output_padding = param.Integer(
        0, bounds=(0, 3), label="Output padding o", doc="Cells that a transposed layer adds on the far side."
    )
    numbers = param.String("mixed", label="Input", doc="The numbers under the window.")
    kernel = adapted(KernelState.param.kernel, default="mixed", label="Weights")

    def understood(self, name: str, text: str) -> str:
        if name in _SIDE_OF and text not in _NAMED:
            _table(name, text)
        return super().understood(name, text)

    def choices(self, name: str) -> dict[Any, str]:
        """Only those that leave an output. The window gives way to the input, and the dilation to the window."""
        choices = super().choices(name)
        for table, side in _SIDE_OF.items():
            if name == side and getattr(self, table) not in _NAMED:
                typed = len(self.recall(_table, table, getattr(self, table)))
                return {typed: str(typed)}
        if name == "output_padding":
            return {o: choices[o] for o in range(max(self.stride, self.dilation) if self.transposed else 1)}
        if name == "padding":
            choices["same"] = self.name_of_same(self.window)
        if name in (["padding"] if self.transposed else ["window", "dilation"]):
            return {value: label for value, label in choices.items() if self._fits(name, value)}
        return choices

    def advice(self, name: str, text: str) -> str:
        typed = [table for table, side in _SIDE_OF.items() if name == side and getattr(self, table) not in _NAMED]
        return f"The table given for {typed[0]} decides it." if typed else super().advice(name, text)

    def setting(self, name: str) -> Setting:
        setting = super().setting(name)
        if name not in _SIDE_OF:
            return setting
        text, options = getattr(self, name), [Option(*each) for each in _NAMED.items()]
        if text not in _NAMED:
            return replace(setting, options=[*options, Option(text, "Your table")], own="Your table")
        grid = _grids(name, text, getattr(self, _SIDE_OF[name]), 1)[0]
        return replace(setting, options=options, text="\n".join("  ".join(f"{n:g}" for n in row) for row in grid))

    def live(self) -> dict[str, list[str]]:
        ranges = {"size": "5678", "window": "12345", "stride": "123", "padding": "012", "dilation": "12"}
        return {name: list(digits) for name, digits in ranges.items()}

    def draw(self, figure: str) -> Scene:
        axis = self._axis(self.window, self.dilation, self.padding)
        return self.recall(_scene, self.numbers, self.kernel, self.size, self.channels, axis)

    def _axis(self, taps: int, dilation: int, padding: int | str) -> Sliding:
        cells = padding if isinstance(padding, int) else dilation * (taps - 1) // 2
        if self.transposed:
            return Transposed(taps, self.stride, dilation, cells, cells - self.output_padding)
        return Window(taps, self.stride, dilation, cells, cells)

    def _fits(self, name: str, value: Any) -> bool:
        tried = {"taps": self.window, "dilation": 1 if name == "window" else self.dilation, "padding": self.padding}
        return bool(self._axis(**tried | {"taps" if name == "window" else name: value}).length(self.size) > 0)
