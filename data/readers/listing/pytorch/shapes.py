"""Reshaping, indexing and splitting, as PyTorch spells them."""

from dataclasses import replace
from itertools import accumulate, pairwise
from math import prod
from typing import Any

from core.smallest import Fit
from data.readers.listing.python.values import Unknown, describe, first_unknown, settled
from data.readers.listing.pytorch.arguments import axis_of, count, whole
from data.readers.listing.pytorch.tracer import Form, Reform, Tracer
from data.readers.tracing import layout
from data.readers.tracing.tensor import MAX_RANK, OPEN, Refusal, Shape, Tensor, known

MOST_PIECES = 256


def listed(values: tuple[Any, ...]) -> list[Any]:
    """`view(1, 2)` or `view((1, 2))`."""
    items = list(values[0] if len(values) == 1 and isinstance(values[0], tuple | list) else values)
    if len(items) > MAX_RANK:
        raise ValueError(f"a tensor may have {MAX_RANK} axes")
    return items


def lengths(values: tuple[Any, ...]) -> list[int]:
    """A shape, in which -1 stays as it is."""
    return [_length(n) for n in listed(values)]


def _length(value: Any) -> int:
    if isinstance(value, Unknown):
        return OPEN
    if type(value) is int and value > 0:  # of any size, since it may have been worked out from another length
        return value
    return whole("a length", value, least=-1)


def _is_input(net: Tracer, x: Tensor) -> bool:
    """Whatever rearranges the input itself only shows the form that the picture arrives in."""
    return bool(net.form.dims) and x.node == 0 and x.spatial == [*range(2, len(x.shape))] and not net.flat(x)


def view(net: Tracer, x: Tensor, /, *shape: Any) -> Tensor:
    target, entries = lengths(shape), prod(x.shape)
    if not target or target.count(-1) > 1 or 0 in target:
        raise ValueError("the shape may have one -1, and no 0")
    if net.form.dims and len(target) == 2:
        return _as_rows(net, x, *target)
    if net.form.dims and len(target) > 2 and not any(n % net.batch == 0 for n in target):
        target[0] = net.batch  # a batch size that was written out, or left to -1
    if _is_input(net, x) and len(target) == len(x.shape) and all(n > 0 and known(n) for n in target[2:]):
        return _declare_input(net, x, target)
    loose = [i for i, n in enumerate(target) if n == -1 or not known(n)]
    if len(loose) > 1:
        settled(first_unknown(listed(shape)))
    if loose:
        target[loose[0]] = max(entries // prod(n for i, n in enumerate(target) if i not in loose), 1)
    if prod(target) != entries:
        have, want = known(entries // net.batch), prod(target) // net.batch
        mismatch = f"asks for {want:,} numbers a picture, and gets {have:,}" if have else "does not fit its input"
        if net.size(x) != (1, 1):
            raise ValueError(f"its shape {mismatch}")
        if have:  # a vector of any length has the same field
            net.problem(f"{net.site.kind} {mismatch}")
    return layout.reshape(net, x, tuple(target))


def _as_rows(net: Tracer, x: Tensor, rows: int, width: int) -> Tensor:
    """`view(-1, 400)` means a row for each picture. Where 400 is wrong, PyTorch refuses or mixes pictures up."""
    entries = prod(x.shape)
    have = entries // net.batch
    by_pixel = width == 1 or (width == x.shape[-1] and len(x.shape) - 1 not in x.spatial)
    if rows == -1 and by_pixel:
        return layout.reshape(net, x, (entries // width, width))
    if rows % net.batch == 0 and entries % rows == 0 and rows > net.batch:
        return layout.reshape(net, x, (rows, entries // rows))
    if width > 0 and known(width) and known(have) and have != width:
        fit = Fit.missing(have, width) if net.follows_size(x) else Fit.FITS
        net.problem(f"{net.site.kind} makes rows of {width:,} numbers, and each picture has {have:,}", fit)
    return layout.reshape(net, x, (net.batch, have))


def _declare_input(net: Tracer, x: Tensor, shape: list[int]) -> Tensor:
    size = (1, shape[2]) if net.line_shaped else (shape[2], shape[3])
    if net.form.size is None:
        raise Reform(replace(net.form, size=size, channels=known(shape[1]) if shape[1] > 0 else None))
    if size != net.size(x):
        raise ValueError(f"it takes the input as {size[0]}×{size[1]}. Give that size")
    return x


def flatten(net: Tracer, x: Tensor, /, start_dim: Any = 0, end_dim: Any = -1) -> Tensor:
    start, stop = axis_of(x, start_dim), axis_of(x, end_dim) + 1
    return layout.reshape(net, x, (*x.shape[:start], prod(x.shape[start:stop]), *x.shape[max(start, stop) :]))


def flatten_layer(net: Tracer, x: Tensor, /, start_dim: Any = 1, end_dim: Any = -1) -> Tensor:
    return flatten(net, x, start_dim, end_dim)


def unflatten(net: Tracer, x: Tensor, /, dim: Any, unflattened_size: Any) -> Tensor:
    axis = axis_of(x, dim)
    before, after = (visible(part, 0) for part in (x.shape[:axis], x.shape[axis + 1 :]))
    return view(net, x, *before, *settled(unflattened_size), *after)


def visible(shape: Shape, line: int) -> tuple[Any, ...]:
    """A shape as the text sees it."""
    return tuple(
        known(n) or Unknown("cannot follow a count of channels that the text leaves open", line) for n in shape
    )


def squeeze(net: Tracer, x: Tensor, /, dim: Any = None) -> Tensor:
    axes = range(len(x.shape)) if dim is None else [axis_of(x, each) for each in listed((dim,))]
    return layout.reshape(net, x, tuple(n for axis, n in enumerate(x.shape) if n > 1 or axis not in axes))


def unsqueeze(net: Tracer, x: Tensor, /, dim: Any) -> Tensor:
    axis = axis_of(x, dim, extra=1)
    if dim == 1 and _is_input(net, x):
        net.expect(x.shape[1], 1)
        return x
    return layout.reshape(net, x, (*x.shape[:axis], 1, *x.shape[axis:]))


def permute(net: Tracer, x: Tensor, /, *dims: Any) -> Tensor:
    order = [axis_of(x, dim) for dim in listed(dims)]
    if sorted(order) != [*range(len(x.shape))]:
        raise ValueError(f"it must name each of the {len(x.shape)} axes once")
    channels_first = order == [0, len(order) - 1, *range(1, len(order) - 1)]
    if not (channels_first and _is_input(net, x)):
        return layout.transpose(x, order)
    if example := net.form.example:
        raise Reform(Form(net.form.dims, example[-1], (1, example[1]) if net.line_shaped else (example[1], example[2])))
    return x


def transpose(net: Tracer, x: Tensor, /, dim0: Any, dim1: Any) -> Tensor:
    swap = {axis_of(x, dim0): dim1, axis_of(x, dim1): dim0}
    return permute(net, x, [swap.get(axis, axis) for axis in range(len(x.shape))])


def expand(net: Tracer, x: Tensor, /, *sizes: Any) -> Tensor:
    target = lengths(sizes)
    own = (1,) * (len(target) - len(x.shape)) + x.shape
    return _repeated(net, x, tuple(n if want == -1 or n > 1 else want for n, want in zip(own, target, strict=True)))


def repeat(net: Tracer, x: Tensor, /, *sizes: Any) -> Tensor:
    times = [count("a number of repeats", n) for n in listed(sizes)]
    own = (1,) * (len(times) - len(x.shape)) + x.shape
    return _repeated(net, x, tuple(n * each for n, each in zip(own, times, strict=True)))


def _repeated(net: Tracer, x: Tensor, shape: Shape) -> Tensor:
    if _is_input(net, x) and shape[2:] == x.shape[2:] and shape[1] != x.shape[1]:  # grey, made to look like colour
        net.expect(x.shape[1], 1)
    return layout.repeat(x, shape)


def index(net: Tracer, x: Tensor, /, key: Any) -> Tensor:
    keys = [settled(each) for each in (key if isinstance(key, tuple) else (key,))]
    unnamed = len(x.shape) - sum(each is not None and each is not ... for each in keys)
    if unnamed < 0 or len(keys) > MAX_RANK:
        raise ValueError(f"there are too many indices for {len(x.shape)} axes")
    at = next((i for i, each in enumerate(keys) if each is ...), len(keys))
    keys[at : at + 1] = [slice(None)] * unnamed
    given = [each for each in keys if each is not None]
    x = layout.crop(net, "Slice", x, {axis: _slice(each, x.shape[axis]) for axis, each in enumerate(given)})
    if dropped := [axis for axis, each in enumerate(given) if not isinstance(each, slice)]:
        x = squeeze(net, net.note(x), dropped)
    for axis, each in enumerate(each for each in keys if not isinstance(each, int)):
        x = unsqueeze(net, x, axis) if each is None else x
    return x


def _slice(key: Any, n: int) -> slice:
    if isinstance(key, slice):
        return slice(*map(settled, (key.start, key.stop, key.step)))
    if type(key) is not int:
        raise Refusal(f"indexing by {describe(key)} is not followed")
    if not -n <= key < n:
        raise ValueError(f"index {key} is past an axis of length {n}")
    return slice(key % n, key % n + 1)


def chunk(net: Tracer, x: Tensor, /, chunks: Any, dim: Any = 0) -> tuple[Tensor, ...]:
    return _pieces(net, x, axis_of(x, dim), -(-x.shape[axis_of(x, dim)] // whole("chunks", chunks)))


def split(net: Tracer, x: Tensor, /, split_size_or_sections: Any, dim: Any = 0) -> tuple[Tensor, ...]:
    given = split_size_or_sections
    sizes = [whole("a size", n) for n in given] if isinstance(given, tuple | list) else whole("a size", given)
    return _pieces(net, x, axis_of(x, dim), sizes)


def _pieces(net: Tracer, x: Tensor, axis: int, sizes: int | list[int]) -> tuple[Tensor, ...]:
    pieces = -(-x.shape[axis] // sizes) if isinstance(sizes, int) else len(sizes)
    if pieces > MOST_PIECES:
        raise Refusal(f"it makes more than {MOST_PIECES} pieces")
    stops = list(accumulate([sizes] * pieces if isinstance(sizes, int) else sizes))
    return tuple(layout.crop(net, "Slice", x, {axis: slice(start, stop)}) for start, stop in pairwise([0, *stops]))
