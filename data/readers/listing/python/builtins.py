"""Python's built-in functions, for pasted text's values."""

import ast
from collections.abc import Callable
from functools import partial, reduce
from types import GeneratorType
from typing import Any

from data.readers.arithmetic import LARGEST
from data.readers.listing.python import methods
from data.readers.listing.python.objects import Machine
from data.readers.listing.python.values import (
    Class,
    Decorated,
    Instance,
    Native,
    Partial,
    Special,
    Super,
    Unknown,
    first_unknown,
    settled,
)

TYPE = Class("type")
"""Of any other value, such as a class or a function."""


def plain(function: Callable[..., Any]) -> Callable[..., Any]:
    """Python's own function, for plain values that have been paid for."""

    def call(run: Machine, /, *args: Any, **kwargs: Any) -> Any:
        args = tuple(list(run.iterate(each)) if isinstance(each, GeneratorType) else each for each in args)
        if any(isinstance(value, Special) for value in run.contents(args)):
            return run.unknown("cannot follow a tensor's values")
        if unknown := run.unknown_in(args, kwargs):
            return Unknown(unknown.reason, unknown.line)
        result = function(*args, **kwargs)
        return run.unknown("a number is too large") if isinstance(result, int) and abs(result) > LARGEST else result

    return call


def over_items(function: Callable[..., Any]) -> Callable[..., Any]:
    """A function of some collections, whose items may be anything."""

    def call(run: Machine, /, *collections: Any, **kwargs: Any) -> Any:
        return first_unknown(collections) or function(*map(run.iterate, collections), **kwargs)

    return call


def _length(run: Machine, value: Any) -> Any:
    if isinstance(value, Special):
        return run.item(run.attribute(value, "shape"), 0)
    return run.call(run.attribute(value, "__len__")) if isinstance(value, Instance | Unknown) else len(value)


def _enumerate(run: Machine, items: Any, start: int = 0) -> Any:
    return run.lazily(enumerate(run.iterate(items), start))


def _sum(run: Machine, items: Any, start: Any = 0) -> Any:
    values = list(run.iterate(items))
    if start == 0 and values:  # adding a 0 would make a layer
        start, *values = values
    return reduce(partial(run.operate, ast.Add()), values, start)


def _next(run: Machine, items: Any, *default: Any) -> Any:
    unknown = run.unknown("cannot follow `next`")
    if not isinstance(items, GeneratorType):
        return unknown
    return next(run.iterate(items), *default) if default else next(run.iterate(items), unknown)


def _truths(combine: Callable[[list[Any]], bool], run: Machine, items: Any) -> Any:
    truths = [run.truth(each) for each in run.iterate(items)]
    return run.unknown_in(truths) or combine(truths)


def _type(run: Machine, value: Any) -> Any:
    match value:
        case Unknown():
            return value
        case Instance():
            return value.cls
        case Special():
            return run.imported("torch.Tensor")
        case Partial():
            return run.imported("partial")
    return BUILTINS.get(type(value).__name__, TYPE)


def _is_instance(run: Machine, value: Any, kinds: Any) -> Any:
    own = _type(run, value)
    kinds = [kind for kind in run.contents(kinds) if not isinstance(kind, tuple)]
    if isinstance(value, Unknown):
        return value
    lineage = own.lineage if isinstance(own, Class) else [own]
    if isinstance(value, bool):
        lineage = [*lineage, BUILTINS["int"]]
    if any(kind in lineage for kind in kinds):
        return True
    # A module of ours is no instance of a class from outside the text, but a list may be a `Sequence`.
    if isinstance(value, Instance | None):
        return False
    return run.unknown_in(kinds) or False


def _has_attribute(run: Machine, value: Any, name: Any) -> Any:
    if isinstance(value, Instance):
        return settled(name) in value.attributes or value.cls.has(name)
    if isinstance(value, Class):
        return value.has(settled(name))
    if isinstance(value, int | float | str | tuple | list | dict | None):
        return hasattr(type(value), settled(name))
    return run.unknown("cannot follow `hasattr`")


def _get_attribute(run: Machine, value: Any, name: Any, *default: Any) -> Any:
    if default and _has_attribute(run, value, name) is False:
        return default[0]
    return run.attribute(value, name_of(run, name))


def name_of(run: Machine, name: Any) -> str:
    if not isinstance(settled(name), str):
        raise run.refusal("an attribute's name must be a string")
    return str(name)


def _super(run: Machine, cls: Any, instance: Any) -> Super:
    if not (isinstance(settled(instance), Instance) and settled(cls) in instance.cls.lineage):
        raise run.refusal("`super` names a class that this object does not belong to")
    return Super(instance, cls)


def _decorator(kind: str, run: Machine, function: Any) -> Decorated:
    return Decorated(kind, function)


_FUNCTIONS: dict[str, Callable[..., Any]] = {
    **{each.__name__: plain(each) for each in (abs, divmod, float, int, max, min, range, sorted)},
    **{kind: partial(_decorator, kind) for kind in ("staticmethod", "classmethod", "property")},
    "round": plain(lambda number, digits=None: round(number, digits and max(digits, -30))),
    "pow": lambda run, base, exponent: run.operate(ast.Pow(), base, exponent),
    "bool": lambda run, value=False: run.truth(value),
    "str": lambda run, value="": methods.text_of(run, value),
    "list": over_items(list),
    "tuple": over_items(tuple),
    "dict": methods.as_dict,
    "reversed": over_items(lambda items: list(items)[::-1]),
    "zip": over_items(lambda *lists, strict=False: list(zip(*lists, strict=False))),
    "iter": lambda run, items: items if isinstance(items, Unknown) else run.lazily(run.iterate(items)),
    "map": lambda run, function, items: run.lazily(run.call(function, each) for each in run.iterate(items)),
    "all": partial(_truths, all),
    "any": partial(_truths, any),
    "len": _length,
    "enumerate": _enumerate,
    "sum": _sum,
    "next": _next,
    "type": _type,
    "isinstance": _is_instance,
    "hasattr": _has_attribute,
    "getattr": _get_attribute,
    "setattr": lambda run, target, name, value: run.set_attribute(target, name_of(run, name), value),
    "delattr": lambda run, target, name: settled(run.unknown("cannot follow `delattr`")),
    "super": _super,
    "slice": lambda run, *bounds: slice(*bounds),
}
BUILTINS: dict[str, Any] = {
    **{name: Native(name, function) for name, function in _FUNCTIONS.items()},
    "object": Class("object", members={"__init__": Native("__init__", lambda run, *args, **kwargs: None)}),
    "__name__": "__main__",
}
