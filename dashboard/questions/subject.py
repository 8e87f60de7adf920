"""What a question is about, and what all kinds of question do alike."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any, Self

import numpy as np

from core.axes import Transposed, Window
from core.base import Floats, InputError, Mask
from core.geometry import Stage, lay_out
from core.layers import AvgPool, BlurPool, Layer, MaxPool
from core.network import Network
from dashboard.frame.markup import Settings, Tree, el, strong
from dashboard.frame.question import TOLERANCE, Answer, Question
from dashboard.frame.scene import Cell, Map, Scene
from dashboard.lessons.lesson import Lesson
from dashboard.report.formulas import Sliding
from dashboard.report.words import extent, number

LARGEST_GRID = 16
"""Past this side, a map's numbers cannot be read, nor its cells clicked one by one."""


@dataclass(frozen=True)
class Subject:
    """One unit on top of a chain of layers."""

    settings: Settings
    scene: Scene
    stages: list[Stage]
    cell: Cell

    @classmethod
    def of(cls, state: Lesson, cell: Cell | None) -> Self:
        scene = state.draw("maps")
        assert scene.graph and scene.start, "only a figure that traces can ask"
        cell = cell or scene.start
        if scene.maps[cell.pane].node == 0:
            raise InputError(f"A question is about an output, and “{cell.pane}” is an input.")
        return cls(state.settings, scene, scene.graph.stages[: scene.maps[cell.pane].node + 1], cell)

    @property
    def top(self) -> Stage:
        return self.stages[-1]

    @property
    def layers(self) -> list[Layer]:
        return [stage.node.layer for stage in self.stages[1:]]

    @property
    def windows(self) -> list[Sliding]:
        """Each layer's, along a row."""
        return [layer.cols for layer in self.layers if isinstance(layer.cols, Sliding)]

    @property
    def inputs(self) -> dict[str, Map]:
        """The pictures under the unit."""
        side = self.scene.maps[self.cell.pane].side
        return {name: each for name, each in self.scene.maps.items() if each.node == 0 and each.side == side}

    @property
    def outputs(self) -> list[str]:
        return [name for name, each in self.scene.maps.items() if each.node > 0]

    @property
    def place(self) -> str:
        return f"row {self.cell.row}, column {self.cell.col}"

    def misread(self, **changes: Any) -> list[Stage] | None:
        """The same layers with other windows, if they still fit."""
        layers = [
            replace(layer, rows=replace(layer.rows, **changes), cols=replace(layer.cols, **changes))
            for layer in self.layers
        ]
        try:
            return lay_out(Network.chain(*layers), self.stages[0].size)
        except InputError:
            return None

    def setting_out(self) -> str:
        """All that a reader without the figure needs."""
        runs = [(name, len(list(run))) for name, run in groupby(map(_described, self.layers))]
        layers = [name if times == 1 else f"{times} layers, each {name}" for name, times in runs]
        channels = f", with {len(self.inputs)} channels," if len(self.inputs) > 1 else ""
        return f"An input of {extent(self.stages[0].size)}{channels} goes through {'; then '.join(layers)}."

    def require_small(self) -> None:
        if max(self.stages[0].size) > LARGEST_GRID:
            raise InputError(f"This kind of question needs a size of {LARGEST_GRID} or less.")

    def typed(
        self, asked: str, right: tuple[float, str], slips: Sequence[tuple[float, str]], *,
        about_cell: bool = False, hidden: Sequence[str] = (), hides_sizes: bool = False, given: Tree = None,
    ) -> Question:  # fmt: skip
        """`right` is the answer with its working, and each slip a wrong one with the mistake that leads to it."""
        answer, working = right
        return Question(
            f"{self.setting_out()} {asked}", self.settings, self.cell if about_cell else None, hidden, hides_sizes,
            None, Answer([float(answer)], working),
            [Answer([float(value)], why) for value, why in slips if abs(value - answer) > 2 * TOLERANCE],
            el("div", given, el("p.blank", "Answer:")), el("p", strong(number(round(answer, 4)))),
        )  # fmt: skip

    def clicked(
        self, asked: str, pane: str, right: tuple[Mask, str], slips: Sequence[tuple[Mask, str]], *,
        about_cell: bool = False, hidden: Sequence[str] = (), given: Tree = None,
    ) -> Question:  # fmt: skip
        self.require_small()
        cells, working = right
        if not cells.any():
            raise InputError("With these settings there is no cell to click.")
        return Question(
            f"{self.setting_out()} {asked}", self.settings, self.cell if about_cell else None, hidden, False,
            pane, Answer(np.flatnonzero(cells).tolist(), working),
            [Answer(np.flatnonzero(wrong).tolist(), why) for wrong, why in slips if (wrong != cells).any()],
            el("div.grids", given, grid("Mark them here", np.zeros_like(cells))), grid("Marked", cells),
        )  # fmt: skip


def _described(layer: Layer) -> str:
    rows, cols = layer.axes
    assert isinstance(rows, Sliding) and isinstance(cols, Sliding)
    kinds = {MaxPool: "max pooling", AvgPool: "average pooling", BlurPool: "blur"}
    kind = kinds.get(type(layer), "transposed convolution" if isinstance(cols, Transposed) else "convolution")
    details = [f"stride {cols.stride}", f"padding {cols.before}" if cols.before else "no padding"]
    details += [f"dilation {cols.dilation}"] if cols.dilation > 1 else []
    details += (
        [] if isinstance(cols, Window) or cols.before == cols.after else [f"output padding {cols.before - cols.after}"]
    )
    return f"a {rows.size}×{cols.size} {kind} ({', '.join(details)})"


def grid(caption: str, cells: Floats | Mask) -> Tree:
    """For paper: numbers or marks, under the numbers of their rows and columns."""

    def shown(cell: float | bool) -> Tree:
        return el("td", ("●" if cell else "") if isinstance(cell, bool) else number(cell, 4))

    heads = el("tr", el("td"), *(el("th", str(col), scope="col") for col in range(cells.shape[1])))
    rows = (el("tr", el("th", str(i), scope="row"), *map(shown, row)) for i, row in enumerate(cells.tolist()))
    return el("table.paper", el("caption", caption), el("thead", heads), el("tbody", *rows))
