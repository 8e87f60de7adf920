"""Layers that work across channels or whole maps: dense layers, norms and softmax."""

from dataclasses import replace
from math import prod, sqrt
from typing import Any

from core.layers import AvgPool
from core.smallest import Fit
from data.readers.listing.pytorch.arguments import axis_of, count, switch
from data.readers.listing.pytorch.shapes import flatten
from data.readers.listing.pytorch.tracer import Reform, Tracer
from data.readers.tracing import mixing
from data.readers.tracing.tensor import OPEN, Tensor, known


def linear(net: Tracer, x: Tensor, /, in_features: Any, out_features: Any, bias: Any = True) -> Tensor:
    inputs, outputs = count("in_features", in_features), count("out_features", out_features)
    if x.node == 0 and net.form.dims and not net.flat(x) and x.shape[-1] != inputs:
        x = _as_vector(net, x, inputs)
    along_rows = len(x.shape) - 1 in x.spatial and not net.flat(x)
    flatten_forgotten = along_rows and not net.nodes[x.node or 0].kind.startswith("Global")
    if flatten_forgotten and known(inputs) and inputs != (row := x.shape[-1]):
        problem = f"Linear expects {inputs:,} inputs and gets one row of {row:,}: flatten the map first"
        net.problem(problem, Fit.missing(row, inputs))
    if along_rows:
        x = flatten(net, x, 1)
    have = OPEN if flatten_forgotten else x.shape[-1] // (net.batch if len(x.shape) == 1 else 1)
    by_size = net.follows_size(x) and (len(x.shape) < 3 or len(x.shape) - 1 in x.spatial)
    net.expect(have, inputs, "input", Fit.missing(have, inputs) if by_size else Fit.FITS)
    weights = outputs * (have if in_features is None else inputs)
    return net.learn(mixing.dense(net, net.site.kind, x, outputs), weights, outputs * switch(bias))


def _as_vector(net: Tracer, x: Tensor, length: int) -> Tensor:
    """A network that starts with Linear reads a vector, which is a 1×1 map of many channels."""
    if net.form.size != (1, 1):
        raise Reform(replace(net.form, size=(1, 1), channels=known(length)))
    if net.size(x) != (1, 1):
        raise ValueError("it reads a vector, not a picture. Give the size as 1, or flatten first")
    return flatten(net, x, 1)


def _scaled(net: Tracer, out: Tensor, features: int, affine: Any, bias: Any) -> Tensor:
    return net.learn(out, features * switch(affine) * (1 + switch(bias)))


def _channels(net: Tracer, x: Tensor, name: str, value: Any) -> int:
    if len(x.shape) < 2:
        raise ValueError("its input has no channels")
    net.expect(x.shape[1], count(name, value))
    return x.shape[1] if value is None else count(name, value)


def batch_norm(
    dims: int, net: Tracer, x: Tensor, /, num_features: Any, eps: Any = 1e-5, momentum: Any = 0.1, affine: Any = True,
    track_running_stats: Any = True, bias: Any = True,
) -> Tensor:  # fmt: skip
    if not track_running_stats:
        raise ValueError("without running statistics it reads the whole map: write InstanceNorm instead")
    if dims and len(x.shape) not in ((2, 3) if dims == 1 else (4,)):
        net.problem(f"{net.site.kind} cannot take a tensor of {len(x.shape)} axes")
    channels, scale = _channels(net, x, "num_features", num_features), 1 / sqrt(1 + eps)
    return _scaled(net, mixing.pointwise(net, net.site.kind, x, lambda x: x * scale), channels, affine, bias)


def instance_norm(
    dims: int, net: Tracer, x: Tensor, /, num_features: Any, eps: Any = 1e-5, momentum: Any = 0.1, affine: Any = False,
    track_running_stats: Any = False, bias: Any = True,
) -> Tensor:  # fmt: skip
    channels = _channels(net, x, "num_features", num_features) if affine or not known(x.shape[1]) else 0
    if track_running_stats:
        return _scaled(net, mixing.pointwise(net, net.site.kind, x), channels, affine, bias)
    if prod(x.shape[2:]) == 1:
        net.problem(f"{net.site.kind} needs a map of more than one cell", Fit.TOO_SMALL)
    out = mixing.normalize(net, net.site.kind, x, range(2, len(x.shape)), float(eps))
    return _scaled(net, out, channels, affine, bias)


def group_norm(
    net: Tracer, x: Tensor, /, num_groups: Any, num_channels: Any, eps: Any = 1e-5, affine: Any = True, bias: Any = True
) -> Tensor:
    groups, channels = count("num_groups", num_groups), _channels(net, x, "num_channels", num_channels)
    if known(groups) and known(channels) and channels % groups:
        net.problem(f"GroupNorm cannot divide {channels:,} channels into {groups:,} groups")
    out = mixing.normalize(net, net.site.kind, x, range(1, len(x.shape)), float(eps))
    return _scaled(net, out, channels, affine, bias)


def layer_norm(
    net: Tracer, x: Tensor, /, normalized_shape: Any, eps: Any = 1e-5, elementwise_affine: Any = True, bias: Any = True
) -> Tensor:
    given = normalized_shape if isinstance(normalized_shape, tuple | list) else [normalized_shape]
    shape = [count("normalized_shape", n) for n in given]
    if not 0 < len(shape) <= len(x.shape):
        raise ValueError(f"normalized_shape must have from 1 to {len(x.shape)} numbers")
    axes = range(len(x.shape) - len(shape), len(x.shape))
    for axis, want in zip(axes, shape, strict=True):
        fit = Fit.missing(x.shape[axis], want) if axis in x.spatial else Fit.FITS
        net.expect(x.shape[axis], want, "input", fit)
    out = mixing.normalize(net, net.site.kind, x, axes, float(eps), tied=bool(elementwise_affine))
    return _scaled(net, out, prod(shape), elementwise_affine, bias)


def across_channels(net: Tracer, x: Tensor, /, size: Any, alpha: Any = 1e-4, beta: Any = 0.75, k: Any = 1) -> Tensor:
    """Local response normalisation."""
    return mixing.normalize(net, net.site.kind, x, [1])


def softmax(net: Tracer, x: Tensor, /, dim: Any = None) -> Tensor:
    usual = 0 if len(x.shape) in (1, 3) else 1
    axis = axis_of(x, usual if dim is None else dim)
    if axis in x.spatial and not net.flat(x) and not net.line_shaped:  # along each row, or each column
        totals = net.note(mixing.reduce(net, "sum", AvgPool, x, [axis], keep=True))
        return net.unvalued(mixing.join(net, net.site.kind, [x, totals]))
    return net.unvalued(mixing.normalize(net, net.site.kind, x, [axis]))


def unit_length(net: Tracer, x: Tensor, /, p: Any = 2, dim: Any = 1, eps: Any = 1e-12) -> Tensor:
    """`F.normalize`, which reads what a softmax does."""
    if isinstance(dim, tuple | list):
        return net.unvalued(mixing.normalize(net, net.site.kind, x, [axis_of(x, each) for each in dim]))
    return softmax(net, x, dim)
