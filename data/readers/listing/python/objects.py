"""What can be done with a value: call it, index it, loop over it, look up its attributes, and compute with it."""

import ast
import operator
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from types import GeneratorType
from typing import Any

from core.base import InputError
from core.budget import Budget
from core.pause import pause
from data.readers.arithmetic import calculate
from data.readers.listing.python import methods
from data.readers.listing.python.values import (
    Class,
    Decorated,
    Function,
    Instance,
    Native,
    Partial,
    Special,
    Super,
    Unfollowed,
    Unknown,
    describe,
    first_unknown,
    settled,
)

MOST_STEPS = 400_000
STEP_COST = 2500
"""Of one step here, in the budget's steps."""
LONGEST_STRING = 2000
DEEPEST = 40
_ORDERS: dict[type[ast.AST], Callable[[Any, Any], Any]] = {
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.In: lambda item, items: item in items,
    ast.NotIn: lambda item, items: item not in items,
}


class Machine(ABC):
    def __init__(self, budget: Budget) -> None:
        self.budget = budget
        self.line = 1
        self.steps, self.most_steps = 0, MOST_STEPS

    @abstractmethod
    def imported(self, path: str) -> Any:
        """What a dotted name from outside the text stands for."""

    @abstractmethod
    def unknown_result(self, callee: Unknown) -> Unknown: ...

    @abstractmethod
    def call_function(self, function: Function, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any: ...

    def tick(self, steps: int = 1) -> None:
        if self.steps + steps > self.most_steps:
            raise self.refusal("following the text takes too many steps")
        self.steps += steps
        pause()

    def refusal(self, reason: str) -> Unfollowed:
        return Unfollowed(reason, self.line)

    def unknown(self, reason: str) -> Unknown:
        return Unknown(reason, self.line)

    def contents(self, *values: Any) -> Iterator[Any]:
        """Everything inside these values, at a step each. Python's own functions see nothing that has not paid so."""
        waiting = [(value, 0) for value in reversed(values)]
        while waiting:
            value, depth = waiting.pop()
            yield value
            if isinstance(value, str):
                if len(value) > LONGEST_STRING:
                    raise self.refusal("a string is too long")
                self.tick(len(value) // 32)
            elif isinstance(value, list | tuple | dict | range):
                if depth > DEEPEST:
                    raise self.refusal("a list is nested too deeply")
                self.tick(len(value))
                items = [*value, *value.values()] if isinstance(value, dict) else value
                waiting += [(item, depth + 1) for item in reversed(items)]

    def unknown_in(self, *values: Any) -> Unknown | None:
        return first_unknown(self.contents(*values))

    def call(self, callee: Any, /, *args: Any, **kwargs: Any) -> Any:
        self.tick(2)
        match callee:
            case Native():
                return callee.function(self, *args, **kwargs)
            case Partial():
                self.tick(len(callee.args) + len(callee.kwargs))
                return self.call(callee.function, *callee.args, *args, **(callee.kwargs | kwargs))
            case Function():
                return self.call_function(callee, args, kwargs)
            case Class():
                instance = Instance(callee, self.line)
                if callee.has("__init__"):
                    self.call(callee.find("__init__"), instance, *args, **kwargs)
                return instance
            case Instance() if callee.cls.has("__call__"):
                return self.call(callee.cls.find("__call__"), callee, *args, **kwargs)
            case Unknown():
                result = self.unknown_result(callee)
                if any(isinstance(value, Special) and value.traced for value in self.contents(args, kwargs)):
                    raise result.error
                return result
        hint = "; is there a stray comma where it was made?" if isinstance(callee, tuple) else "."
        raise InputError(f"Line {self.line}: {describe(callee)} cannot be called{hint}")

    def attribute(self, value: Any, name: str) -> Any:
        match value:
            case Unknown():
                return self.imported(f"{value.path}.{name}"[-200:]) if value.path else value
            case Special():
                return value.attribute(self, name)
            case Instance() if name in value.children:
                return value.children[name]
            case Instance() if name in value.attributes:
                return value.attributes[name]
            case Instance() if name == "__class__":
                return value.cls
            case Class() | Function() | Native() if name == "__name__":
                return value.name
            case Partial() if name in ("func", "keywords"):
                return value.function if name == "func" else value.kwargs
            case Instance():
                return self._member(value.cls, name, value)
            case Super():
                return self._member(value.instance.cls, name, value.instance, value.after)
            case Class():
                return self._member(value, name, None)
        return methods.find(self, value, name)

    def _member(self, cls: Class, name: str, instance: Instance | None, after: Class | None = None) -> Any:
        self.tick(len(cls.lineage) // 4)
        try:
            member = cls.find(name, after)
        except KeyError:
            return self.unknown(f"cannot read `{name}`, which {cls.name} does not define")
        match member:
            case Decorated("classmethod", function):
                return Partial(function, (cls,))
            case Decorated("property", function) if instance:
                return self.call(function, instance)
            case Decorated(_, function):
                return function
            case Function() | Native() if instance:
                return Partial(member, (instance,))
        return member

    def set_attribute(self, target: Any, name: str, value: Any) -> None:
        match target:
            case Instance() if target.cls.has("__setattr__"):
                self.call(target.cls.find("__setattr__"), target, name, value)
            case Instance():
                target.attributes[name] = value
            case Class() if target.pasted:
                target.members[name] = value
            case Special():
                target.set_attribute(self, name, value)

    def item(self, container: Any, index: Any) -> Any:
        match container:
            case Unknown():
                return container
            case Special():
                return container.item(self, index)
            case Instance():
                return self.call(self.attribute(container, "__getitem__"), index)
        bounds = (index.start, index.stop, index.step) if isinstance(index, slice) else index
        if unknown := self.unknown_in(bounds):
            return unknown
        if not isinstance(container, list | tuple | dict | str | range):
            raise self.refusal(f"{describe(container)} has no items")
        self.tick(len(container) // 16 if isinstance(index, slice) else 0)
        return container[index]

    def set_item(self, container: Any, index: Any, value: Any) -> None:
        match container:
            case Special() if container.traced or (isinstance(value, Special) and value.traced):
                raise self.refusal("cannot follow a change to part of a tensor")
            case Instance():
                self.call(settled(self.attribute(container, "__setitem__")), index, value)
            case list() | dict():
                settled(self.unknown_in(index))
                container[index] = list(self.iterate(value)) if isinstance(index, slice) else value

    def iterate(self, value: Any) -> Iterator[Any]:
        if isinstance(settled(value), Instance):
            value = settled(self.call(self.attribute(value, "__iter__")))
        if not isinstance(value, list | tuple | dict | str | range | GeneratorType):
            raise self.refusal(f"cannot loop over {describe(value)}")
        for each in list(value) if isinstance(value, dict) else value:
            self.tick()
            yield each

    def lazily(self, items: Iterable[Any]) -> Iterator[Any]:
        """A generator. Each costs many steps, since a long chain of them would overflow Python's own stack."""
        self.tick(100)
        return (item for item in items)

    def truth(self, value: Any) -> bool | Unknown:
        match value:
            case Unknown():
                return value
            case Special():
                return self.unknown("cannot follow a condition on a tensor's values")
            case Instance() if value.cls.has("__len__"):
                return self.truth(self.call(self.attribute(value, "__len__")))
        return bool(value)

    def operate(self, op: ast.AST, *operands: Any, in_place: bool = False) -> Any:
        for operand in operands:
            if isinstance(operand, Special):
                return operand.operate(self, op, operands, in_place)
        if unknown := first_unknown(operands):
            return Unknown(unknown.reason, unknown.line)
        match op, *operands:
            case ast.Mod(), str(template), values:
                return methods.percent(self, template, values)
            case ast.Add(), Instance() as container, more if in_place:
                return settled(self.call(self.attribute(container, "__iadd__"), more))
            case ast.Add(), list(items), more if in_place:
                items += self.iterate(list(more) if more is items else more)
                return items
            case ast.Add(), list() | tuple() | str() as first, list() | tuple() | str() as second:
                self.tick((len(first) + len(second)) // 4)
                return operator.add(first, second)
            case (ast.Mult(), list() | tuple() | str() as items, int(times)) | (
                ast.Mult(), int(times), list() | tuple() | str() as items
            ):  # fmt: skip
                self.tick(max(len(items) * times // 4, 0))
                return items * times
        return calculate(op, *operands)

    def compare(self, op: ast.cmpop, left: Any, right: Any) -> bool | Unknown:
        if isinstance(op, ast.Is | ast.IsNot):
            if unknown := first_unknown((left, right)):
                return unknown
            return left is right if isinstance(op, ast.Is) else left is not right
        if isinstance(left, Unknown) and left is right and isinstance(op, ast.Eq | ast.NotEq):
            return isinstance(op, ast.Eq)
        if isinstance(op, ast.In | ast.NotIn) and isinstance(right, Instance | dict | GeneratorType):
            right = list(self.iterate(right))
        if any(isinstance(each, Special) for each in (left, right)):
            return self.unknown("cannot follow a comparison of tensors")
        return self.unknown_in(left, right) or bool(_ORDERS[type(op)](left, right))
