"""How many paths join one cell to each cell of the other maps: those that it reads, and those that read it."""

import numpy as np

from core.base import Floats, Ints
from core.field import Unit
from core.geometry import Stage


def paths(stages: list[Stage], unit: Unit) -> list[Floats]:
    """A count for each cell of each map. Below the unit it is above 0 in its field; above, wherever it reaches.

    >>> from core.axes import Window
    >>> from core.geometry import lay_out
    >>> from core.layers import Conv
    >>> from core.network import Network
    >>> stages = lay_out(Network.chain(*[Conv(cols=Window(3))] * 2), (1, 5))
    >>> paths(stages, Unit(2, (0, 0)))[0].tolist()
    [[1.0, 2.0, 3.0, 2.0, 1.0]]
    """
    counts = [np.zeros(stage.size) for stage in stages]
    counts[unit.node][unit.cell] = 1
    with np.errstate(over="ignore"):  # hundreds of layers have more paths than a float can count
        for i in range(unit.node, 0, -1):
            for source in stages[i].node.inputs:
                counts[source] += _down(counts[i], stages[i], stages[source])
        for i in range(unit.node + 1, len(stages)):
            for source in stages[i].node.inputs:
                if source >= unit.node:
                    counts[i] += _up(counts[source], stages[i], stages[source])
    return list(counts)


def central_width(line: Floats, share: float) -> int:
    """The side of the least centred square that holds this share of the paths, where each axis has these counts.

    >>> central_width(np.array([1.0, 4, 10, 16, 19, 16, 10, 4, 1]), 0.9)
    7
    """
    outside = np.cumsum(line + line[::-1])[: (len(line) - 1) // 2]  # as each margin is cut off
    return len(line) - 2 * int(((1 - outside / line.sum()) ** 2 >= share).sum())


def _down(counts: Floats, stage: Stage, source: Stage) -> Floats:
    """Each unit hands its count to every cell that it reads."""
    layer, (height, width) = stage.node.layer, source.size
    if layer.whole:
        return np.full(source.size, counts.sum())
    by_row = _scattered(counts, layer.rows.table(height), height)
    return _scattered(by_row.T, layer.cols.table(width), width).T


def _up(counts: Floats, stage: Stage, source: Stage) -> Floats:
    """Each unit adds up the counts of the cells that it reads."""
    layer, (height, width) = stage.node.layer, source.size
    if layer.whole:
        return np.full(stage.size, counts.sum())
    by_row = _gathered(counts, layer.rows.table(height))
    return _gathered(by_row.T, layer.cols.table(width)).T


# A tap that reads nothing is -1 in its table, so in both of these it meets a spare last line.


def _scattered(lines: Floats, table: Ints, n: int) -> Floats:
    below, lit = np.zeros((n + 1, lines.shape[1])), lines.any(axis=1)
    for reads in table[lit].T:
        np.add.at(below, reads, lines[lit])
    return below[:n]


def _gathered(lines: Floats, table: Ints) -> Floats:
    padded, above = np.vstack([lines, np.zeros(lines.shape[1])]), np.zeros((len(table), lines.shape[1]))
    for reads in table.T:
        above += padded[reads]
    return above
