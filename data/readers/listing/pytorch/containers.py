"""PyTorch's containers, and our own four for paths that part and meet."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from core.base import InputError
from data.readers.listing.python.objects import Machine
from data.readers.listing.python.values import Instance, Unknown, settled
from data.readers.listing.pytorch.modules import MODULE, add_child, children_of, module_of, native_class
from data.readers.listing.pytorch.tensors import Value, combine, concatenate
from data.readers.listing.pytorch.tracer import Site


def members(items: Any, run: Machine) -> Iterator[tuple[str | None, Any]]:
    """The layers in a container's arguments, which a listing may nest and label freely."""
    for item in run.iterate(items):
        match item:
            case dict():
                yield from item.items()
            case (str(label), Instance() | Unknown() as layer):
                yield label, layer
            case tuple() | list():
                yield from members(item, run)
            case _:
                yield None, item


def _extend(run: Machine, module: Any, items: Any = None) -> Any:
    if items is None:
        return module
    for label, layer in members([items] if isinstance(items, dict) else items, run):
        add_child(run, module, label or str(len(module_of(run, module).children)), layer)
    return module


def _hold(run: Machine, module: Any, /, *layers: Any, **kwargs: Any) -> None:
    if kwargs:
        raise InputError(
            f"Line {run.line}, {module.cls.name}: unknown argument '{min(kwargs)[:40]}'; it takes only layers."
        )
    if SEQUENTIAL in module_of(run, module).cls.lineage and any(isinstance(each, list) for each in layers):
        module.fault = "Sequential takes layers, not a list of them: write Sequential(*layers)"
    _extend(run, module, layers)


def chain_of(run: Machine, layers: Any) -> Instance:
    chain: Instance = _extend(run, run.call(SEQUENTIAL), layers)
    return chain


def _as_printed(run: Machine, module: Any, /, *layers: Any, **kwargs: Any) -> None:
    """torchvision's block, which prints its layers."""
    if kwargs or any(isinstance(each, int) for each in layers):
        raise run.refusal(f"{module.cls.name} is followed only as it is printed")
    _hold(run, module, *layers)


def _insert(run: Machine, module: Any, index: Any, layer: Any) -> None:
    layers = list(children_of(run, module).values())
    layers.insert(settled(index), layer)
    _refill(run, module, layers)


def _pop(run: Machine, module: Any, index: Any) -> Any:
    layers = list(children_of(run, module).values())
    layer = layers.pop(settled(index))
    _refill(run, module, layers)
    return layer


def _refill(run: Machine, module: Instance, layers: list[Any]) -> None:
    """Numbered afresh."""
    for name in module.children:
        module.attributes.pop(name, None)
    module.children.clear()
    _extend(run, module, layers)


def _item(run: Machine, module: Any, index: Any) -> Any:
    found = run.item(list(children_of(run, module).values()), index)
    if not isinstance(found, list):
        return found
    return chain_of(run, found) if SEQUENTIAL in module.cls.lineage else run.call(MODULE_LIST, found)


def _chain(run: Machine, module: Any, x: Any) -> Any:
    for layer in list(children_of(run, module).values()):
        x = run.call(layer, x)
    return x


def _paths(run: Machine, module: Any, /, *paths: Any, **kwargs: Any) -> None:
    """A path of several layers may be a tuple or a list."""
    if len(paths) == 1 and isinstance(paths[0], tuple | list):
        paths = tuple(paths[0])
    _hold(run, module, *(chain_of(run, p) if isinstance(p, tuple | list) else p for p in paths), **kwargs)


def _meet(run: Machine, module: Any, x: Any, /, *, with_input: bool, adding: bool) -> Any:
    layers, site = list(children_of(run, module).values()), Site(module.cls.name, module.line, module)
    if not layers:
        raise InputError(f"{site}: it holds no layers.")
    if not isinstance(x, Value):
        return x
    if with_input:
        ends = [x, _chain(run, module, Value(x.net, x.tensor))]
    else:
        ends = [run.call(layer, Value(x.net, x.tensor)) for layer in layers]
    return combine(run, site.kind, np.add, ends, site) if adding else concatenate(run, ends, 1, site=site)


_CONTAINER = native_class(
    "Container",
    MODULE,
    __len__=lambda run, module: len(children_of(run, module)),
    __iter__=lambda run, module: list(children_of(run, module).values()),
    __getitem__=_item,
    __setitem__=lambda run, module, index, layer: add_child(
        run, module, run.item(list(children_of(run, module)), index), layer
    ),
    __iadd__=_extend,
    append=lambda run, module, layer: _extend(run, module, [layer]),
    extend=_extend,
    insert=_insert,
    pop=_pop,
)
SEQUENTIAL = native_class("Sequential", _CONTAINER, __init__=_hold, forward=_chain)
MODULE_LIST = native_class(
    "ModuleList", _CONTAINER, __init__=lambda run, module, modules=None: _extend(run, module, modules)
)
CONTAINERS = {
    "Module": MODULE,
    "Sequential": SEQUENTIAL,
    "Conv2dNormActivation": native_class("Conv2dNormActivation", SEQUENTIAL, __init__=_as_printed),
    "ModuleList": MODULE_LIST,
    "ModuleDict": native_class(
        "ModuleDict",
        _CONTAINER,
        __init__=lambda run, module, modules=None: _extend(run, module, modules),
        __iter__=lambda run, module: list(children_of(run, module)),
        __getitem__=lambda run, module, key: run.item(children_of(run, module), key),
        __setitem__=add_child,
        update=_extend,
        keys=lambda run, module: list(children_of(run, module)),
        values=lambda run, module: list(children_of(run, module).values()),
        items=lambda run, module: list(children_of(run, module).items()),
    ),
    "Residual": native_class("Residual", MODULE, __init__=_hold, forward=partial(_meet, with_input=True, adding=True)),
    "Skip": native_class("Skip", MODULE, __init__=_hold, forward=partial(_meet, with_input=True, adding=False)),
    "Parallel": native_class(
        "Parallel", MODULE, __init__=_paths, forward=partial(_meet, with_input=False, adding=True)
    ),
    "Concat": native_class("Concat", MODULE, __init__=_paths, forward=partial(_meet, with_input=False, adding=False)),
}
