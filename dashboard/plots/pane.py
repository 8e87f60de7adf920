"""A HoloViews image as a page shows it: nothing but its cells, and updated in place."""

from typing import Any
from weakref import WeakKeyDictionary

import holoviews as hv
import numpy as np
import panel as pn
from bokeh import models
from bokeh.core.has_props import HasProps
from bokeh.document import Document
from bokeh.model import Model
from holoviews.plotting.bokeh.raster import RasterPlot

from dashboard.frame.scene import Map
from dashboard.plots.elements import image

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


class CellsPlot(RasterPlot):  # type: ignore[misc]
    """Leaves out the axes, grids, tools and selection glyphs, which are most of the cost of a plot."""

    def initialize_plot(self, *args: Any, **kwargs: Any) -> models.Plot:
        element = self.hmap.last
        source = models.ColumnDataSource({"image": [element.data]}, syncable=False)
        colours = _made(models.LinearColorMapper, **self._colours(element), syncable=False)
        glyph = models.Image(
            image="image", x=0, y=1, dw=1, dh=1, origin="top_left", anchor="top_left", color_mapper=colours
        )
        cells = _made(
            models.GlyphRenderer, data_source=source, glyph=glyph, selection_glyph=None, nonselection_glyph=None
        )
        plot = _made(
            models.Plot, renderers=[cells], **_scaffold(self.root), sizing_mode="stretch_both", min_border=0, margin=0,
            title=None, toolbar_location=None, outline_line_color=None, context_menu=None, syncable=False,
        )  # fmt: skip
        self.handles.update(plot=plot, source=source, color_mapper=colours)
        self.drawn = True
        return plot

    def show(self, element: hv.Image, quietly: bool) -> None:
        source, mapper = self.handles["source"], self.handles["color_mapper"]
        data = {"image": [element.data]}
        colours = {name: new for name, new in self._colours(element).items() if getattr(mapper, name) != new}
        if quietly:
            source._property_values.update(data=data)
            mapper._property_values.update(colours)
        else:
            source.data = data
            mapper.update(**colours)

    def _colours(self, element: hv.Image) -> dict[str, Any]:
        low, high = self.lookup_options(element, "plot").kwargs["clim"]
        return {"palette": self.lookup_options(element, "style").kwargs["cmap"], "low": low, "high": high}


class MapPane(pn.pane.HoloViews):  # type: ignore[misc]
    """Its `object` is the `hv.Image` of one map. It lives in a `LessonLayout`."""

    priority = 0  # so that Panel never picks it for someone else's plot
    _updates = True

    def __init__(self, shown: Map) -> None:
        self._map, self._quietly = shown, False
        self._drawn: dict[str, CellsPlot] = {}
        super().__init__(image(shown), backend="bokeh", linked_axes=False, margin=0, sizing_mode="stretch_both")

    def show(self, shown: Map, quietly: bool) -> None:
        """`quietly` sends nothing to a browser that has painted these values ahead, and would only paint them twice."""
        old, self._map, self._quietly = self._map, shown, quietly
        alike = (old.label, old.shape, old.scale) == (shown.label, shown.shape, shown.scale)
        if not (old is shown or (alike and np.array_equal(old.values, shown.values))):  # type: ignore[arg-type]
            self.object = image(shown)
        self._quietly = False

    def _get_model(self, doc: Document, root: Model, parent: Model, comm: Any = None) -> models.Plot:
        plot = CellsPlot(self.object, renderer=hv.Store.renderers["bokeh"], root=root)
        model, ref = plot.initialize_plot(), root.ref["id"]
        self._drawn[ref], self._models[ref] = plot, (model, parent)
        return model

    def _update(self, ref: str, model: models.Plot) -> None:
        self._drawn[ref].show(self.object, self._quietly)

    def _cleanup(self, root: Any = None) -> None:
        self._drawn.pop(root.ref["id"] if root else "", None)
        super()._cleanup(root)

    def _update_widgets(self, *events: object) -> None:
        """An image has none, and Panel would look for them at every change."""

    def _update_responsive(self) -> None:
        """It always fills its place."""
