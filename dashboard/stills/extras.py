"""What a figure holds besides maps and charts, on a sheet: tables, kernels, bars and photos."""

import re
from base64 import b64decode
from io import BytesIO

import numpy as np
from PIL import Image

from dashboard.frame.markup import Element, Table, Tree, plain, walk
from dashboard.plots.shapes import lattice, lines, rim
from dashboard.stills.canvas import Canvas, placing, width_of
from dashboard.stills.views import CAPTION, SMALL_TYPE, TYPE, View, caption

LINE = 13
MOST_ROWS = 200


def has_class(tree: Tree, name: str) -> bool:
    return isinstance(tree, Element) and name in tree.attributes.get("class", "").split()


def classed(tree: Tree, name: str) -> list[Element]:
    return [each for each in walk(tree) if isinstance(each, Element) and has_class(each, name)]


def _style(element: Element) -> dict[str, str]:
    return dict(re.findall(r"([\w-]+):([^;]+)", element.attributes.get("style", "")))


def _shares(element: Element, *names: str) -> list[float]:
    return [float(_style(element)[name].removesuffix("%")) / 100 for name in names]


def _tagged(tree: Tree, tag: str) -> list[Element]:
    return [each for each in walk(tree) if isinstance(each, Element) and each.tag == tag]


class TableView(View):
    def __init__(self, table: Table) -> None:
        self._columns = [
            [head, *map(self._text, column.children[:MOST_ROWS])]
            for head, column in zip(table.heads, table.columns, strict=True)
        ]
        if (left_out := len(table.columns[0].children) - MOST_ROWS) > 0:
            self._columns[0].append(f"and {left_out} more")
        self._widths = [
            12 + max(width_of(text, TYPE, not row) for row, text in enumerate(each)) for each in self._columns
        ]
        self._title, self.width = table.caption, sum(self._widths)

    @staticmethod
    def _text(cell: Tree) -> str:
        aside = "".join(map(plain, _tagged(cell, "small")))
        return plain(cell).replace(aside, f",{aside}") if aside else plain(cell)

    def height(self, width: float) -> float:
        return CAPTION + (LINE + 1) * len(self._columns[0]) * width / self.width

    def draw(self, canvas: Canvas, x: float, y: float, width: float) -> None:
        caption(canvas, x, y, width, self._title)
        scale, y = width / self.width, y + CAPTION
        for row in (0, 1, len(self._columns[0])):
            canvas.line([(x, at := y + row * (LINE + 1) * scale), (x + width, at)], "ink", 0.4 if row == 1 else 0.8)
        for column, room in zip(self._columns, self._widths, strict=True):
            for row, text in enumerate(column):
                canvas.text(x + 2, y + (row + 0.5) * (LINE + 1) * scale, text, TYPE * scale, bold=not row)
            x += room * scale


class KernelView(View):
    shrinks = False

    def __init__(self, kernels: Element, channels: list[str]) -> None:
        self._initials = [name[0] for name in channels] if len(channels) > 1 else []
        self._grids = [[plain(cell).strip() for cell in grid.children] for grid in classed(kernels, "grid")]
        self._side: int = round(len(self._grids[0]) ** 0.5)
        widest = max(width_of(text, 1.0) for grid in self._grids for text in grid)
        self._cell = min(max(18, 4 + TYPE * widest), 110 / self._side, 100 / (len(self._grids) * self._side) * 1.1)
        self._type = min(TYPE, 0.8 * self._cell / widest, 0.65 * self._cell)
        self.width = max(self._cell * self._side, 32) + (8 if self._initials else 0)

    def height(self, width: float) -> float:
        return CAPTION + len(self._grids) * (self._cell * self._side + 4)

    def draw(self, canvas: Canvas, x: float, y: float, width: float) -> None:
        caption(canvas, x, y, width, "Kernel")
        cells, size = (0, 0, self._side, self._side), self._cell * self._side
        for i, grid in enumerate(self._grids):
            top = y + CAPTION + i * (size + 4)
            canvas.draw(lines("Edge", [rim(cells), *lattice(cells)]), placing(cells, (x, top, x + size, top + size)))
            if self._initials:
                canvas.text(x + size + 3, top + size / 2, self._initials[i], SMALL_TYPE, "quiet")
            for (row, col), text in zip(np.ndindex(self._side, self._side), grid, strict=True):
                canvas.text(
                    x + (col + 0.5) * self._cell, top + (row + 0.5) * self._cell, text, self._type, align="center"
                )


class BarsView(View):
    width = 170

    def __init__(self, tree: Element) -> None:
        self._bars, self._is_centred = classed(tree, "bar"), has_class(tree, "centred")

    def height(self, width: float) -> float:
        return 17 * len(self._bars)

    def draw(self, canvas: Canvas, x: float, y: float, width: float) -> None:
        for i, bar in enumerate(self._bars):
            (name, track, value), top, is_best = bar.children, y + 17 * i, has_class(bar, "best")
            start, length = _shares(_tagged(track, "i")[0], "left", "width")
            canvas.text(x, top + 4, plain(name), SMALL_TYPE, bold=is_best)
            canvas.text(x + width, top + 4, plain(value), SMALL_TYPE, bold=is_best, align="right")
            canvas.fill(rim((x, top + 9.5, x + width, top + 13.5)), "card")
            colour = _style(bar).get("--shade", "ink" if is_best else "quiet")
            canvas.fill(rim((x + start * width, top + 9.5, x + (start + length) * width, top + 13.5)), colour)
            if self._is_centred:
                canvas.line([(x + width / 2, top + 8), (x + width / 2, top + 15)], "ink")


class PhotoView(View):
    """A card with a photo, which is either cropped or has its crop outlined."""

    width = 170

    def __init__(self, card: Element, picture: Tree) -> None:
        self._card, self._bars = card, BarsView(card)
        source = _tagged(picture, "img")[0].attributes["src"]
        self._pixels = np.asarray(Image.open(BytesIO(b64decode(source.partition(",")[2]))).convert("RGB"))

    def height(self, width: float) -> float:
        return CAPTION + width + 4 + max(self._bars.height(width), 10)

    def draw(self, canvas: Canvas, x: float, y: float, width: float) -> None:
        caption(canvas, x, y, width, plain(classed(self._card, "caption")[0]))
        (placed,) = (each for each in classed(self._card, "photo")[0].children if isinstance(each, Element))
        (left, top, size), pixels, y = _shares(placed, "left", "top", "width"), self._pixels, y + CAPTION
        if placed.tag == "div":
            side = round(len(pixels) / size)
            pixels = pixels[round(-top * side) :, round(-left * side) :][:side, :side]
        place = placing((0, 0, 1, 1), (x, y, x + width, y + width))
        canvas.picture(pixels, (0, 0, 1, 1), place)
        if placed.tag == "i":
            canvas.draw(lines("Field", [rim((left, top, left + size, top + size))]), place)
        for credit in map(plain, classed(self._card, "fine")):
            if credit.startswith("Photo:"):
                canvas.text(x, y + width + 8, credit, min(6, width / width_of(credit, 1.0)), "quiet")
        self._bars.draw(canvas, x, y + width + 4, width)


def shade_of(entry: Element) -> str | None:
    """The colour of a legend's entry, if it has one of its own."""
    return _style(_tagged(entry, "i")[0]).get("--shade")
