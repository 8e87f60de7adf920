"""The methods of lists, tuples, dicts and strings that pasted text may call, and the formatting of strings."""

import re
from math import prod
from typing import TYPE_CHECKING, Any

from data.readers.arithmetic import LARGEST
from data.readers.listing.python.values import Native, Partial, Unknown, describe, settled

if TYPE_CHECKING:
    from data.readers.listing.python.objects import Machine

MUTATING = {"append", "extend", "insert", "pop", "remove", "reverse", "clear", "sort", "update", "setdefault"}
_STORING: dict[type, set[str]] = {
    list: {"append", "insert", "pop", "reverse", "clear", "copy"},
    dict: {"copy", "clear"},
}
"""These never look inside what they move, so it may be unknown."""
_KEYED = {"get", "pop", "setdefault"}
_COMPARING: dict[type, set[str]] = {
    list: {"index", "count", "remove", "sort"},
    tuple: {"index", "count"},
    str: {
        "startswith",
        "endswith",
        "lower",
        "upper",
        "strip",
        "split",
        "splitlines",
        "rstrip",
        "replace",
        "find",
        "join",
        "isdigit",
    },
}


def find(run: Machine, value: Any, name: str) -> Any:
    if isinstance(value, tuple) and name == "values":  # as torch.max returns them
        return value[0]
    if isinstance(value, list | tuple | dict | str):
        return Partial(_METHOD, (value, name))
    return run.unknown(f"cannot follow `{name}` on {describe(value)}")


def _call(run: Machine, value: Any, name: str, /, *args: Any, **kwargs: Any) -> Any:
    match value, name:
        case list(), "extend":
            return value.extend(run.iterate(*args))
        case dict(), "update":
            return value.update(as_dict(run, *args, **kwargs))
        case dict(), "keys" | "values" | "items":
            run.tick(len(value))
            return list(getattr(value, name)())
        case dict(), _ if name in _KEYED:
            settled(run.unknown_in(args[:1]))
            return getattr(value, name)(*args)
        case str(), "join":
            args = (list(run.iterate(*args)),)
            run.tick(len(value) * len(args[0]) // 32)
        case tuple(), "numel":
            return run.unknown_in(value) or product(run, value)
        case str(), "format":
            plain = re.fullmatch(r"(?:[^{}]|\{\w*(?::0?\d?d?)?\})*+", value) and _printable(run, value, args, kwargs)
            return value.format(*args, **kwargs) if plain else _unformatted(run)
    if name in _STORING.get(type(value), ()):
        run.tick(len(value) // 64)
        return getattr(value, name)(*args)
    if name == "replace":
        run.tick(len(value) * sum(len(each) for each in args[1:2]) // 32)
    if name in _COMPARING.get(type(value), ()):
        if unknown := run.unknown_in(value, args):
            if name in MUTATING:
                raise unknown.error
            return unknown
        return getattr(value, name)(*args, **kwargs)
    raise run.refusal(f"cannot follow `{name}` on {describe(value)}")


_METHOD = Native("a method", _call)


def as_dict(run: Machine, items: Any = (), /, **more: Any) -> dict[Any, Any]:
    if isinstance(items, dict):
        items = list(items.items())
    pairs = [tuple(run.iterate(pair)) for pair in run.iterate(items)]
    settled(run.unknown_in([pair[:1] for pair in pairs]))
    return dict(pairs, **more)


def product(run: Machine, values: Any) -> Any:
    factors = list(run.iterate(values))
    if unknown := run.unknown_in(factors):
        return unknown
    if len(factors) > 16 or not all(isinstance(factor, int | float) for factor in factors):
        raise run.refusal("cannot multiply these together")
    return prod(factors) if abs(prod(factors)) < LARGEST else run.unknown("a number is too large")


def percent(run: Machine, template: str, values: Any) -> str | Unknown:
    plain = re.fullmatch(r"(?:[^%]|%0?\d?[dis])*+", template) and _printable(run, template, values)
    return template % values if plain else _unformatted(run)


def text_of(run: Machine, value: Any, style: Any = "") -> str | Unknown:
    """Layers' names are made this way. Anything fancier is only ever printed."""
    plain = isinstance(style, str) and re.fullmatch(r"0?\d?d?", style) and _printable(run, value)
    return format(value, style) if plain else _unformatted(run)


def _printable(run: Machine, *values: Any) -> bool:
    return all(isinstance(value, int | float | str | tuple | list | dict | None) for value in run.contents(*values))


def _unformatted(run: Machine) -> Unknown:
    return run.unknown("cannot work out this string")
