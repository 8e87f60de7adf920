"""Panel's HoloViews panes, for a map and for a chart. They live in a `PageLayout`, and are updated in place."""

from typing import Any, ClassVar

import holoviews as hv
import numpy as np
import panel as pn
from bokeh import models
from bokeh.document import Document
from bokeh.model import Model

from dashboard.frame.scene import BLANK, Cell, Map, Scene
from dashboard.plots.elements import curves, image
from dashboard.plots.layers import row_plotted
from dashboard.plots.renderers import CellsPlot, LinesPlot

_ABSENT = Map("", None, BLANK, (1, 1))


class ScenePane(pn.pane.HoloViews):  # type: ignore[misc]
    priority = 0  # so that Panel never picks it for someone else's plot
    _updates = True
    _plot_type: ClassVar[type[CellsPlot | LinesPlot]]

    def __init__(self, exhibit: int, name: str, element: hv.Element | hv.NdOverlay) -> None:
        self._exhibit, self._name, self._quietly = exhibit, name, False
        self._drawn: dict[str, CellsPlot | LinesPlot] = {}
        super().__init__(element, backend="bokeh", linked_axes=False, margin=0, sizing_mode="stretch_both")

    def follow(self, scene: Scene, cell: Cell | None, quietly: bool) -> None:
        """`quietly` sends nothing to a browser that has painted these values ahead, and would only paint them twice."""
        if (element := self._renewed(scene, cell)) is not None:
            self._quietly, self.object = quietly, element
            self._quietly = False

    def _renewed(self, scene: Scene, cell: Cell | None) -> hv.Element | hv.NdOverlay | None:
        """None if it shows that already."""
        raise NotImplementedError

    def _get_model(self, doc: Document, root: Model, parent: Model, comm: Any = None) -> models.Plot:
        plot = self._plot_type(self.object, renderer=hv.Store.renderers["bokeh"], root=root)
        model, ref = plot.initialize_plot(), root.ref["id"]
        model._property_values["name"] = f"{self._exhibit}/{self._name}"  # which the browser finds it by
        self._drawn[ref], self._models[ref] = plot, (model, parent)
        return model

    def _update(self, ref: str, model: models.Plot) -> None:
        self._drawn[ref].show(self.object, self._quietly)

    def _cleanup(self, root: Any = None) -> None:
        self._drawn.pop(root.ref["id"] if root else "", None)
        super()._cleanup(root)

    def _update_widgets(self, *events: object) -> None:
        """It has none, and Panel would look for them at every change."""

    def _update_responsive(self) -> None:
        """It always fills its place."""


class MapPane(ScenePane):
    """Its `object` is the `hv.Image` of one map."""

    _plot_type = CellsPlot

    def __init__(self, exhibit: int, name: str, scene: Scene) -> None:
        self._map = scene.maps.get(name, _ABSENT)
        super().__init__(exhibit, name, image(self._map))

    def _renewed(self, scene: Scene, cell: Cell | None) -> hv.Image | None:
        old, new = self._map, scene.maps.get(self._name, _ABSENT)
        self._map, alike = new, (old.label, old.shape, old.scale) == (new.label, new.shape, new.scale)
        return None if old is new or (alike and np.array_equal(old.values, new.values)) else image(new)  # type: ignore[arg-type]


class ChartPane(ScenePane):
    """Its `object` is an overlay with an `hv.Curve` for each of one chart's curves."""

    _plot_type = LinesPlot

    def __init__(self, exhibit: int, name: str, scene: Scene) -> None:
        self._plotted = scene.charts[name], row_plotted(scene, name, None)
        super().__init__(exhibit, name, curves(*self._plotted))

    def _renewed(self, scene: Scene, cell: Cell | None) -> hv.NdOverlay | None:
        old, self._plotted = self._plotted, (scene.charts[self._name], row_plotted(scene, self._name, cell))
        return None if old == self._plotted else curves(*self._plotted)


def pane_for(exhibit: int, name: str, scene: Scene) -> ScenePane:
    return (ChartPane if name in scene.charts else MapPane)(exhibit, name, scene)
