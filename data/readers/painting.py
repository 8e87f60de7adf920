"""Strokes of paint. They lie over a picture and never in it, so the picture keeps its detail at every size."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby

import numpy as np

from core.base import Floats, InputError, Pair
from core.pause import pause
from data.readers.pictures import Picture

MAX_PAINTED_SIDE = 64
MAX_STROKES = 2000


@dataclass(frozen=True)
class Stroke:
    grid: Pair
    """The size at which the picture was shown."""
    cells: tuple[int, ...]
    """Counted along the rows."""
    shade: float
    """From 0 for black to 1 for white."""

    def __post_init__(self) -> None:
        rows, cols = self.grid
        fits = 0 < rows <= MAX_PAINTED_SIDE and 0 < cols <= MAX_PAINTED_SIDE and 0 <= self.shade <= 1
        if not (fits and all(0 <= cell < rows * cols for cell in self.cells)):
            raise InputError("That stroke of paint does not lie on a picture.")


def painted(picture: Picture, strokes: Sequence[Stroke], whole: Pair) -> Picture:
    """The picture under the strokes. It and they show the centre of a source whose shape is `whole`."""
    if len(strokes) > MAX_STROKES:
        raise InputError(f"A picture takes {MAX_STROKES:,} strokes of paint.")
    values = picture.values
    for grid, alike in groupby(strokes, lambda stroke: stroke.grid):
        pause()
        cover, paint = np.zeros(grid), np.zeros(grid)
        for stroke in alike:
            cover.flat[list(stroke.cells)] = 1
            paint.flat[list(stroke.cells)] = picture.black + stroke.shade * (picture.white - picture.black)
        rows, cols = map(_overlaps, _edges(picture.size, whole), _edges(grid, whole), strict=True)
        values = values * (1 - rows @ cover @ cols.T).round(12) + (rows @ paint @ cols.T).round(12)
    return replace(picture, values=values) if strokes else picture


def _edges(size: Pair, whole: Pair) -> list[Floats]:
    """Per axis, where the cells of a view of this size begin and end, from the source's centre."""
    step = min(whole[0] / size[0], whole[1] / size[1])
    return [(np.arange(n + 1) - n / 2) * step for n in size]


def _overlaps(edges: Floats, others: Floats) -> Floats:
    """The share of each cell that each of the other cells covers."""
    common = np.minimum.outer(edges[1:], others[1:]) - np.maximum.outer(edges[:-1], others[:-1])
    return np.asarray(common.clip(0) / (edges[1] - edges[0]))
