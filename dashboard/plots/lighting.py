"""What a traced cell lights on each map of its scene. The browser's overlay does the same, without a round trip."""

from dataclasses import dataclass
from itertools import product
from typing import Literal

import numpy as np

from core.base import Floats, Mask, Pair
from core.field import Unit
from core.reach import paths
from dashboard.frame.graph import Taps
from dashboard.frame.scene import Cell, Map, Scene

Role = Literal["unit", "field", "reach"]
Box = tuple[float, float, float, float]
"""The left, top, right and bottom edges, in cells."""


@dataclass(frozen=True)
class Light:
    role: Role
    counts: Floats
    """Above 0 in the cells that are lit."""


def holds(scene: Scene, cell: Cell) -> bool:
    rows, cols = scene.maps[cell.pane].shape if cell.pane in scene.maps else (0, 0)
    return 0 <= cell.row < rows and 0 <= cell.col < cols


def twin_of(scene: Scene, cell: Cell) -> Cell | None:
    if not (twin := scene.maps[cell.pane].twin):
        return None
    row, col = (twin.tables[0][cell.row], twin.tables[1][cell.col]) if twin.tables else (cell.row, cell.col)
    return Cell(twin.map, int(row), int(col)) if min(row, col) >= 0 else None


def landings(taps: Taps, unit: int) -> dict[int, bool]:
    """Where a unit's taps land along one axis, and whether that is on padding."""
    found = {}
    for i in range(unit * taps.count, (unit + 1) * taps.count):
        if str(i) in taps.padding:
            found[taps.padding[str(i)]] = True
        if taps.reads[i] >= 0:
            found[int(taps.reads[i])] = False
    return found


class Tracing:
    """Unless the scene has `cell`, its opening cell is traced."""

    def __init__(self, scene: Scene, cell: Cell | None) -> None:
        self.scene, self.cell = scene, cell if cell and holds(scene, cell) else scene.start
        self._paths: dict[Unit, list[Floats]] = {}

    def unit_for(self, shown: Map) -> Cell | None:
        """Each side of a scene is lit by the cell or by its twin, whichever lies on that side."""
        if self.cell is None or self.scene.maps[self.cell.pane].side == shown.side:
            return self.cell
        return twin_of(self.scene, self.cell)

    def counts(self, cell: Cell, node: int) -> Floats:
        """The paths between a cell and each cell of a node."""
        unit = Unit(self.scene.maps[cell.pane].node, (cell.row, cell.col))
        if unit not in self._paths:
            self._paths[unit] = paths(self.scene.graph.stages if self.scene.graph else [], unit)
        return self._paths[unit][node]

    def light(self, shown: Map) -> Light | None:
        if not (traced := self.unit_for(shown)):
            return None
        if shown.node == (node := self.scene.maps[traced.pane].node):
            counts = np.zeros(shown.shape)
            counts[traced.row, traced.col] = 1
            return Light("unit", counts)
        if not self.scene.graph:
            return None
        return Light("field" if shown.node < node else "reach", self.counts(traced, shown.node))

    def span(self, picture: Map) -> Box | None:
        """Only figures with a stack show it."""
        if not ((traced := self._reader_of(picture)) and self.scene.graph and self.scene.planes):
            return None
        rows, cols = self.scene.graph.nodes[self.scene.maps[traced.pane].node].spans
        (top, bottom), (left, right) = rows[:, traced.row], cols[:, traced.col]
        return None if np.isnan(top + left) else (left, top, right + 1, bottom + 1)

    def winner(self, picture: Map) -> Pair | None:
        if not (traced := self._reader_of(picture)) or (winners := self.scene.maps[traced.pane].winners) is None:
            return None
        index = int(winners[..., traced.row, traced.col].item())
        return divmod(index, picture.shape[1]) if index >= 0 else None

    def padding(self, picture: Map) -> list[Pair]:
        """The traced unit's taps that land on the picture's ring."""
        if not ((traced := self._reader_of(picture)) and self.scene.graph and picture.ring):
            return []
        node = self.scene.graph.nodes[self.scene.maps[traced.pane].node]
        if 0 not in node.inputs or not node.axes:
            return []
        rows, cols = landings(node.axes[0], traced.row), landings(node.axes[1], traced.col)
        return [(row, col) for row, col in product(rows, cols) if rows[row] or cols[col]]

    def ghost(self, picture: Map) -> Mask | None:
        """With no twin to trace: where the traced window's pixels lie in this picture."""
        if not self.cell or self.unit_for(picture) or picture.node or not self.scene.maps[self.cell.pane].node:
            return None
        if not (picture.twin and picture.twin.tables):
            return None
        rows, cols = picture.twin.tables
        return np.asarray((self.counts(self.cell, 0) > 0)[np.ix_(rows, cols)] & np.outer(rows >= 0, cols >= 0))

    def _reader_of(self, picture: Map) -> Cell | None:
        """The traced unit, if this is the picture under it."""
        traced = self.unit_for(picture)
        return traced if traced and picture.node == 0 < self.scene.maps[traced.pane].node else None
