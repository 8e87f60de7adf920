"""Passing over a statement that cannot be followed: whatever it might have changed becomes unknown."""

import ast
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from core.base import InputError
from data.readers.listing.python.expressions import Evaluator
from data.readers.listing.python.methods import MUTATING
from data.readers.listing.python.values import Function, Instance, Scope, Unknown


def pass_over(run: Evaluator, nodes: list[ast.AST], scope: Scope, unknown: Unknown) -> None:
    """`nodes` are all those in the statement."""

    def value_of(node: ast.expr) -> Any:
        return run.evaluate(node, scope) if _is_plain(node) else None

    def changed_by(node: ast.AST) -> Iterator[Any]:
        match node:
            case ast.Subscript(container, _, ast.Store() | ast.Del()):
                yield value_of(container)
            case ast.Call(ast.Attribute(owner, method)) if method in (*MUTATING, "add_module"):
                yield value_of(owner)
            case ast.Call(function, args) if isinstance(value_of(function), Function):
                yield from (value for value in map(value_of, args) if isinstance(value, list))

    run.tick(len(nodes) // 4)
    for node in nodes:
        with suppress(InputError, LookupError, TypeError):
            for container in changed_by(node):
                _spoil(run, container, unknown)
            if isinstance(node, ast.Name | ast.Attribute) and not isinstance(node.ctx, ast.Load) and _is_plain(node):
                run.assign(node, unknown, scope)


def _spoil(run: Evaluator, container: Any, unknown: Unknown) -> None:
    match container:
        case list():
            run.tick(len(container) // 4)
            container[:] = [unknown] * (len(container) + 1)
        case dict():
            run.tick(len(container) // 4)
            container.update(dict.fromkeys(container, unknown))
        case Instance():
            container.attributes["forward"] = unknown


def _is_plain(node: ast.expr) -> bool:
    """A name or a dotted name, which can be looked up without doing anything."""
    return isinstance(node, ast.Name) or (isinstance(node, ast.Attribute) and _is_plain(node.value))
