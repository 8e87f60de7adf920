"""Which network a pasted text means."""

from contextlib import suppress
from typing import Any

from core.base import InputError
from data.readers.listing.python.statements import required
from data.readers.listing.python.values import Class, Function, Instance, Unknown
from data.readers.listing.pytorch.containers import SEQUENTIAL
from data.readers.listing.pytorch.modules import MODULE, is_module, named_modules
from data.readers.listing.script import Made, Script

NO_LAYERS = "The listing has no spatial layers. Try Conv2d(1, 1, 3)."


def choose(script: Script) -> tuple[Instance, list[str]]:
    """The layers that stand on lines of their own; or else the model that the text makes; or else the one it defines.

    The notes say what was chosen, where there was a choice.
    """
    if script.items:
        return _listed(script)
    if script.doubts:
        raise script.doubts[0][1]
    roots = _roots(script)
    models = [made for made in roots if _is_model(script, made)]
    if models:
        return models[-1].value, _one_of([f"{made.value.cls.name} (line {made.line})" for made in models], "makes")
    defined = _defined(script)
    if defined and not any(SEQUENTIAL in made.value.cls.lineage for made in roots):
        return _make(script, script.scope.names[defined[-1]]), _one_of(defined, "defines")
    strays = [each for each in script.strays if each.kind]
    layers = [each for each in script.named_unknowns if each.kind and not each.kind.endswith("Loss")]
    if len(roots) > 1:
        raise _no_order(roots[1])
    if roots and (SEQUENTIAL in roots[0].value.cls.lineage or not layers) and not strays:
        return roots[0].value, _one_of([*defined, f"{roots[0].value.cls.name} (line {roots[0].line})"], "has")
    if unknown := next(iter([*strays, *layers, *script.strays, *reversed(script.named_unknowns)]), None):
        raise unknown.error
    raise InputError(NO_LAYERS)


def _listed(script: Script) -> tuple[Instance, list[str]]:
    last = script.items[-1].statement
    is_listing = any(item.new and not _holds_pasted(script, item.module) for item in script.items)
    items = (
        script.items
        if is_listing
        else [item for item in script.items if item.new] or [item for item in script.items if item.statement is last]
    )
    # A last line that makes the model outright settles it, whatever came before.
    outright = len(items) == 1 and items[0].new and not is_listing
    for statement, doubt in script.doubts:
        if not outright or statement.lineno >= items[0].statement.lineno:
            raise doubt
    between = range(items[0].statement.lineno, items[-1].statement.lineno + 1)
    if strays := [each for each in script.strays if is_listing or (len(items) > 1 and each.line in between)]:
        raise strays[0].error
    layers: list[Any] = [(item.label, item.module) if item.label else item.module for item in items]
    chain: Instance = layers[0] if len(layers) == 1 and is_module(layers[0]) else script.call(SEQUENTIAL, layers)
    if is_listing and not script.definitions:
        used = named_modules(script, chain)
        if unused := [made for made in _roots(script) if made.value not in used]:
            raise _no_order(unused[0])
    if is_listing or items[0].statement is items[-1].statement:
        return chain, []
    return chain, ["The modules that stand on lines of their own are read as one chain."]


def _roots(script: Script) -> list[Made]:
    """What the text made and put into nothing else. A list of layers counts as their chain."""
    roots: list[Made] = []
    inside: set[Instance] = set()
    for made in script.made:
        if isinstance(made.value, Instance) and made.value not in inside:
            inside.update(list(named_modules(script, made.value))[1:])
    for made in reversed(script.made):
        value = made.value
        if not isinstance(value, Instance):
            layers = [each for each in script.contents(value) if is_module(each)]
            if inside.issuperset(layers):
                continue
            inside.update(layers)
            script.line = made.line
            value = script.call(SEQUENTIAL, value)
        roots.append(Made(value, made.line, made.by_text))
    latest = {made.value: made for made in reversed(roots)}
    return [made for made in latest.values() if made.value not in inside]


def _holds_pasted(script: Script, module: Instance) -> bool:
    by_text = bool(script.definitions) and any(made.by_text and made.value is module for made in script.made)
    return by_text or any(each.cls.pasted for each in named_modules(script, module))


def _is_model(script: Script, made: Made) -> bool:
    """The text's own, and no loss function: one of those holds no layers."""
    modules = named_modules(script, made.value)
    return (made.by_text or any(each.cls.pasted for each in modules)) and len(modules) > 1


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


def _one_of(names: list[str], verb: str) -> list[str]:
    if len(names) < 2:
        return []
    others = ", ".join(names[:-1][-5:])
    return [
        f"This is {names[-1]}. The text also {verb} {others}: to see one, end it with a line that makes or names it."
    ]


def _no_order(made: Made) -> InputError:
    return InputError(
        f"Line {made.line}: several layers are named, and without `forward` their order is unknown. "
        "Paste the whole class, or list the layers in order with no names, or end with the name of the one to read."
    )
