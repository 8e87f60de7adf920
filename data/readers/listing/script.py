"""The top level of a pasted file, which also loads data, trains and plots.

A statement there that cannot be followed is passed over. If it might have made layers, the text is in doubt.
"""

import ast
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from core.base import InputError
from core.budget import Budget
from data.readers.listing.passing import pass_over
from data.readers.listing.python.statements import Exit, Interpreter
from data.readers.listing.python.values import (
    Class,
    Function,
    Instance,
    Partial,
    Scope,
    Unfollowed,
    Unknown,
    describe,
    name_in,
)
from data.readers.listing.pytorch import library
from data.readers.listing.pytorch.containers import members
from data.readers.listing.pytorch.modules import MODULE, is_module
from data.readers.listing.pytorch.tensors import Value
from data.readers.listing.text import Program
from data.readers.tracing.tensor import Shape

SIDE_STEPS = 10_000
"""For a statement that makes no layers, such as a training loop."""
CHORES = {"torch", "np", "numpy", "random", "plt", "warnings", "summary", "display"}


@dataclass(frozen=True, eq=False)
class Named:
    """A module, or a list of them, that the top level has given a name."""

    name: str
    value: Any
    line: int
    taken: bool = False
    """Whether it was there already, as a part of another."""


@dataclass(frozen=True)
class Doubt:
    """A statement that was passed over, and that mentions layers."""

    line: int
    """Of the top-level statement that it arose in."""
    error: InputError
    builds: bool
    """Whether it might have made a whole model."""


@dataclass(frozen=True)
class Item:
    """A module that stands on a line of its own, as in a listing."""

    module: Instance
    statement: ast.stmt
    new: bool
    by_text: bool
    label: str | None


class Script(Interpreter):
    foreign_base = MODULE

    def __init__(self, program: Program, budget: Budget) -> None:
        super().__init__(budget)
        self.program, self.scope = program, Scope()
        self.named: dict[tuple[Scope, str], Named] = {}
        self.unnamed: list[Named] = []
        """Every module that the top level has made by a call."""
        self.by_text: set[Instance] = set()
        """Those that came from the text's own classes and functions."""
        self.items: list[Item] = []
        self.examples: dict[Instance, Shape] = {}
        """What the text feeds a module, such as `torch.randn(1, 3, 32, 32)`."""
        self.doubts: list[Doubt] = []
        self.strays: list[Unknown] = []
        """Results that are not known, and that could be layers of a listing."""
        self.named_unknowns: list[Unknown] = []
        self.at_top = False
        """Whether this is the top level, or a plain function that was called from it."""
        self._top_line = 1
        self._walks: dict[ast.AST, list[ast.AST]] = {}

    def run(self) -> None:
        self.at_top = True
        for statement in self.program.statements:
            self._top_line = statement.lineno
            if isinstance(statement, ast.Return) and statement.value:  # the last line of a pasted function
                statement = ast.copy_location(ast.Expr(statement.value), statement)
            self.execute(statement, self.scope)
        self.at_top = False

    def imported(self, path: str) -> Any:
        self.tick()
        return library.look_up(path, self.line)

    def unknown_result(self, callee: Unknown) -> Unknown:
        self.tick(80 if (callee.path or "").rpartition(".")[2][:1].isupper() else 2)
        return library.unknown_result(callee, self.line)

    def execute(self, statement: ast.stmt, scope: Scope) -> Exit | None:
        if not self.at_top:
            return super().execute(statement, scope)
        mentioned, allowed = self._mentioned(statement), self.most_steps
        makes_layers, builds = not mentioned.isdisjoint(self.makers), not mentioned.isdisjoint(self.builders)
        self.most_steps = allowed if makes_layers else min(allowed, self.steps + SIDE_STEPS)
        try:
            return super().execute(statement, scope)
        except InputError as error:
            self.most_steps = allowed
            leaves = any(map(_leaves, self._walk(statement))) and not isinstance(statement, ast.For | ast.While)
            is_item = isinstance(statement, ast.Expr) and (builds or not mentioned.isdisjoint(library.CLASSES))
            if is_item or (leaves and statement not in self.program.statements):
                raise
            self._pass_over(statement, scope, error)
            if makes_layers:
                self.doubts.append(Doubt(self._top_line, error, builds))
            return None
        finally:
            self.most_steps = allowed

    def perform(self, statement: ast.stmt, scope: Scope) -> Exit | None:
        match statement:
            case ast.Expr() if self.at_top and scope is self.scope:
                self._stand_alone(statement)
            case ast.Assign(targets, source) if self.at_top:
                self._name(targets, source, scope)
            case ast.AnnAssign(target, _, ast.expr() as source) if self.at_top:
                self._name([target], source, scope)
            case _:
                return super().perform(statement, scope)
        return None

    def apply(self, callee: Any, args: list[Any], kwargs: dict[str, Any]) -> Any:
        if not self.at_top:
            return super().apply(callee, args, kwargs)
        if is_module(callee):
            if args and isinstance(args[0], Value):
                self.examples.setdefault(callee, args[0].tensor.shape)
            return self.unknown("cannot follow a layer that is applied outside `forward`")
        line, named_before = self.line, len(self.named)
        self.at_top = isinstance(callee, Function)
        try:
            result = super().apply(callee, args, kwargs)
        finally:
            self.at_top = True
        maker = callee.function if isinstance(callee, Partial) else callee
        results = result if isinstance(result, list | tuple) else [result]
        if isinstance(maker, Function) and any(map(is_module, results)):
            for scope, name in list(self.named)[named_before:]:
                if scope is not self.scope:
                    del self.named[scope, name]  # a function's result speaks for the names inside it
        if is_module(result) and isinstance(maker, Class | Function):
            self.unnamed.append(Named(result.cls.name, result, line))
            if isinstance(maker, Function) or maker.pasted:
                self.by_text.add(result)
        return result

    def _name(self, targets: list[ast.expr], source: ast.expr, scope: Scope) -> None:
        """An assignment, and a record of the modules that it names."""
        value = self.evaluate(source, scope)
        for target in targets:
            self.assign(target, value, scope)
            if isinstance(target, ast.Tuple) and isinstance(value, tuple | list):
                for each, item in zip(target.elts, value, strict=False):
                    self._record(each, source, item, scope)
            else:
                self._record(target, source, value, scope)

    def _record(self, target: ast.expr, source: ast.expr, value: Any, scope: Scope) -> None:
        owner = self.evaluate(target.value, scope) if isinstance(target, ast.Attribute) else None
        if not (isinstance(target, ast.Name) or isinstance(owner, Unknown)):
            return
        key = scope, ast.unparse(target)[:40]
        if isinstance(value, Unknown) and not value.path:
            self.named_unknowns.append(value)
        elif owner and owner.path != "self" and is_module(value):  # one layer of a model from elsewhere
            self.doubts.append(Doubt(self._top_line, owner.error, builds=True))
        elif is_module(value) or (isinstance(value, list | tuple | dict) and scope is self.scope):
            is_slice = isinstance(source, ast.Subscript) and isinstance(source.slice, ast.Slice)
            taken = isinstance(source, ast.Attribute | ast.Subscript) and not is_slice
            replaces = self.named.pop(key, None)
            self.named[key] = Named(key[1], value, target.lineno, taken and not replaces)

    def _stand_alone(self, statement: ast.Expr) -> None:
        before = len(self.unnamed)
        result = None if _is_text(statement) else self.evaluate(statement.value, self.scope)
        values = list(self.contents(result))
        labels = {module: label for label, module in members([result], self) if is_module(module)}
        new = {each.value for each in self.unnamed[before:]}
        is_call = isinstance(statement.value, ast.Call)
        is_written_out = isinstance(statement.value, ast.Constant) or any(map(is_module, values))
        for value in values:
            if is_module(value):
                if value in new or not is_call:  # `model.eval()` adds nothing
                    self.items.append(Item(value, statement, value in new, value in self.by_text, labels.get(value)))
            elif isinstance(value, Unknown):
                if value.kind or not _is_chore(statement.value):
                    self.strays.append(value)
            elif isinstance(value, Class) or (isinstance(value, int | float) and is_written_out):
                self.strays.append(self.unknown(f"expected a layer, such as ReLU(), but found {describe(value)}"))

    def _pass_over(self, statement: ast.stmt, scope: Scope, error: InputError) -> None:
        if isinstance(error, Unfollowed):
            unknown = Unknown(error.reason, error.line)
        else:
            unknown = Unknown(f"cannot follow this statement ({str(error)[:200].rstrip('.')})", statement.lineno)
        self.at_top = False
        try:
            pass_over(self, self._walk(statement), scope, unknown)
        finally:
            self.at_top = True

    def _mentioned(self, statement: ast.stmt) -> set[str]:
        """The names that running it looks up."""
        if isinstance(statement, ast.ClassDef):
            return {statement.name}
        if isinstance(statement, ast.FunctionDef):
            return set()
        return self._names_in(statement)

    def _names_in(self, statement: ast.stmt) -> set[str]:
        return {name for node in self._walk(statement) if (name := name_in(node))}

    def _walk(self, node: ast.AST) -> list[ast.AST]:
        if node not in self._walks:
            self._walks[node] = list(ast.walk(node))
            self.tick(len(self._walks[node]) // 3)
        self.tick(len(self._walks[node]) // 16)
        return self._walks[node]

    @cached_property
    def definitions(self) -> dict[str, set[str]]:
        """The text's own classes and functions, in order, each with the names that it mentions."""
        found = (each for each in self.program.statements if isinstance(each, ast.FunctionDef | ast.ClassDef))
        return {each.name: self._names_in(each) - {each.name} for each in found}

    @cached_property
    def makers(self) -> set[str]:
        """The names that make layers: PyTorch's, and the text's own that lead to those."""
        return self._leading_to(set(library.CLASSES) - {"Module"}) | self.builders

    @cached_property
    def builders(self) -> set[str]:
        """Those of them that can make a whole model."""
        classes = {each.name for each in self.program.statements if isinstance(each, ast.ClassDef)}
        modules = {name for name in classes if not self.definitions[name].isdisjoint(library.CLASSES)}
        return self._leading_to({"Sequential", *modules})

    def _leading_to(self, names: set[str]) -> set[str]:
        found = new = names
        while new:
            self.tick(len(self.definitions) // 4)
            new = {name for name, used in self.definitions.items() if name not in found and not used.isdisjoint(new)}
            found = found | new
        return found


def _leaves(node: ast.AST) -> bool:
    return isinstance(node, ast.Break | ast.Continue) or (isinstance(node, ast.Return) and node.value is not None)


def _is_text(statement: ast.Expr) -> bool:
    return isinstance(statement.value, ast.Constant) and isinstance(statement.value.value, str)


def _is_chore(node: ast.expr) -> bool:
    """Whether it is a call such as `torch.manual_seed(0)`, which is plainly no layer."""
    names = {name_in(each) for each in ast.walk(node.func)} if isinstance(node, ast.Call) else set()
    return not names.isdisjoint(CHORES) and "nn" not in names
