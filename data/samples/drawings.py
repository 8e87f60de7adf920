"""The built-in pictures, at any size.

The duck's shapes and greys and the texture's seed were chosen so that the lessons give the course's counts.
"""

from collections.abc import Callable

import numpy as np

from core.base import Floats, Pair

SKY, POND, FEATHERS, BILL, EYE = 38, 18, 95, 74, 8  # in hundredths, so that sums can be checked by hand
WORKED_ROW = (0.0, 0.0, 9.0, 1.0, 4.0, 0.0)

_ELLIPSES = (  # x, y, half width, half height (all in 32nds), tilt in degrees, grey
    (16.3, 24.8, 14.2, 5.0, 0, POND),
    (15.1, 21.2, 9.3, 5.8, 0, FEATHERS),  # body
    (7.2, 16.1, 4.0, 2.2, 40, FEATHERS),  # tail
    (19.6, 14.1, 2.6, 4.5, 0, FEATHERS),  # neck
    (25.4, 9.3, 2.7, 1.4, 14.4, BILL),
    (20.4, 7.9, 4.3, 4.3, 0, FEATHERS),  # head
    (21.0, 6.8, 0.9, 0.9, 0, EYE),
)
_RETOUCHED_AT_16 = {(13, 14): SKY} | dict.fromkeys([(4, 13), (4, 8), (8, 2), (7, 4), (12, 10)], FEATHERS)


def duck(size: Pair) -> Floats:
    if size[0] == 1:  # for a 1-D network: a line through its body
        return _duck((32, size[1]), slice(20, 21))
    return _duck(size, slice(0, size[0]))


def _duck(size: Pair, rows: slice) -> Floats:
    samples = 4 if max(size) <= 128 else 1
    y, x = np.ix_(*((np.arange(n * samples) + 0.5) * 32 / (n * samples) for n in size))
    y = y[rows.start * samples : rows.stop * samples]
    fine = np.full((y.size, x.size), float(SKY))
    for centre_x, centre_y, half_width, half_height, tilt, grey in _ELLIPSES:
        cos, sin = np.cos(np.radians(tilt)), np.sin(np.radians(tilt))
        along = (x - centre_x) * cos + (y - centre_y) * sin
        across = (y - centre_y) * cos - (x - centre_x) * sin
        fine[(along / half_width) ** 2 + (across / half_height) ** 2 <= 1] = grey
    levels: Floats = fine.reshape(-1, samples, size[1], samples).mean(axis=(1, 3)).round()
    if size == (16, 16):
        for cell, grey in _RETOUCHED_AT_16.items():
            levels[cell] = grey
    return levels / 100


def texture(size: Pair) -> Floats:
    """Random digits, from the generator whose stream NumPy promises never to change."""
    return np.random.RandomState(1730).randint(0, 10, size).astype(float)


def row(size: Pair) -> Floats:
    """The worked row on black, starting on an even row and column."""
    picture, left = np.zeros(size), max(size[1] - len(WORKED_ROW), 0) // 4 * 2
    picture[size[0] // 4 * 2, left : left + len(WORKED_ROW)] = WORKED_ROW[: size[1]]
    return picture


def stripes(size: Pair) -> Floats:
    """Two columns dark and two bright: finer than a stride of 2 can follow."""
    return np.tile(np.arange(size[1]) // 2 % 2, (size[0], 1)).astype(float)


DRAWINGS: dict[str, tuple[Callable[[Pair], Floats], float]] = {
    "duck": (duck, 1),
    "texture": (texture, 9),
    "row": (row, 9),
    "stripes": (stripes, 1),
}
"""Each with its value for white."""
