"""The layers that a listing may name, with PyTorch's spelling, defaults and refusals."""

from collections.abc import Callable
from fractions import Fraction
from functools import partial
from typing import Any, cast, get_args

from core.axes import Bins, Border, Resample, TorchResample, Transposed, Window
from core.base import Floats, InputError, Pair
from core.layers import (
    IDENTITY,
    AvgPool,
    BlurPool,
    Conv,
    Layer,
    MaxPool,
    Normalize,
    Pad,
    Pointwise,
    Polyphase,
    Resize,
    blur_window,
)
from data.readers.listing.activations import POINTWISE

Maker = Callable[..., Layer]
"""Takes the number of spatial axes, then the arguments written in the listing."""


def _whole(name: str, value: object, least: int = 1) -> int:
    if type(value) is not int or value < least:
        raise InputError(f"{name} must be a whole number of at least {least}, not {value!r}")
    return value


def _each(name: str, value: object, count: int) -> list[Any]:
    values = list(value) if isinstance(value, tuple) else [value]
    if len(values) not in (1, count):
        raise InputError(f"{name} takes {'one value' if count == 1 else f'one value or {count}'}, not {value!r}")
    return values * (count // len(values))


def _pair(dims: int, name: str, value: object, least: int = 1) -> Pair:
    """A setting for rows and columns. A 1-D layer leaves rows alone, which `least` stands for."""
    *_, rows, cols = least, *(_whole(name, item, least) for item in _each(name, value, dims))
    return rows, cols


def _border(mode: object) -> Border:
    if mode not in get_args(Border):
        raise InputError(f"padding_mode must be one of {', '.join(get_args(Border))}, not {mode!r}")
    return cast(Border, mode)


def _windows(dims: int, size: object, stride: object, padding: object, dilation: object, **rest: Any) -> list[Window]:
    pads = _pair(dims, "padding", 0 if padding in ("same", "valid") else padding, 0)
    settings = _pair(dims, "kernel_size", size), _pair(dims, "stride", stride), _pair(dims, "dilation", dilation)
    return [Window(k, s, d, p, p, same=padding == "same", **rest) for k, s, d, p in zip(*settings, pads, strict=True)]


def _channels(in_channels: object, out_channels: object, groups: object) -> None:
    count = _whole("groups", groups)
    if _whole("in_channels", in_channels) % count or _whole("out_channels", out_channels) % count:
        raise InputError(f"groups={count} must divide both channel counts")


def conv(
    dims: int, /, in_channels: object, out_channels: object, kernel_size: object, stride: object = 1,
    padding: object = 0, dilation: object = 1, groups: object = 1, bias: object = True, padding_mode: object = "zeros",
) -> Layer:  # fmt: skip
    _channels(in_channels, out_channels, groups)
    rows, cols = _windows(dims, kernel_size, stride, padding, dilation, border=_border(padding_mode))
    return Conv(rows, cols)


def conv_transpose(
    dims: int, /, in_channels: object, out_channels: object, kernel_size: object, stride: object = 1,
    padding: object = 0, output_padding: object = 0, groups: object = 1, bias: object = True, dilation: object = 1,
    padding_mode: object = "zeros",
) -> Layer:  # fmt: skip
    _channels(in_channels, out_channels, groups)
    if padding_mode != "zeros" or isinstance(padding, str):
        raise InputError("a transposed convolution takes only numbers for padding, and only padding_mode='zeros'")
    windows = _windows(dims, kernel_size, stride, padding, dilation)
    axes = []
    for w, extra in zip(windows, _pair(dims, "output_padding", output_padding, 0), strict=True):
        if extra >= max(w.stride, w.dilation):
            raise InputError(f"output_padding must be smaller than the stride or the dilation, not {extra}")
        axes.append(Transposed(w.size, w.stride, w.dilation, w.before, w.after - extra))
    return Conv(axes[0], axes[1])


def _pool_windows(
    dims: int, size: object, stride: object, padding: object, dilation: object, ceil: object
) -> tuple[Window, Window]:
    rows, cols = _windows(dims, size, size if stride is None else stride, padding, dilation, ceil=bool(ceil))
    if any(2 * w.before > w.size for w in (rows, cols)):
        raise InputError(f"padding may be at most half the kernel size, not {padding!r}")
    return rows, cols


def max_pool(
    dims: int, /, kernel_size: object, stride: object = None, padding: object = 0, dilation: object = 1,
    return_indices: object = False, ceil_mode: object = False,
) -> Layer:  # fmt: skip
    return MaxPool(*_pool_windows(dims, kernel_size, stride, padding, dilation, ceil_mode))


def avg_pool(
    dims: int, /, kernel_size: object, stride: object = None, padding: object = 0, ceil_mode: object = False,
    count_include_pad: object = True, divisor_override: object = None,
) -> Layer:  # fmt: skip
    divisor = None if divisor_override is None else _whole("divisor_override", divisor_override)
    counts_padding = bool(count_include_pad) and padding != "same"  # TensorFlow's "same" never counts it
    return AvgPool(*_pool_windows(dims, kernel_size, stride, padding, 1, ceil_mode), counts_padding, divisor)


def adaptive_pool(kind: type[Layer], dims: int, /, output_size: object, return_indices: object = False) -> Layer:
    counts = None, *_each("output_size", output_size, dims)
    rows, cols = (IDENTITY if count is None else Bins(_whole("output_size", count)) for count in counts[-2:])
    return kind(rows, cols)


def upsample(
    dims: int, /, size: object = None, scale_factor: object = None, mode: object = "nearest",
    align_corners: object = None, recompute_scale_factor: object = None,
) -> Layer:  # fmt: skip
    linear = "linear" if dims == 1 else "bilinear"
    if mode not in ("nearest", "nearest-exact", linear):
        raise InputError(f"mode must be nearest, nearest-exact or {linear}, not {mode!r}")
    if (size is None) == (scale_factor is None):
        raise InputError("give either size or scale_factor")
    if align_corners is not None and mode != linear:
        raise InputError(f"align_corners goes only with mode='{linear}'")

    def axis(value: Any) -> Resample:
        if size is not None:
            amount: dict[str, Any] = {"size": _whole("size", value)}
        elif type(value) not in (int, float) or not 2**-12 <= value <= 2**12:
            raise InputError(f"scale_factor must be a number from 1/4096 to 4096, not {value!r}")
        elif recompute_scale_factor and value % 1:
            raise InputError("with recompute_scale_factor and a fractional factor, give size instead")
        else:
            amount = {"scale": Fraction(value).limit_denominator(10**6)}
        if mode == linear:
            return TorchResample(**amount, grid="align_corners" if align_corners else "half_pixel", pick="linear")
        return (
            TorchResample(**amount)
            if mode == "nearest"
            else TorchResample(**amount, grid="half_pixel", pick="round_prefer_ceil")
        )

    *_, rows, cols = Resample(), *map(axis, _each("size or scale_factor", scale_factor if size is None else size, dims))
    return Resize(rows, cols)


def pad(border: Border, dims: int, /, padding: object) -> Layer:
    least = 0 if border == "circular" else -(2**14)  # the others may crop
    left, right, top, bottom, *_ = *(_whole("padding", p, least) for p in _each("padding", padding, 2 * dims)), 0, 0
    return Pad(Window(before=top, after=bottom, border=border), Window(before=left, after=right, border=border))


def constant_pad(dims: int, /, padding: object, value: float) -> Layer:
    return Pad(*pad("zeros", dims, padding).axes, float(value))


def blur_pool(dims: int, /, kernel_size: object = 3, stride: object = 2, padding_mode: object = "reflect") -> Layer:
    sizes, strides = _pair(dims, "kernel_size", kernel_size), _pair(dims, "stride", stride)
    rows, cols = (blur_window(k, s, _border(padding_mode)) for k, s in zip(sizes, strides, strict=True))
    return BlurPool(rows, cols)


def polyphase(dims: int, /, stride: object = 2) -> Layer:
    rows, cols = (Window(1, s) for s in _pair(dims, "stride", stride))
    return Polyphase(rows, cols)


def instance_norm(
    dims: int, /, num_features: object, eps: float = 1e-5, momentum: object = 0.1, affine: object = False,
    track_running_stats: object = False, bias: object = True,
) -> Layer:  # fmt: skip
    return Pointwise() if track_running_stats else Normalize(epsilon=float(eps))


def group_norm(
    dims: int,
    /,
    num_groups: object,
    num_channels: object,
    eps: float = 1e-5,
    affine: object = True,
    bias: object = True,
) -> Layer:
    return Normalize(epsilon=float(eps))


def _pointwise(make: Callable[..., Callable[[Floats], Floats]], dims: int, /, *args: Any, **kwargs: Any) -> Layer:
    return Pointwise(function=make(*args, **kwargs))


_BY_AXES: dict[str, Maker] = {
    "Conv": conv,
    "ConvTranspose": conv_transpose,
    "MaxPool": max_pool,
    "AvgPool": avg_pool,
    "AdaptiveAvgPool": partial(adaptive_pool, AvgPool),
    "AdaptiveMaxPool": partial(adaptive_pool, MaxPool),
    "GlobalAvgPool": lambda dims: adaptive_pool(AvgPool, dims, 1),
    "GlobalMaxPool": lambda dims: adaptive_pool(MaxPool, dims, 1),
    "ZeroPad": partial(pad, "zeros"),
    "ConstantPad": constant_pad,
    "ReflectionPad": partial(pad, "reflect"),
    "ReplicationPad": partial(pad, "replicate"),
    "CircularPad": partial(pad, "circular"),
    "InstanceNorm": instance_norm,
}
LAYERS: dict[str, Maker] = {
    **{f"{name}{dims}d": make for name, make in _BY_AXES.items() for dims in (1, 2)},
    **{name: partial(_pointwise, make) for name, make in POINTWISE.items()},
    "Upsample": upsample,
    "UpsamplingNearest2d": upsample,
    "UpsamplingBilinear2d": partial(upsample, mode="bilinear", align_corners=True),
    "GroupNorm": group_norm,
    "BlurPool": blur_pool,
    "Polyphase": polyphase,
}
