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
from data.readers.listing.python.values import Class, Function, Instance, Partial, Scope, Unfollowed, Unknown, describe
from data.readers.listing.pytorch import library
from data.readers.listing.pytorch.containers import members
from data.readers.listing.pytorch.modules import MODULE, is_module
from data.readers.listing.pytorch.tensors import Value
from data.readers.listing.text import Program
from data.readers.tracing.tensor import Shape

SIDE_STEPS = 10_000
"""For a statement that makes no layers, such as a training loop."""
CHORES = {"torch", "np", "numpy", "random", "plt", "warnings", "summary", "display"}


@dataclass(frozen=True)
class Made:
    """A module, or a list of them, that the top level made."""

    value: Any
    line: int
    by_text: bool
    """Whether it came from one of the text's own classes or functions."""


@dataclass(frozen=True)
class Item:
    """A module that stands on a line of its own, as in a listing."""

    module: Instance
    statement: ast.stmt
    new: bool
    label: str | None


class Script(Interpreter):
    foreign_base = MODULE

    def __init__(self, program: Program, budget: Budget) -> None:
        super().__init__(budget)
        self.program, self.scope = program, Scope()
        self.made: list[Made] = []
        self.items: list[Item] = []
        self.examples: dict[Instance, Shape] = {}
        """What the text feeds a module, such as `torch.randn(1, 3, 32, 32)`."""
        self.doubts: list[tuple[ast.stmt, InputError]] = []
        """Each with the top-level statement that it arose in."""
        self.strays: list[Unknown] = []
        """Results that are not known, and that could be layers of a listing."""
        self.named_unknowns: list[Unknown] = []
        self.at_top = False
        """Whether this is the top level, or a plain function that was called from it."""
        self._top_statement: ast.stmt = ast.Pass()
        self._walks: dict[ast.AST, list[ast.AST]] = {}

    def run(self) -> None:
        self.at_top = True
        for statement in self.program.statements:
            self._top_statement = statement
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
        if isinstance(statement, ast.FunctionDef | ast.ClassDef):
            makes_layers = isinstance(statement, ast.ClassDef) and statement.name in self.makers
        else:
            makes_layers = any(_name_in(node) in self.makers for node in self._walk(statement))
        allowed = self.most_steps
        self.most_steps = allowed if makes_layers else min(allowed, self.steps + SIDE_STEPS)
        try:
            if isinstance(statement, ast.Expr) and scope is self.scope:
                self._stand_alone(statement)
                return None
            return super().execute(statement, scope)
        except InputError as error:
            self.most_steps = allowed
            leaves = any(map(_leaves, self._walk(statement))) and not isinstance(statement, ast.For | ast.While)
            if (leaves and statement is not self._top_statement) or (makes_layers and isinstance(statement, ast.Expr)):
                raise
            self._pass_over(statement, scope, error)
            if makes_layers:
                self.doubts.append((self._top_statement, error))
            return None
        finally:
            self.most_steps = allowed

    def apply(self, callee: Any, args: list[Any], kwargs: dict[str, Any]) -> Any:
        if not self.at_top:
            return super().apply(callee, args, kwargs)
        if is_module(callee):
            if args and isinstance(args[0], Value):
                self.examples.setdefault(callee, args[0].tensor.shape)
            return self.unknown("cannot follow a layer that is applied outside `forward`")
        line, self.at_top = self.line, isinstance(callee, Function)
        try:
            result = super().apply(callee, args, kwargs)
        finally:
            self.at_top = True
        if isinstance(callee, Partial):
            callee = callee.function
        if is_module(result) and isinstance(callee, Class | Function):
            self.made.append(Made(result, line, isinstance(callee, Function) or callee.pasted))
        return result

    def assign(self, target: ast.expr, value: Any, scope: Scope) -> None:
        super().assign(target, value, scope)
        if not self.at_top or not isinstance(target, ast.Name | ast.Attribute):
            return
        if isinstance(value, Unknown) and not value.path:
            self.named_unknowns.append(value)
        if isinstance(value, list | tuple | dict) and scope is self.scope:
            self.made.append(Made(value, target.lineno, by_text=False))
        if isinstance(target, ast.Attribute) and is_module(value):
            owner = self.evaluate(target.value, scope)
            if isinstance(owner, Unknown) and owner.path != "self":  # one layer of a model from elsewhere
                self.doubts.append((self._top_statement, owner.error))

    def _stand_alone(self, statement: ast.Expr) -> None:
        before = len(self.made)
        result = None if _is_text(statement) else self.evaluate(statement.value, self.scope)
        values = list(self.contents(result))
        labels = {module: label for label, module in members([result], self) if is_module(module)}
        new = {made.value for made in self.made[before:] if isinstance(made.value, Instance)}
        is_call = isinstance(statement.value, ast.Call)
        is_written_out = isinstance(statement.value, ast.Constant) or any(map(is_module, values))
        for value in values:
            if is_module(value):
                if value in new or not is_call:  # `model.eval()` adds nothing
                    self.items.append(Item(value, statement, value in new, labels.get(value)))
            elif isinstance(value, Unknown):
                if value.kind or not _is_chore(statement.value):
                    self.strays.append(value)
            elif isinstance(value, Class) or (isinstance(value, int | float) and is_written_out):
                self.strays.append(self.unknown(f"expected a layer, such as ReLU(), but found {describe(value)}"))

    def _pass_over(self, statement: ast.stmt, scope: Scope, error: InputError) -> None:
        cause = error.fault if isinstance(error, Unfollowed) else str(error)
        unknown = Unknown(f"cannot follow this statement ({cause[:200].rstrip('.')})", statement.lineno)
        self.at_top = False
        try:
            pass_over(self, self._walk(statement), scope, unknown)
        finally:
            self.at_top = True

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
        return {
            each.name: {name for node in self._walk(each) if (name := _name_in(node))} - {each.name} for each in found
        }

    @cached_property
    def makers(self) -> set[str]:
        """The names that make layers: PyTorch's, and the text's own that mention those."""
        makers = new = set(library.CLASSES) - {"Module"}
        while new:
            self.tick(len(self.definitions) // 4)
            new = {name for name, used in self.definitions.items() if name not in makers and not used.isdisjoint(new)}
            makers = makers | new
        return makers | {name for name, used in self.definitions.items() if "Module" in used}


def _name_in(node: ast.AST) -> str | None:
    return node.id if isinstance(node, ast.Name) else node.attr if isinstance(node, ast.Attribute) else None


def _leaves(node: ast.AST) -> bool:
    return isinstance(node, ast.Break | ast.Continue) or (isinstance(node, ast.Return) and node.value is not None)


def _is_text(statement: ast.Expr) -> bool:
    return isinstance(statement.value, ast.Constant) and isinstance(statement.value.value, str)


def _is_chore(node: ast.expr) -> bool:
    """Whether it is a call such as `torch.manual_seed(0)`, which is plainly no layer."""
    names = {_name_in(each) for each in ast.walk(node.func)} if isinstance(node, ast.Call) else set()
    return not names.isdisjoint(CHORES) and "nn" not in names
