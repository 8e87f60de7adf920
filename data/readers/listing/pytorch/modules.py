"""`nn.Module`: how modules hold one another, and what each is called."""

import re
from collections.abc import Callable
from functools import partial
from typing import Any

from core.base import InputError
from data.readers.listing.python.objects import Machine
from data.readers.listing.python.standard import NAMESPACE
from data.readers.listing.python.values import (
    Class,
    Decorated,
    Function,
    Instance,
    Native,
    Partial,
    Unfollowed,
    Unknown,
    describe,
    settled,
)
from data.readers.listing.pytorch.tensors import Value, unlearnt
from data.readers.listing.pytorch.tracer import Site

UNCHANGING = ("to", "cuda", "cpu", "eval", "train", "float", "double", "half", "requires_grad_")
_GEOMETRY = ("stride", "padding", "dilation", "padding_mode", "ceil_mode", "setattr", "add_module")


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
        inner = value.attributes | value.children if isinstance(value, Instance) else value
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


def add_child(run: Machine, module: Any, name: Any, child: Any) -> None:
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
        return _hooked(run, module, args, kwargs)
    if fault := module.fault or _forgotten_super(run, module):
        net.site = Site(module.cls.name, module.line)
        net.problem(fault)
    outside, net.inside = net.inside, net.paths.get(module, net.inside)
    result = _hooked(run, module, args, kwargs)
    net.inside = outside
    return result


def _forgotten_super(run: Machine, module: Instance) -> str | None:
    start = module.cls.find("__init__")
    if isinstance(start, Function) and module.children and not start.mentions("__init__"):
        return f"{module.cls.name} must call super().__init__() before it is given layers"
    return None


def _hooked(run: Machine, module: Instance, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    for hook in module.attributes.get("_before", ()):
        if (changed := run.call(hook, module, args)) is not None:
            args = changed if isinstance(changed, tuple) else (changed,)
    result = run.call(run.attribute(module, "forward"), *args, **kwargs)
    for hook in module.attributes.get("_after", ()):
        changed = run.call(hook, module, args, result)
        result = result if changed is None else changed
    return result


def _hook(when: str, run: Machine, module: Any, hook: Any) -> Instance:
    """A hook that returns nothing only looks on, and so is not followed."""
    hooks, function = module_of(run, module).attributes.setdefault(when, []), _underlying(hook)
    if not isinstance(function, Function) or function.returns:
        hooks.append(hook)
    remove = Native("remove", lambda run: hooks.remove(hook) if hook in hooks else None)
    return Instance(NAMESPACE, run.line, {"remove": remove})


def _underlying(function: Any) -> Any:
    return _underlying(function.function) if isinstance(function, Partial) else function


def _apply(run: Machine, module: Any, function: Any) -> Any:
    """Most such functions only set weights, and then it does not matter if they cannot be followed."""
    try:
        for each in reversed(named_modules(run, module_of(run, module))):
            run.call(function, each)
    except Unfollowed:
        inner = _underlying(function)
        if isinstance(inner, Function) and inner.mentions(*_GEOMETRY):
            raise
    return module


def _save_hyperparameters(run: Machine, module: Any, /, *args: Any, **kwargs: Any) -> None:
    """Lightning's."""
    given = module_of(run, module).given
    spare = (value for value in given.values() if isinstance(value, dict))
    module.attributes["hparams"] = Instance(
        NAMESPACE, run.line, {k: v for each in (*spare, given) for k, v in each.items()}
    )


def children_of(run: Machine, module: Any) -> dict[str, Any]:
    children = module_of(run, module).children
    run.tick(len(children) // 4)
    return children


def native_class(name: str, base: Class | None, **methods: Callable[..., Any]) -> Class:
    return Class(name, (base,) if base else (), {key: Native(key, method) for key, method in methods.items()})


def _nothing(run: Machine, /, *args: Any, **kwargs: Any) -> None:
    return None


MODULE = native_class(
    "Module",
    None,
    __init__=_nothing,
    __call__=_call,
    __setattr__=_set_attribute,
    add_module=add_child,
    register_module=add_child,
    register_buffer=lambda run, module, name, tensor, persistent=True: _set_attribute(
        run, module, name, unlearnt(tensor)
    ),
    register_parameter=_set_attribute,
    register_forward_pre_hook=partial(_hook, "_before"),
    register_forward_hook=partial(_hook, "_after"),
    set_submodule=lambda run, *args: settled(run.unknown("cannot follow `set_submodule`")),
    save_hyperparameters=_save_hyperparameters,
    apply=_apply,
    children=lambda run, module: [each for each in dict.fromkeys(children_of(run, module).values()) if each],
    named_children=lambda run, module: list(children_of(run, module).items()),
    modules=lambda run, module: list(named_modules(run, module_of(run, module))),
    named_modules=lambda run, module: [
        (path, each) for each, path in named_modules(run, module_of(run, module)).items()
    ],
    parameters=lambda run, module: [],  # loops over these only set weights
    named_parameters=lambda run, module: [],
    **dict.fromkeys(UNCHANGING, lambda run, module, /, *args, **kwargs: module),
)
MODULE.members |= {"training": False, "_modules": Decorated("property", Native("_modules", children_of))}
