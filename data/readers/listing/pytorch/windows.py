"""Layers with a rule per axis: convolution, pooling, padding and resizing.

Each takes the number of spatial axes, the tracer and its input, and then PyTorch's own arguments.
"""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial
from math import floor, prod
from typing import Any, get_args

from core.axes import Axis, Bins, Border, TorchResample, Transposed, Window
from core.layers import IDENTITY, AvgPool, Conv, Layer, MaxPool, Pad, Polyphase
from core.smallest import Fit
from data.readers.listing.python.values import describe
from data.readers.listing.pytorch.arguments import count, each, one_of, per_axis, switch, whole
from data.readers.listing.pytorch.tracer import Tracer
from data.readers.tracing import layout
from data.readers.tracing.tensor import OPEN, Refusal, Tensor, known

PAD_MODES: dict[str, Border] = {
    "constant": "zeros",
    "reflect": "reflect",
    "replicate": "replicate",
    "circular": "circular",
}


def _windows(dims: int, size: Any, stride: Any, padding: Any, dilation: Any, **rest: Any) -> list[Window]:
    word = one_of("padding", padding, ("same", "valid")) if isinstance(padding, str) else None
    settings = (
        per_axis("kernel_size", size, dims),
        per_axis("stride", stride, dims),
        per_axis("dilation", dilation, dims),
        per_axis("padding", 0 if word else padding, dims, 0),
    )
    return [Window(k, s, d, p, p, same=word == "same", **rest) for k, s, d, p in zip(*settings, strict=True)]


def check_border(net: Tracer, x: Tensor, windows: Sequence[Window]) -> None:
    """PyTorch reflects or wraps a map only once."""
    for window, n in zip(windows, x.shape[-len(windows) :], strict=False):
        most = {"reflect": n - 1, "circular": n}.get(window.border)
        if most is not None and (padding := max(window.padding(n))) > most:
            net.problem(f"{window.border} padding of {padding} is too wide for a map {n} across", Fit.TOO_SMALL)


def _convolved(
    net: Tracer, x: Tensor, rules: Sequence[Axis], in_channels: Any, out_channels: Any, groups: Any, bias: Any
) -> Tensor:
    inputs, outputs, parts = (
        count("in_channels", in_channels),
        count("out_channels", out_channels),
        count("groups", groups),
    )
    if known(parts) and any(known(channels) and channels % parts for channels in (inputs, outputs)):
        raise ValueError(f"groups={parts} must divide both channel counts")
    out = net.window(x, Conv, rules)
    net.expect(x.shape[1], inputs)
    inputs = x.shape[1] if in_channels is None else inputs
    weights = outputs * inputs // parts * prod(rule.taps(1) for rule in rules) if known(parts) else OPEN
    out = replace(
        out, shape=(out.shape[0], outputs, *out.shape[2:]), mixed=x.mixed and (parts > 1 or x.shape[0] != net.batch)
    )
    return net.learn(out, weights, outputs * switch(bias))


def conv(
    dims: int, net: Tracer, x: Tensor, /, in_channels: Any, out_channels: Any, kernel_size: Any, stride: Any = 1,
    padding: Any = 0, dilation: Any = 1, groups: Any = 1, bias: Any = True, padding_mode: Any = "zeros",
) -> Tensor:  # fmt: skip
    border = one_of("padding_mode", padding_mode, get_args(Border))
    windows = _windows(dims, kernel_size, stride, padding, dilation, border=border)
    if any(window.same and window.stride > 1 for window in windows):
        net.problem("PyTorch takes padding='same' only at stride 1; here it has TensorFlow's meaning")
    check_border(net, x, windows)
    return _convolved(net, x, windows, in_channels, out_channels, groups, bias)


def conv_transpose(
    dims: int, net: Tracer, x: Tensor, /, in_channels: Any, out_channels: Any, kernel_size: Any, stride: Any = 1,
    padding: Any = 0, output_padding: Any = 0, groups: Any = 1, bias: Any = True, dilation: Any = 1,
    padding_mode: Any = "zeros",
) -> Tensor:  # fmt: skip
    if padding_mode != "zeros" or isinstance(padding, str):
        raise ValueError("a transposed convolution takes only numbers for padding, and only padding_mode='zeros'")
    windows, rules = _windows(dims, kernel_size, stride, padding, dilation), []
    for w, extra in zip(windows, per_axis("output_padding", output_padding, dims, 0), strict=True):
        if extra >= max(w.stride, w.dilation):
            raise ValueError(f"output_padding must be smaller than the stride or the dilation, not {extra}")
        rules.append(Transposed(w.size, w.stride, w.dilation, w.before, w.after - extra))
    return _convolved(net, x, rules, in_channels, out_channels, groups, bias)


def _pool_windows(
    net: Tracer, dims: int, size: Any, stride: Any, padding: Any, dilation: Any, ceil: Any
) -> list[Window]:
    windows = _windows(dims, size, size if stride is None else stride, padding, dilation, ceil=bool(ceil))
    if any(2 * window.before > window.size for window in windows):
        raise ValueError(f"padding may be at most half the kernel size, not {describe(padding)}")
    if isinstance(padding, str):
        net.problem(f"PyTorch's pooling does not take padding={padding!r}; here it has TensorFlow's meaning")
    return windows


def max_pool(
    dims: int, net: Tracer, x: Tensor, /, kernel_size: Any, stride: Any = None, padding: Any = 0, dilation: Any = 1,
    return_indices: Any = False, ceil_mode: Any = False,
) -> Tensor:  # fmt: skip
    return net.window(x, MaxPool, _pool_windows(net, dims, kernel_size, stride, padding, dilation, ceil_mode))


def avg_pool(
    dims: int, net: Tracer, x: Tensor, /, kernel_size: Any, stride: Any = None, padding: Any = 0,
    ceil_mode: Any = False, count_include_pad: Any = True, divisor_override: Any = None,
) -> Tensor:  # fmt: skip
    windows = _pool_windows(net, dims, kernel_size, stride, padding, 1, ceil_mode)
    divisor = None if divisor_override is None else whole("divisor_override", divisor_override)
    counts_padding = bool(count_include_pad) and padding != "same"  # TensorFlow's "same" never counts it
    out = net.window(x, partial(AvgPool, count_padding=counts_padding, divisor=divisor), windows)
    ceiled = tuple(replace(window, ceil=True).length(n) for window, n in zip(windows, x.shape[2:], strict=True))
    if ceiled != out.shape[2:]:
        now, then = ("×".join(map(str, size)) for size in (out.shape[2:], ceiled))
        net.hidden("ceil_mode", f"The map is {now} if it was False, as taken here, and {then} if it was True")
    if any(window.before for window in windows):
        net.hidden("count_include_pad", "It is taken as True, and False would change the values at the border")
    return out


def adaptive_pool(
    pool: type[Layer], dims: int, net: Tracer, x: Tensor, /, output_size: Any, return_indices: Any = False
) -> Tensor:
    counts = each("output_size", output_size, dims)
    return net.window(x, pool, [IDENTITY if n is None else Bins(whole("output_size", n)) for n in counts])


def global_pool(pool: type[Layer], dims: int, net: Tracer, x: Tensor, /) -> Tensor:
    return adaptive_pool(pool, dims, net, x, 1)


def polyphase(net: Tracer, x: Tensor, /, stride: Any = 2) -> Tensor:
    return net.window(x, Polyphase, [Window(1, step) for step in per_axis("stride", stride, spatial_axes(x))])


def spatial_axes(x: Tensor) -> int:
    """For a layer that works in 1-D and 2-D alike."""
    return 1 if len(x.shape) == 3 else 2


def pad(net: Tracer, x: Tensor, /, pad: Any, mode: Any = "constant", value: Any = None) -> Tensor:
    if not isinstance(pad, tuple | list) or len(pad) % 2 or not 0 < len(pad) <= 2 * len(x.shape):
        raise ValueError(f"pad takes two numbers for each of the last axes, not {describe(pad)}")
    x = net.unflattened(x)
    rules = _paddings(net, x, pad, PAD_MODES[one_of("mode", mode, PAD_MODES)])
    return layout.pad(net, net.site.kind, x, dict(enumerate(rules, len(x.shape) - len(rules))), float(value or 0))


def pad_layer(border: Border, dims: int, net: Tracer, x: Tensor, /, padding: Any, value: Any = 0) -> Tensor:
    rules = _paddings(net, x, each("padding", padding, 2 * dims), border)
    return net.window(x, partial(Pad, value=float(value)), rules)


def _paddings(net: Tracer, x: Tensor, given: Sequence[Any], border: Border) -> list[Window]:
    """The amounts come in pairs, from the last axis backwards. All but circular padding may crop."""
    amounts = [whole("padding", amount, 0 if border == "circular" else -(2**24)) for amount in given]
    rules = [Window(before=a, after=b, border=border) for a, b in zip(amounts[::2], amounts[1::2], strict=True)][::-1]
    check_border(net, x, rules)
    return rules


def interpolate(
    net: Tracer, x: Tensor, /, size: Any = None, scale_factor: Any = None, mode: Any = "nearest",
    align_corners: Any = None, recompute_scale_factor: Any = None, antialias: Any = False,
) -> Tensor:  # fmt: skip
    dims = spatial_axes(x)
    linear = "linear" if dims == 1 else "bilinear"
    if mode == "bicubic" or antialias:
        raise Refusal("bicubic and anti-aliased resizing are not followed")
    one_of("mode", mode, ("nearest", "nearest-exact", linear, "area"))
    if (size is None) == (scale_factor is None):
        raise ValueError("give either size or scale_factor")
    if align_corners is not None and mode != linear:
        raise ValueError(f"align_corners goes only with mode='{linear}'")
    factors = [] if scale_factor is None else each("scale_factor", scale_factor, dims)
    if bad := [factor for factor in factors if type(factor) not in (int, float) or not 2**-12 <= factor <= 2**12]:
        raise ValueError(f"scale_factor must be a number from 1/4096 to 4096, not {describe(bad[0])}")
    fractional = any(factor % 1 for factor in factors)
    if factors and (mode == "area" or (recompute_scale_factor and fractional)):
        size = [max(floor(n * factor), 1) for n, factor in zip(x.shape[-dims:], factors, strict=False)]
    if mode == "area":
        return adaptive_pool(AvgPool, dims, net, x, size)
    if mode == linear:
        if align_corners is None:
            net.hidden("align_corners", "It is taken as False, and with True each unit would read other pixels")
        rule = TorchResample(grid="align_corners" if align_corners else "half_pixel", pick="linear")
    else:
        rule = TorchResample() if mode == "nearest" else TorchResample(grid="half_pixel", pick="round_prefer_ceil")
    if any(n * factor % 1 for n, factor in zip(x.shape[-dims:], factors, strict=False)):
        net.hidden("recompute_scale_factor", "It is taken as False, and with True each unit would read other pixels")
    if size is None:
        rules = [replace(rule, scale=Fraction(factor).limit_denominator(10**6)) for factor in factors]
    else:
        rules = [replace(rule, size=n) for n in per_axis("size", size, dims)]
    return net.window(x, layout.resizing, rules)


def upsample_as(
    kind: str, net: Tracer, x: Tensor, /, size: Any = None, scale_factor: Any = None, mode: Any = None
) -> Tensor:
    """`UpsamplingNearest2d` and `UpsamplingBilinear2d`, which print a mode that they do not take."""
    return interpolate(net, x, size, scale_factor, kind, True if kind == "bilinear" else None)


def pixel_shuffle(net: Tracer, x: Tensor, /, upscale_factor: Any) -> Tensor:
    block = whole("upscale_factor", upscale_factor)
    spread = layout.depth_to_space(net, x, block)
    if known(x.shape[1]) and x.shape[1] % block**2:
        net.problem(f"{net.site.kind} needs a multiple of {block**2:,} channels and gets {x.shape[1]:,}")
    return net.settle(spread, net.site.kind)


def pixel_unshuffle(net: Tracer, x: Tensor, /, downscale_factor: Any) -> Tensor:
    return layout.space_to_depth(net, net.site.kind, x, whole("downscale_factor", downscale_factor))
