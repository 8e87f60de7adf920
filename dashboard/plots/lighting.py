"""What a traced cell lights on each map of its scene. The browser's overlay does the same, without a round trip."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from core.base import Floats
from core.field import Unit
from core.reach import paths
from dashboard.frame.scene import Cell, Scene

Role = Literal["unit", "field", "reach"]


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


def light_on(scene: Scene, name: str, cell: Cell) -> Light | None:
    """Each side of a scene is lit by the cell or by its twin, whichever lies on that side."""
    shown = scene.maps[name]
    traced = cell if scene.maps[cell.pane].side == shown.side else twin_of(scene, cell)
    if traced is None:
        return None
    unit = Unit(scene.maps[traced.pane].node, (traced.row, traced.col))
    if shown.node == unit.node:
        counts = np.zeros(shown.shape)
        counts[unit.cell] = 1
        return Light("unit", counts)
    if not scene.graph:
        return None
    return Light("field" if shown.node < unit.node else "reach", paths(scene.graph.stages, unit)[shown.node])
