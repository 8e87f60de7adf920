"""The functions of `torch` and `torch.nn.functional`. Most are methods of a tensor too."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from core.layers import AvgPool, MaxPool
from data.readers.listing.python import methods
from data.readers.listing.python.objects import Machine
from data.readers.listing.python.values import Instance, Native, settled
from data.readers.listing.pytorch import features, shapes, windows
from data.readers.listing.pytorch.activations import POINTWISE
from data.readers.listing.pytorch.arguments import axis_of, count
from data.readers.listing.pytorch.creation import CREATING
from data.readers.listing.pytorch.layers import APPLIED, Apply, activation, bound, with_indices
from data.readers.listing.pytorch.modules import UNCHANGING
from data.readers.listing.pytorch.tensors import OPERATORS, Value, apply, combine, concatenate, kernel_arguments
from data.readers.listing.pytorch.tracer import Site, Tracer
from data.readers.tracing import mixing
from data.readers.tracing.tensor import Refusal, Tensor


def _of_tensor(name: str, function: Apply, run: Machine, /, *args: Any, **kwargs: Any) -> Any:
    x, args = (args[0], args[1:]) if args else (kwargs.pop("input", None), ())
    if "axis" in kwargs:
        kwargs["dim"] = kwargs.pop("axis")
    site = Site(name, run.line)
    return apply(run, site, function, x, (), bound(site, function, args, kwargs))


def _of_shape(name: str, function: Apply, run: Machine, x: Any, /, *args: Any, **kwargs: Any) -> Any:
    """The lengths come one by one, or together."""
    return apply(run, Site(name, run.line), function, x, (*args, *kwargs.values()), {})


def _like(name: str, function: Apply, run: Machine, x: Any, other: Any) -> Any:
    return _of_shape(name, function, run, x, settled(run.attribute(other, "shape")))


def _max_pool(
    name: str, dims: int, run: Machine, input: Any, kernel_size: Any, stride: Any = None, padding: Any = 0,
    dilation: Any = 1, ceil_mode: Any = False, return_indices: Any = False,
) -> Any:  # fmt: skip
    """Its last two arguments are the other way round from the layer's."""
    out = _of_tensor(
        name, APPLIED[f"MaxPool{dims}d"], run, input, kernel_size, stride, padding, dilation, False, ceil_mode
    )
    return with_indices(run, out) if settled(return_indices) else out


def _conv(
    name: str, layer: str, run: Machine, input: Any, weight: Any, bias: Any = None, *args: Any, **kwargs: Any
) -> Any:
    """Its weights may be written out in the text, so binomial ones must not stand in for them."""
    if not isinstance(settled(weight), Value):
        raise run.refusal(f"{name} needs a tensor of weights")
    later = ("output_padding", "groups", "dilation") if "Transpose" in layer else ("dilation", "groups")
    settings = dict(zip(("stride", "padding", *later), args, strict=False)) | kwargs | {"bias": bias}
    site = Site(name, run.line, weights=weight.weights)
    out = apply(
        run, site, APPLIED[layer], input, (), settings | kernel_arguments(run, site, weight, settings.get("groups", 1))
    )
    if isinstance(out, Value):
        out.net.unvalued(out.tensor)
    return out


def _reduce(name: str, net: Tracer, x: Tensor, /, dim: Any = None, keepdim: Any = False) -> Tensor:
    axes = range(len(x.shape)) if dim is None else {axis_of(x, each) for each in shapes.listed((dim,))}
    out = mixing.reduce(net, net.site.kind, MaxPool if name == "amax" else AvgPool, x, axes, bool(keepdim))
    return out if name in ("mean", "amax") else net.unvalued(out)


def _deviation(
    name: str, net: Tracer, x: Tensor, /, dim: Any = None, unbiased: Any = True, keepdim: Any = False
) -> Tensor:
    """`std` and `var`, which take `unbiased` where the other reductions take `keepdim`."""
    return _reduce(name, net, x, dim, keepdim)


def _extreme(name: str, run: Machine, input: Any, *args: Any, **kwargs: Any) -> Any:
    """`max` and `min`: of two tensors, or along an axis."""
    if args and isinstance(args[0], Value):
        return combine(run, name, np.maximum if name == "max" else np.minimum, (input, args[0]))
    out = _of_tensor(name, _REDUCTIONS[f"a{name}"], run, input, *args, **kwargs)
    return with_indices(run, out) if args or kwargs else out


def _arithmetic(name: str, function: np.ufunc, run: Machine, *operands: Any) -> Any:
    if len(operands) != function.nin:
        raise run.refusal(f"cannot follow these arguments of {name}")
    return combine(run, name, function, operands)


def _cat(run: Machine, tensors: Any, dim: Any = 0, axis: Any = None) -> Any:
    return concatenate(run, tensors, dim if axis is None else axis)


def _stack(run: Machine, tensors: Any, dim: Any = 0) -> Any:
    return concatenate(run, [run.call(FUNCTIONS["unsqueeze"], each, dim) for each in run.iterate(tensors)], dim)


def _size(run: Machine, x: Any, dim: Any = None) -> Any:
    shape = run.attribute(x, "shape")
    return shape if dim is None else run.item(shape, dim)


def _weight_norm(run: Machine, module: Any, name: Any = "weight", dim: Any = 0) -> Any:
    if isinstance(module, Instance):
        outputs = module.attributes.get("out_features") or run.item(
            run.attribute(run.attribute(module, name), "shape"), dim or 0
        )
        module.gains = 1 if dim is None else count("a count of channels", outputs)
    return module


def _same(run: Machine, value: Any, /, *args: Any, **kwargs: Any) -> Any:
    return value


def _layer_norm(
    net: Tracer, x: Tensor, /, normalized_shape: Any, weight: Any = None, bias: Any = None, eps: Any = 1e-5
) -> Tensor:
    net.site = replace(net.site, weights=weight.weights if isinstance(weight, Value) else None)
    return features.layer_norm(net, x, normalized_shape, eps, weight is not None, bias is not None)


def _gated(net: Tracer, x: Tensor, /, dim: Any = -1) -> Tensor:
    """`F.glu`: one half of the channels gates the other."""
    half, _ = shapes.chunk(net, x, 2, dim)
    if axis_of(x, dim) in x.spatial:
        raise Refusal("it gates one half of the map by the other")
    if x.shape[axis_of(x, dim)] % 2:
        net.problem("glu needs an even count of channels")
    return net.unvalued(mixing.pointwise(net, net.site.kind, half))


def _clamp(min: Any = None, max: Any = None) -> Any:
    return partial(np.clip, a_min=min, a_max=max)


def _dropout(p: Any = 0.5, training: Any = True, inplace: Any = False) -> Any:
    return np.asarray


_LAYER_NAMES = {
    "avg_pool1d": "AvgPool1d",
    "avg_pool2d": "AvgPool2d",
    "adaptive_avg_pool1d": "AdaptiveAvgPool1d",
    "adaptive_avg_pool2d": "AdaptiveAvgPool2d",
    "adaptive_max_pool1d": "AdaptiveMaxPool1d",
    "adaptive_max_pool2d": "AdaptiveMaxPool2d",
    "interpolate": "Upsample",
    "upsample": "Upsample",
    "pixel_shuffle": "PixelShuffle",
    "pixel_unshuffle": "PixelUnshuffle",
    "local_response_norm": "LocalResponseNorm",
    "leaky_relu": "LeakyReLU",
    "softmax": "Softmax",
    "log_softmax": "LogSoftmax",
    **{name.lower(): name for name in POINTWISE if name != "PReLU"},
}
"""Functions whose arguments are those of a layer."""
_CONVOLUTIONS = {
    "conv1d": "Conv1d",
    "conv2d": "Conv2d",
    "conv_transpose1d": "ConvTranspose1d",
    "conv_transpose2d": "ConvTranspose2d",
}
_REDUCTIONS = {
    **{name: partial(_reduce, name) for name in ("mean", "sum", "amax", "amin", "argmax")},
    **{name: partial(_deviation, name) for name in ("std", "var")},
}
_OF_TENSOR: dict[str, Apply] = {
    **{name: APPLIED[layer] for name, layer in _LAYER_NAMES.items()},
    **_REDUCTIONS,
    **dict.fromkeys(("dropout", "dropout1d", "dropout2d"), activation(_dropout)),
    **dict.fromkeys(("clamp", "clip"), activation(_clamp)),
    "flatten": shapes.flatten,
    "unflatten": shapes.unflatten,
    "squeeze": shapes.squeeze,
    "unsqueeze": shapes.unsqueeze,
    "transpose": shapes.transpose,
    "chunk": shapes.chunk,
    "split": shapes.split,
    "pad": windows.pad,
    "normalize": features.unit_length,
    "layer_norm": _layer_norm,
    "glu": _gated,
}
_OF_SHAPE = {
    "view": shapes.view,
    "reshape": shapes.view,
    "permute": shapes.permute,
    "expand": shapes.expand,
    "repeat": shapes.repeat,
}
_AS_IN_NUMPY = ("abs", "sqrt", "square", "exp", "log", "log1p", "sin", "cos", "maximum", "minimum")
_ARITHMETIC: dict[str, Any] = dict(OPERATORS.values()) | {name: getattr(np, name) for name in _AS_IN_NUMPY}
_WRAPPERS = ("Variable", "compile", "script", "DataParallel", "DistributedDataParallel", "spectral_norm")
_FUNCTIONS: dict[str, Callable[..., Any]] = {
    **CREATING,
    **{name: partial(_of_tensor, name, function) for name, function in _OF_TENSOR.items()},
    **{name: partial(_of_shape, name, function) for name, function in _OF_SHAPE.items()},
    **{f"{name}_as": partial(_like, name, _OF_SHAPE[name]) for name in ("view", "reshape", "expand")},
    **{name: partial(_arithmetic, name, function) for name, function in _ARITHMETIC.items()},
    **{name: partial(_conv, name, layer) for name, layer in _CONVOLUTIONS.items()},
    **dict.fromkeys(("cat", "concat", "concatenate"), _cat),
    **dict.fromkeys((*UNCHANGING, *_WRAPPERS, "contiguous", "detach", "type", "type_as"), _same),
    **dict.fromkeys(("is_scripting", "is_tracing"), lambda run: False),
    "max_pool1d": partial(_max_pool, "max_pool1d", 1),
    "max_pool2d": partial(_max_pool, "max_pool2d", 2),
    "max": partial(_extreme, "max"),
    "min": partial(_extreme, "min"),
    "stack": _stack,
    "clone": lambda run, x: replace(x) if isinstance(x, Value) else x,
    "checkpoint": lambda run, function, *args, **options: run.call(function, *args),
    "weight_norm": _weight_norm,
    "size": _size,
    "Size": lambda run, lengths: tuple(run.iterate(lengths)),
    "dim": lambda run, x: run.attribute(x, "ndim"),
    "numel": lambda run, x: methods.product(run, run.attribute(x, "shape")),
}
FUNCTIONS = {name: Native(name, function) for name, function in _FUNCTIONS.items()}
