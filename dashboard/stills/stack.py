"""A scene's planes on a sheet: from above, and from the side."""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
from matplotlib.transforms import Affine2D

from dashboard.frame.graph import Taps
from dashboard.frame.scene import Map
from dashboard.plots.layers import image, of_map
from dashboard.plots.lighting import Tracing, landings
from dashboard.plots.marks import padded_box
from dashboard.plots.shapes import Line, areas, bounds, lattice, lines, outline, patches, rim, square
from dashboard.report.words import extent
from dashboard.stills.canvas import Canvas, placing, width_of
from dashboard.stills.views import CAPTION, SMALL_TYPE, View, caption, marks_in

TURN, SQUASH = -0.42, 0.44
MOST_LINES, RULED_CELLS = 300, 32
_TO_EDGES = placing((0, 0, 1, 1), (0, 0, 1, 1)).get_matrix()


@dataclass(frozen=True)
class _Plane:
    map: Map
    taps: Taps | None
    role: str
    lit: np.ndarray[tuple[int, ...], np.dtype[np.bool_]]

    @property
    def name(self) -> str:
        return (self.map.short or self.map.label)[:24]

    @property
    def row(self) -> int:
        """The one that the side view shows: the middle one of those that are lit."""
        rows = np.flatnonzero(self.lit.any(axis=1))
        return int(rows[(len(rows) - 1) // 2]) if len(rows) else self.map.shape[0] // 2

    @property
    def cols(self) -> list[int]:
        return [int(col) for col in np.flatnonzero(self.lit[self.row])]


def _planes(tracing: Tracing) -> list[_Plane]:
    found = []
    for plane in tracing.scene.planes:
        light = tracing.light(shown := tracing.scene.maps[plane.map])
        role, lit = (light.role.title(), light.counts > 0) if light else ("Field", np.zeros(shown.shape, bool))
        found.append(_Plane(shown, plane.taps, role, lit))
    return found


def _room_for_names(planes: list[_Plane]) -> float:
    return 6 + max(28, *(width_of(plane.name, SMALL_TYPE, True) for plane in planes))


class AboveView(View):
    width = 215

    def __init__(self, tracing: Tracing, sweeping: bool, with_cut: bool) -> None:
        self._planes, self._with_cut = _planes(tracing), with_cut
        self._layers = [of_map(tracing, plane.map, sweeping, with_values=False) for plane in self._planes]
        self.marks = marks_in([layer for each in self._layers for layer in each]) | ({"Cut"} if with_cut else set())

    def _sizes(self, width: float) -> tuple[float, float]:
        """A plane's diagonal, and the distance from one plane to the next."""
        diagonal = width - _room_for_names(self._planes)
        return diagonal, diagonal * SQUASH * (0.68 if len(self._planes) > 2 else 1)

    def height(self, width: float) -> float:
        diagonal, apart = self._sizes(width)
        return CAPTION + diagonal * SQUASH + apart * (len(self._planes) - 1)

    def draw(self, canvas: Canvas, x: float, y: float, width: float) -> None:
        caption(canvas, x, y, width, "From above")
        (diagonal, apart), places = self._sizes(width), []
        for i, (plane, layers) in enumerate(zip(self._planes, self._layers, strict=True)):
            left, top, right, bottom = padded_box(plane.map)
            (rows, cols), cell = plane.map.shape, diagonal / np.sqrt(2) / max(right - left, bottom - top)
            middle = y + self.height(width) - diagonal * SQUASH / 2 - i * apart
            flat = Affine2D().translate(-cols / 2, -rows / 2).scale(cell).rotate(TURN)
            places.append(flat.scale(1, SQUASH).translate(x + diagonal / 2, middle))
            for layer in layers:
                canvas.draw(layer, Affine2D(places[-1].get_matrix() @ _TO_EDGES))
            canvas.text(x + diagonal + 4, middle - 4, plane.name, SMALL_TYPE, bold=True)
            canvas.text(x + diagonal + 4, middle + 5, extent(plane.map.shape), SMALL_TYPE, "quiet")
        placed = list(zip(self._planes, places, strict=True))
        corners = [place.transform(rim(bounds(plane.lit))[:4]) for plane, place in placed if plane.lit.any()]
        for lower, upper in pairwise(corners):
            for ray in zip(lower, upper, strict=True):
                canvas.line(ray, "field", 0.7)
        if self._with_cut:
            lefts = [place.transform((0, plane.row + 0.5)) for plane, place in placed]
            rights = [place.transform((plane.map.shape[1], plane.row + 0.5)) for plane, place in placed]
            canvas.line([*lefts, *reversed(rights), lefts[0]], "quiet", 0.5, (3, 2.5))


class SideView(View):
    def __init__(self, tracing: Tracing, width: float, beside: AboveView | None = None) -> None:
        self._planes, self.width, self._beside = _planes(tracing), width, beside
        self.marks = frozenset(plane.role for plane in self._planes if plane.cols)

    def height(self, width: float) -> float:
        if self._beside:
            return self._beside.height(self._beside.width) - 20
        return CAPTION + 16 + min(52, 260 / len(self._planes)) * (len(self._planes) - 1)

    def draw(self, canvas: Canvas, x: float, y: float, width: float) -> None:
        caption(canvas, x, y, width, "From the side")
        planes = self._planes
        ends = [
            (at if at < 0 else at + 1) / lower.map.shape[1]
            for lower, upper in pairwise(planes)
            for at in (upper.taps.padding.values() if upper.taps else ())
        ]
        first, last = min([0, *ends]), max([1, *ends])
        length = (width - _room_for_names(planes)) / (last - first)
        left, thick = x - first * length, min(max(length / planes[0].map.shape[1], 6), 16)
        tops = np.linspace(y + self.height(width) - thick, y + CAPTION + (20 if self._beside else 0), len(planes))
        places = [
            placing((0, 0, each.map.shape[1], 1), (left, top, left + length, top + thick))
            for each, top in zip(planes, tops, strict=True)
        ]
        for i in range(1, len(planes)):
            self._join(canvas, planes[i], places[i], planes[i - 1], places[i - 1])
        for plane, place, top in zip(planes, places, tops, strict=True):
            self._strip(canvas, plane, place)
            canvas.text(x + (last - first) * length + 5, top + thick / 2, plane.name, SMALL_TYPE)

    def _strip(self, canvas: Canvas, plane: _Plane, place: Affine2D) -> None:
        rows, cols, lit = slice(plane.row, plane.row + 1), plane.map.shape[1], plane.lit[plane.row : plane.row + 1]
        values = None if plane.map.values is None else plane.map.values[rows]
        canvas.draw(image(replace(plane.map, values=values, shape=(1, cols))), place)
        canvas.draw(lines("Lattice", lattice((0, 0, cols, 1)) if cols <= RULED_CELLS else []), place)
        canvas.draw(lines("Edge", [rim((0, 0, cols, 1))]), place)
        canvas.draw(areas(plane.role, patches(0.55 * lit)), place)
        canvas.draw(lines(plane.role, outline(lit)), place)

    def _join(self, canvas: Canvas, upper: _Plane, above: Affine2D, lower: _Plane, below: Affine2D) -> None:
        units, reads = upper.cols, lower.cols
        if not (units and reads):
            return
        if not upper.taps or len(units) * upper.taps.count > MOST_LINES:
            top = above.transform([(units[0] - 0.5, -0.5), (units[-1] + 0.5, -0.5)])
            canvas.fill([*top, *below.transform([(reads[-1] + 0.5, 0.5), (reads[0] - 0.5, 0.5)])], "field", 0.2)
            return
        padding: list[Line] = []
        for unit in units:
            for col, is_padding in landings(upper.taps, unit).items():
                if upper.role != "Reach" if is_padding else col in reads:
                    canvas.line([above.transform((unit, -0.5)), below.transform((col, 0.5))], "quiet", 0.5)
                    padding += [rim(square(0, col))] if is_padding else []
        canvas.draw(lines("Padding", padding), below)
