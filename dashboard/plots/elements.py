"""A scene as HoloViews elements. Cell (row, column) of a map is centred on x = column, y = −row."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby

import holoviews as hv
import holoviews.plotting.bokeh
import numpy as np

from core.base import Floats, Pair
from dashboard.frame.palette import COLOURS, PENS, SCALES
from dashboard.frame.scene import Cell, Chart, Map, Scale, Scene
from dashboard.plots.lighting import holds, light_on

SHADES = 4
"""Steps in the strength of a field whose paths are counted."""
HEADROOM = 0.04
"""Above a chart's highest level and below its lowest, as a share of the range. `views/chart.tsx` leaves as much."""
_STYLES = {
    "unit": {"fill_alpha": 0, "line_color": COLOURS["unit"][0], "line_width": 3},
    "field": {"fill_color": COLOURS["field"][0], "fill_alpha": "strength", "line_width": 0},
    "reach": {"fill_color": COLOURS["unit"][0], "fill_alpha": "strength", "line_width": 0},
}


def figure(scene: Scene, cell: Cell | None = None) -> dict[str, hv.Overlay | hv.NdOverlay]:
    """Each of the scene's maps, as an image under the highlight that tracing `cell` gives it, and its charts."""
    maps = {name: image(shown) * highlight(scene, name, cell) for name, shown in scene.maps.items()}
    return maps | {name: curves(chart, row_plotted(scene, name, cell)) for name, chart in scene.charts.items()}


def row_plotted(scene: Scene, name: str, cell: Cell | None) -> int:
    """Which of a chart's rows of values goes with the traced cell. A cell of another map means the opening one."""
    follows = scene.charts[name].follows
    traced = cell if cell and cell.pane == follows and holds(scene, cell) else scene.start
    return traced.row * scene.maps[follows].shape[1] + traced.col if follows and traced else 0


def curves(chart: Chart, row: int) -> hv.NdOverlay:
    xs, (low, *_, high) = np.arange(len(chart.ticks), dtype=float) + chart.first, chart.levels
    across = hv.Dimension("x", label=chart.across, range=(xs[0] - 0.5, xs[-1] + 0.5))
    up = hv.Dimension("y", label=chart.label, range=(low - HEADROOM * (high - low), high + HEADROOM * (high - low)))
    lines = {
        name: hv.Curve({"x": xs, "y": values.reshape(-1, len(xs))[row]}, across, up, datatype=["dictionary"]).opts(
            backend="bokeh", color=colour, line_dash=dashes
        )
        for (name, values), (colour, dashes) in zip(chart.curves.items(), PENS, strict=False)
    }
    return hv.NdOverlay(lines, kdims="Curve", sort=False)


def image(shown: Map) -> hv.Image:
    """A map that has only a shape is blank."""
    blank = _blank(shown.label, shown.shape, shown.scale)
    # A new element takes longer than its whole frame. The blank's options last only as long as it does.
    element = object.__new__(hv.Image)
    vars(element).update(vars(blank), data=blank.data if shown.values is None else shown.values, _blank=blank)
    return element


@lru_cache(maxsize=256)
def _blank(label: str, shape: Pair, scale: Scale) -> hv.Image:
    rows, cols = shape
    element = hv.Image(np.broadcast_to(0.0, shape), bounds=(-0.5, 0.5 - rows, cols - 0.5, 0.5))
    return element.opts(backend="bokeh", cmap=SCALES[scale.colours], clim=scale[1:], title=label, framewise=True)


def highlight(scene: Scene, name: str, cell: Cell | None) -> hv.Rectangles:
    """On the map of this name. Unless the scene has `cell`, its opening cell is traced."""
    traced = cell if cell and holds(scene, cell) else scene.start
    light = light_on(scene, name, traced) if traced else None
    boxes = list(_boxes(_strengths(light.counts, bool(scene.graph and scene.graph.shade)))) if light else []
    style = _STYLES[light.role if light else "field"]
    return hv.Rectangles(boxes, vdims="strength").opts(backend="bokeh", apply_ranges=False, **style)


def _strengths(counts: Floats, shade: bool) -> Floats:
    most = counts.max()
    if not (shade and 0 < most < np.inf):
        return np.where(counts > 0, 0.4, 0)
    return np.where(counts > 0, 0.2 + 0.6 * np.ceil(SHADES * np.sqrt(counts / most)) / SHADES, 0)


def _boxes(strengths: Floats) -> Iterator[tuple[float, ...]]:
    """A box for each run of equal cells, in each run of equal rows."""
    top = 0
    for row, alike in groupby(strengths.tolist()):
        left, bottom = 0, top + len(list(alike))
        for strength, cells in groupby(row):
            right = left + len(list(cells))
            if strength:
                yield left - 0.5, 0.5 - bottom, right - 0.5, 0.5 - top, strength
            left = right
        top = bottom
