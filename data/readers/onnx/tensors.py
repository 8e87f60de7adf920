"""Operators that rearrange or combine entries: their attributes, turned into steps of the shared tracing."""

from dataclasses import replace
from math import prod

from onnx import helper

from core.layers import AvgPool, MaxPool
from data.readers.onnx.builder import GraphBuilder
from data.readers.onnx.constants import infer, misfit
from data.readers.onnx.graph import Op
from data.readers.tracing import layout, mixing
from data.readers.tracing.tensor import Refusal, Tensor

SOFTMAXES = ("Softmax", "LogSoftmax", "Hardmax")


class EndToEnd(Refusal):
    """Flattened maps are joined. Each is a head, and nothing after this is spatial."""


def cast(net: GraphBuilder, op: Op) -> Tensor:
    return replace(op[0], dtype=infer(op)[0].dtype)


def cast_like(op: Op) -> Tensor:
    """Its second input, which may be a map, lends only its type."""
    x, dtype = op[0], op[1].dtype
    value = None if x.value is None else x.value.astype(helper.tensor_dtype_to_np_dtype(dtype))
    return replace(x, dtype=dtype, value=value)


def transpose(net: GraphBuilder, op: Op) -> Tensor:
    rank = len(infer(op)[0].shape)
    return layout.transpose(op[0], op.get("perm", range(rank)[::-1]))


def reshape(net: GraphBuilder, op: Op) -> Tensor:
    shape = infer(op)[0].shape
    try:
        if prod(shape) != prod(op[0].shape):
            raise misfit(op)
        return layout.reshape(net, op[0], shape)
    except Refusal:
        if net.resized:
            raise misfit(op) from None
        raise


def repeat(net: GraphBuilder, op: Op) -> Tensor:
    return layout.repeat(op[0], infer(op)[0].shape)


def depth_to_space(net: GraphBuilder, op: Op) -> Tensor:
    return replace(layout.depth_to_space(net, op[0], op.get("blocksize")), shape=infer(op)[0].shape)


def space_to_depth(net: GraphBuilder, op: Op) -> Tensor:
    return layout.space_to_depth(net, op.kind, op[0], op.get("blocksize"))


def pick_channels(net: GraphBuilder, op: Op) -> list[Tensor]:
    return [layout.pick_channels(op[0], op[0].axis(op.get("axis", 0)), out.shape) for out in infer(op)]


def elementwise(net: GraphBuilder, op: Op) -> Tensor:
    out = infer(op)[0]
    paths = [layout.stretched(x, out.shape) for x in op.maps]
    constants = [x.shape for x in op.inputs if x and x.node is None]
    if len({x.node for x in paths}) > 1:
        return replace(mixing.join(net, op.kind, paths), dtype=out.dtype)
    if any(x.places != paths[0].places for x in paths):
        raise Refusal("the rows and columns of its inputs do not line up")
    result = mixing.pointwise(net, op.kind, paths[0], constants=constants)
    return replace(result, dtype=out.dtype, mixed=any(x.mixed for x in paths))


def activation(net: GraphBuilder, op: Op) -> Tensor:
    return mixing.pointwise(net, op.kind, op[0])


def concat(net: GraphBuilder, op: Op) -> Tensor:
    shape, axis = infer(op)[0].shape, op[0].axis(op.get("axis"))
    if mixing.side_by_side(net, op.maps, axis):
        raise EndToEnd
    return mixing.concat(net, op.kind, op.maps, axis, shape)


def reduce(net: GraphBuilder, op: Op) -> Tensor:
    x, out = op[0], infer(op)[0]
    everything = range(0 if op.get("noop_with_empty_axes") else len(x.shape))
    given = [op.get("axis", 0)] if op.kind.startswith("Arg") else op.get("axes", index=1) or everything
    axes = range(2, len(x.shape)) if op.kind.startswith("Global") else {x.axis(axis) for axis in given}
    pool = MaxPool if "Max" in op.kind else AvgPool
    return replace(mixing.reduce(net, op.kind, pool, x, axes, len(out.shape) == len(x.shape)), dtype=out.dtype)


def normalize(net: GraphBuilder, op: Op) -> Tensor:
    x, rank = op[0], len(op[0].shape)
    match op.kind:
        case "BatchNormalization":
            learning = op.get("training_mode") or len(op.proto.output) > 1
            axes = {*range(rank)} - {1} if learning else set()
        case "InstanceNormalization":
            axes = {*range(2, rank)}
        case "GroupNormalization":
            axes = {*range(1, rank)}
        case "LRN":
            if 1 in x.spatial:
                raise Refusal("it normalises over only a part of the map")
            axes = {1}
        case "LayerNormalization":
            axes = {*range(x.axis(op.get("axis", -1)), rank)}
        case kind if kind in SOFTMAXES and op.opset < 13:
            axes = {*range(x.axis(op.get("axis", 1)), rank)}
        case _:
            axes = {x.axis(op.get("axis", -1))}
    return mixing.normalize(net, op.kind, x, () if net.size(x) == (1, 1) else axes)


def dense(net: GraphBuilder, op: Op) -> Tensor:
    """`MatMul` and `Gemm` with weights on the right."""
    shape = infer(op)[0].shape
    if op.get("transA") or len(shape) != len(op[0].shape) or len(op[1].shape) != 2:
        raise Refusal("its weights are not one matrix on the right")
    return mixing.dense(net, op.kind, op[0], shape[-1])
