"""The layers that pasted text may make, each as a class that it can also extend."""

import inspect
from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from math import prod
from typing import Any, NamedTuple

from core.base import InputError
from core.layers import AvgPool, MaxPool
from data.readers.listing.python.objects import Machine
from data.readers.listing.python.values import Class, Decorated, Native, Unknown
from data.readers.listing.pytorch import blurpool, features, shapes, windows
from data.readers.listing.pytorch.activations import POINTWISE
from data.readers.listing.pytorch.arguments import count, per_axis
from data.readers.listing.pytorch.modules import MODULE, module_of
from data.readers.listing.pytorch.tensors import Value, Weights, apply, constant, kernel_arguments
from data.readers.listing.pytorch.tracer import Site, Tracer
from data.readers.tracing import mixing
from data.readers.tracing.tensor import Tensor

Apply = Callable[..., Any]
"""Takes the tracer and a tensor, and then PyTorch's arguments."""
_COUNTS = ("in_channels", "out_channels", "in_features", "out_features", "num_features", "num_channels")
_TUPLES = ("kernel_size", "stride", "padding", "dilation", "output_padding")
"""A convolution holds these as one number for each axis."""


class Built(NamedTuple):
    name: str
    function: Apply
    fixed: dict[str, Any]
    """The arguments that were spent on making its weights, which no later assignment changes."""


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
    """Its arguments become attributes, which as in PyTorch are read when it is applied."""

    def initialise(run: Machine, layer: Any, /, *args: Any, **kwargs: Any) -> None:
        run.tick(15)
        layer, function = module_of(run, layer), choose(args, kwargs)
        parameters = signature(function).parameters
        if name.startswith("Lazy"):  # printed, it has 0 for the count that it has yet to see
            printed = kwargs.pop(next(iter(parameters)), None) is None and args[:1] == (0,)
            args = None, *(args[1:] if printed else args)
        if name == "Identity":
            args, kwargs = (), {}
        if any(isinstance(each, Value) and each.traced for each in args):
            raise InputError(f"Line {run.line}: {name}(...) makes a layer. To apply it, write {name}(...)(x).")
        given = bound(Site(name, run.line), function, args, kwargs)
        values = {key: given.get(key, each.default) for key, each in parameters.items()}
        if "Pool" in name and values.get("stride", 1) is None:
            values["stride"] = values["kernel_size"]
        if "Conv" in name:
            values |= {key: (values[key],) * _dims(name) for key in _TUPLES if type(values.get(key)) is int}
        fixed = {key: values[key] for key in values if key in _COUNTS or (key == "kernel_size" and "Conv" in name)}
        layer.given |= given
        layer.attributes |= values
        layer.built = Built(name, function, fixed)

    def forward(run: Machine, layer: Any, x: Any) -> Any:
        built = _built(run, layer, name)
        site = Site(name, layer.line, layer)
        arguments = {key: layer.attributes[key] for key in signature(built.function).parameters} | built.fixed
        weight = layer.attributes.get("weight")
        if isinstance(weight, Value) and (name.startswith("Conv") or name == "Linear"):
            site = replace(site, weights=weight.weights)
            if name == "Linear":
                arguments |= dict(zip(("out_features", "in_features"), weight.attribute(run, "shape"), strict=False))
            else:
                arguments |= kernel_arguments(run, site, weight, arguments["groups"])
        out = apply(run, site, built.function, x, (), arguments)
        if not isinstance(out, Value):
            return out
        if weight is not None and getattr(weight, "written", True):  # binomial weights must not stand in for these
            out.net.unvalued(out.tensor)
        in_a_class = out.net.paths or not out.traced
        return with_indices(run, out) if arguments.get("return_indices") and in_a_class else out

    members: dict[str, Any] = {"__init__": Native(name, initialise), "forward": Native(name, forward)}
    if name.startswith("Conv") or name == "Linear":
        members["weight"] = Decorated("property", Native("weight", partial(_weight, name)))
    return Class(name, bases, members)


def _dims(name: str) -> int:
    """The 2 of `Conv2d`."""
    return int(name[-2])


def with_indices(run: Machine, out: Any) -> tuple[Any, Unknown]:
    return out, run.unknown("cannot follow the places of maxima")


def _built(run: Machine, layer: Any, name: str) -> Built:
    built = module_of(run, layer).built
    if not isinstance(built, Built) or built.name.removeprefix("Lazy") != name.removeprefix("Lazy"):
        raise InputError(f"Line {layer.line}, {layer.cls.name}: it never calls super().__init__().")
    return built


def _weight(name: str, run: Machine, layer: Any) -> Any:
    built = _built(run, layer, name)
    fixed = built.fixed
    if unknown := run.unknown_in(fixed.get("kernel_size")):
        return unknown
    if built.name != name:
        return run.unknown("it is lazy")
    if name == "Linear":
        shape = [count(key, fixed[key]) for key in ("out_features", "in_features")]
    else:
        first, second = ("in_channels", "out_channels") if "Transpose" in name else ("out_channels", "in_channels")
        per_group = max(count(second, fixed[second]) // count("groups", layer.attributes["groups"]), 1)
        shape = [count(first, fixed[first]), per_group, *per_axis("kernel_size", fixed["kernel_size"], _dims(name))]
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
