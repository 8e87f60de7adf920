"""Grey pictures at other sizes."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from core.base import Floats, Pair


def resize_grey(picture: Floats, size: Pair) -> Floats:
    """The centre of the picture at exactly this size: averaged if that is smaller, else by nearest pixel."""
    sides = list(zip(picture.shape, size, strict=True))
    step = min(old / new for old, new in sides)
    if step <= 1:
        centres = (old / 2 + (np.arange(new) + 0.5 - new / 2) * step for old, new in sides)
        return picture[np.ix_(*(np.ceil(centre).astype(int) - 1 for centre in centres))]
    height, width = (round(new * step) for new in size)
    top, left = (picture.shape[0] - height) // 2, (picture.shape[1] - width) // 2
    return averaged(picture[top : top + height, left : left + width], size)


def reduced(levels: NDArray[Any], size: Pair, longest: int) -> Floats:
    """Averaged down until neither side is longer. `size` is the picture's own, which `levels` may be a draft of."""
    scale = min(1, longest / max(size))
    return averaged(levels, (max(1, round(size[0] * scale)), max(1, round(size[1] * scale))))


def averaged(levels: NDArray[Any], size: Pair) -> Floats:
    """Each new pixel is the mean of the area that it covers, parts of pixels included. Flat areas stay exact."""
    for new in size:
        old, means = len(levels), np.empty((new, levels.shape[1]))
        for i in range(new):
            first, end = i * old // new, -(-(i + 1) * old // new)
            edges = np.arange(first, end + 1.0).clip(i * old / new, (i + 1) * old / new)
            shares = (edges[1:] - edges[:-1]) * new / old
            band = levels[first:end]
            means[i] = np.einsum("i,ij->j", shares, band).clip(band.min(axis=0), band.max(axis=0))
        levels = means.T
    return np.ascontiguousarray(levels)
