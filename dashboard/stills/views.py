"""Flat maps and charts on a sheet."""

from dataclasses import dataclass
from typing import ClassVar

import holoviews as hv
import numpy as np
from matplotlib.transforms import Affine2D

from dashboard.frame.palette import PENS
from dashboard.frame.scene import Map
from dashboard.plots.layers import curves, of_map, row_plotted
from dashboard.plots.lighting import Tracing
from dashboard.plots.marks import padded_box
from dashboard.plots.shapes import mark_of
from dashboard.report.words import extent, number
from dashboard.stills.canvas import POINTS_A_PIXEL, Canvas, placing, width_of

FULL_WIDTH = 492
"""With its margins, a sheet is then 7 inches wide."""
CAPTION = 14
TYPE, SMALL_TYPE = 8, 7


class View:
    """It is laid out at its natural `width`, or a little less where a row is full."""

    width: float
    marks: frozenset[str] = frozenset()
    """Those that it shows, and that the key should explain."""
    shrinks: ClassVar[bool] = True

    def height(self, width: float) -> float:
        raise NotImplementedError

    def draw(self, canvas: Canvas, x: float, y: float, width: float) -> None:
        raise NotImplementedError


def caption(canvas: Canvas, x: float, y: float, width: float, title: str, detail: str = "") -> None:
    size = TYPE * min(1, width / (width_of(title, TYPE, True) + width_of(detail, SMALL_TYPE) + 3))
    canvas.text(x, y + 5, title, size, bold=True)
    canvas.text(x + width_of(title, size, True) + 3, y + 5.3, detail, size * SMALL_TYPE / TYPE, "quiet")


def marks_in(layers: list[hv.Element]) -> frozenset[str]:
    return frozenset(mark_of(layer) for layer in layers if isinstance(layer, hv.Path) or layer.group == "Change")


class MapView(View):
    def __init__(self, tracing: Tracing, shown: Map, sweeping: bool) -> None:
        self.map, self._cells = shown, padded_box(shown)
        self._layers = of_map(tracing, shown, sweeping)
        self._across, self._down = self._cells[2] - self._cells[0], self._cells[3] - self._cells[1]
        self._is_row = shown.shape[0] == 1 < shown.shape[1]
        self._room = max(self._across, self._down, shown.room)
        self._wide = max(self._across, self._room / 2)
        """In cells, with room for its caption."""
        self.width = min(30 * self._across, FULL_WIDTH) if self._is_row else 170 * self._wide / self._room
        self.marks = marks_in(self._layers)

    def height(self, width: float) -> float:
        cell = width / self._wide
        return CAPTION + (max(cell * self._down, 6) + 2 if self._is_row else cell * max(self._down, self.map.room))

    def draw(self, canvas: Canvas, x: float, y: float, width: float) -> None:
        across, down = width / self._wide * self._across, max(width / self._wide * self._down, 6)
        top = y + (self.height(width) - CAPTION - down) / 2
        caption(canvas, x, top, width, self.map.label, extent(self.map.shape))
        place = placing(self._cells, (x, top + CAPTION, x + across, top + CAPTION + down))
        for layer in self._layers:
            canvas.draw(layer, place)


@dataclass
class ChartView(View):
    tracing: Tracing
    name: str
    settings: dict[str, str]
    width: float = 300

    def height(self, width: float) -> float:
        return CAPTION + 0.62 * width

    def draw(self, canvas: Canvas, x: float, y: float, width: float) -> None:
        scene = self.tracing.scene
        chart, row = scene.charts[self.name], row_plotted(scene, self.name, self.tracing.cell)
        overlay, levels = curves(chart, row), list(map(number, chart.levels))
        (first, last), (low, high) = overlay.last.kdims[0].range, overlay.last.vdims[0].range
        left, right = x + 4 + max(width_of(level, SMALL_TYPE) for level in levels), x + width
        top, bottom = y + CAPTION, y + self.height(width) - 36
        place = Affine2D().translate(-first, -low).scale((right - left) / (last - first), (top - bottom) / (high - low))
        place.translate(left, bottom)
        cell = divmod(row, scene.maps[chart.follows].shape[1]) if chart.follows else None
        caption(canvas, x, y, width, chart.label, "row {}, column {}".format(*cell) if cell else "")
        for level, text in zip(chart.levels, levels, strict=True):
            _, at = place.transform((0, level))
            canvas.line([(left, at), (right, at)], "rule")
            canvas.text(left - 3, at, text, SMALL_TYPE, "quiet", align="right")
        for i, tick in enumerate(chart.ticks):
            at, _ = place.transform((chart.first + i, 0))
            is_present = bool(chart.picks) and chart.picks[i].items() <= self.settings.items()
            if is_present:
                canvas.line([(at, top), (at, bottom)], "ink")
            if (chart.first + i) % int(np.ceil(len(chart.ticks) / 11)) == 0:
                canvas.text(at, bottom + 7, tick, SMALL_TYPE, "ink" if is_present else "quiet", is_present, "center")
        canvas.text((left + right) / 2, bottom + 18, chart.across, SMALL_TYPE, "quiet", align="center")
        for (name, curve), (colour, dashes) in zip(overlay.items(), PENS, strict=False):
            pen = colour, 1.5, tuple(POINTS_A_PIXEL * length for length in dashes)
            canvas.line(list(place.transform(curve.array())), *pen)
            canvas.line([(x + 1, bottom + 31), (x + 17, bottom + 31)], *pen)
            canvas.text(x + 21, bottom + 31, name, SMALL_TYPE)
            x += 30 + width_of(name, SMALL_TYPE)
