"""The few functions of the standard library and of NumPy that networks are defined with."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial, reduce
from itertools import pairwise
from typing import Any

from data.readers.listing.python import methods
from data.readers.listing.python.builtins import BUILTINS, name_of, over_items, plain
from data.readers.listing.python.objects import Machine
from data.readers.listing.python.values import (
    Class,
    Instance,
    Native,
    Partial,
    Special,
)

NAMESPACE = Class("Namespace")


def _copy(run: Machine, value: Any) -> Any:
    run.tick(2)
    match value:
        case Instance():
            attributes = _copy(run, value.attributes)
            children = {name: attributes.get(name) or _copy(run, child) for name, child in value.children.items()}
            return replace(value, attributes=attributes, children=children)
        case Special():
            return value.copy()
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
    names = name_of(run, fields).replace(",", " ").split() if isinstance(fields, str) else list(run.iterate(fields))
    names = [name_of(run, each) for each in names]

    def items(run: Machine, row: Any) -> list[Any]:
        return [run.attribute(row, each) for each in run.iterate(names)]

    item = Native("__getitem__", lambda run, row, index: run.item(items(run, row), index))
    members = {"__iter__": Native("__iter__", items), "__getitem__": item}
    return _dataclass(run, Class(name_of(run, name), members=members, pasted=True, fields=tuple(names)))


def _field(run: Machine, default: Any = None, default_factory: Any = None, **options: Any) -> Any:
    return run.call(default_factory) if default_factory else default


def _parser(run: Machine, *args: Any, **kwargs: Any) -> Instance:
    """An `ArgumentParser` that is given no arguments, so that each has its default."""
    options = Instance(NAMESPACE, run.line)

    def add(run: Machine, *flags: Any, action: Any = None, dest: Any = None, **more: Any) -> None:
        names = [name_of(run, flag) for flag in flags]
        name = dest or max(names, key=lambda flag: flag.startswith("--")).lstrip("-").replace("-", "_")
        if more.get("required") or not names[0].startswith("-"):
            value: Any = run.unknown(f"cannot read `{name}`, which comes from the command line")
        else:
            value = more.get("default", {"store_true": False, "store_false": True}.get(name_of(run, action or "")))
        typed = isinstance(value, str) and "type" in more
        options.attributes.setdefault(name_of(run, name), run.call(more["type"], value) if typed else value)

    def parse(run: Machine, args: Any = None) -> Any:
        return run.unknown("cannot follow these command-line arguments") if args else options

    actions: dict[str, Callable[..., Any]] = {
        "add_argument": add,
        "set_defaults": lambda run, **defaults: options.attributes.update(defaults),
        "parse_args": parse,
        "parse_known_args": lambda run, args=None: (parse(run, args), []),
        "add_argument_group": lambda run, *args, **kwargs: parser,
        "add_mutually_exclusive_group": lambda run, **kwargs: parser,
    }
    parser = Instance(NAMESPACE, run.line, {name: Native(name, action) for name, action in actions.items()})
    return parser


def _pair(run: Machine, value: Any) -> Any:
    return tuple(value) if isinstance(value, list | tuple) else (value, value)


_FUNCTIONS: dict[str, Callable[..., Any]] = {
    **{f"math.{name}": plain(getattr(math, name)) for name in ("ceil", "floor", "gcd", "log", "log2", "pow", "sqrt")},
    "math.prod": methods.product,
    "pairwise": over_items(lambda items: list(pairwise(items))),
    "chain": over_items(lambda *lists: [item for items in lists for item in items]),
    "reduce": lambda run, function, items, *start: reduce(partial(run.call, function), run.iterate(items), *start),
    "partial": lambda run, function, /, *args, **kwargs: Partial(function, args, kwargs),
    "OrderedDict": methods.as_dict,
    "namedtuple": _named_tuple,
    "deepcopy": _copy,
    "dataclass": _dataclass,
    "field": _field,
    "ArgumentParser": _parser,
    "SimpleNamespace": lambda run, **values: Instance(NAMESPACE, run.line, values),
    "cast": lambda run, kind, value: value,
    "_pair": _pair,
}
STANDARD: dict[str, Any] = {
    **BUILTINS,
    **{name: Native(name, function) for name, function in _FUNCTIONS.items()},
    "math.pi": math.pi,
    "math.inf": math.inf,
}
_HOMES = ("collections", "functools", "itertools", "copy", "dataclasses", "argparse", "types", "typing")


def standard(path: str) -> Any:
    """What a name or a dotted name stands for, or None. A paste may have left its imports behind."""
    home, _, name = path.rpartition(".")
    if home in ("math", "np", "numpy"):
        return STANDARD.get(f"math.{name}")
    return STANDARD.get(name) if home in ("", *_HOMES) or home.endswith("nn.modules.utils") else None
