"""From which input position to which each unit reaches, along one axis.

Padding counts, so each map is followed past its ends, on an endless axis, as far as later taps go.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from core.axes import Axis, Bins, Window, batches
from core.base import Floats, InputError
from core.budget import Budget
from core.network import Network

WIDEST = 2**24
"""Positions are held as float32, which counts exactly this far."""


def spans(network: Network, axis: int, lengths: Sequence[int], budget: Budget, local: bool = False) -> Iterator[Floats]:
    """Per node, a row of first positions and a row of last ones; NaN for a unit with no taps.

    With `local`, what reaches a unit only by way of the whole map, through a global pool or a norm, is left out.
    """
    followed = _followed(network, axis, lengths, budget)
    for node, units, held in zip(network.nodes, followed, network.held([len(each) for each in followed]), strict=True):
        passes = 0 if node.layer.pointwise and len(node.inputs) == 1 else 6 + len(node.inputs)
        budget.spend(node.where, 10_000 + 2 * passes * len(units), using=8 * held + 64 * len(units))

    def cut(i: int, below: Floats, units: range) -> Floats:
        return below[:, units.start - followed[i].start : units.stop - followed[i].start]

    def step(i: int, inputs: list[Floats]) -> Floats:
        node, units = network.nodes[i], followed[i]
        rule, source = node.layer.axes[axis], node.inputs[0]
        if local and rule == Bins(1):
            return np.full((2, len(units)), np.nan, np.float32)
        if rule == Window():
            result = cut(source, inputs[0], units)
            for other, path in zip(node.inputs[1:], inputs[1:], strict=True):
                result = _hull(result, cut(other, path, units))
        else:
            result = _read(rule, lengths[source], units, inputs[0], followed[source].start, budget, node.where)
        if node.layer.whole and not local:
            first, last = cut(source, inputs[0], range(lengths[source]))
            result = _hull(result, np.array([[np.fmin.reduce(first)], [np.fmax.reduce(last)]]))
        return result

    pixels: Floats = np.tile(np.arange(followed[0].start, followed[0].stop, dtype=np.float32), (2, 1))
    return (cut(i, result, range(lengths[i])) for i, result in enumerate(network.flow(pixels, step)))


def widest(span: Floats) -> int:
    first, last = span
    return int(np.fmax.reduce(last - first + 1, initial=0))


def _followed(network: Network, axis: int, lengths: Sequence[int], budget: Budget) -> list[range]:
    """Per node: its own units, and those past its ends that later taps land on."""
    followed = [range(n) for n in lengths]
    for i, node in reversed(list(enumerate(network.nodes))[1:]):
        rule, n, needed = node.layer.axes[axis], lengths[node.inputs[0]], followed[i]
        if isinstance(rule, Window):
            before = rule.padding(n)[0]
            needed = range(needed[0] * rule.stride - before, needed[-1] * rule.stride - before + rule.span)
        else:
            budget.spend(node.where, 25 * len(needed) * rule.taps(n), using=48 * rule.taps(n))
            taps = (rule.positions(np.arange(units.start, units.stop), n) for units in batches(needed, rule.taps(n)))
            ends = [(np.fmin.reduce(at, None, initial=0), np.fmax.reduce(at, None, initial=0)) for at in taps]
            needed = range(int(np.min(ends)), int(np.max(ends)) + 1)
        for source in node.inputs:
            start, stop = min(followed[source].start, needed.start), max(followed[source].stop, needed.stop)
            if stop - start > WIDEST:
                raise InputError(f"{node.where}: the field has grown too wide to follow, past {WIDEST:,} cells.")
            followed[source] = range(start, stop)
    return followed


def _read(rule: Axis, n: int, units: range, below: Floats, start: int, budget: Budget, where: str) -> Floats:
    """The hull of what each unit's taps read. `below` begins at position `start`."""
    if isinstance(rule, Window) and (np.diff(below) >= 0).all():
        # The spans below are in order, so only the two outer taps matter, however many lie between.
        first = units.start * rule.stride - rule.padding(n)[0] - start
        last = first + rule.span - 1
        return np.stack([below[0, first :: rule.stride][: len(units)], below[1, last :: rule.stride][: len(units)]])
    budget.spend(where, 45 * len(units) * rule.taps(n), using=64 * rule.taps(n))
    parts = []
    for batch in batches(units, rule.taps(n)):
        taps = rule.positions(np.arange(batch.start, batch.stop), n).T - start
        missing = np.isnan(taps)
        firsts, lasts = np.where(missing, np.nan, below.take(np.where(missing, 0, taps).astype(int), axis=1))
        parts.append([np.fmin.reduce(firsts), np.fmax.reduce(lasts)])
    return np.concatenate(parts, axis=1)


def _hull(a: Floats, b: Floats) -> Floats:
    return np.stack([np.fmin(a[0], b[0]), np.fmax(a[1], b[1])])
