"""Shapes on a map, as HoloViews elements whose group names their mark. Points are (column, row) edges of cells."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import groupby

import holoviews as hv
import numpy as np

from core.base import Floats, Mask
from dashboard.plots.lighting import Box

Line = Sequence[tuple[float, float]]
_GAP = (np.nan, np.nan)


def refilled(template: hv.Element, data: object) -> hv.Element:
    """A new element would take longer than its whole frame. This holds on to the template, and so to its options."""
    element = object.__new__(type(template))
    vars(element).update(vars(template), data=data, _template=template)
    element._plot_id = id(element)  # HoloViews does not send the data of an element with the last one's id
    return element


def lines(mark: str, each: Iterable[Line]) -> hv.Path:
    points = np.array([point for line in each for point in (*line, _GAP)], float).reshape(-1, 2)
    return refilled(_no_lines(mark), [points * (1, -1) + (-0.5, 0.5)] if len(points) else [])


def areas(mark: str, boxes: Iterable[tuple[float, ...]], group: str | None = None) -> hv.Rectangles:
    """Each is a `Box`, and then how strongly it is filled."""
    left, top, right, bottom, strength = np.array(list(boxes), float).reshape(-1, 5).T
    columns = {"x0": left - 0.5, "y0": 0.5 - bottom, "x1": right - 0.5, "y1": 0.5 - top, "strength": strength}
    return refilled(_no_areas(mark, group or mark), columns)


@cache
def _no_lines(mark: str) -> hv.Path:
    return hv.Path([], group=mark)


@cache
def _no_areas(mark: str, group: str) -> hv.Rectangles:
    return hv.Rectangles([], vdims=hv.Dimension("strength", label=mark), group=group, datatype=["dictionary"])


def mark_of(element: hv.Element) -> str:
    """Its name in `palette.MARKS`. A highlight keeps HoloViews' own group, by which users reach it."""
    return str(element.vdims[0].label if isinstance(element, hv.Rectangles) else element.group)


def square(row: float, col: float, inset: float = 0) -> Box:
    return col + inset, row + inset, col + 1 - inset, row + 1 - inset


def rim(box: Box) -> Line:
    left, top, right, bottom = box
    return [(left, top), (right, top), (right, bottom), (left, bottom), (left, top)]


def circle(row: int, col: int) -> Line:
    return [(col + 0.5 + 0.4 * np.cos(turn), row + 0.5 + 0.4 * np.sin(turn)) for turn in np.linspace(0, 2 * np.pi, 33)]


def lattice(box: Box) -> list[Line]:
    left, top, right, bottom = box
    across: list[Line] = [[(left, row), (right, row)] for row in range(int(top) + 1, int(bottom))]
    return across + [[(col, top), (col, bottom)] for col in range(int(left) + 1, int(right))]


def bounds(lit: Mask) -> Box:
    rows, cols = np.flatnonzero(lit.any(axis=1)).tolist(), np.flatnonzero(lit.any(axis=0)).tolist()
    return cols[0], rows[0], cols[-1] + 1, rows[-1] + 1


def outline(lit: Mask) -> list[Line]:
    """The edges between lit and unlit cells."""
    padded = np.pad(lit, 1)
    across, down = padded[1:, 1:-1] != padded[:-1, 1:-1], padded[1:-1, 1:] != padded[1:-1, :-1]
    edges: list[Line] = [[(a, row), (b, row)] for row in range(len(across)) for a, b, _ in _runs(across[row].tolist())]
    return edges + [[(col, a), (col, b)] for col in range(len(down.T)) for a, b, _ in _runs(down.T[col].tolist())]


def patches(strengths: Floats) -> Iterator[tuple[float, ...]]:
    """For `areas`: a box for each run of equal cells, in each run of equal rows."""
    top = 0
    for row, alike in groupby(strengths.tolist()):
        bottom = top + len(list(alike))
        yield from ((left, top, right, bottom, strength) for left, right, strength in _runs(row))
        top = bottom


def _runs(values: list[float]) -> Iterator[tuple[int, int, float]]:
    """Where each run of one value starts and stops, unless that is 0."""
    start = 0
    for value, alike in groupby(values):
        stop = start + len(list(alike))
        if value:
            yield start, stop, value
        start = stop
