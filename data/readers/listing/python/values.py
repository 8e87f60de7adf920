"""What a name in pasted text can stand for, besides Python's numbers, strings, lists, tuples and dicts."""

import ast
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any

from core.base import InputError

if TYPE_CHECKING:
    from data.readers.listing.python.objects import Machine

EXPORT = 'torch.onnx.export(model.eval(), (torch.zeros(1, 3, 224, 224),), "model.onnx")'


class Unfollowed(InputError):
    """The text may be good PyTorch, but it cannot be followed exactly."""

    def __init__(self, reason: str, line: int, kind: str | None = None) -> None:
        where = f"Line {line}, {kind}" if kind else f"Line {line}"
        super().__init__(f"{where}: {reason}{'' if reason.endswith('?') else '.'} To use ONNX instead: {EXPORT}")
        self.reason, self.line = reason, line


@dataclass(frozen=True, eq=False)
class Unknown:
    """Anything that the text does not settle. It spreads to what is made from it, and is a fault only if needed."""

    reason: str
    line: int
    path: str | None = None
    """The dotted name that it was reached by, such as `torch.nn`."""
    kind: str | None = None
    """Set if it was made like a layer, by calling this name."""

    @property
    def error(self) -> Unfollowed:
        return Unfollowed(self.reason, self.line, self.kind)


def settled(value: Any) -> Any:
    """The value, which is needed."""
    if isinstance(value, Unknown):
        raise value.error
    return value


def first_unknown(values: Iterable[Any]) -> Unknown | None:
    """Among the values themselves. `Machine.unknown_in` also looks inside them."""
    return next((value for value in values if isinstance(value, Unknown)), None)


@dataclass(eq=False)
class Scope:
    parent: Scope | None = None
    names: dict[str, Any] = field(default_factory=dict)
    outer: dict[str, Scope] = field(default_factory=dict)
    """Where the names that were declared global or nonlocal live."""
    method: Super | None = None
    """What `super()` gives here."""

    def holder(self, name: str) -> Scope | None:
        scope: Scope | None = self.outer.get(name, self)
        while scope and name not in scope.names:
            scope = scope.parent
        return scope

    def bind(self, name: str, value: Any) -> None:
        self.outer.get(name, self).names[name] = value


@dataclass(eq=False)
class Function:
    name: str
    node: ast.FunctionDef | ast.Lambda
    scope: Scope
    defaults: dict[str, Any]
    owner: Class | None = None

    def mentions(self, *names: str) -> bool:
        return not _names_in(self.node).isdisjoint(names)

    @property
    def returns(self) -> bool:
        """Whether it may give a value."""
        return isinstance(self.node, ast.Lambda) or _returns_a_value(self.node)


@lru_cache(maxsize=256)
def _names_in(function: ast.AST) -> set[str | None]:
    return set(map(name_in, ast.walk(function)))


@lru_cache(maxsize=256)
def _returns_a_value(function: ast.AST) -> bool:
    return any(isinstance(node, ast.Return) and node.value for node in ast.walk(function))


def name_in(node: ast.AST) -> str | None:
    """The name or attribute that a node looks up."""
    match node:
        case ast.Name(id=name) | ast.Attribute(attr=name):
            return name
    return None


@dataclass(frozen=True, eq=False)
class Native:
    """One of our own functions. It gets the machine first."""

    name: str
    function: Callable[..., Any]


@dataclass(frozen=True, eq=False)
class Partial:
    """A function with some of its arguments given, as a bound method is."""

    function: Any
    args: tuple[Any, ...] = ()
    kwargs: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Decorated:
    """A `staticmethod`, `classmethod` or `property`."""

    kind: str
    function: Any


@dataclass(eq=False)
class Class:
    name: str
    bases: tuple[Class, ...] = ()
    members: dict[str, Any] = field(default_factory=dict)
    pasted: bool = False
    fields: tuple[str, ...] = ()
    """The annotated names, for a dataclass."""

    @cached_property
    def lineage(self) -> list[Class]:
        """Itself and its ancestors, each before its own bases."""
        every = [self, *(ancestor for base in self.bases for ancestor in base.lineage)]
        return list(dict.fromkeys(reversed(every)))[::-1]

    def find(self, name: str, after: Class | None = None) -> Any:
        """A member. Raises `KeyError`."""
        start = self.lineage.index(after) + 1 if after else 0
        for ancestor in self.lineage[start:]:
            if name in ancestor.members:
                return ancestor.members[name]
        raise KeyError(name)

    def has(self, name: str) -> bool:
        return any(name in ancestor.members for ancestor in self.lineage)


@dataclass(eq=False)
class Instance:
    cls: Class
    line: int
    attributes: dict[str, Any] = field(default_factory=dict)
    children: dict[str, Any] = field(default_factory=dict)
    """Of a module: the modules in it, in order."""
    given: dict[str, Any] = field(default_factory=dict)
    """The arguments that it was made with."""
    built: Any = None
    """Of one of PyTorch's layers: what it was built as."""
    fault: str | None = None
    """Of a module: why PyTorch would refuse to make it."""
    gains: int = 0
    """Of a layer: the parameters that weight normalisation has added."""


@dataclass(frozen=True, eq=False)
class Super:
    instance: Instance
    after: Class


class Special(ABC):
    """A value that answers for itself, as a tensor does."""

    @property
    @abstractmethod
    def traced(self) -> bool:
        """Whether it depends on the picture, and so must not be lost sight of."""

    @abstractmethod
    def attribute(self, run: Machine, name: str) -> Any: ...

    @abstractmethod
    def set_attribute(self, run: Machine, name: str, value: Any) -> None: ...

    @abstractmethod
    def copy(self) -> Special: ...

    @abstractmethod
    def item(self, run: Machine, index: Any) -> Any: ...

    @abstractmethod
    def operate(self, run: Machine, op: ast.AST, operands: tuple[Any, ...], in_place: bool) -> Any: ...


def describe(value: Any) -> str:
    """For a message. It never looks inside a container, which may be vast."""
    match value:
        case None | bool() | int() | float() | str():
            return f"{value!r:.40}"
        case tuple() | list() if len(value) < 7 and all(isinstance(item, int | float | None) for item in value):
            return repr(tuple(value))
        case Class(name=name) | Function(name=name) | Native(name=name):
            return f"`{name}` without its brackets"
        case Instance():
            return f"a {value.cls.name}"
        case Special():
            return "a tensor"
    return f"a {type(value).__name__.lower()}"
