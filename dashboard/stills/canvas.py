"""A sheet that draws HoloViews elements. Lengths are in points, and y runs down.

HoloViews' own Matplotlib renderer makes axes for every element and works through pyplot. That is too slow for a film,
and not safe in a server's threads.
"""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Any

import holoviews as hv
import numpy as np
from matplotlib.colors import to_rgba, to_rgba_array
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.image import AxesImage
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.text import Text
from matplotlib.textpath import TextPath, text_to_path
from matplotlib.transforms import Affine2D

from core.base import Floats
from dashboard.frame.palette import COLOURS, MARKS, SCALES
from dashboard.plots.lighting import Box
from dashboard.plots.marks import shades_of
from dashboard.plots.shapes import Line, mark_of

POINTS_A_PIXEL = 0.62
"""A mark's width is given for a screen."""
SMALLEST_PRINT = 4.8
SETTINGS: Any = {"text.hinting": "none", "pdf.fonttype": 42, "savefig.bbox": None, "savefig.transparent": False}
"""Matplotlib's, while it renders. Hinted text has other widths than were measured; publishers refuse Type 3 fonts."""
Points = Line | Sequence[Floats]


def _font(size: float, bold: bool = False) -> FontProperties:
    return FontProperties(family=["DejaVu Sans"], weight="bold" if bold else "normal", size=size)


@lru_cache(maxsize=4096)
def width_of(text: str, size: float, bold: bool = False) -> float:
    return float(text_to_path.get_text_width_height_descent(text, _font(100, bold), ismath=False)[0]) * size / 100


def placing(cells: Box, onto: Box) -> Affine2D:
    """Takes an element's coordinates to the sheet, so that these edges of cells land on that box."""
    across, down = (onto[2] - onto[0]) / (cells[2] - cells[0]), (onto[3] - onto[1]) / (cells[3] - cells[1])
    edges = Affine2D().scale(1, -1).translate(0.5 - cells[0], 0.5 - cells[1])
    return edges.scale(across, down).translate(onto[0], onto[1])


class Canvas:
    def __init__(self, width: float, height: float, theme: str) -> None:
        self.colours = {name: dark if theme == "dark" else light for name, (light, dark) in COLOURS.items()}
        self.paper = self.colours["page" if theme == "dark" else "raised"]
        self.figure = Figure((width / 72, height / 72), facecolor=self.paper)
        self.figure.suppressComposite = True
        self._axes = self.figure.add_axes((0, 0, 1, 1), xlim=(0, width), ylim=(height, 0))
        self._axes.set_axis_off()
        self._artists: list[Any] = []

    def clear(self) -> None:
        while self._artists:
            self._artists.pop().remove()

    def text(
        self, x: float, y: float, text: str, size: float, colour: str = "ink", bold: bool = False, align: str = "left"
    ) -> None:
        """`y` is the middle of a digit."""
        style: dict[str, Any] = {"color": self._colour(colour), "fontproperties": _font(size, bold), "ha": align}
        self._add(Text(x, y + 0.36 * size, text, parse_math=False, usetex=False, **style))

    def line(self, points: Points, colour: str, width: float = 0.6, dashes: tuple[float, ...] = ()) -> None:
        self._stroke(Path(np.array(points)), colour, width, dashes)

    def fill(self, corners: Points, colour: str, strength: float = 1) -> None:
        self._add(PathPatch(Path(np.array(corners)), facecolor=to_rgba(self._colour(colour), strength), linewidth=0))

    def picture(self, pixels: Any, cells: Box, place: Affine2D) -> None:
        """Rows of colours, which cover these edges of cells."""
        extent = cells[0] - 0.5, cells[2] - 0.5, 0.5 - cells[3], 0.5 - cells[1]
        image = AxesImage(self._axes, interpolation="nearest", origin="upper", extent=extent)
        image.set_data(pixels)
        image.set_transform(place + self._axes.transData)
        self._add(image)

    def draw(self, element: hv.Element, place: Affine2D) -> None:
        match element:
            case hv.Image():
                self._image(element, place)
            case hv.Rectangles():
                self._areas(element, place)
            case hv.Path():
                self._lines(element, place)
            case hv.Labels():
                self._labels(element, place)

    def _image(self, element: hv.Image, place: Affine2D) -> None:
        (low, high), colours = element.vdims[0].range, _channels(element.vdims[0].label)
        shades = shades_of(element.data, low, high, len(colours))
        self.picture(colours[shades], (0, 0, shades.shape[1], shades.shape[0]), place)

    def _areas(self, element: hv.Rectangles, place: Affine2D) -> None:
        """Boxes of one strength are one path, so that no seam shows between them."""
        x0, y0, x1, y1, strengths = (element.data[each.name] for each in element.dimensions())
        corners = np.stack([x0, y0, x1, y0, x1, y1, x0, y1], axis=1).reshape(-1, 4, 2)
        for strength in np.unique(strengths[strengths > 0]):
            path = place.transform_path(Path.make_compound_path_from_polys(corners[strengths == strength]))
            colour = to_rgba(self._colour(MARKS[mark_of(element)].colour), strength)
            self._add(PathPatch(path, facecolor=colour, linewidth=0))

    def _lines(self, element: hv.Path, place: Affine2D) -> None:
        mark = MARKS[element.group]
        cell = float(np.hypot(*place.get_matrix()[:2, 0]))
        thinning = POINTS_A_PIXEL * min(max(cell / 7, 0.55), 1)  # so that marks do not hide small cells
        for points in element.data:
            path = Path(place.transform(points))
            if mark.halo:
                self._stroke(path, mark.halo, (mark.width + 1.4) * thinning, ())
            self._stroke(path, mark.colour, mark.width * thinning, tuple(POINTS_A_PIXEL * n for n in mark.dashes))

    def _labels(self, element: hv.Labels, place: Affine2D) -> None:
        """As outlines, since hundreds of texts would be most of the time that a frame takes."""
        xs, ys, texts, inks = (element.data[each.name] for each in element.dimensions())
        cell = float(place.get_matrix()[0, 0])
        size = min(0.5 * cell, 0.8 * cell / max(width_of(text, 100) / 100 for text in {*texts, "0"}), 11)
        if size < SMALLEST_PRINT:
            return
        by_ink = defaultdict(list)
        for centre, text, ink in zip(place.transform(np.stack([xs, ys], axis=1)), texts, inks, strict=True):
            if text:
                by_ink[ink].append(Path(np.asarray(_glyphs(text).vertices) * size + centre, _glyphs(text).codes))
        for ink, paths in by_ink.items():
            self._add(PathPatch(Path.make_compound_path(*paths), facecolor=ink, linewidth=0))

    def _stroke(self, path: Path, colour: str, width: float, dashes: tuple[float, ...]) -> None:
        style = (0, tuple(length / width for length in dashes)) if dashes else "solid"
        cap: Any = "butt" if dashes else "projecting"
        self._add(
            PathPatch(path, fill=False, edgecolor=self._colour(colour), linewidth=width, linestyle=style, capstyle=cap)
        )

    def _colour(self, name: str) -> str:
        return self.colours.get(name, name)

    def _add(self, artist: Any) -> None:
        artist.set_zorder(len(self._artists))
        artist.set_clip_on(False)
        self._artists.append(self._axes.add_artist(artist))


@cache
def _channels(scale: str) -> Any:
    return (255 * to_rgba_array(SCALES[scale])).round().astype(np.uint8)


@lru_cache(maxsize=1024)
def _glyphs(text: str) -> Path:
    """One point high, and centred on the origin."""
    path = TextPath((-width_of(text, 100) / 2, -36), text, prop=_font(100))
    return Path(np.asarray(path.vertices) * (0.01, -0.01), path.codes)
