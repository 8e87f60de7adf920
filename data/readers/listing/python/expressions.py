"""The value of an expression."""

import ast
from abc import ABC
from collections.abc import Iterator
from typing import Any

from core.base import InputError
from data.readers.arithmetic import LARGEST
from data.readers.listing.python import methods
from data.readers.listing.python.objects import Machine
from data.readers.listing.python.values import Function, Scope, Unfollowed, Unknown, settled

PYTHONS_ERRORS = (ArithmeticError, LookupError, TypeError, ValueError)


class Evaluator(Machine, ABC):
    def evaluate(self, node: ast.expr, scope: Scope) -> Any:
        self.line = node.lineno
        self.tick()
        try:
            return self._value(node, scope)
        except PYTHONS_ERRORS as error:
            raise explained(node, error) from None

    def _value(self, node: ast.expr, scope: Scope) -> Any:
        match node:
            case ast.Constant(value):
                if isinstance(value, int) and value > LARGEST:
                    raise self.refusal("a number is too large")
                return value
            case ast.Name(name):
                holder = scope.holder(name)
                return holder.names[name] if holder else self.imported(name)
            case ast.Attribute(owner, name):
                return self.attribute(self.evaluate(owner, scope), name)
            case ast.Call():
                return self._call(node, scope)
            case ast.Tuple(items) | ast.Set(items):
                return tuple(self._spread(items, scope))
            case ast.List(items):
                return self._spread(items, scope)
            case ast.BinOp(left, op, right):
                operands = self.evaluate(left, scope), self.evaluate(right, scope)
                self.line = node.lineno
                return self.operate(op, *operands)
            case ast.Subscript(container, index):
                return self.item(self.evaluate(container, scope), self.evaluate(index, scope))
            case ast.Slice(start, stop, step):
                return slice(*(bound and self.evaluate(bound, scope) for bound in (start, stop, step)))
            case ast.UnaryOp(ast.Not(), operand):
                truth = self.truth(self.evaluate(operand, scope))
                return truth if isinstance(truth, Unknown) else not truth
            case ast.UnaryOp(op, operand):
                return self.operate(op, self.evaluate(operand, scope))
            case ast.Compare():
                return self._comparison(node, scope)
            case ast.BoolOp():
                return self._either(node, scope)
            case ast.IfExp(test, yes, no):
                truth = self.truth(self.evaluate(test, scope))
                return truth if isinstance(truth, Unknown) else self.evaluate(yes if truth else no, scope)
            case ast.Dict(keys, values):
                return methods.as_dict(self, list(self._entries(keys, values, scope)))
            case ast.ListComp(item, loops) | ast.GeneratorExp(item, loops):
                results = (self.evaluate(item, each) for each in self._rounds(loops, Scope(scope, method=scope.method)))
                return list(results) if isinstance(node, ast.ListComp) else self.lazily(results)
            case ast.DictComp(key, item, loops):
                rounds = self._rounds(loops, Scope(scope, method=scope.method))
                return methods.as_dict(self, [(self.evaluate(key, s), self.evaluate(item, s)) for s in rounds])
            case ast.JoinedStr(parts):
                pieces = [self.evaluate(part, scope) for part in parts]
                return self.unknown_in(pieces) or "".join(pieces)
            case ast.FormattedValue(item, _, style):
                return methods.text_of(self, self.evaluate(item, scope), self.evaluate(style, scope) if style else "")
            case ast.Lambda():
                return self.function("lambda", node, scope)
            case ast.NamedExpr(target, item):
                value = self.evaluate(item, scope)
                self.assign(target, value, scope)
                return value
        raise self.refusal(f"cannot follow `{_source(node)}`")

    def assign(self, target: ast.expr, value: Any, scope: Scope) -> None:
        match target:
            case ast.Name(name):
                scope.bind(name, value)
            case ast.Attribute(owner, name):
                self.set_attribute(self.evaluate(owner, scope), name, value)
            case ast.Subscript(container, index):
                self.set_item(self.evaluate(container, scope), self.evaluate(index, scope), value)
            case ast.Starred(inner):
                self.assign(inner, value, scope)
            case ast.Tuple(targets) | ast.List(targets):
                values = [value] * len(targets) if isinstance(value, Unknown) else list(self.iterate(value))
                for i, each in enumerate(targets):
                    if isinstance(each, ast.Starred) and len(values) >= len(targets) - 1:
                        rest = slice(i, i + len(values) - len(targets) + 1)
                        values[rest] = [value if isinstance(value, Unknown) else values[rest]]
                if len(values) != len(targets):
                    raise self.refusal(f"{len(values)} values cannot go into {len(targets)} names")
                for each, item in zip(targets, values, strict=True):
                    self.assign(each, item, scope)

    def function(self, name: str, node: ast.FunctionDef | ast.Lambda, scope: Scope) -> Function:
        signature = node.args
        positional = [*signature.posonlyargs, *signature.args]
        optional = [
            *zip(reversed(positional), reversed(signature.defaults), strict=False),
            *zip(signature.kwonlyargs, signature.kw_defaults, strict=True),
        ]
        defaults = {each.arg: self.evaluate(default, scope) for each, default in optional if default}
        return Function(name, node, scope, defaults)

    def _call(self, node: ast.Call, scope: Scope) -> Any:
        match node:
            case ast.Call(ast.Name("super"), []) if scope.method:
                return scope.method
            case ast.Call(ast.Name("print")):
                return None
        callee, args = self.evaluate(node.func, scope), self._spread(node.args, scope)
        names = [ast.Constant(each.arg, lineno=each.lineno) if each.arg else None for each in node.keywords]
        entries = list(self._entries(names, [each.value for each in node.keywords], scope))
        self.line = node.lineno
        kwargs = dict(entries)
        if len(kwargs) < len(entries):
            raise InputError(f"Line {node.lineno}: an argument is given twice.")
        return self.apply(callee, args, kwargs)

    def apply(self, callee: Any, args: list[Any], kwargs: dict[str, Any]) -> Any:
        """A call that is written in the text."""
        return self.call(callee, *args, **kwargs)

    def _spread(self, items: list[ast.expr], scope: Scope) -> list[Any]:
        values: list[Any] = []
        for item in items:
            if isinstance(item, ast.Starred):
                values += self.iterate(self.evaluate(item.value, scope))
            else:
                values.append(self.evaluate(item, scope))
        return values

    def _entries(self, keys: list[Any], values: list[ast.expr], scope: Scope) -> Iterator[tuple[Any, Any]]:
        """A key of None stands for `**`."""
        for key, value in zip(keys, values, strict=True):
            if key is None:
                yield from methods.as_dict(self, self.evaluate(value, scope)).items()
            else:
                yield self.evaluate(key, scope), self.evaluate(value, scope)

    def _rounds(self, loops: list[ast.comprehension], scope: Scope) -> Iterator[Scope]:
        if not loops:
            yield scope
            return
        for value in self.iterate(self.evaluate(loops[0].iter, scope)):
            self.assign(loops[0].target, value, scope)
            if all(settled(self.truth(self.evaluate(test, scope))) for test in loops[0].ifs):
                yield from self._rounds(loops[1:], scope)

    def _comparison(self, node: ast.Compare, scope: Scope) -> bool | Unknown:
        left = self.evaluate(node.left, scope)
        for op, operand in zip(node.ops, node.comparators, strict=True):
            right = self.evaluate(operand, scope)
            if (result := self.compare(op, left, right)) is not True:
                return result
            left = right
        return True

    def _either(self, node: ast.BoolOp, scope: Scope) -> Any:
        """`and` and `or`. A plain True or False can settle either, even after an unknown."""
        decisive = isinstance(node.op, ast.Or)  # the truth that ends it: True for `or`, False for `and`
        unknown = None
        for operand in node.values:
            value = self.evaluate(operand, scope)
            truth = self.truth(value)
            if truth is decisive:
                if isinstance(value, bool):
                    return value
                break
            if isinstance(truth, Unknown) and unknown is None:
                unknown = truth
        return unknown or value


def explained(node: ast.expr | ast.stmt, error: Exception) -> InputError:
    """Python's own complaint as one of ours, less the name of any function of ours."""
    if isinstance(error, InputError):
        return error
    cause = "there is no such item" if isinstance(error, LookupError) else str(error).rpartition("() ")[2]
    return Unfollowed(f"cannot read `{_source(node)}`: {cause[:120]}", node.lineno)


def _source(node: ast.AST) -> str:
    text = ast.unparse(node).partition("\n")[0]
    return text if len(text) <= 40 else text[:40] + "…"
