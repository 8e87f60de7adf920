"""Short ways to a network and its fields."""

import numpy as np

from core.field import Unit, trace
from core.geometry import lay_out
from data.readers.listing import Listing


def listed(text, size=(32, 32)):
    listing = Listing(text)
    return listing.read((1, size[1]) if listing.line_shaped else size).network


def fields(network, size, node=-1):
    """The field of every unit of one map, by (row, column)."""
    stages = lay_out(network, size)
    cells = list(np.ndindex(stages[node].size))
    return dict(zip(cells, trace(stages, [Unit(node % len(stages), cell) for cell in cells]), strict=True))
