"""`BlurPool` has three spellings: our own, Zhang's `antialiased_cnns`, and timm's. The first argument differs."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, get_args

from core.axes import Border, Window
from core.layers import BlurPool, blur_window
from data.readers.listing.python.values import Unknown
from data.readers.listing.pytorch.arguments import count, one_of, per_axis, whole
from data.readers.listing.pytorch.tracer import Tracer
from data.readers.listing.pytorch.windows import PAD_MODES, check_border, spatial_axes
from data.readers.tracing.tensor import Tensor

LARGEST_FILTER = 7
"""In Zhang's library. A bare first argument above this counts channels."""
_PAD_TYPES: dict[str, Border] = {
    **dict.fromkeys(("refl", "reflect"), "reflect"),
    **dict.fromkeys(("repl", "replicate"), "replicate"),
    "zero": "zeros",
}


def spelling(args: tuple[Any, ...], kwargs: dict[str, Any]) -> Callable[..., Tensor]:
    """Which of them a plain `BlurPool(...)` is."""
    if "kernel_size" in kwargs or not (args or kwargs.keys() - {"stride", "padding_mode"}):
        return own
    if "pad_mode" in kwargs:
        return timm
    first = args[0] if args else None
    if isinstance(first, Unknown) or (type(first) is int and first > LARGEST_FILTER):
        return zhang
    named_as_zhang = not kwargs.keys().isdisjoint(("channels", "filt_size", "pad_type", "pad_off"))
    if named_as_zhang or (len(args) > 1 and isinstance(args[1], str)):
        return zhang
    return own if len(args) > 2 or "padding_mode" in kwargs else probably_own


def probably_own(net: Tracer, x: Tensor, /, kernel_size: Any, stride: Any = 2) -> Tensor:
    channels = x.shape[1] if len(x.shape) > 1 else None
    if type(kernel_size) is int and kernel_size != 1 and kernel_size == channels:
        raise ValueError(
            f"is {kernel_size} the filter's size, or the {kernel_size} channels that reach it? "
            f"Write kernel_size={kernel_size} or channels={kernel_size}"
        )
    return own(net, x, kernel_size, stride)


def own(net: Tracer, x: Tensor, /, kernel_size: Any = 3, stride: Any = 2, padding_mode: Any = "reflect") -> Tensor:
    dims, border = spatial_axes(x), one_of("padding_mode", padding_mode, get_args(Border))
    sizes, strides = per_axis("kernel_size", kernel_size, dims), per_axis("stride", stride, dims)
    return net.window(x, BlurPool, [blur_window(k, s, border) for k, s in zip(sizes, strides, strict=True)])


def zhang(
    net: Tracer, x: Tensor, /, channels: Any, pad_type: Any = "reflect", filt_size: Any = 4, stride: Any = 2,
    pad_off: Any = 0,
) -> Tensor:  # fmt: skip
    border, more = _PAD_TYPES[one_of("pad_type", pad_type, _PAD_TYPES)], whole("pad_off", pad_off, 0)
    window = blur_window(whole("filt_size", filt_size), whole("stride", stride), border)
    return _blurred(net, x, channels, replace(window, before=window.before + more, after=window.after + more))


def timm(
    net: Tracer, x: Tensor, /, channels: Any = None, filt_size: Any = 3, stride: Any = 2, pad_mode: Any = "reflect"
) -> Tensor:
    size, step = whole("filt_size", filt_size, 2), whole("stride", stride)
    padding, border = (size + step - 2) // 2, PAD_MODES[one_of("pad_mode", pad_mode, PAD_MODES)]
    net.hidden("filt_size", "It is taken as 3 at stride 2, and others would give another field")
    return _blurred(net, x, channels, Window(size, step, before=padding, after=padding, border=border))


def _blurred(net: Tracer, x: Tensor, channels: Any, window: Window) -> Tensor:
    windows = [window] * spatial_axes(x)
    out = net.window(x, BlurPool, windows)
    check_border(net, x, windows)
    net.expect(x.shape[1], count("channels", channels))
    return out


zhang_1d = partial(zhang, filt_size=3)
