"""Statements, and calls of the functions that the text defines."""

import ast
from abc import ABC
from dataclasses import dataclass
from typing import Any

from core.base import InputError
from data.readers.listing.python.expressions import PYTHONS_ERRORS, Evaluator, explained
from data.readers.listing.python.values import Class, Decorated, Function, Instance, Scope, Super, Unknown, settled


@dataclass(frozen=True)
class Exit:
    """Leaving a block early."""

    statement: ast.Return | ast.Break | ast.Continue
    value: Any = None


class Interpreter(Evaluator, ABC):
    foreign_base: Class
    """Stands in for a base class from outside the text."""

    def block(self, statements: list[ast.stmt], scope: Scope) -> Exit | None:
        for statement in statements:
            if leaving := self.execute(statement, scope):
                return leaving
        return None

    def execute(self, statement: ast.stmt, scope: Scope) -> Exit | None:
        self.line = statement.lineno
        self.tick()
        try:
            return self.perform(statement, scope)
        except PYTHONS_ERRORS as error:
            raise explained(statement, error) from None

    def perform(self, statement: ast.stmt, scope: Scope) -> Exit | None:
        match statement:
            case ast.Expr(expression):
                self.evaluate(expression, scope)
            case ast.Assign(targets, expression):
                value = self.evaluate(expression, scope)
                for target in targets:
                    self.assign(target, value, scope)
            case ast.AnnAssign(target, _, expression) if expression:
                self.assign(target, self.evaluate(expression, scope), scope)
            case ast.AnnAssign(_, ast.Call()):
                raise InputError(f"Line {statement.lineno}: a name and a colon do not make a layer. Remove them.")
            case ast.AugAssign(target, op, expression):
                operands = self.evaluate(target, scope), self.evaluate(expression, scope)
                self.assign(target, self.operate(op, *operands, in_place=True), scope)
            case ast.Return(expression):
                return Exit(statement, expression and self.evaluate(expression, scope))
            case ast.Break() | ast.Continue():
                return Exit(statement)
            case ast.If(test, yes, no):
                truth = self.truth(self.evaluate(test, scope))
                if not (isinstance(truth, Unknown) and all(map(_is_remark, [*yes, *no]))):
                    return self.block(yes if settled(truth) else no, scope)
            case ast.Match(subject, cases):
                value = settled(self.evaluate(subject, scope))
                case = next((case for case in cases if self._matches(value, case.pattern, case.guard, scope)), None)
                return self.block(case.body, scope) if case else None
            case ast.For() | ast.While():
                return self._loop(statement, scope)
            case ast.With(items, body):
                for item in items:
                    value = self.evaluate(item.context_expr, scope)
                    if item.optional_vars:
                        self.assign(item.optional_vars, value, scope)
                return self.block(body, scope)
            case ast.Try(body, _, orelse, finalbody):
                leaving = self.block([*body, *orelse], scope)
                return self.block(finalbody, scope) or leaving
            case ast.FunctionDef(name=name):
                scope.bind(name, self._decorated(statement, self.function(name, statement, scope), scope))
            case ast.ClassDef(name=name):
                scope.bind(name, self._decorated(statement, self._class(statement, scope), scope))
            case ast.Import(names):
                for each in names:
                    path = each.name if each.asname else each.name.partition(".")[0]
                    scope.bind(each.asname or path, self.imported(path))
            case ast.ImportFrom(module, names):
                for each in names:
                    scope.bind(each.asname or each.name, self.imported(f"{module or ''}.{each.name}"))
            case ast.Global(names) | ast.Nonlocal(names):
                for name in names:
                    scope.outer[name] = _declared(scope, name, isinstance(statement, ast.Global))
            case ast.Assert(test):
                if self.truth(self.evaluate(test, scope)) is False:
                    raise InputError(f"Line {statement.lineno}: this assertion fails.")
            case ast.Raise():
                raise InputError(f"Line {statement.lineno}: the text raises an error here.")
            case ast.Delete(targets):
                for target in targets:
                    if not isinstance(target, ast.Name):
                        raise self.refusal("cannot follow `del`")
            case ast.Pass() | ast.AnnAssign():
                pass
            case _:
                raise self.refusal(f"cannot follow `{type(statement).__name__.lower()}`")
        return None

    def _matches(self, value: Any, pattern: ast.pattern, guard: ast.expr | None, scope: Scope) -> bool:
        match pattern:
            case ast.MatchValue(expected):
                found = settled(self.compare(ast.Eq(), value, self.evaluate(expected, scope)))
            case ast.MatchSingleton(constant):
                found = value is constant
            case ast.MatchOr(patterns):
                found = any(self._matches(value, each, None, scope) for each in patterns)
            case ast.MatchAs(None, name):
                scope.bind(name or "_", value)
                found = True
            case _:
                raise self.refusal("cannot follow this pattern")
        return bool(found and (not guard or settled(self.truth(self.evaluate(guard, scope)))))

    def _loop(self, loop: ast.For | ast.While, scope: Scope) -> Exit | None:
        if isinstance(loop, ast.For):
            rounds = self.iterate(self.evaluate(loop.iter, scope))
        else:
            rounds = iter(lambda: settled(self.truth(self.evaluate(loop.test, scope))), False)
        for value in rounds:
            if isinstance(loop, ast.For):
                self.assign(loop.target, value, scope)
            leaving = self.block(loop.body, scope)
            if leaving and not isinstance(leaving.statement, ast.Continue):
                return leaving if isinstance(leaving.statement, ast.Return) else None
        return self.block(loop.orelse, scope)

    def _class(self, node: ast.ClassDef, scope: Scope) -> Class:
        given = [self.evaluate(base, scope) for base in node.bases]
        bases = tuple(base if isinstance(base, Class) else self.foreign_base for base in given)
        self.tick(sum(len(base.lineage) for base in bases))
        body = Scope(scope)
        self.block(node.body, body)
        annotated = (each.target for each in node.body if isinstance(each, ast.AnnAssign))
        fields = tuple(target.id for target in annotated if isinstance(target, ast.Name))
        cls = Class(node.name, bases, body.names, pasted=True, fields=fields)
        for member in cls.members.values():
            function = member.function if isinstance(member, Decorated) else member
            if isinstance(function, Function) and function.scope is body:
                function.owner, function.scope = cls, scope  # a method does not see its class's names
        return cls

    def _decorated(self, node: ast.FunctionDef | ast.ClassDef, value: Any, scope: Scope) -> Any:
        """A decorator from outside the text, such as `torch.no_grad()`, leaves the geometry alone."""
        for expression in reversed(node.decorator_list):
            if not isinstance(decorator := self.evaluate(expression, scope), Unknown):
                value = self.call(decorator, value)
        return value

    def call_function(self, function: Function, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        line, scope = self.line, Scope(function.scope, self._arguments(function, args, kwargs))
        if function.owner and args and isinstance(args[0], Instance):
            scope.method = Super(args[0], function.owner)
            if function.name == "__init__":
                args[0].given = scope.names | args[0].given
        if isinstance(function.node, ast.Lambda):
            result = self.evaluate(function.node.body, scope)
        else:
            leaving = self.block(function.node.body, scope)
            result = leaving and leaving.value
        self.line = line
        return result

    def _arguments(self, function: Function, args: tuple[Any, ...], kwargs: dict[str, Any]) -> dict[str, Any]:
        signature, title = function.node.args, function.owner.name if function.owner else function.name
        positional = [each.arg for each in (*signature.posonlyargs, *signature.args)]
        named = {*positional, *(each.arg for each in signature.kwonlyargs)}
        self.tick(len(named) + len(kwargs))
        values = dict(zip(positional, args, strict=False))
        spare = {name: value for name, value in kwargs.items() if name not in named}
        faults = [
            *(["too many arguments"] if len(args) > len(positional) and not signature.vararg else []),
            *(f"unknown argument '{name}'" for name in spare if not signature.kwarg),
            *(f"'{name}' is given twice" for name in kwargs if name in values),
            *(f"missing argument '{name}'" for name in required(function, len(args)) if name not in kwargs),
        ]
        if faults:
            raise InputError(f"Line {self.line}, {title}: {faults[0]}.")
        if signature.vararg:
            values[signature.vararg.arg] = args[len(positional) :]
        if signature.kwarg:
            values[signature.kwarg.arg] = spare
        return function.defaults | {name: value for name, value in kwargs.items() if name in named} | values


def required(function: Function, given: int) -> list[str]:
    """The arguments that still need a value, after so many positional ones."""
    signature = function.node.args
    left = [*[*signature.posonlyargs, *signature.args][given:], *signature.kwonlyargs]
    return [each.arg for each in left if each.arg not in function.defaults]


def _declared(scope: Scope, name: str, is_global: bool) -> Scope:
    outer = scope
    while outer.parent and (is_global or outer is scope or name not in outer.names):
        outer = outer.parent
    return outer


def _is_remark(statement: ast.stmt) -> bool:
    """Whether it only checks, prints or sets weights, so that it does not matter whether it runs."""
    match statement:
        case ast.Expr(ast.Call(ast.Name("print") | ast.Attribute(attr="warn" | "warning" | "info" | "debug"))):
            return True
        case ast.Expr(ast.Call(ast.Attribute(ast.Name("init") | ast.Attribute(attr="init" | "data")))):
            return True
    return isinstance(statement, ast.Raise | ast.Assert | ast.Pass)
