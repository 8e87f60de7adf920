"""`nn.Module`, PyTorch's containers, and our own four for paths that part and meet."""

import ast
import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

from core.base import InputError
from data.readers.listing.python.objects import Machine
from data.readers.listing.python.values import Class, Function, Instance, Native, Unknown, describe, settled
from data.readers.listing.pytorch.tensors import Value, combine, concatenate
from data.readers.listing.pytorch.tracer import Site

UNCHANGING = ("to", "cuda", "cpu", "eval", "train", "float", "double", "half", "requires_grad_")


def is_module(value: Any) -> bool:
    return isinstance(value, Instance) and MODULE in value.cls.lineage


def module_of(run: Machine, value: Any) -> Instance:
    """The `self` of one of our methods, which pasted text could make anything."""
    if not is_module(settled(value)):
        raise run.refusal(f"expected a module, but found {describe(value)}")
    module: Instance = value
    return module


def named_modules(run: Machine, root: Instance) -> dict[Instance, str]:
    """Each module with its first dotted name. Unlike PyTorch, this looks in plain lists and dicts too."""
    paths: dict[Instance, str] = {}
    seen: set[int] = set()

    def visit(value: Any, path: str) -> None:
        if not (is_module(value) or isinstance(value, list | tuple | dict)) or id(value) in seen:
            return
        seen.add(id(value))
        if isinstance(value, Instance):
            paths[value] = path
        inner = value.attributes if isinstance(value, Instance) else value
        run.tick(1 + len(inner) // 4)
        for key, each in inner.items() if isinstance(inner, dict) else enumerate(inner):
            if isinstance(each, Instance | list | dict | tuple) and isinstance(key, str | int):
                visit(each, f"{path}.{tidy(str(key))}".lstrip(".")[-80:])

    visit(root, "")
    return paths


def tidy(name: str) -> str:
    return re.sub(r"[^\w.-]", "_", name[:80])


def _set_attribute(run: Machine, module: Any, name: Any, value: Any) -> None:
    module = module_of(run, module)
    module.attributes[_key(run, name)] = value
    if is_module(value) or name in module.children or (isinstance(value, Unknown) and value.kind):
        module.children[name] = value


def _key(run: Machine, name: Any) -> str:
    if not isinstance(settled(name), str):
        raise run.refusal(f"a module's name must be a string, not {describe(name)}")
    return str(name)


def _add(run: Machine, module: Any, name: Any, child: Any) -> None:
    if not (is_module(child) or isinstance(child, Unknown) or child is None):
        raise InputError(f"Line {run.line}: expected a layer, such as ReLU(), but found {describe(child)}.")
    module = module_of(run, module)
    module.attributes[_key(run, name)] = module.children[name] = child


def _call(run: Machine, module: Any, /, *args: Any, **kwargs: Any) -> Any:
    module = module_of(run, module)
    if not module.cls.has("forward"):
        raise InputError(
            f"Line {module.line}, {module.cls.name}: it has no `forward`, so the order of its layers is unknown."
        )
    net = next((each.net for each in run.contents(args) if isinstance(each, Value) and each.traced), None)
    if net is None:
        return run.call(run.attribute(module, "forward"), *args, **kwargs)
    outside, net.inside = net.inside, net.paths.get(module, net.inside)
    result = run.call(run.attribute(module, "forward"), *args, **kwargs)
    net.inside = outside
    return result


def _apply(run: Machine, module: Any, function: Any) -> Any:
    """Functions that set weights are passed over; one that assigns to a module may change its geometry."""
    nodes = list(ast.walk(function.node)) if isinstance(function, Function) else []
    run.tick(len(nodes))
    stored = {node.attr for node in nodes if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store)}
    if stored - {"data", "weight", "bias", "requires_grad"}:
        for each in reversed(named_modules(run, module_of(run, module))):
            run.call(function, each)
    return module


def _children(run: Machine, module: Any) -> dict[str, Any]:
    children = module_of(run, module).children
    run.tick(len(children) // 4)
    return children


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
    for label, layer in members(() if items is None else [items] if isinstance(items, dict) else items, run):
        _add(run, module, label or str(len(module_of(run, module).children)), layer)
    return module


def _hold(run: Machine, module: Any, /, *layers: Any, **kwargs: Any) -> None:
    if kwargs:
        raise InputError(
            f"Line {run.line}, {module.cls.name}: unknown argument '{min(kwargs)[:40]}'; it takes only layers."
        )
    _extend(run, module, layers)


def _as_printed(run: Machine, module: Any, /, *layers: Any, **kwargs: Any) -> None:
    """torchvision's block, which prints its layers."""
    if kwargs or any(isinstance(each, int) for each in layers):
        raise run.refusal(f"{module.cls.name} is followed only as it is printed")
    _hold(run, module, *layers)


def _insert(run: Machine, module: Any, index: Any, layer: Any) -> None:
    layers = list(_children(run, module).values())
    layers.insert(settled(index), layer)
    module.children.clear()
    _extend(run, module, layers)


def _item(run: Machine, module: Any, index: Any) -> Any:
    found = run.item(list(_children(run, module).values()), index)
    if not isinstance(found, list):
        return found
    return run.call(SEQUENTIAL, *found) if SEQUENTIAL in module.cls.lineage else run.call(MODULE_LIST, found)


def _chain(run: Machine, module: Any, x: Any) -> Any:
    for layer in list(_children(run, module).values()):
        x = run.call(layer, x)
    return x


def _paths(run: Machine, module: Any, /, *paths: Any, **kwargs: Any) -> None:
    """A path of several layers may be a tuple or a list."""
    if len(paths) == 1 and isinstance(paths[0], tuple | list):
        paths = tuple(paths[0])
    _hold(run, module, *(run.call(SEQUENTIAL, p) if isinstance(p, tuple | list) else p for p in paths), **kwargs)


def _meet(with_input: bool, adding: bool, run: Machine, module: Any, x: Any) -> Any:
    layers, site = list(_children(run, module).values()), Site(module.cls.name, module.line, module)
    if not layers:
        raise InputError(f"{site}: it holds no layers.")
    if not isinstance(x, Value):
        return x
    if with_input:
        ends = [x, _chain(run, module, Value(x.net, x.tensor))]
    else:
        ends = [run.call(layer, Value(x.net, x.tensor)) for layer in layers]
    return combine(run, site.kind, np.add, ends, site) if adding else concatenate(run, ends, 1, site=site)


def _class(name: str, base: Class | None, **methods: Callable[..., Any]) -> Class:
    return Class(name, (base,) if base else (), {key: Native(key, method) for key, method in methods.items()})


def _nothing(run: Machine, /, *args: Any, **kwargs: Any) -> None:
    return None


MODULE = _class(
    "Module",
    None,
    __init__=_nothing,
    __call__=_call,
    __setattr__=_set_attribute,
    add_module=_add,
    register_module=_add,
    register_buffer=lambda run, module, name, tensor, persistent=True: _set_attribute(run, module, name, tensor),
    register_parameter=_set_attribute,
    apply=_apply,
    children=lambda run, module: [each for each in dict.fromkeys(_children(run, module).values()) if each],
    named_children=lambda run, module: list(_children(run, module).items()),
    modules=lambda run, module: list(named_modules(run, module_of(run, module))),
    named_modules=lambda run, module: [
        (path, each) for each, path in named_modules(run, module_of(run, module)).items()
    ],
    parameters=lambda run, module: [],  # loops over these only set weights
    named_parameters=lambda run, module: [],
    **dict.fromkeys(UNCHANGING, lambda run, module, /, *args, **kwargs: module),
)
MODULE.members["training"] = False
_CONTAINER = _class(
    "Container",
    MODULE,
    __len__=lambda run, module: len(_children(run, module)),
    __iter__=lambda run, module: list(_children(run, module).values()),
    __getitem__=_item,
    __setitem__=lambda run, module, index, layer: _add(
        run, module, run.item(list(_children(run, module)), index), layer
    ),
    __iadd__=_extend,
    append=lambda run, module, layer: _extend(run, module, [layer]),
    extend=_extend,
    insert=_insert,
)
SEQUENTIAL = _class("Sequential", _CONTAINER, __init__=_hold, forward=_chain)
MODULE_LIST = _class("ModuleList", _CONTAINER, __init__=lambda run, module, modules=None: _extend(run, module, modules))
CONTAINERS = {
    "Module": MODULE,
    "Sequential": SEQUENTIAL,
    "Conv2dNormActivation": _class("Conv2dNormActivation", SEQUENTIAL, __init__=_as_printed),
    "ModuleList": MODULE_LIST,
    "ModuleDict": _class(
        "ModuleDict",
        _CONTAINER,
        __init__=lambda run, module, modules=None: _extend(run, module, modules),
        __iter__=lambda run, module: list(_children(run, module)),
        __getitem__=lambda run, module, key: run.item(_children(run, module), key),
        __setitem__=_add,
        update=_extend,
        keys=lambda run, module: list(_children(run, module)),
        values=lambda run, module: list(_children(run, module).values()),
        items=lambda run, module: list(_children(run, module).items()),
    ),
    "Residual": _class("Residual", MODULE, __init__=_hold, forward=partial(_meet, True, True)),
    "Skip": _class("Skip", MODULE, __init__=_hold, forward=partial(_meet, True, False)),
    "Parallel": _class("Parallel", MODULE, __init__=_paths, forward=partial(_meet, False, True)),
    "Concat": _class("Concat", MODULE, __init__=_paths, forward=partial(_meet, False, False)),
}
