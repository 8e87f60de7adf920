"""Receptive fields as exact sets of pixels.

Along one path a field is rows × columns, each found by composing the layers' tables.
Where paths join it is a union of such products.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from core.axes import Axis
from core.base import InputError, Mask, Pair
from core.network import Network

MAX_PRODUCTS = 256
Bits = NDArray[np.uint8]
"""Along one axis: a row per unit, with a bit per input pixel."""
Product = tuple[Bits, Bits]


@dataclass(frozen=True)
class Fields:
    """The field of every unit of one map."""

    products: list[Product]
    input_size: Pair

    def mask(self, unit: Pair) -> Mask:
        rows, cols = self._factors(unit)
        return rows.T.astype(np.float32) @ cols > 0

    def count(self, unit: Pair) -> int:
        """How many pixels `mask` holds, without building it."""
        rows, cols = self._factors(unit)
        if len(rows) == 1:
            return int(rows.sum() * cols.sum())
        patterns, repeats = np.unique(rows, axis=1, return_counts=True)
        return int(repeats @ (patterns.T.astype(np.float32) @ cols > 0).sum(axis=1))

    def _factors(self, unit: Pair) -> tuple[Bits, Bits]:
        rows, cols = (
            np.unpackbits([product[axis][unit[axis]] for product in self.products], axis=1, count=n)
            for axis, n in enumerate(self.input_size)
        )
        return rows, cols


def fields(network: Network, size: Pair) -> Iterator[Fields]:
    """Yield the fields of each node, for a network that `lay_out` accepts at this size."""

    def step(i: int, inputs: list[list[Product]]) -> list[Product]:
        node = network.nodes[i]
        layer, products = node.layer, [product for path in inputs for product in path]
        if len(inputs) > 1:
            products = _simplify(products)
            if len(products) > MAX_PRODUCTS:
                raise InputError(f"{node.where}: more than {MAX_PRODUCTS} paths of different shapes meet here.")
        if layer.pointwise:
            return products
        return [(_read(rows, layer.rows, layer.whole), _read(cols, layer.cols, layer.whole)) for rows, cols in products]

    rows, cols = (np.packbits(np.eye(n, dtype=bool), axis=1) for n in size)
    return (Fields(products, size) for products in network.flow([(rows, cols)], step))


def _read(bits: Bits, axis: Axis, whole: bool) -> Bits:
    if whole:
        return np.tile(np.bitwise_or.reduce(bits), (axis.length(len(bits)), 1))
    padded = np.vstack([bits, np.zeros_like(bits[:1])])  # NOTHING, which is -1, picks the empty last row
    return np.asarray(np.bitwise_or.reduce(padded[axis.table(len(bits)).T]))


def _simplify(products: list[Product]) -> list[Product]:
    """Drop each product that another contains."""

    def within(inner: Product, outer: Product) -> bool:
        return not any((a & ~b).any() for a, b in zip(inner, outer, strict=True))

    kept: list[Product] = []
    for product in products:
        if not any(within(product, other) for other in kept):
            kept = [*(other for other in kept if not within(other, product)), product]
    return kept
