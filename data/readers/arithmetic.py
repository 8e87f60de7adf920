"""Python's operators on numbers, for listings and for kernels. Nothing here can grow without bound."""

import ast
import operator
from collections.abc import Callable
from typing import Any

import numpy as np

LARGEST = 2**63
OPERATORS: dict[type[ast.AST], Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: operator.pow,
    ast.LShift: operator.lshift,
    ast.RShift: operator.rshift,
    ast.BitAnd: operator.and_,
    ast.BitOr: operator.or_,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
}


def calculate(op: ast.AST, *operands: Any) -> Any:
    """Apply an operator to numbers or arrays. Raises `ArithmeticError` or `TypeError`, in words fit for a user.

    >>> calculate(ast.Pow(), 2, 5)
    32
    """
    if type(op) not in OPERATORS or not all(isinstance(x, int | float | np.ndarray) for x in operands):
        raise TypeError("this operator does not work on these values")
    exponent = operands[-1] if isinstance(op, ast.Pow | ast.LShift) else 0
    if isinstance(exponent, int) and exponent > 64 and operands[0] not in (-1, 0, 1):
        raise OverflowError("a number is too large")
    if isinstance(op, ast.Div | ast.FloorDiv | ast.Mod) and not np.all(operands[1]):
        raise ZeroDivisionError("division by zero")
    result = OPERATORS[type(op)](*operands)
    if isinstance(result, complex):
        raise ArithmeticError("a negative number has no real root")
    if isinstance(result, int) and abs(result) > LARGEST:
        raise OverflowError("a number is too large")
    return result
