"""What lies over a map's image, as HoloViews elements. `browser/views/sheet.tsx` draws the same on a page."""

from collections.abc import Iterator
from decimal import ROUND_HALF_UP, Decimal
from itertools import pairwise

import holoviews as hv
import numpy as np

from core.base import Floats, Ints
from dashboard.frame.palette import SCALES
from dashboard.frame.scene import Map
from dashboard.plots.lighting import Box, Light, Tracing
from dashboard.plots.shapes import Line, areas, bounds, circle, lattice, lines, outline, patches, rim, square
from dashboard.report.words import number

SHADES = 4
"""Steps in the strength of a field whose paths are counted."""
LATTICE_SIDE, OUTLINED_SIDE, PRINTED_SIDE = 64, 96, 16
"""Past these, a map's cells are too small for a grid, for an outline of their own, and for their values."""


def padded_box(shown: Map) -> Box:
    top, left, bottom, right = shown.ring[:4] if shown.ring else (0, 0, 0, 0)
    return -left, -top, shown.shape[1] + right, shown.shape[0] + bottom


def shades_of(values: Floats, low: float, high: float, count: int) -> Ints:
    """Each value's place among so many colours."""
    return np.asarray(np.clip((values - low) / (high - low) * count, 0, count - 1), int)


def strengths(light: Light, shade: bool) -> Floats:
    """With `shade`, a field is stronger where more paths lead."""
    counts, most = light.counts, light.counts.max()
    if not (shade and light.role == "field" and 0 < most < np.inf):
        return np.where(counts > 0, 0.4, 0)
    return np.where(counts > 0, 0.2 + 0.6 * np.ceil(SHADES * np.sqrt(counts / most)) / SHADES, 0)


def under_highlight(shown: Map) -> Iterator[hv.Element]:
    (rows, cols), (left, top, right, bottom) = shown.shape, padded_box(shown)
    if shown.ring:
        sides = [(left, top, right, 0), (left, rows, right, bottom), (left, 0, 0, rows), (cols, 0, right, rows)]
        yield areas("Band", [(*side, 1) for side in sides])
        yield lines("Padding", [rim(padded_box(shown))])
    if max(rows, cols) <= LATTICE_SIDE:
        yield lines("Lattice", lattice(padded_box(shown)))
    yield lines("Edge", [rim((0, 0, cols, rows))])
    if shown.change is not None and shown.change.any():
        yield areas("Change", patches(0.85 * np.ceil(12 * shown.change.clip(0, 1)).reshape(rows, cols) / 12))
    if shown.struck is not None and shown.struck.any():
        cells = np.argwhere(shown.struck.reshape(rows, cols)).tolist()
        yield lines("Struck", [[(col, row + 1), (col + 1, row)] for row, col in cells])
    if shown.box:
        yield lines("Box", [rim(shown.box)])


def over_highlight(tracing: Tracing, shown: Map) -> Iterator[hv.Element]:
    light, is_fine = tracing.light(shown), max(shown.shape) > OUTLINED_SIDE
    if taps := tracing.padding(shown):
        yield areas("Field", [(*square(*tap), 0.14) for tap in taps])
        yield lines("Ghost", [rim(square(*tap)) for tap in taps])
    if span := tracing.span(shown):
        yield lines("Span", _span_edges(span, shown))
    if (ghost := tracing.ghost(shown)) is not None and ghost.any():
        yield lines("Ghost", outline(ghost))
    if light and (lit := light.counts > 0).any():
        yield lines(light.role.title(), [rim(bounds(lit))] if is_fine else outline(lit))
    if winner := tracing.winner(shown):
        yield lines("Winner", [circle(*winner)])
    if shown.changed is not None and shown.changed.any():
        cells = np.argwhere(shown.changed.reshape(shown.shape)).tolist()
        yield lines("Changed", [rim(square(row, col, 0.1)) for row, col in cells])


def _span_edges(span: Box, shown: Map) -> Iterator[Line]:
    """They stand just clear of the field's outline, and stop a little outside the map's padding."""
    clear = min(max(shown.shape) / 70, min(shown.shape) / 6)
    outwards = np.array([-1, -1, 1, 1])
    edges, limits = np.array(span) + clear * outwards, np.array(padded_box(shown)) + 2.5 * clear * outwards
    left, top, right, bottom = kept = edges.clip(np.tile(limits[:2], 2), np.tile(limits[2:], 2))
    corners = [(left, bottom), (left, top), (right, top), (right, bottom), (left, bottom)]
    return (side for side, is_inside in zip(pairwise(corners), kept == edges, strict=True) if is_inside)


def printed(shown: Map) -> hv.Labels | None:
    """The values of a small map, and of its padding, each with the colour that shows on its cell."""
    if shown.values is None or max(shown.shape) > PRINTED_SIDE:
        return None
    values = shown.values.ravel().tolist()
    texts = shown.captions or [_short(value, shown.decimals) for value in values]
    if not (shown.captions or shown.room) and max(shown.shape) > 6 and np.count_nonzero(values) < len(values) / 4:
        texts = [text if value else "" for text, value in zip(texts, values, strict=True)]
    colours = SCALES[shown.scale.colours]
    inks = [_ink_on(colours[shade]) for shade in shades_of(shown.values, *shown.scale[1:], len(colours)).ravel()]
    cells = {cell: label for cell, *label in zip(np.ndindex(shown.shape), texts, inks, strict=True)}
    left, top, right, bottom = map(int, padded_box(shown))
    padding = [shown.ring.text if shown.ring else "", "#808080"]
    rows = [(col, -row, *cells.get((row, col), padding)) for row in range(top, bottom) for col in range(left, right)]
    return hv.Labels(tuple(map(np.array, zip(*rows, strict=True))), vdims=["text", "ink"], datatype=["dictionary"])


def _short(value: float, decimals: int) -> str:
    """Halves are rounded as a page rounds them.

    >>> _short(-0.125, 2), _short(10.5, 2)
    ('−.13', '10.5')
    """
    value = float(Decimal(value).scaleb(decimals).to_integral_value(ROUND_HALF_UP).scaleb(-decimals))
    text = number(value, 12)
    return text.replace("0.", ".", 1) if abs(value) < 1 else text


def _ink_on(colour: str) -> str:
    red, green, blue = bytes.fromhex(colour[1:])
    return "#ffffff" if 0.3 * red + 0.59 * green + 0.11 * blue < 118 else "#000000"
