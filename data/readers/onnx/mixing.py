"""Operators that combine entries: arithmetic, concatenation, reduction, normalisation and dense layers."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from core.axes import Bins, Broadcast, Window
from core.layers import IDENTITY, AvgPool, Join, MaxPool, Normalize, Pad, Pointwise
from data.readers.onnx.builder import Builder
from data.readers.onnx.constants import infer
from data.readers.onnx.graph import Op
from data.readers.onnx.layout import stretched
from data.readers.onnx.tensor import Place, Refusal, Tensor


def elementwise(net: Builder, op: Op) -> Tensor:
    out = infer(op)[0]
    return replace(_join(net, op.kind, [stretched(x, out.shape) for x in op.maps]), dtype=out.dtype)


def activation(net: Builder, op: Op) -> Tensor:
    return net.add(op.kind, Pointwise(), net.settle(op[0]))


def _join(net: Builder, kind: str, paths: list[Tensor]) -> Tensor:
    """Meet entry by entry. A side of length 1 is broadcast to fit the others."""
    paths = [net.settle(x) for x in paths]
    guides = [max(paths, key=lambda x: (net.size(x)[side], bool(x.places[side]))) for side in (0, 1)]
    places = tuple(x.places[side] for side, x in enumerate(guides))
    size = [net.size(x)[side] for side, x in enumerate(guides)]
    shared = places[0] and places[1] and places[0].axis == places[1].axis
    for i, x in enumerate(paths):
        sides = list(zip(net.size(x), size, x.places, places, strict=True))
        if any(n > 1 and (n, own) != (full, place) for n, full, own, place in sides):
            raise Refusal("the rows and columns of its inputs do not line up")
        if list(net.size(x)) != size:
            if shared and net.size(x) != (1, 1):
                raise Refusal("the rows and columns of its inputs do not line up")
            rows, cols = (IDENTITY if n == full else Broadcast(full) for n, full, _, _ in sides)
            paths[i] = net.add("Broadcast", Pad(rows, cols), x)
    paths = [replace(x, places=places) for x in paths]
    out = net.add(kind, Join() if len({x.node for x in paths}) > 1 else Pointwise(), *paths)
    return replace(out, mixed=any(x.mixed for x in paths))


def concat(net: Builder, op: Op) -> Tensor:
    shape, axis = infer(op)[0].shape, op[0].axis(op.get("axis"))
    if any(axis in x.spatial for x in op.maps):
        return _wrap(net, op, axis)
    out = _join(net, op.kind, op.maps)
    alike = len({x.node for x in op.inputs if x}) == 1
    return replace(out, shape=shape, mixed=out.mixed or not alike)


def _wrap(net: Builder, op: Op, axis: int) -> Tensor:
    """Circular padding, written as the map between slices of its own two ends."""
    refusal = Refusal("it joins maps side by side, other than as circular padding")
    whole = min(op.maps, key=lambda x: x.node or 0)
    if len(op.maps) < len(op.inputs) or net.flat(whole) or any(x.places != whole.places for x in op.maps):
        raise refusal
    side = [place and place.axis for place in whole.places].index(axis)
    n, tables = net.size(whole)[side], []
    for x in op.maps:
        node = net.nodes[x.node or 0]
        sliced = node.kind == "Slice" and node.inputs == (whole.node,) and node.layer.axes[1 - side] == IDENTITY
        if x.node != whole.node and not sliced:
            raise refusal
        tables.append((IDENTITY if x.node == whole.node else node.layer.axes[side]).table(n))
    before = sum(map(len, tables[: op.maps.index(whole)]))
    rule = Window(before=before, after=sum(map(len, tables)) - before - n, border="circular")
    out = net.slide(op.kind, Pad, whole, {axis: rule})
    if whole.shape[axis] != n or not np.array_equal(rule.table(n), np.vstack(tables)):
        raise refusal
    return out


def reduce(net: Builder, op: Op) -> Tensor:
    x, out = net.settle(op[0]), infer(op)[0]
    everything = range(0 if op.get("noop_with_empty_axes") else len(x.shape))
    given = [op.get("axis", 0)] if op.kind.startswith("Arg") else op.get("axes", index=1) or everything
    axes = range(2, len(x.shape)) if op.kind.startswith("Global") else {x.axis(axis) for axis in given}
    left = [axis for axis in range(len(x.shape)) if axis not in axes or len(out.shape) == len(x.shape)]
    places = (
        Place(left.index(p.axis), 1 if p.axis in axes else p.run) if p and p.axis in left else None for p in x.places
    )
    return replace(_pool(net, op.kind, x, axes), shape=out.shape, dtype=out.dtype, places=tuple(places))


def _covers(net: Builder, x: Tensor, axes: Collection[int]) -> bool:
    """Whether `axes` hold the whole map."""
    return all(n == 1 or (p and p.axis in axes) for p, n in zip(x.places, net.size(x), strict=True))


def _pool(net: Builder, kind: str, x: Tensor, axes: Collection[int]) -> Tensor:
    """A node that gathers whatever rows and columns lie on `axes`."""
    rows, cols = (Bins(1) if p and p.axis in axes else IDENTITY for p in x.places)
    if rows == cols == IDENTITY:
        return net.add(kind, Pointwise(), x)
    if _covers(net, x, axes):
        rows, cols = IDENTITY if net.line_shaped else Bins(1), Bins(1)
    return net.add(kind, (MaxPool if "Max" in kind else AvgPool)(rows, cols), x)


def normalize(net: Builder, op: Op) -> Tensor:
    """Operators that scale each entry by statistics of some axes."""
    x = net.settle(op[0])
    rank, trailing = len(x.shape), op.kind == "LayerNormalization" or ("max" in op.kind and op.opset < 13)
    match op.kind:
        case "BatchNormalization":
            learning = op.get("training_mode") or len(op.proto.output) > 1
            axes = {*range(rank)} - {1} if learning else set()
        case "InstanceNormalization":
            axes = {*range(2, rank)}
        case "GroupNormalization":
            axes = {*range(1, rank)}
        case "LRN":
            axes = {1}
        case _:
            first = x.axis(op.get("axis", 1 if "max" in op.kind and op.opset < 13 else -1))
            axes = {*range(first, rank)} if trailing else {first}
    if axes.isdisjoint(x.spatial) or net.size(x) == (1, 1):
        return net.add(op.kind, Pointwise(), x)
    if op.kind == "LRN" or not _covers(net, x, axes):
        raise Refusal("it normalises over only a part of the map")
    return net.add(op.kind, Normalize(), x)


def dense(net: Builder, op: Op) -> Tensor:
    """`MatMul` and `Gemm` with weights on the right, which mix the last axis."""
    x, shape = net.settle(op[0]), infer(op)[0].shape
    last = len(x.shape) - 1
    if op.get("transA") or len(shape) != len(x.shape) or len(op[1].shape) != 2:
        raise Refusal("its weights are not one matrix on the right")
    if last not in x.spatial:
        return replace(net.add(op.kind, Pointwise(), x), shape=shape)
    if not _covers(net, x, [last]):
        raise Refusal("it mixes rows or columns, but not the whole map")
    return replace(_pool(net, op.kind, x, [last]), shape=shape, places=(None, None))
