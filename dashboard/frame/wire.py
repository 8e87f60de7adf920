"""Typed data as JSON, and back. `browser/sources/wire.ts` is the other end."""

import json
from base64 import b64decode, b64encode, urlsafe_b64encode
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from functools import cache, cached_property
from hashlib import sha1
from types import NoneType
from typing import Any, Literal, NamedTuple, Union, get_args, get_origin, get_type_hints

import numpy as np
from numpy.typing import NDArray

from core.pause import pause

LOCAL = {"wire": "local"}
"""A field's metadata: it stays in Python."""
APART = {"wire": "apart"}
"""A field's metadata: it travels as a part of its own."""


class Tagged:
    """A dataclass whose JSON has its class's name as `type`."""


class Packed(NamedTuple):
    """JSON that refers to its parts as {"$part": id}. An id is a hash, so equal parts are sent or stored once."""

    id: str
    parts: dict[str, str]
    """The JSON of each id, this one last."""


class Part:
    """A dataclass that travels as a part of its own. It must never change."""

    @cached_property
    def packed(self) -> Packed:
        return _packed(_members(self))


def dumps(value: object) -> str:
    """Whole, with its parts in place."""
    return json.dumps(value, default=_plain, separators=(",", ":"), allow_nan=False)


def _packed(value: object) -> Packed:
    parts: dict[str, str] = {}

    def refer(inner: object) -> object:
        if not isinstance(inner, Part | _Apart):
            return _plain(inner)
        packed = inner.packed if isinstance(inner, Part) else _packed(inner.value)
        parts.update(packed.parts)
        return {"$part": packed.id}

    text = json.dumps(value, default=refer, separators=(",", ":"), allow_nan=False)
    name = urlsafe_b64encode(sha1(text.encode(), usedforsecurity=False).digest()[:9]).decode()
    return Packed(name, parts | {name: text})


class _Apart:
    def __init__(self, value: object) -> None:
        self.value = value


def _plain(value: object) -> object:
    match value:
        case np.ndarray():
            return _array(value)
        case np.generic():
            return value.item()
        case bytes():
            return b64encode(value).decode()
        case _Apart():
            return value.value
    return _members(value)


def _members(value: object) -> dict[str, object]:
    """A member that is None is left out."""
    members: dict[str, object] = {"type": type(value).__name__} if isinstance(value, Tagged) else {}
    kind: Any = type(value)
    for name, apart in wire_fields(kind).items():
        if (member := getattr(value, name)) is not None:
            members[name] = _Apart(member) if apart else member
    return members


@cache
def wire_fields(kind: Any) -> Mapping[str, bool]:
    """The fields of a dataclass that travel, and whether each does so apart."""
    return {field.name: field.metadata == APART for field in fields(kind) if field.metadata != LOCAL}


def _array(values: NDArray[Any]) -> dict[str, object]:
    """Flat, in base64, and as small whole numbers over a divisor where that is exact."""
    pause()
    numbers, divisor = _whole_numbers(values) if values.dtype.kind == "f" else (values, 1)
    kind = "f8"
    if numbers is not None:
        largest = max(int(numbers.max(initial=0)), -int(numbers.min(initial=0)))
        kind = next((f"i{size}" for size in (1, 2, 4) if largest < 2 ** (8 * size - 1)), "f8")
    content = (values if numbers is None else numbers).astype(f"<{kind}").tobytes()
    return {"$array": kind, "over": divisor, "bytes": b64encode(content).decode()}


def _whole_numbers(values: NDArray[Any]) -> tuple[NDArray[Any] | None, int]:
    if np.isfinite(values).all():
        for divisor in (1, 100, 10_000):
            if np.array_equal((numbers := np.rint(values * divisor)) / divisor, values):
                return numbers, divisor
    return None, 1


class Malformed(ValueError):
    """JSON that does not have the type that it should."""


def read(kind: Any, value: Any) -> Any:
    """Parsed JSON as an instance of `kind`.

    >>> read(dict[str, tuple[int, ...] | None], {"a": [1, 2], "b": None})
    {'a': (1, 2), 'b': None}
    """
    origin, arguments = get_origin(kind), get_args(kind)
    if origin is Union:
        for option in arguments:
            if _could_be(option, value):
                return read(option, value)
    elif _could_be(kind, value):
        if origin is dict:
            return {name: read(arguments[1], member) for name, member in value.items()}
        if origin is tuple:
            kinds = arguments[:1] * len(value) if arguments[-1] is ... else arguments
            return tuple(read(each, member) for each, member in zip(kinds, value, strict=True))
        if isinstance(kind, type) and is_dataclass(kind):
            return kind(**{name: read(each, value.get(name)) for name, each in _hints(kind).items()})
        return b64decode(value, validate=True) if kind is bytes else value
    raise Malformed(f"{str(value)[:60]} is no {kind}")


def _could_be(kind: Any, value: object) -> bool:
    if get_origin(kind) is Literal:
        return value in get_args(kind)
    if isinstance(kind, type) and is_dataclass(kind):
        return isinstance(value, dict) and (not issubclass(kind, Tagged) or value.get("type") == kind.__name__)
    return type(value) in _JSON_TYPES[get_origin(kind) or kind]


_hints = cache(get_type_hints)
_JSON_TYPES: dict[type, tuple[type, ...]] = {
    NoneType: (NoneType,),
    bool: (bool,),
    int: (int,),
    float: (int, float),
    str: (str,),
    bytes: (str,),
    tuple: (list,),
    dict: (dict,),
}
