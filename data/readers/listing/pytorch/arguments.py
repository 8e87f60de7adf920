"""Checking a layer's arguments. A `ValueError` from here is reported with the layer's line."""

from typing import Any

from data.readers.listing.python.values import Unknown, describe
from data.readers.tracing.tensor import OPEN, Tensor

LARGEST = 2**31
LENIENT = {
    *("in_channels", "out_channels", "channels", "groups", "num_features", "num_groups", "num_channels"),
    *("in_features", "out_features", "num_parameters", "normalized_shape", "unflattened_size", "shape", "sizes"),
    *("bias", "p", "momentum", "training", "inplace", "device", "dtype"),
}
"""Arguments that may be unknown, since the geometry does not hang on them."""


def whole(name: str, value: Any, least: int = 1) -> int:
    if type(value) is not int or value < least:
        raise ValueError(f"{name} must be a whole number of at least {least}, not {describe(value)}")
    if value > LARGEST:
        raise ValueError(f"{name} is too large")
    return value


def count(name: str, value: Any) -> int:
    """Of channels or features. A lazy layer has None."""
    return OPEN if value is None or isinstance(value, Unknown) else whole(name, value)


def each(name: str, value: Any, dims: int) -> list[Any]:
    values = list(value) if isinstance(value, tuple | list) else [value]
    if len(values) not in (1, dims):
        raise ValueError(f"{name} takes {'one value' if dims == 1 else f'one value or {dims}'}, not {describe(value)}")
    return values * (dims // len(values))


def per_axis(name: str, value: Any, dims: int, least: int = 1) -> list[int]:
    return [whole(name, item, least) for item in each(name, value, dims)]


def one_of(name: str, value: Any, choices: Any) -> Any:
    if not isinstance(value, str) or value not in choices:
        raise ValueError(f"{name} must be one of {', '.join(choices)}, not {describe(value)}")
    return value


def axis_of(x: Tensor, dim: Any, extra: int = 0) -> int:
    """Counted from the front, among the axes of `x` and `extra` new ones."""
    rank = len(x.shape) + extra
    if type(dim) is not int or not -rank <= dim < rank:
        raise ValueError(f"dim must be from {-rank} to {rank - 1}, not {describe(dim)}")
    return dim % rank


def switch(value: Any) -> int:
    """1 for a bias or a scale that is there, and 0 for one that is not."""
    return OPEN if isinstance(value, Unknown) else int(bool(value))
