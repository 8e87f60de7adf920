"""Making tensors that do not depend on the picture. Only their shapes are kept."""

from collections.abc import Callable
from math import prod
from typing import Any

from data.readers.listing.python.objects import Machine
from data.readers.listing.python.values import Unknown
from data.readers.listing.pytorch import shapes
from data.readers.listing.pytorch.tensors import Value, Weights, constant


def _filled(run: Machine, /, *lengths: Any, size: Any = None, **options: Any) -> Any:
    """`zeros`, `randn` and the like."""
    if isinstance(size, Unknown):
        return size
    return constant(run, shapes.lengths(lengths if size is None else (size,)))


def _from_numbers(run: Machine, data: Any, *args: Any, **options: Any) -> Any:
    if isinstance(data, Value | Unknown):
        return data
    shape: list[int] = []
    while isinstance(data, list | tuple) and data and len(shape) < 8:
        shape.append(len(data))
        data = data[0]
    return constant(run, shape) if isinstance(data, int | float) else run.unknown("cannot follow this tensor's shape")


def _legacy_tensor(run: Machine, *args: Any) -> Any:
    return _from_numbers(run, *args) if args and isinstance(args[0], list) else _filled(run, *args)


def _filled_like(run: Machine, x: Any, /, *args: Any, **options: Any) -> Any:
    return constant(run, x.tensor.shape) if isinstance(x, Value) else x


def _parameter(run: Machine, data: Any, requires_grad: Any = True) -> Any:
    return (
        Value(data.net, data.tensor, Weights(prod(data.tensor.shape)), written=True)
        if isinstance(data, Value)
        else data
    )


CREATING: dict[str, Callable[..., Any]] = {
    **dict.fromkeys(("zeros", "ones", "empty", "rand", "randn"), _filled),
    **dict.fromkeys(("zeros_like", "ones_like", "rand_like", "randn_like"), _filled_like),
    **dict.fromkeys(("tensor", "as_tensor"), _from_numbers),
    **dict.fromkeys(("Tensor", "FloatTensor"), _legacy_tensor),
    "full": lambda run, size, fill_value, **options: _filled(run, size=size),
    "Parameter": _parameter,
}
