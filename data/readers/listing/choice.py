"""Which network a pasted text means."""

import re
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from core.base import InputError
from data.readers.listing.python.statements import required
from data.readers.listing.python.values import Class, Function, Instance, Unknown
from data.readers.listing.pytorch.containers import SEQUENTIAL, chain_of
from data.readers.listing.pytorch.modules import MODULE, is_module, named_modules
from data.readers.listing.script import Named, Script

NO_LAYERS = "The listing has no spatial layers. Try Conv2d(1, 1, 3)."
Choice = tuple[Instance, list[str]]
"""A module, and notes that say what else might have been meant."""


def choose(script: Script) -> Choice:
    """The layers that stand on lines of their own; or else the model that the text makes; or else one it defines."""
    if script.items:
        return _listed(script)
    roots = _roots(script)
    models = _models(script, roots)
    if doubts := [doubt for doubt in script.doubts if doubt.builds or not models]:
        raise doubts[0].error
    defined = [] if any(_is_pasted(script, root) for root in models) else _defined(script)
    models = models or [root for root in roots if defined and root.value.cls.name == defined[-1]]
    strays = [each for each in script.strays if each.kind]
    if models and not defined and strays and not _is_pasted(script, models[-1]):
        raise strays[0].error
    if models:
        others = [name for name in defined if name != models[-1].value.cls.name]
        return models[-1].value, _one_of([*others, *(f"{root.name} (line {root.line})" for root in models)])
    if defined:
        return _make(script, script.scope.names[defined[-1]]), _one_of(defined)
    if "forward" in script.definitions:
        raise InputError("`forward` stands outside any class. Paste the whole class, from its first line.")
    return _lone_layer(script, roots, strays), []


def _lone_layer(script: Script, roots: list[Named], strays: list[Unknown]) -> Instance:
    """With no model in the text, one named layer will do. Otherwise, say what stood in the way."""
    if len(roots) > 1:
        raise _no_order(roots[1])
    layers = [*strays, *(each for each in script.named_unknowns if each.kind and not each.kind.endswith("Loss"))]
    if roots and not layers:
        layer: Instance = roots[0].value
        return layer
    if obstacles := [*layers, *script.strays, *reversed(script.named_unknowns)]:
        raise obstacles[0].error
    raise InputError(NO_LAYERS)


def _listed(script: Script) -> Choice:
    """A bare list of PyTorch's layers is one chain. Among the text's own models, a line only picks one out."""
    new = [item for item in script.items if item.new]
    is_listing = any(not item.by_text and not _holds_pasted(script, item.module) for item in new)
    last_line = [item for item in script.items if item.statement is script.items[-1].statement]
    items = script.items if is_listing else new or last_line
    first, last = items[0].statement.lineno, items[-1].statement.lineno
    made_outright = len(items) == 1 and new and not is_listing
    for doubt in script.doubts:
        if is_listing or (doubt.builds and (doubt.line >= first or not made_outright)):
            raise doubt.error
    if strays := [each for each in script.strays if is_listing or first <= each.line <= last]:
        raise strays[0].error
    if len(items) == 1 and not items[0].label:
        chain = items[0].module
    else:
        chain = chain_of(script, [(item.label, item.module) if item.label else item.module for item in items])
    if is_listing and not script.definitions:
        used = named_modules(script, chain)
        if unused := [root for root in _roots(script) if root.value not in used]:
            raise _no_order(unused[0])
    if is_listing or first == last:
        return chain, []
    return chain, ["The modules that stand on lines of their own are read as one chain."]


def _roots(script: Script) -> list[Named]:
    """What the text has names for, less the parts that it built something else from. A list of layers is a chain."""
    named = [*script.named.values()] or script.unnamed[-1:]
    modules = [each for each in named if is_module(each.value)]
    inside = {part for each in modules for part in list(named_modules(script, each.value))[1:]}
    roots = [each for each in modules if each.value not in inside or (each.taken and each.value.children)]
    if not any(each.value.children for each in roots):
        for each in reversed(named):
            layers = [] if each in modules else list(filter(is_module, script.contents(each.value)))
            if not inside.issuperset(layers):
                inside.update(layers)
                roots.append(Named(each.name, chain_of(script, [each.value]), each.line))
        roots = [each for each in roots if each.value not in inside]
    under_first_name = {each.value: each for each in reversed(roots)}
    return sorted(under_first_name.values(), key=lambda each: each.line)


def _models(script: Script, roots: list[Named]) -> list[Named]:
    """The roots that are whole networks, the likeliest last."""
    parts = {root: named_modules(script, root.value) for root in roots}
    holds_layers = {root: len(parts[root]) > 1 or (root.value.cls.pasted and _is_window(root.value)) for root in roots}
    models = [root for root in roots if root.value.children and SEQUENTIAL in root.value.cls.lineage]
    if any(_is_pasted(script, root) and holds_layers[root] for root in roots):  # unlike a loss function
        models = [root for root in roots if holds_layers[root]]
    elif models:
        _require_one_model(script, models[0], parts)
    spatial = [root for root in models if any(map(_is_window, parts[root]))]
    # A part that was only looked at, as in `backbone = model.features`, gives way to its whole.
    return sorted(spatial or models, key=lambda root: not root.taken or root.value in script.examples)


def _require_one_model(script: Script, chain: Named, parts: dict[Named, dict[Instance, str]]) -> None:
    """Unless one was made from another, chains and loose layers could be the stages of a model, in any order."""
    for root, own in parts.items():
        is_loose_layer = _is_window(root.value) and not script.definitions
        is_stage = root.value.children or root.name.startswith("self.") or is_loose_layer
        if is_stage and root is not chain and not _share_layers(own, parts[chain]):
            raise _no_order(root)


def _share_layers(first: Iterable[Instance], second: Iterable[Instance]) -> bool:
    """A copy of a layer holds the same record of how it was built."""
    return not {id(each.built) for each in first if each.built}.isdisjoint(id(each.built) for each in second)


def _is_window(module: Instance) -> bool:
    return any(re.search("Conv|Pool|Upsampl|Pad|Pixel", cls.name) and not cls.pasted for cls in module.cls.lineage)


def _holds_pasted(script: Script, module: Instance) -> bool:
    return any(each.cls.pasted for each in named_modules(script, module))


def _is_pasted(script: Script, root: Named) -> bool:
    """Whether it came of the text's own classes or functions."""
    return root.value in script.by_text or _holds_pasted(script, root.value)


def _defined(script: Script) -> list[str]:
    """The classes and functions that give a model and are not part of another that does."""
    names = script.scope.names
    candidates = [
        name for name in script.definitions if name in script.makers and _gives_model(script, names.get(name))
    ]
    with_layers = [name for name in candidates if not script.definitions[name].isdisjoint(script.makers)]
    candidates = with_layers or candidates
    used = set[str]().union(*(script.definitions[name] for name in candidates))
    return [name for name in candidates if name not in used] or candidates


def _gives_model(script: Script, maker: Any) -> bool:
    if isinstance(maker, Class):
        return MODULE in maker.lineage and maker.has("forward")
    if isinstance(maker, Function):
        with suppress(InputError):
            return is_module(script.call(maker, **left_open(maker, 0)))
    return False


def _make(script: Script, maker: Class | Function) -> Instance:
    arguments = left_open(maker, 0) if isinstance(maker, Function) else left_open(maker.find("__init__"), 1)
    module: Instance = script.call(maker, **arguments)
    return module


def left_open(function: Any, given: int) -> dict[str, Unknown]:
    """Arguments that nothing in the text gives. They will do as counts of channels."""
    if not isinstance(function, Function):
        return {}
    advice = "" if function.name == "forward" else ". End the text with a line that makes the model"
    return {
        name: Unknown(f"nothing gives `{name}` a value{advice}", function.node.lineno)
        for name in required(function, given)
    }


def _one_of(names: list[str]) -> list[str]:
    if len(names) < 2:
        return []
    others = ", ".join(names[:-1][-5:])
    return [f"This is {names[-1]}. The text also has {others}: to see one, end it with a line that makes or names it."]


def _no_order(root: Named) -> InputError:
    return InputError(
        f"Line {root.line}: several layers are named, and without `forward` their order is unknown. "
        "Paste the whole class, or list the layers in order with no names, or end with the name of the one to read."
    )
