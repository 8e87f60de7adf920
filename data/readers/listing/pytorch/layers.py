"""The layers that pasted text may make, each as a class that it can also extend."""

import inspect
from collections.abc import Callable
from functools import cache, partial
from math import prod
from typing import Any

from core.base import InputError
from core.layers import AvgPool, MaxPool
from data.readers.listing.python.objects import Machine
from data.readers.listing.python.values import Class, Decorated, Instance, Native, Unknown
from data.readers.listing.pytorch import blurpool, features, shapes, windows
from data.readers.listing.pytorch.activations import POINTWISE
from data.readers.listing.pytorch.arguments import count, per_axis
from data.readers.listing.pytorch.modules import MODULE, module_of
from data.readers.listing.pytorch.tensors import Value, Weights, apply, constant
from data.readers.listing.pytorch.tracer import Site, Tracer
from data.readers.tracing import mixing
from data.readers.tracing.tensor import Tensor

Apply = Callable[..., Any]
"""Takes the tracer and a tensor, and then PyTorch's arguments."""
_FUNCTION = "__apply__"
_TUPLES = ("kernel_size", "stride", "padding", "dilation", "output_padding")
"""A convolution holds these as one number for each axis."""


@cache
def signature(function: Apply) -> inspect.Signature:
    """Of PyTorch's arguments alone."""
    parameters = inspect.signature(function).parameters.values()
    return inspect.Signature([each for each in parameters if each.kind is not each.POSITIONAL_ONLY])


def bound(site: Site, function: Apply, args: tuple[Any, ...], kwargs: dict[str, Any]) -> dict[str, Any]:
    """The arguments that were given, by name."""
    kwargs = {name: value for name, value in kwargs.items() if name not in ("device", "dtype")}
    if unknown := [name for name in kwargs if name not in signature(function).parameters]:
        raise InputError(f"{site}: unknown argument '{unknown[0][:40]}'.")
    try:
        return signature(function).bind(*args, **kwargs).arguments
    except TypeError as error:
        raise InputError(f"{site}: {str(error).replace('positional ', '')}.") from None


def activation(make: Callable[..., Any]) -> Apply:
    def function(net: Tracer, x: Tensor, /, **arguments: Any) -> Tensor:
        effort = 60 if make is POINTWISE["GELU"] else 12  # NumPy has no erf, so GELU takes a value at a time
        out = mixing.pointwise(net, net.site.kind, x, make(**arguments), effort=effort)
        if "num_parameters" not in signature(make).parameters:
            return out
        if (slopes := count("num_parameters", arguments["num_parameters"])) > 1:
            net.expect(x.shape[1], slopes)
        return net.learn(out, slopes)

    function.__signature__ = signature(make)  # type: ignore[attr-defined]
    return function


def layer_class(name: str, choose: Callable[..., Apply], bases: tuple[Class, ...] = (MODULE,)) -> Class:
    """Its arguments become attributes, and are read when it is applied, as in PyTorch."""

    def initialise(run: Machine, layer: Any, /, *args: Any, **kwargs: Any) -> None:
        run.tick(15)
        layer, function = module_of(run, layer), choose(args, kwargs)
        parameters = signature(function).parameters
        if name.startswith("Lazy"):  # printed, it has 0 for the count that it has yet to see
            printed = kwargs.pop(next(iter(parameters)), None) is None and args[:1] == (0,)
            args = None, *(args[1:] if printed else args)
        if name == "Identity":
            args, kwargs = (), {}
        given = bound(Site(name, run.line), function, args, kwargs)
        layer.given = frozenset(given)
        layer.attributes |= {key: given.get(key, each.default) for key, each in parameters.items()}
        layer.attributes[_FUNCTION] = Native(name, function)
        if "Conv" in name:
            for key in layer.attributes.keys() & _TUPLES:
                value = layer.attributes[key]
                layer.attributes[key] = (value,) * int(name[-2]) if type(value) is int else value

    def forward(run: Machine, layer: Any, x: Any) -> Any:
        layer = module_of(run, layer)
        if not isinstance(held := layer.attributes.get(_FUNCTION), Native) or held.name != name:
            raise InputError(f"Line {layer.line}, {layer.cls.name}: it never calls super().__init__().")
        arguments = {key: layer.attributes[key] for key in signature(held.function).parameters}
        out = apply(run, Site(name, layer.line, layer), held.function, x, (), arguments)
        in_a_class = isinstance(out, Value) and (out.net.paths or not out.traced)
        return with_indices(run, out) if arguments.get("return_indices") and in_a_class else out

    members: dict[str, Any] = {"__init__": Native(name, initialise), "forward": Native(name, forward)}
    if "Conv" in name:
        members["weight"] = Decorated("property", Native("weight", partial(_kernel, name)))
    return Class(name, bases, members)


def with_indices(run: Machine, out: Any) -> tuple[Any, Unknown]:
    return out, run.unknown("cannot follow the places of maxima")


def _kernel(name: str, run: Machine, layer: Instance) -> Any:
    held = [layer.attributes.get(key) for key in ("out_channels", "in_channels", "groups", "kernel_size")]
    if unknown := run.unknown_in(held[-1]):
        return unknown
    outputs, inputs, groups = (count("a count of channels", n) for n in held[:3])
    first, second = (inputs, outputs) if "Transpose" in name else (outputs, inputs)
    shape = first, max(second // groups, 1), *per_axis("kernel_size", held[-1], int(name[-2]))
    weight = layer.attributes["weight"] = constant(run, shape, Weights(prod(shape)))
    return weight


_BY_AXES: dict[str, Apply] = {
    "Conv": windows.conv,
    "ConvTranspose": windows.conv_transpose,
    "MaxPool": windows.max_pool,
    "AvgPool": windows.avg_pool,
    "AdaptiveAvgPool": partial(windows.adaptive_pool, AvgPool),
    "AdaptiveMaxPool": partial(windows.adaptive_pool, MaxPool),
    "GlobalAvgPool": partial(windows.global_pool, AvgPool),
    "GlobalMaxPool": partial(windows.global_pool, MaxPool),
    "ZeroPad": partial(windows.pad_layer, "zeros"),
    "ConstantPad": partial(windows.pad_layer, "zeros"),
    "ReflectionPad": partial(windows.pad_layer, "reflect"),
    "ReplicationPad": partial(windows.pad_layer, "replicate"),
    "CircularPad": partial(windows.pad_layer, "circular"),
    "BatchNorm": features.batch_norm,
    "InstanceNorm": features.instance_norm,
}
APPLIED: dict[str, Apply] = {
    **{f"{name}{dims}d": partial(function, dims) for name, function in _BY_AXES.items() for dims in (1, 2)},
    **{name: activation(make) for name, make in POINTWISE.items()},
    "Upsample": windows.interpolate,
    "UpsamplingNearest2d": partial(windows.upsample_as, "nearest"),
    "UpsamplingBilinear2d": partial(windows.upsample_as, "bilinear"),
    "PixelShuffle": windows.pixel_shuffle,
    "PixelUnshuffle": windows.pixel_unshuffle,
    "Polyphase": windows.polyphase,
    "BlurPool2d": blurpool.timm,
    "BlurPool1D": blurpool.zhang_1d,
    "SyncBatchNorm": partial(features.batch_norm, 0),
    "GroupNorm": features.group_norm,
    "LayerNorm": features.layer_norm,
    "LocalResponseNorm": features.across_channels,
    "Softmax": features.softmax,
    "LogSoftmax": features.softmax,
    "Linear": features.linear,
    "Flatten": shapes.flatten_layer,
    "Unflatten": shapes.unflatten,
}


def _always(function: Apply) -> Callable[..., Apply]:
    return lambda args, kwargs: function


LAYERS = {name: layer_class(name, _always(function)) for name, function in APPLIED.items()}
LAYERS |= {
    f"Lazy{name}": layer_class(f"Lazy{name}", _always(APPLIED[name]), (LAYERS[name],))
    for name in APPLIED
    if name.startswith(("Conv", "BatchNorm", "InstanceNorm", "Linear"))
}
LAYERS["BlurPool"] = layer_class("BlurPool", blurpool.spelling)
ZHANGS_BLURPOOL = layer_class("BlurPool", _always(blurpool.zhang))
