"""Operations that move entries about. Most add no layer: only the places of rows and columns change."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from math import prod

from core.axes import Axis, Resample, Window
from core.layers import IDENTITY, AvgPool, Pad, Resize
from data.readers.tracing.builder import Builder
from data.readers.tracing.tensor import Place, Refusal, Shape, Tensor


def transpose(x: Tensor, order: Sequence[int]) -> Tensor:
    places = tuple(place and Place(order.index(place.axis), place.run) for place in x.places)
    return replace(x, shape=tuple(x.shape[axis] for axis in order), places=places)


def reshape(net: Builder, x: Tensor, shape: Shape) -> Tensor:
    """Reshaping keeps the order of entries, so neighbouring rows stay the same number of entries apart."""
    if any(place and place.run > 1 and n == 1 for place, n in zip(x.places, net.size(x), strict=True)):
        x = net.settle(x)  # a side of length 1 keeps no place below, so its copies would pass for channels
    height, width = net.size(x)
    if len(shape) == 6 and x.spatial == [2, 3] and x.shape == (*shape[:2], height, width):
        rows, block, cols, across = shape[2:]
        if block == across > 1 and (rows * block, cols * block) == (height, width):  # PixelUnshuffle, spelt out
            return replace(space_to_depth(net, "SpaceToDepth", x, block), shape=shape, places=(Place(2), Place(4)))

    def moved(place: Place, n: int) -> Place:
        apart = place.run * prod(x.shape[place.axis + 1 :])
        for axis in range(len(shape)):
            run, rest = divmod(apart, prod(shape[axis + 1 :]))
            if rest == 0 and shape[axis] % (run * n) == 0:
                return Place(axis, run)
        raise Refusal("it splits rows or columns over several axes")

    places = (moved(place, n) if place and n > 1 else None for place, n in zip(x.places, net.size(x), strict=True))
    return _in_usual_places(net, replace(x, shape=shape, places=tuple(places)))


def _in_usual_places(net: Builder, x: Tensor) -> Tensor:
    """A side of length 1 could lie on any axis of length 1. Where the usual one fits, it lies there."""
    usual = net.usual_places
    if len(x.shape) != net.rank:
        return x
    for own, place, n in zip(x.places, usual, net.size(x), strict=True):
        if place and not (own in (place, None) and x.shape[place.axis] == n):
            return x
    return replace(x, places=usual)


def repeat(x: Tensor, shape: Shape) -> Tensor:
    """Tile or expand to `shape`."""
    return replace(stretched(x, shape), copies=x.copies * prod(shape) // prod(x.shape))


def stretched(x: Tensor, shape: Shape) -> Tensor:
    """`x` broadcast to `shape`."""
    added = len(shape) - len(x.shape)
    times = {axis: shape[axis + added] // x.shape[axis] for axis in x.spatial}
    if any(times[axis] > 1 and x.shape[axis] > 1 for axis in times):
        raise Refusal("it repeats the whole map")
    places = tuple(p and Place(p.axis + added, p.run * times[p.axis]) for p in x.places)
    return replace(x, shape=shape, places=places, copies=x.copies * prod(times.values()))


def depth_to_space(net: Builder, x: Tensor, block: int) -> Tensor:
    """Channels spread out over rows and columns. `Builder.settle` makes the layer."""
    x = _plain_map(net, x)
    batch, channels, height, width = x.shape
    shape = batch, max(channels // block**2, 1), height * block, width * block
    return replace(x, shape=shape, places=tuple(Place(axis, block) for axis in x.spatial))


def space_to_depth(net: Builder, kind: str, x: Tensor, block: int) -> Tensor:
    """Each block's pixels become channels, which on one channel add up as a concatenation's do."""
    x = _plain_map(net, x)
    batch, channels, height, width = x.shape
    window = Window(block, block)
    out = net.slide(kind, lambda *axes: AvgPool(axes[0], axes[1], divisor=1), x, {2: window, 3: window})
    if height % block or width % block:
        raise Refusal(f"its {height}×{width} input does not divide into blocks of {block}")
    return replace(out, shape=(batch, channels * block**2, *out.shape[2:]), mixed=x.mixed or block > 1)


def resizing(rows: Axis, cols: Axis) -> Resize:
    """An axis that is left alone is resized by 1."""
    down, across = (rule if isinstance(rule, Resample) else Resample() for rule in (rows, cols))
    return Resize(down, across)


def _plain_map(net: Builder, x: Tensor) -> Tensor:
    x = net.settle(x)
    if sorted(x.spatial) != [2, 3] or len(x.shape) != 4 or net.flat(x):
        raise Refusal("its last two axes are not the rows and the columns")
    return x


def pick_channels(x: Tensor, axis: int, shape: Shape) -> Tensor:
    """Some of the entries along `axis`, which leaves this shape."""
    if axis in x.spatial:
        raise Refusal("it picks among rows or columns")
    x.require_alike_channels()
    added = len(shape) - len(x.shape)
    places = (Place(place.axis + added, place.run) if place and place.axis > axis else place for place in x.places)
    return replace(x, shape=shape, places=tuple(places))


def crop(net: Builder, kind: str, x: Tensor, slices: Mapping[int, slice]) -> Tensor:
    x = net.settle(x)
    rules: dict[int, Axis] = {}
    for axis, bounds in slices.items():
        start, stop, step = bounds.indices(x.shape[axis])
        if step < 0:
            if axis in x.spatial:
                raise Refusal("it flips the map")
            x.require_alike_channels()
            start, stop, step = stop + 1, start + 1, -step
        if (rule := Window(1, step, before=-start, after=stop - x.shape[axis])) != IDENTITY:
            rules[axis] = rule
    if rules.keys() - x.spatial:
        x.require_alike_channels()
    return _one_tap(net, kind, x, rules, 0)


def pad(net: Builder, kind: str, x: Tensor, rules: Mapping[int, Window], value: float = 0) -> Tensor:
    """Pad rows, columns and channels. New channels of zeros read nothing, unlike the others."""
    x = net.settle(x)
    channels = [rules[axis] for axis in rules.keys() - x.spatial]
    if any(rule.before * rule.after < 0 for rule in channels):
        raise Refusal("it both crops and pads the channels")
    if any(min(rule.before, rule.after) < 0 for rule in channels):
        x.require_alike_channels()
    return replace(_one_tap(net, kind, x, rules, value), mixed=x.mixed or bool(channels))


def _one_tap(net: Builder, kind: str, x: Tensor, rules: Mapping[int, Axis], value: float) -> Tensor:
    spatial = {axis: rule for axis, rule in rules.items() if axis in x.spatial}
    out = net.slide(kind, lambda rows, cols: Pad(rows, cols, value), x, spatial) if spatial else x
    return replace(out, shape=tuple(max(rules.get(axis, IDENTITY).length(n), 0) for axis, n in enumerate(x.shape)))
