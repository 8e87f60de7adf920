"""Operators that move entries about and add no layer: only the places of rows and columns change."""

from dataclasses import replace
from math import prod

from data.readers.onnx.builder import Builder
from data.readers.onnx.constants import infer, misfit
from data.readers.onnx.graph import Op
from data.readers.onnx.tensor import Place, Refusal, Shape, Tensor


def cast(net: Builder, op: Op) -> Tensor:
    return replace(op[0], dtype=infer(op)[0].dtype)


def transpose(net: Builder, op: Op) -> Tensor:
    x, shape = op[0], infer(op)[0].shape
    order = op.get("perm", range(len(shape))[::-1])
    return replace(x, shape=shape, places=tuple(p and Place(order.index(p.axis), p.run) for p in x.places))


def reshape(net: Builder, op: Op) -> Tensor:
    """Reshaping keeps the order of entries, so neighbouring rows stay the same number of entries apart."""
    x, shape = op[0], infer(op)[0].shape
    if prod(shape) != prod(x.shape):
        raise misfit(op)

    def moved(place: Place, n: int) -> Place:
        apart = place.run * prod(x.shape[place.axis + 1 :])
        for axis in range(len(shape)):
            run, rest = divmod(apart, prod(shape[axis + 1 :]))
            if rest == 0 and shape[axis] % (run * n) == 0:
                return Place(axis, run)
        raise misfit(op) if net.resized else Refusal("it splits rows or columns over several axes")

    places = (moved(place, n) if place and n > 1 else None for place, n in zip(x.places, net.size(x), strict=True))
    return replace(x, shape=shape, places=tuple(places))


def repeat(net: Builder, op: Op) -> Tensor:
    """`Tile` and `Expand`."""
    x, shape = op[0], infer(op)[0].shape
    return replace(stretched(x, shape), copies=x.copies * prod(shape) // prod(x.shape))


def stretched(x: Tensor, shape: Shape) -> Tensor:
    """`x` broadcast to `shape`."""
    added = len(shape) - len(x.shape)
    times = {axis: shape[axis + added] // x.shape[axis] for axis in x.spatial}
    if any(times[axis] > 1 and x.shape[axis] > 1 for axis in times):
        raise Refusal("it repeats the whole map")
    places = tuple(p and Place(p.axis + added, p.run * times[p.axis]) for p in x.places)
    return replace(x, shape=shape, places=places, copies=x.copies * prod(times.values()))


def depth_to_space(net: Builder, op: Op) -> Tensor:
    x, shape = net.settle(op[0]), infer(op)[0].shape
    if sorted(x.spatial) != [2, 3] or net.flat(x):
        raise Refusal("its last two axes are not the rows and the columns")
    return replace(x, shape=shape, places=tuple(Place(axis, op.get("blocksize")) for axis in x.spatial))


def pick_channels(net: Builder, op: Op) -> list[Tensor]:
    """`Split` and `Gather`."""
    x, outputs = op[0], infer(op)
    axis, added = x.axis(op.get("axis", 0)), len(outputs[0].shape) - len(x.shape)
    if axis in x.spatial:
        raise Refusal("it picks among rows or columns")
    x.require_alike_channels()
    places = tuple(p and Place(p.axis + added * (p.axis > axis), p.run) for p in x.places)
    return [replace(x, shape=out.shape, places=places) for out in outputs]
