"""Effective fields (Luo, Li, Urtasun and Zemel, 2016), with no gradients.

Faint noise on some pixels changes a unit by a square that is, on average, its squared gradient over those pixels.
So noise on one square ring at a time shows how the gradient is spread around the unit's centre.
"""

from collections import defaultdict
from collections.abc import Generator, Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise, product
from math import ceil, prod
from typing import TYPE_CHECKING

import numpy as np

from core.base import Floats, Mask
from core.budget import Budget
from core.spans import spans
from data.readers.tracing.reading import Reading

if TYPE_CHECKING:
    from data.trained.model import Model

SHARE = 0.9
GROWTH = 1.13
"""Of one ring's width over the last's."""
SAMPLES = 512
"""A unit with fewer channels than this is tried again, with fresh noise, as far as the next allows."""
MOST_PRODUCTS = 3e9
"""Multiplications for one ring."""
BLOCKS = 14
"""Along each side of a map of influence."""
Centre = tuple[float, float]


@dataclass(frozen=True)
class Effective:
    side: int
    """Of the square around `centre` that holds `SHARE` of the centre unit's squared gradient, over all its channels."""
    centre: Centre

    @property
    def box(self) -> tuple[int, int, int, int]:
        """Its left, top, right and bottom edges."""
        top, left = (round(middle + 0.5 - self.side / 2) for middle in self.centre)
        return left, top, left + self.side, top + self.side


def effective_fields(model: Model, crop: Floats, nodes: Sequence[int]) -> Generator[None, None, dict[int, Effective]]:
    """By node, pausing after each ring. A unit that no pixel moves has none."""
    found = {}
    for centre, alike in _by_centre(model, nodes).items():
        rows, cols = (abs(np.arange(n) - middle) for n, middle in zip(model.size, centre, strict=True))
        distances = np.maximum.outer(rows, cols)
        reach = max(max(model.stages[i].r) for i in alike) / 2
        steps = np.unique(distances[distances <= reach] if _is_local(model, alike) else distances)
        narrowest = min(max(model.size), *(max(model.stages[i].r) for i in alike))
        rings = list(pairwise(_ring_starts(len(steps), thinnest=1 + narrowest // 50)))
        masks = ((distances >= steps[start]) & (distances <= steps[stop - 1]) for start, stop in rings)
        energies = yield from _energies(model, crop, alike, masks, least_repeats=2)
        for i, by_ring in zip(alike, energies.T, strict=True):
            if 0 < by_ring.sum() < np.inf:
                within = np.interp(
                    np.arange(1, len(steps) + 1), [0, *(stop for _, stop in rings)], [0, *by_ring.cumsum()]
                )
                side = 2 * steps[np.argmax(within >= SHARE * within[-1])] + 1
                found[i] = Effective(min(round(side), max(model.stages[i].r)), centre)
    return found


def influence(model: Model, crop: Floats, node: int) -> Generator[None, None, Floats]:
    """Each block's share of the centre unit's squared gradient. The blocks cover as much of the crop as it can see."""
    stage, edges = model.stages[node], []
    for (first, last), n in zip(
        (span[:, unit] for span, unit in zip(stage.spans, stage.centre, strict=True)), model.size, strict=True
    ):
        start, stop = max(int(first), 0), min(int(last) + 1, n)
        edges.append(np.linspace(start, stop, min(BLOCKS, stop - start) + 1).round().astype(int))

    def block(rows: tuple[int, int], cols: tuple[int, int]) -> Mask:
        mask = np.zeros(model.size, bool)
        mask[slice(*rows), slice(*cols)] = True
        return mask

    masks = (block(rows, cols) for rows, cols in product(pairwise(edges[0]), pairwise(edges[1])))
    energies = yield from _energies(model, crop, [node], masks, least_repeats=1)
    areas = np.outer(np.diff(edges[0]), np.diff(edges[1]))
    density = energies.reshape(areas.shape) / areas  # blocks may differ by a pixel
    return np.asarray(density / (density.sum() or 1))


def _by_centre(model: Model, nodes: Sequence[int]) -> dict[Centre, list[int]]:
    """Layers whose centre units lie over the same pixel share their rings. Squeeze-excite does not move a centre."""
    assert isinstance(model.reading, Reading)
    lengths = list(zip(*(stage.size for stage in model.stages), strict=True))
    rows, cols = (list(spans(model.reading.network, axis, lengths[axis], Budget(), local=True)) for axis in (0, 1))
    groups = defaultdict(list)
    for i in nodes:
        row, col = model.stages[i].centre
        centre = float(rows[i][:, row].mean()), float(cols[i][:, col].mean())
        if not np.isnan(centre).any():
            groups[centre].append(i)
    return groups


def _is_local(model: Model, nodes: Sequence[int]) -> bool:
    return not any(stage.node.layer.sees_all for stage in model.stages[: max(nodes) + 1])


def _ring_starts(count: int, thinnest: int) -> list[int]:
    starts = [0]
    while starts[-1] < count:
        starts.append(min(max(starts[-1] + thinnest, round(starts[-1] * GROWTH)), count))
    return starts


def _energies(
    model: Model, crop: Floats, nodes: list[int], masks: Iterable[Mask], least_repeats: int
) -> Generator[None, None, Floats]:
    """(mask, node): how much noise on those pixels changes the centre unit, squared."""

    def units(x: Floats) -> list[Floats]:
        return [
            each[:, *model.stages[i].centre].astype(float) for i, each in zip(nodes, model.maps(x, nodes), strict=True)
        ]

    resting = units(crop)
    products = sum((stage.node.parameters or 0) * prod(stage.size) for stage in model.stages)
    repeats = max(least_repeats, min(ceil(SAMPLES / min(map(len, resting))), int(MOST_PRODUCTS / max(products, 5e7))))
    # Faint enough to be a gradient, and strong enough to outlast the rounding of the model's own numbers.
    amount = model.scaling.level * (0.1 if model.dtype.itemsize >= 4 else 2)

    def energy(numbered: tuple[int, Mask]) -> list[float]:
        random, mask, total = np.random.default_rng(numbered[0]), numbered[1], np.zeros(len(nodes))
        for _ in range(repeats):
            noisy = crop.copy()
            noisy[:, mask] += amount * random.choice([-1, 1], (len(crop), int(mask.sum())))
            total += [np.square(moved - still).sum() for moved, still in zip(units(noisy), resting, strict=True)]
        return list(total)

    found = []
    for each in model.each(energy, enumerate(masks)):
        found.append(each)
        yield
    return np.array(found)
