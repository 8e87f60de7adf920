"""Operations that combine entries: arithmetic, concatenation, reduction, normalisation and dense layers."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import replace
from math import prod

import numpy as np

from core.axes import Bins, Window
from core.base import Floats
from core.layers import IDENTITY, AvgPool, Join, Layer, Normalize, Pad, Pointwise
from data.readers.tracing.builder import Builder
from data.readers.tracing.tensor import Place, Refusal, Shape, Tensor


def join(net: Builder, kind: str, paths: list[Tensor], function: Callable[[Floats, Floats], Floats] = np.add) -> Tensor:
    """Meet entry by entry. A side of length 1 is broadcast to fit the others."""
    paths = [net.settle(x) for x in paths]
    guides = [max(paths, key=lambda x: (net.size(x)[side], bool(x.places[side]))) for side in (0, 1)]
    places = tuple(x.places[side] for side, x in enumerate(guides))
    size = net.size(guides[0])[0], net.size(guides[1])[1]
    shared = places[0] and places[1] and places[0].axis == places[1].axis
    for i, x in enumerate(paths):
        sides = zip(net.size(x), size, x.places, places, strict=True)
        if any(n > 1 and (n, own) != (full, place) for n, full, own, place in sides):
            raise Refusal("the rows and columns of its inputs do not line up")
        if net.size(x) != size:
            if shared and net.size(x) != (1, 1):
                raise Refusal("the rows and columns of its inputs do not line up")
            paths[i] = net.broadcast(x, size)
    out = net.add(kind, Join(function=function), *(replace(x, places=places) for x in paths))
    return replace(out, mixed=any(x.mixed for x in paths))


def pointwise(
    net: Builder,
    kind: str,
    x: Tensor,
    function: Callable[[Floats], Floats] = np.asarray,
    constants: Iterable[Shape] = (),
    effort: int = 15,
) -> Tensor:
    """A function of each entry, and of constants of these shapes. One that varies over the map ties it to places."""
    x = net.settle(x)
    varying = {len(x.shape) - back for shape in constants for back, n in enumerate(reversed(shape), 1) if n > 1}
    rows, cols = (place is not None and place.axis in varying and not net.flat(x) for place in x.places)
    return net.add(kind, Pointwise(function=function, tied=(rows, cols), effort=effort), x)


def concat(net: Builder, kind: str, paths: list[Tensor], axis: int, shape: Shape) -> Tensor:
    """The maps among its inputs, which with any constants give this shape."""
    padded = shape[axis] != sum(x.shape[axis] for x in paths)
    if any(axis in x.spatial for x in paths):
        return _wrap(net, kind, paths, axis, padded)
    out = join(net, kind, paths)
    return replace(out, shape=shape, mixed=out.mixed or padded or len({x.node for x in paths}) > 1)


def side_by_side(net: Builder, paths: list[Tensor], axis: int) -> bool:
    """Whether a concatenation lays flattened maps end to end, as a detector does with its heads."""
    return any(axis in x.spatial for x in paths) and all(map(net.flat, paths))


def _wrap(net: Builder, kind: str, paths: list[Tensor], axis: int, padded: bool) -> Tensor:
    """Circular padding, written as the map between slices of its own two ends."""
    refusal = Refusal("it joins maps side by side, other than as circular padding")
    whole = min(paths, key=lambda x: x.node or 0)
    if padded or net.flat(whole) or any(x.places != whole.places for x in paths):
        raise refusal
    side = [place and place.axis for place in whole.places].index(axis)
    n, tables = net.size(whole)[side], []
    net.budget.spend(kind, 60 * n * len(paths), using=16 * n * len(paths))
    for x in paths:
        node = net.nodes[x.node or 0]
        sliced = node.kind == "Slice" and node.inputs == (whole.node,) and node.layer.axes[1 - side] == IDENTITY
        if x.node != whole.node and not sliced:
            raise refusal
        tables.append((IDENTITY if x.node == whole.node else node.layer.axes[side]).table(n))
    before = sum(map(len, tables[: paths.index(whole)]))
    rule = Window(before=before, after=sum(map(len, tables)) - before - n, border="circular")
    out = net.slide(kind, Pad, whole, {axis: rule})
    if whole.shape[axis] != n or not np.array_equal(rule.table(n), np.vstack(tables)):
        raise refusal
    return out


def reduce(net: Builder, kind: str, pool: type[Layer], x: Tensor, axes: Collection[int], keep: bool) -> Tensor:
    """Pool over some axes, and keep them at length 1 or drop them."""
    x = net.settle(x)
    left = [axis for axis in range(len(x.shape)) if keep or axis not in axes]

    def moved(place: Place | None) -> Place | None:
        if not place or place.axis not in left:
            return None
        return Place(left.index(place.axis), 1 if place.axis in axes else place.run)

    shape = tuple(1 if axis in axes else x.shape[axis] for axis in left)
    return replace(_pool(net, kind, pool, x, axes), shape=shape, places=tuple(map(moved, x.places)))


def normalize(
    net: Builder, kind: str, x: Tensor, axes: Collection[int], epsilon: float = 1e-5, tied: bool = False
) -> Tensor:
    """Scale each entry by statistics of some axes and, if `tied`, by a weight of its own."""
    x = net.settle(x)
    if set(axes).isdisjoint(x.spatial):
        return net.unvalued(net.add(kind, Pointwise(), x))
    if not _covers(net, x, axes):
        raise Refusal("it normalises over only a part of the map")
    return net.add(kind, Normalize(epsilon=epsilon, tied=(tied, tied)), x)


def dense(net: Builder, kind: str, x: Tensor, outputs: int) -> Tensor:
    """A matrix that mixes the last axis."""
    x = net.settle(x)
    last, shape = len(x.shape) - 1, (*x.shape[:-1], outputs)
    alike = not x.mixed or prod(x.shape[:-1]) == net.batch * (1 if last in x.spatial else prod(net.size(x)))
    if last not in x.spatial:
        return net.unvalued(replace(net.add(kind, Pointwise(), x), shape=shape, mixed=not alike))
    if not _covers(net, x, [last]):
        raise Refusal("it mixes rows or columns, but not the whole map")
    out = _pool(net, kind, AvgPool, x, [last], tied=True)
    return net.unvalued(replace(out, shape=shape, places=(None, None), mixed=not alike))


def _covers(net: Builder, x: Tensor, axes: Collection[int]) -> bool:
    """Whether `axes` hold the whole map."""
    return all(n == 1 or (p and p.axis in axes) for p, n in zip(x.places, net.size(x), strict=True))


def _pool(net: Builder, kind: str, pool: type[Layer], x: Tensor, axes: Collection[int], tied: bool = False) -> Tensor:
    """A node that gathers whatever rows and columns lie on `axes`."""
    rows, cols = (Bins(1) if p and p.axis in axes else IDENTITY for p in x.places)
    if rows == cols == IDENTITY:
        return net.add(kind, Pointwise(), x)
    if _covers(net, x, axes):
        rows, cols = IDENTITY if net.line_shaped else Bins(1), Bins(1)
    return net.add(kind, pool(rows, cols, tied=(tied, tied)), x)
