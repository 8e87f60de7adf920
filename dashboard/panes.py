"""Maps as HoloViews images."""

from typing import Any

import holoviews as hv
import numpy as np
import panel as pn
from bokeh import models
from holoviews.plotting.bokeh.raster import RasterPlot

from dashboard.frame import Frame
from dashboard.palette import SCALES


class MapImage(hv.Image):  # type: ignore[misc]
    """An image that is nothing but its cells. It is rendered once; the browser then writes frames into its source."""


class MapPlot(RasterPlot):  # type: ignore[misc]
    """Leaves out the axes, grids, tools and selection glyphs, which are most of the cost of a plot."""

    def initialize_plot(self, *args: Any, **kwargs: Any) -> models.Plot:
        image = self.hmap.last
        left, bottom, right, top = image.bounds.lbrt()
        source = models.ColumnDataSource({"image": [image.data]}, syncable=False)
        colours = models.LinearColorMapper(palette=SCALES["blank"], low=0, high=1, syncable=False)
        glyph = models.Image(
            image="image", x=left, y=top, dw=right - left, dh=top - bottom, origin="top_left", anchor="top_left",
            color_mapper=colours,
        )  # fmt: skip
        cells = models.GlyphRenderer(data_source=source, glyph=glyph, selection_glyph=None, nonselection_glyph=None)
        plot = models.Plot(
            renderers=[cells], x_range=models.Range1d(start=left, end=right),
            y_range=models.Range1d(start=bottom, end=top), sizing_mode="stretch_both", min_border=0, title=None,
            toolbar_location=None, outline_line_color=None, context_menu=None, syncable=False,
        )  # fmt: skip
        self.handles.update(plot=plot, source=source)
        self.drawn = True
        return plot


hv.Store.register({MapImage: MapPlot}, "bokeh")
_BLANK = MapImage(np.zeros((1, 1)), bounds=(0, 0, 1, 1))


def image_pane() -> pn.pane.HoloViews:
    return pn.pane.HoloViews(_BLANK, backend="bokeh", linked_axes=False, margin=0, sizing_mode="stretch_both")


def image_of(frame: Frame, name: str) -> hv.Image:
    """A frame's map as an ordinary image. Cell (row, column) is centred on x = column, y = −row."""
    about = frame[f"map:{name}"]
    (rows, cols), (scale, low, high) = about["shape"], about["scale"]
    image = hv.Image(frame[f"values:{name}"].reshape(rows, cols), bounds=(-0.5, 0.5 - rows, cols - 0.5, 0.5))
    return image.opts(backend="bokeh", cmap=SCALES[scale], clim=(low, high), title=about["label"], framewise=True)
