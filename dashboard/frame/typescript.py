"""Prints the browser's types, made from Python's so that the two cannot drift apart."""

from collections import abc
from types import NoneType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

from numpy.typing import NDArray

from dashboard.frame.markup import FileKind, Settings, Tree, Widget
from dashboard.frame.page import Page, Setup
from dashboard.frame.scene import Frame, Map
from dashboard.frame.wire import Tagged, wire_fields
from dashboard.publish.store import Stored
from dashboard.session.messages import Reply, Request

_SIMPLE = {NoneType: "null", bool: "boolean", int: "number", float: "number", str: "string", bytes: "string"}
_RENAMED = {"Map": "MapData", "Node": "GraphNode", "Element": "TreeElement", "File": "KeptFile", "Option": "Offering"}
"""A browser has its own types of these names."""


def declarations() -> str:
    declared: dict[str, str] = {}

    def name_of(kind: Any) -> str:
        origin, arguments = get_origin(kind), get_args(kind)
        if kind in _SIMPLE:
            return _SIMPLE[kind]
        if origin is Union:
            return " | ".join(map(name_of, arguments))
        if origin is Literal:
            return " | ".join(f'"{value}"' for value in arguments)
        if origin is NDArray:
            return "Float64Array"
        if origin in (dict, abc.Mapping):
            return f"Record<string, {name_of(arguments[1])}>"
        if origin in (list, abc.Sequence) or ... in arguments:
            return f"({name_of(arguments[0])})[]"
        if origin is tuple:
            return f"[{', '.join(map(name_of, arguments))}]"
        name = _RENAMED.get(kind.__name__, kind.__name__)
        if name not in declared:
            declared[name] = ""  # it may hold itself
            declared[name] = body_of(kind)
        return str(name)

    def body_of(kind: Any) -> str:
        if kind is Widget:
            return " | ".join(map(name_of, Widget.__subclasses__()))
        hints = get_type_hints(kind)
        if issubclass(kind, tuple):
            return f"[{', '.join(f'{name}: {name_of(hint)}' for name, hint in hints.items())}]"
        members = [f'type: "{kind.__name__}"'] if issubclass(kind, Tagged) else []
        for name in wire_fields(kind):
            spelt = name_of(hints[name])
            members.append(
                f"{name}?: {spelt.removesuffix(' | null')}" if spelt.endswith("null") else f"{name}: {spelt}"
            )
        return f"{{ {'; '.join(members)} }}"

    for root in (Page, Setup, Frame, Map, Stored):
        name_of(root)
    aliases = {"Tree": Tree, "Settings": Settings, "FileKind": FileKind, "Ask": Request, "Reply": Reply}
    declared |= {name: name_of(kind) for name, kind in aliases.items()}
    return "".join(f"export type {name} = {body};\n" for name, body in declared.items())


if __name__ == "__main__":
    print(declarations(), end="")
