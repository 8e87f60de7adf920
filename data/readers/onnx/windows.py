"""Operators with a rule per axis: convolution, pooling, padding, cropping and resizing."""

from dataclasses import replace
from fractions import Fraction
from typing import Any

from core.axes import Axis, Border, Resample, Transposed, Window
from core.layers import IDENTITY, AvgPool, Conv, MaxPool
from data.readers.onnx.builder import GraphBuilder
from data.readers.onnx.graph import Op
from data.readers.onnx.names import metadata
from data.readers.tracing import layout
from data.readers.tracing.tensor import Refusal, Tensor

BORDERS: dict[str, Border] = {"constant": "zeros", "reflect": "reflect", "edge": "replicate", "wrap": "circular"}
BAKED = "its output size was fixed on export, for another input size"


def window(net: GraphBuilder, op: Op) -> Tensor:
    """Convolution, its transpose, and pooling."""
    x, weighted = net.settle(op[0]), "Conv" in op.kind
    rank = len(x.shape) - 2
    if min(x.spatial, default=2) < 2:
        raise Refusal("it takes rows or columns for channels")
    if op.get("output_shape") and net.resized:
        raise Refusal(BAKED)
    kernel = op[1].shape[2:] if weighted else op.get("kernel_shape")
    pads, ones = op.get("pads", [0] * 2 * rank), [1] * rank
    settings = zip(kernel, op.get("strides", ones), op.get("dilations", ones), pads[:rank], pads[rank:], strict=True)
    rule = _transposed if op.kind == "ConvTranspose" else _forward
    rules = {axis: rule(op, axis, Window(*setting)) for axis, setting in enumerate(settings, 2)}
    if net.resized and op.kind != "ConvTranspose":
        _require_free_size(net, op, x, rules)
    if not weighted:
        return net.slide(op.kind, MaxPool if op.kind == "MaxPool" else AvgPool, x, rules)
    out = net.slide(op.kind, Conv, x, rules)
    batch, groups = x.shape[0], op.get("group", 1)
    channels = op[1].shape[0] if op.kind == "Conv" else op[1].shape[1] * groups
    return replace(out, shape=(batch, channels, *out.shape[2:]), mixed=x.mixed and (groups > 1 or batch != net.batch))


def _require_free_size(net: GraphBuilder, op: Op, x: Tensor, rules: dict[int, Axis]) -> None:
    """Exporters write adaptive pooling and "same" padding as plain numbers, which hold for one input size."""
    marks = f"{op.proto.name} {metadata(op.proto)}".lower()
    if op.kind != "Conv" and ("adaptive" in marks or all(rule == IDENTITY for rule in rules.values())):
        raise Refusal("it is an adaptive pool, whose window was fixed on export")
    below = net.nodes[x.node or 0]
    for side, place in enumerate(x.places):
        rule = rules.get(place.axis) if place else None
        if not isinstance(rule, Window) or rule.same:
            continue
        n, before, after = net.size(x)[side], rule.before, rule.after
        pad = below.layer.axes[side] if below.kind == "Pad" else None
        if isinstance(pad, Window) and pad.border == "zeros":
            n, before, after = n - pad.before - pad.after, before + pad.before, after + pad.after
        same = replace(rule, same=True)
        once_same = any(same.padding(length) == (before, after) for length in range(1, min(rule.stride, 64) + 1))
        if before != after and once_same and same.padding(n) != (before, after):
            raise Refusal("its “same” padding was fixed on export, and would differ at this size")


def _forward(op: Op, axis: int, window: Window) -> Axis:
    mode, ceil = op.get("auto_pad", "NOTSET"), bool(op.get("ceil_mode"))
    if mode == "NOTSET":
        return replace(window, ceil=ceil)
    if mode == "VALID":  # ceil_mode counts in onnxruntime and in shape inference, though not in the standard's formula
        return replace(window, before=0, after=0, ceil=ceil)
    same = replace(window, before=0, after=0, same=True)
    if mode == "SAME_UPPER":
        return same
    if mode == "SAME_LOWER":
        after, before = same.padding(op[0].shape[axis])
        return replace(window, before=before, after=after)
    raise Refusal("its padding rule is not understood")


def _transposed(op: Op, axis: int, window: Window) -> Axis:
    shape, mode = op[0].shape, op.get("auto_pad", "NOTSET")
    extra = op.get("output_padding", [0] * len(shape))[axis - len(shape)]
    full = Transposed(window.size, window.stride, window.dilation, after=-extra)
    if not op.get("output_shape") and mode in ("NOTSET", "VALID"):
        return replace(full, before=window.before, after=window.after - extra)
    crop = full.length(shape[axis]) - op.get("output_shape", [n * window.stride for n in shape])[axis - len(shape)]
    before = max(crop // 2 if mode == "SAME_UPPER" else crop - crop // 2, 0)
    return replace(full, before=before, after=crop - before - extra)


def pad(net: GraphBuilder, op: Op) -> Tensor:
    x, border = op[0], BORDERS[op.get("mode", "constant")]
    axes, pads = op.get("axes", range(len(x.shape)), 3), op.get("pads", index=1)
    rules: dict[int, Window] = {}
    for axis, before, after in zip(map(x.axis, axes), pads[: len(axes)], pads[len(axes) :], strict=True):
        if border != "zeros" and before * after < 0:
            raise Refusal("it both crops and pads one axis")
        if before or after:
            rules[axis] = Window(before=before, after=after, border=border)
    return layout.pad(net, op.kind, x, rules)


def crop(net: GraphBuilder, op: Op) -> Tensor:
    x, starts, ends = op[0], op.get("starts", index=1), op.get("ends", index=2)
    axes, steps = op.get("axes", range(len(starts)), 3), op.get("steps", [1] * len(starts), 4)
    bounds = zip(axes, starts, ends, steps, strict=True)
    return layout.crop(net, op.kind, x, {x.axis(axis): slice(start, end, step) for axis, start, end, step in bounds})


def resize(net: GraphBuilder, op: Op) -> Tensor:
    x, old = op[0], op.opset < 11
    sizes = op.get("sizes", index=3)
    if sizes and net.resized:
        raise Refusal(BAKED)
    if op.get("antialias") or op.get("keep_aspect_ratio_policy", "stretch") != "stretch":
        raise Refusal("resizing with anti-aliasing, or to keep the aspect ratio, is not understood")
    axes = map(x.axis, op.get("axes", range(len(x.shape))))
    rules: dict[int, Axis] = {}
    for axis, amount in zip(axes, sizes or op.get("scales", index=1 if old else 2), strict=True):
        n = x.shape[axis]
        scale = Fraction(amount, n) if sizes else Fraction(amount).limit_denominator(1000)  # undo float32's rounding
        if not sizes and abs(scale - amount) > 2e-7 * amount:
            scale = Fraction(amount)
        if scale != 1:
            rule = Resample(size=amount) if sizes else Resample(scale=scale)
            rules[axis] = replace(rule, **_sampling(op, scale, n))
    return net.slide(op.kind, layout.resizing, x, rules)


def _sampling(op: Op, scale: Fraction, n: int) -> dict[str, Any]:
    mode, old = op.get("mode", "nearest"), op.opset < 11
    grid = op.get("coordinate_transformation_mode", "asymmetric" if old else "half_pixel")
    pick = op.get("nearest_mode", "floor" if old else "round_prefer_floor") if mode == "nearest" else mode
    if grid == "pytorch_half_pixel":
        grid = "half_pixel" if n * scale >= 2 else "asymmetric"
    if (grid, pick) == ("tf_half_pixel_for_nn", "floor"):
        grid, pick = "half_pixel", "round_prefer_ceil"
    grids, picks = ("asymmetric", "half_pixel", "align_corners"), ("round_prefer_floor", "round_prefer_ceil")
    if grid not in grids or pick not in ("floor", "ceil", "linear", *picks) or (old and scale < 1):
        raise Refusal("only nearest and linear resizing, on asymmetric, half-pixel or corner grids, is understood")
    return {"grid": grid, "pick": pick}
