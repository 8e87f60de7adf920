"""Python's built-in functions, and the few from its standard library and NumPy that networks are defined with."""

import ast
import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial, reduce
from itertools import pairwise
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
    settled,
)

NAMESPACE = Class("Namespace")
TYPE = Class("type")
"""Of any other value, such as a class or a function."""


def _plain(function: Callable[..., Any]) -> Callable[..., Any]:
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


def _over_items(function: Callable[..., Any]) -> Callable[..., Any]:
    """A function of some collections, whose items may be anything."""

    def call(run: Machine, /, *collections: Any, **kwargs: Any) -> Any:
        unknown = next((each for each in collections if isinstance(each, Unknown)), None)
        return unknown or function(*map(run.iterate, collections), **kwargs)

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
    nothing = run.unknown("cannot follow `next`")
    return next(run.iterate(items), *default or [nothing]) if isinstance(items, GeneratorType) else nothing


def _truths(combine: Callable[[list[Any]], bool], run: Machine, items: Any) -> Any:
    truths = [run.truth(each) for each in run.iterate(items)]
    return run.unknown_in(truths) or combine(truths)


def _type(run: Machine, value: Any) -> Any:
    if isinstance(value, Unknown | Instance):
        return value.cls if isinstance(value, Instance) else value
    if isinstance(value, Special):
        return run.imported("torch.Tensor")
    return STANDARD.get(type(value).__name__.lower(), TYPE)


def _is_instance(run: Machine, value: Any, kinds: Any) -> Any:
    own, kinds = _type(run, value), [kind for kind in run.contents(kinds) if not isinstance(kind, tuple)]
    if isinstance(value, Unknown):
        return value
    lineage = own.lineage if isinstance(own, Class) else [own, STANDARD["int"]] if isinstance(value, bool) else [own]
    if any(kind in lineage for kind in kinds):
        return True
    # A module of ours is no instance of a class from outside the text, but a list may be a `Sequence`.
    return (not isinstance(value, Instance | None) and run.unknown_in(kinds)) or False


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
    return run.attribute(value, _name(run, name))


def _name(run: Machine, name: Any) -> str:
    if not isinstance(settled(name), str):
        raise run.refusal("an attribute's name must be a string")
    return str(name)


def _super(run: Machine, cls: Any, instance: Any) -> Super:
    if not (isinstance(settled(instance), Instance) and settled(cls) in instance.cls.lineage):
        raise run.refusal("`super` names a class that this object does not belong to")
    return Super(instance, cls)


def _copy(run: Machine, value: Any) -> Any:
    run.tick(2)
    match value:
        case Instance():
            attributes = _copy(run, value.attributes)
            children = {name: attributes.get(name, child) for name, child in value.children.items()}
            return replace(value, attributes=attributes, children=children)
        case list() | tuple():
            return type(value)(_copy(run, each) for each in value)
        case dict():
            return {key: _copy(run, each) for key, each in value.items()}
    return value


def _dataclass(run: Machine, cls: Any = None, **options: Any) -> Any:
    if not isinstance(cls, Class) or not cls.pasted:
        return STANDARD["dataclass"]
    names = list(dict.fromkeys(name for each in reversed(cls.lineage) for name in run.iterate(each.fields)))

    def initialise(run: Machine, instance: Any, /, *args: Any, **kwargs: Any) -> None:
        run.tick(len(args) + len(kwargs))
        for name, value in (dict(zip(names, args, strict=False)) | kwargs).items():
            run.set_attribute(instance, name, value)
        if cls.has("__post_init__"):
            run.call(cls.find("__post_init__"), instance)

    cls.members.setdefault("__init__", Native("__init__", initialise))
    return cls


def _named_tuple(run: Machine, name: Any, fields: Any) -> Any:
    names = _name(run, fields).replace(",", " ").split() if isinstance(fields, str) else list(run.iterate(fields))
    names = [_name(run, each) for each in names]

    def items(run: Machine, row: Any) -> list[Any]:
        return [run.attribute(row, each) for each in run.iterate(names)]

    item = Native("__getitem__", lambda run, row, index: run.item(items(run, row), index))
    members = {"__iter__": Native("__iter__", items), "__getitem__": item}
    return _dataclass(run, Class(_name(run, name), members=members, pasted=True, fields=tuple(names)))


def _field(run: Machine, default: Any = None, default_factory: Any = None, **options: Any) -> Any:
    return run.call(default_factory) if default_factory else default


def _parser(run: Machine, *args: Any, **kwargs: Any) -> Instance:
    """An `ArgumentParser` that is given no arguments, so that each has its default."""
    options = Instance(NAMESPACE, run.line)

    def add(run: Machine, *flags: Any, action: Any = None, dest: Any = None, **more: Any) -> None:
        names = [_name(run, flag) for flag in flags]
        name = dest or max(names, key=lambda flag: flag.startswith("--")).lstrip("-").replace("-", "_")
        if more.get("required") or not names[0].startswith("-"):
            value: Any = run.unknown(f"cannot read `{name}`, which comes from the command line")
        else:
            value = more.get("default", {"store_true": False, "store_false": True}.get(_name(run, action or "")))
        typed = isinstance(value, str) and "type" in more
        options.attributes[_name(run, name)] = run.call(more["type"], value) if typed else value

    parse = Native("parse_args", lambda run, args=(): run.unknown("cannot follow these arguments") if args else options)
    return Instance(NAMESPACE, run.line, {"add_argument": Native("add_argument", add), "parse_args": parse})


def _pair(run: Machine, value: Any) -> Any:
    return tuple(value) if isinstance(value, list | tuple) else (value, value)


_FUNCTIONS: dict[str, Callable[..., Any]] = {
    **{each.__name__: _plain(each) for each in (abs, divmod, float, int, max, min, range, sorted)},
    **{f"math.{name}": _plain(getattr(math, name)) for name in ("ceil", "floor", "gcd", "log", "log2", "pow", "sqrt")},
    **{name: partial(lambda kind, run, function: Decorated(kind, function), name)
       for name in ("staticmethod", "classmethod", "property")},
    "round": _plain(lambda number, digits=None: round(number, digits and max(digits, -30))),
    "pow": lambda run, base, exponent: run.operate(ast.Pow(), base, exponent),
    "bool": lambda run, value=False: run.truth(value),
    "str": lambda run, value="": methods.text_of(run, value),
    "list": _over_items(list),
    "iter": lambda run, items: items if isinstance(items, Unknown) else run.lazily(run.iterate(items)),
    "tuple": _over_items(tuple),
    "reversed": _over_items(lambda items: list(items)[::-1]),
    "zip": _over_items(lambda *lists, strict=False: list(zip(*lists, strict=False))),
    "pairwise": _over_items(lambda items: list(pairwise(items))),
    "chain": _over_items(lambda *lists: [item for items in lists for item in items]),
    "map": lambda run, function, items: run.lazily(run.call(function, each) for each in run.iterate(items)),
    "reduce": lambda run, function, items, *start: reduce(partial(run.call, function), run.iterate(items), *start),
    "all": partial(_truths, all),
    "any": partial(_truths, any),
    "dict": methods.as_dict,
    "OrderedDict": methods.as_dict,
    "math.prod": methods.product,
    "len": _length,
    "enumerate": _enumerate,
    "sum": _sum,
    "next": _next,
    "type": _type,
    "isinstance": _is_instance,
    "hasattr": _has_attribute,
    "getattr": _get_attribute,
    "setattr": lambda run, target, name, value: run.set_attribute(target, _name(run, name), value),
    "super": _super,
    "slice": lambda run, *bounds: slice(*bounds),
    "partial": lambda run, function, /, *args, **kwargs: Partial(function, args, kwargs),
    "deepcopy": _copy,
    "dataclass": _dataclass,
    "field": _field,
    "namedtuple": _named_tuple,
    "ArgumentParser": _parser,
    "SimpleNamespace": lambda run, **values: Instance(NAMESPACE, run.line, values),
    "_pair": _pair,
    "cast": lambda run, kind, value: value,
}  # fmt: skip
STANDARD: dict[str, Any] = {
    **{name: Native(name, function) for name, function in _FUNCTIONS.items()},
    "object": Class("object", members={"__init__": Native("__init__", lambda run, *args, **kwargs: None)}),
    "math.pi": math.pi,
    "math.inf": math.inf,
    "__name__": "__main__",
}
_HOMES = (
    "",
    "collections",
    "functools",
    "itertools",
    "copy",
    "dataclasses",
    "argparse",
    "types",
    "typing",
    "nn.modules.utils",
)


def standard(path: str) -> Any:
    """What a dotted name stands for, or None."""
    home, _, name = path.rpartition(".")
    if home in ("math", "np", "numpy"):
        return STANDARD.get(f"math.{name}")
    return STANDARD.get(name) if home.removeprefix("torch.") in _HOMES else None
