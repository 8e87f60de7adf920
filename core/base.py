"""The types and the one error that every package shares."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]
Pair = tuple[int, int]
"""A size, a cell or a shift: rows first, then columns."""


class InputError(ValueError):
    """Something that a user gave cannot be used. The message is written for that user."""
