"""The elements of `layers.py`, with their look in Bokeh."""

from functools import lru_cache

import holoviews as hv
import holoviews.plotting.bokeh

from core.base import Pair
from dashboard.frame.palette import COLOURS, MARKS, PENS, SCALES
from dashboard.frame.scene import Cell, Chart, Map, Scale, Scene
from dashboard.plots import layers
from dashboard.plots.lighting import Tracing
from dashboard.plots.shapes import mark_of


def figure(scene: Scene, cell: Cell | None = None) -> dict[str, hv.Overlay | hv.NdOverlay]:
    """Each of the scene's maps, as an image under the highlight and marks that tracing `cell` gives, and its charts."""
    tracing = Tracing(scene, cell)
    maps = {name: _overlay(tracing, shown) for name, shown in scene.maps.items()}
    return maps | {name: curves(chart, layers.row_plotted(scene, name, cell)) for name, chart in scene.charts.items()}


def curves(chart: Chart, row: int) -> hv.NdOverlay:
    overlay = layers.curves(chart, row)
    for curve, (colour, dashes) in zip(overlay, PENS, strict=False):
        curve.opts(backend="bokeh", color=colour, line_dash=dashes)
    return overlay


def image(shown: Map) -> hv.Image:
    return layers.filled(_blank(shown.label, shown.shape, shown.scale), shown)


@lru_cache(maxsize=256)
def _blank(label: str, shape: Pair, scale: Scale) -> hv.Image:
    return layers.blank(shape, scale).opts(
        backend="bokeh", cmap=SCALES[scale.colours], clim=scale[1:], title=label, framewise=True, clone=True
    )


def highlight(scene: Scene, name: str, cell: Cell | None) -> hv.Rectangles:
    """On the map of this name. Unless the scene has `cell`, its opening cell is traced."""
    return _for_bokeh(layers.wash(Tracing(scene, cell), scene.maps[name]))


def _overlay(tracing: Tracing, shown: Map) -> hv.Overlay:
    _, *above = layers.of_map(tracing, shown)
    return hv.Overlay([image(shown), *map(_for_bokeh, above)])


def _for_bokeh(layer: hv.Element) -> hv.Element:
    layer = layer.clone(link=False)
    if isinstance(layer, hv.Labels):
        return layer.opts(backend="bokeh", text_color="ink", text_font_size="8px", apply_ranges=False)
    mark = MARKS[name := mark_of(layer)]
    colour = COLOURS.get(mark.colour, [mark.colour])[0]
    if isinstance(layer, hv.Path):
        return layer.opts(
            backend="bokeh", color=colour, line_width=mark.width, line_dash="dashed" if mark.dashes else "solid"
        )
    style = {
        "fill_color": colour,
        "fill_alpha": "strength",
        "line_color": colour,
        "line_width": 3 if name == "Unit" else 0,
    }
    return layer.opts(backend="bokeh", apply_ranges=False, **style)
