"""HoloViews elements as a page shows them: nothing but their cells or lines, and updated in place."""

from typing import Any
from weakref import WeakKeyDictionary

import holoviews as hv
from bokeh import models
from bokeh.core.has_props import HasProps
from bokeh.model import Model
from holoviews.plotting.bokeh.raster import RasterPlot

_scaffolds: WeakKeyDictionary[Model, dict[str, Model]] = WeakKeyDictionary()


def _made(kind: Any, **values: object) -> Model:
    """Bokeh's constructor checks every value and builds every default, only to replace it. That is most of a visit."""
    model = kind.__new__(kind)
    super(HasProps, model).__init__()
    vars(model).update(
        _property_values=values, _unstable_default_values={}, _unstable_themed_values={}, _initialized=True
    )
    return model


def _scaffold(root: Model) -> dict[str, Model]:
    """What every Bokeh plot must have. Ours never change them, so one set serves all of a layout's plots."""
    if root not in _scaffolds:
        _scaffolds[root] = {"toolbar": models.Toolbar()}
        for axis in "xy":
            _scaffolds[root] |= {f"{axis}_range": models.Range1d(), f"{axis}_scale": models.LinearScale()}
    return _scaffolds[root]


def _bare_plot(source: Model, glyph: Model, scaffold: dict[str, Model]) -> models.Plot:
    """Leaves out the axes, grids, tools and selection glyphs, which are most of the cost of a plot."""
    drawn = _made(models.GlyphRenderer, data_source=source, glyph=glyph, selection_glyph=None, nonselection_glyph=None)
    return _made(
        models.Plot, renderers=[drawn], **scaffold, sizing_mode="stretch_both", min_border=0, margin=0, title=None,
        toolbar_location=None, outline_line_color=None, background_fill_color=None, border_fill_color=None,
        context_menu=None, syncable=False,
    )  # fmt: skip


def _update(model: Model, values: dict[str, Any], quietly: bool) -> None:
    if quietly:
        model._property_values.update(values)
    else:
        model.update(**values)


class CellsPlot(RasterPlot):  # type: ignore[misc]
    def initialize_plot(self, *args: Any, **kwargs: Any) -> models.Plot:
        element = self.hmap.last
        source = models.ColumnDataSource({"image": [element.data]}, syncable=False)
        colours = _made(models.LinearColorMapper, **self._colours(element), syncable=False)
        glyph = models.Image(
            image="image", x=0, y=1, dw=1, dh=1, origin="top_left", anchor="top_left", color_mapper=colours
        )
        plot = _bare_plot(source, glyph, _scaffold(self.root))
        self.handles.update(plot=plot, source=source, color_mapper=colours)
        self.drawn = True
        return plot

    def show(self, element: hv.Image, quietly: bool) -> None:
        mapper = self.handles["color_mapper"]
        colours = {name: new for name, new in self._colours(element).items() if getattr(mapper, name) != new}
        _update(self.handles["source"], {"data": {"image": [element.data]}}, quietly)
        _update(mapper, colours, quietly)

    def _colours(self, element: hv.Image) -> dict[str, Any]:
        low, high = self.lookup_options(element, "plot").kwargs["clim"]
        return {"palette": self.lookup_options(element, "style").kwargs["cmap"], "low": low, "high": high}


class LinesPlot:
    """An overlay of curves as one glyph. The page itself draws the axes, in its own type and colours."""

    def __init__(self, overlay: hv.NdOverlay, renderer: object, root: Model) -> None:
        self._overlay, self._root = overlay, root

    def initialize_plot(self) -> models.Plot:
        self._source = models.ColumnDataSource(self._lines(self._overlay), syncable=False)
        self._ranges = {
            f"{axis}_range": _made(models.Range1d, start=start, end=end, syncable=False)
            for axis, (start, end) in self._limits(self._overlay).items()
        }
        glyph = models.MultiLine(xs="xs", ys="ys", line_color="colour", line_dash="dash", line_width=2.5)
        return _bare_plot(self._source, glyph, _scaffold(self._root) | self._ranges)

    def show(self, overlay: hv.NdOverlay, quietly: bool) -> None:
        _update(self._source, {"data": self._lines(overlay)}, quietly)
        for axis, (start, end) in self._limits(overlay).items():
            _update(self._ranges[f"{axis}_range"], {"start": start, "end": end}, quietly)

    def _lines(self, overlay: hv.NdOverlay) -> dict[str, list[Any]]:
        styles = [hv.Store.lookup_options("bokeh", curve, "style").kwargs for curve in overlay]
        return {
            "xs": [curve.dimension_values(0) for curve in overlay],
            "ys": [curve.dimension_values(1) for curve in overlay],
            "colour": [style["color"] for style in styles],
            "dash": [style["line_dash"] for style in styles],
        }

    def _limits(self, overlay: hv.NdOverlay) -> dict[str, tuple[float, float]]:
        return {"x": overlay.last.kdims[0].range, "y": overlay.last.vdims[0].range}
