"""Receptive fields as exact sets of pixels.

A unit is traced down through the layers' tables. Along one path its field is some rows × some columns, and where paths
meet it is a union of such products. Each unit has one bit of its own, so that a single pass traces many.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from core.axes import Axis, Window, batches
from core.base import Floats, Mask, Pair
from core.budget import Budget
from core.geometry import Stage

Bits = NDArray[np.uint64]
"""Along one axis of a map: (word, cell). Bit i, counted through the words, is set where unit i reads the cell."""
Product = tuple[Bits, Bits]
WORD = 64


class Unit(NamedTuple):
    node: int
    cell: Pair


@dataclass(frozen=True)
class Field:
    """The pixels in `rows[k]` × `cols[k]`, for any k."""

    rows: Mask
    cols: Mask

    def mask(self) -> Mask:
        counts: Floats = self.rows.T.astype(np.float32) @ self.cols
        return counts > 0

    def count(self) -> int:
        """How many pixels `mask` holds, without building it."""
        if len(self.rows) <= 1:
            return int(np.count_nonzero(self.rows) * np.count_nonzero(self.cols))
        patterns, repeats = np.unique(self.rows[:, self.rows.any(axis=0)], axis=1, return_counts=True)
        return int(repeats @ (patterns.T.astype(np.float32) @ self.cols > 0).sum(axis=1))


def centres(stages: list[Stage]) -> list[Unit]:
    return [Unit(i, stage.centre) for i, stage in enumerate(stages)]


def trace(stages: list[Stage], units: Sequence[Unit], budget: Budget | None = None) -> list[Field]:
    """The field of each unit."""
    budget = budget or Budget()
    sources = [Unit(_spatial_source(stages, unit.node), unit.cell) for unit in units]
    bit_of = {unit: bit for bit, unit in enumerate(dict.fromkeys(sources))}
    products = _descend(stages, bit_of, budget)
    fields = {unit: _field(products, bit, stages[unit.node].node.where, budget) for unit, bit in bit_of.items()}
    return [fields[unit] for unit in sources]


def _spatial_source(stages: list[Stage], index: int) -> int:
    """A pointwise layer's unit has the field of the one below it."""
    while (node := stages[index].node).layer.pointwise and len(node.inputs) == 1:
        index = node.inputs[0]
    return index


def _descend(stages: list[Stage], bit_of: dict[Unit, int], budget: Budget) -> list[Product]:
    """What the units read of the input."""
    words = len(bit_of) // WORD + 1
    starting: defaultdict[int, list[Unit]] = defaultdict(list)
    for unit in bit_of:
        starting[unit.node].append(unit)
    arrived: defaultdict[int, list[list[Product]]] = defaultdict(list)
    waiting = 0  # bytes in `arrived`
    for i in range(max(starting), -1, -1):
        node, size = stages[i].node, stages[i].size
        paths, each = arrived.pop(i, []), 8 * words * sum(size)
        products = [product for path in paths for product in path]
        budget.spend(node.where, 0, using=waiting + each * (len(products) + 6))
        waiting -= each * len(products)
        if len(paths) > 1:
            products = _united(products, node.where, budget)
        if i in starting:
            budget.spend(node.where, each // 2)
            rows, cols = (
                (products[0][axis].copy() if products else np.zeros((words, size[axis]), np.uint64)) for axis in (0, 1)
            )
            for unit in starting[i]:
                word, bit = _place(bit_of[unit])
                rows[word, unit.cell[0]] |= bit
                cols[word, unit.cell[1]] |= bit
            products = [(rows, cols), *products[1:]]
        for source in node.inputs:
            height, width = stages[source].size
            waiting += 8 * words * (height + width) * len(products)
            budget.spend(node.where, 0, using=waiting + each * len(products))
            layer, where = node.layer, node.where
            arrived[source].append([
                (_down(rows, layer.rows, height, layer.whole, where, budget),
                 _down(cols, layer.cols, width, layer.whole, where, budget))
                for rows, cols in products
            ])  # fmt: skip
    return products


def _down(bits: Bits, rule: Axis, n: int, whole: bool, where: str, budget: Budget) -> Bits:
    """Hand each cell's bits to the `n` cells below that its taps read."""
    if whole:
        budget.spend(where, 10_000 + bits.size + len(bits) * n)
        return _anywhere(bits).repeat(n, axis=1)
    if rule == Window():
        return bits
    taps, lit = rule.taps(n), int(np.count_nonzero(bits))
    budget.spend(where, 40_000 + 2 * bits.size + len(bits) * n + 15 * lit * (taps + 1), using=64 * taps + 8 * lit)
    below = np.zeros((len(bits), n + 1), np.uint64)  # NOTHING, which is -1, lands in a spare last cell
    places = np.flatnonzero(bits)
    for batch in batches(range(lit), taps):
        words, cells = np.divmod(places[batch.start : batch.stop], bits.shape[1])
        np.bitwise_or.at(below.ravel(), words[:, None] * (n + 1) + rule.reads(cells, n), bits[words, cells][:, None])
    return below[:, :n]


def _united(products: list[Product], where: str, budget: Budget) -> list[Product]:
    """The same fields in fewer products. Two are one if either holds the other, or if they agree along an axis."""
    kept: list[Product] = []
    for i, (rows, cols) in enumerate(products):
        for k, (old_rows, old_cols) in enumerate(kept):
            more_rows, more_cols = _anywhere(rows & ~old_rows), _anywhere(cols & ~old_cols)
            fewer_rows, fewer_cols = _anywhere(old_rows & ~rows), _anywhere(old_cols & ~cols)
            neither_holds_the_other = (more_rows | more_cols) & (fewer_rows | fewer_cols)
            both_axes_differ = (more_rows | fewer_rows) & (more_cols | fewer_cols)
            apart = neither_holds_the_other & both_axes_differ  # the units whose two products cannot be one
            kept[k] = old_rows | rows & ~apart, old_cols | cols & ~apart
            if not apart.any():
                break
            rows, cols = rows & apart, cols & apart
        else:
            budget.spend(where, (len(products) - 1 - i) * (50_000 + 12 * (rows.size + cols.size)))
            kept.append((rows, cols))
    return kept


def _field(products: list[Product], bit: int, where: str, budget: Budget) -> Field:
    word, mask = _place(bit)
    height, width = (bits.shape[1] for bits in products[0])
    budget.spend(where, len(products) * (10_000 + 3 * (height + width)), keeping=len(products) * (height + width))
    rows, cols = (np.array([product[axis][word] & mask > 0 for product in products]) for axis in (0, 1))
    held = rows.any(axis=1) & cols.any(axis=1)
    if (parts := int(held.sum())) > 1:  # paid here for `Field.count`
        lit = int(np.count_nonzero(rows.any(axis=0)))
        budget.spend(where, lit * (2000 + 100 * parts) + min(lit, 2**parts) * width * (3 + parts // 8))
    return Field(rows[held], cols[held])


def _place(bit: int) -> tuple[int, np.uint64]:
    word, within = divmod(bit, WORD)
    return word, np.uint64(1 << within)


def _anywhere(bits: Bits) -> Bits:
    """The bits that are set in any cell."""
    return np.asarray(np.bitwise_or.reduce(bits, axis=1, keepdims=True))
