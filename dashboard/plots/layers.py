"""A scene as HoloViews elements, for any backend. Cell (row, column) of a map is centred on x = column, y = −row."""

from functools import lru_cache
from weakref import WeakKeyDictionary

import holoviews as hv
import numpy as np

from core.base import Pair
from dashboard.frame.scene import HEADROOM, Cell, Chart, Map, Scale, Scene
from dashboard.plots.lighting import Tracing, holds
from dashboard.plots.marks import PRINTED_SIDE, over_highlight, printed, strengths, under_highlight
from dashboard.plots.shapes import areas, lattice, lines, patches, refilled

_untraced: WeakKeyDictionary[Map, tuple[list[hv.Element], hv.Labels | None]] = WeakKeyDictionary()
"""What no trace changes, for the next frame of a film."""


def of_map(tracing: Tracing, shown: Map, sweeping: bool = False, with_values: bool = True) -> list[hv.Element]:
    """A map, from the bottom up. While `sweeping`, the cells after the traced one are covered."""
    if shown not in _untraced:
        _untraced[shown] = [image(shown), *under_highlight(shown)], printed(shown)
    under, values = _untraced[shown]
    marks = list(over_highlight(tracing, shown))
    found = [*under, wash(tracing, shown), *marks, *([values] if with_values and values is not None else [])]
    traced = tracing.unit_for(shown) or tracing.cell
    if not (sweeping and traced and tracing.scene.maps[traced.pane].node == shown.node):
        return found
    rows, cols = shown.shape
    cover = [areas("Band", [(traced.col + 1, traced.row, cols, traced.row + 1, 1), (0, traced.row + 1, cols, rows, 1)])]
    cover.append(lines("Lattice", lattice((0, 0, cols, rows)) if max(rows, cols) <= PRINTED_SIDE else []))
    units = [mark for mark in marks if mark.group == "Unit"]
    return [*found, *cover, *units]


def wash(tracing: Tracing, shown: Map) -> hv.Rectangles:
    """The lit cells. The traced unit itself is only outlined."""
    light, graph = tracing.light(shown), tracing.scene.graph
    boxes = patches(strengths(light, bool(graph and graph.shade))) if light else ()
    if light and light.role == "unit":
        boxes = ((*box[:4], 0) for box in boxes)
    return areas(light.role.title() if light else "Field", boxes, group="Rectangles")


def image(shown: Map) -> hv.Image:
    return filled(blank(shown.shape, shown.scale), shown)


@lru_cache(maxsize=256)
def blank(shape: Pair, scale: Scale) -> hv.Image:
    """Its values' dimension has the range of the scale, and its name as a label."""
    (rows, cols), values = shape, hv.Dimension("z", range=scale[1:], label=scale.colours)
    return hv.Image(np.broadcast_to(0.0, shape), vdims=values, bounds=(-0.5, 0.5 - rows, cols - 0.5, 0.5))


def filled(empty: hv.Image, shown: Map) -> hv.Image:
    """A map that has only a shape stays blank."""
    return refilled(empty, empty.data if shown.values is None else shown.values)


def row_plotted(scene: Scene, name: str, cell: Cell | None) -> int:
    """Which of a chart's rows of values goes with the traced cell. A cell of another map means the opening one."""
    follows = scene.charts[name].follows
    traced = cell if cell and cell.pane == follows and holds(scene, cell) else scene.start
    return traced.row * scene.maps[follows].shape[1] + traced.col if follows and traced else 0


def curves(chart: Chart, row: int) -> hv.NdOverlay:
    xs, (low, *_, high) = np.arange(len(chart.ticks), dtype=float) + chart.first, chart.levels
    across = hv.Dimension("x", label=chart.across, range=(xs[0] - 0.5, xs[-1] + 0.5))
    up = hv.Dimension("y", label=chart.label, range=(low - HEADROOM * (high - low), high + HEADROOM * (high - low)))
    each = {
        name: hv.Curve({"x": xs, "y": values.reshape(-1, len(xs))[row]}, across, up, datatype=["dictionary"])
        for name, values in chart.curves.items()
    }
    return hv.NdOverlay(each, kdims="Curve", sort=False)
