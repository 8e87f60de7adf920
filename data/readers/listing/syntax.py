"""Pasted PyTorch text, as a tree of calls. It is parsed, never evaluated."""

import ast
import operator
import re
import warnings
from dataclasses import dataclass
from typing import Any

from core.base import InputError

MAX_CHARACTERS = 200_000
MAX_NUMBER = 2**31

_PIECES = re.compile(
    r"""(?P<text>"[^"\n]*"|'[^'\n]*')
      | (?P<noise>\#.*|^[ \t]*(?:```.*|import[ ].*|from[ ].*|print\(\w+\)[ \t]*$|>>>|\.\.\.(?=[ ]))|\\$)
      | \((?P<label>[\w.-]{1,80})\):
      | (?<![\w.])(?P<target>[\w.]+)[ \t]*=(?=[ \t]*(?:\[|[\w.]*[A-Z]\w*[ \t]*\())
      | (?P<word>[\w.]+) | (?P<mark>\S)""",
    re.MULTILINE | re.VERBOSE,
)
_TYPOGRAPHY = str.maketrans("“”‘’−\u00a0\r\f\v", "\"\"''- \n  ", "\ufeff\u200b")
_WORDS = {"same", "valid", "zeros", "reflect", "replicate", "circular", "nearest", "linear", "bilinear", "bicubic"}
"""A printed module leaves the quotes off these."""
_ARITHMETIC = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
}


@dataclass(frozen=True)
class Call:
    """`Conv2d(3, 64, 7)`. Arguments are plain values, tuples and further calls."""

    kind: str
    args: tuple[Any, ...]
    kwargs: dict[str, Any]
    line: int
    label: str | None = None
    """The name that a printed module gives it."""


def parse(text: str) -> tuple[Any, ...]:
    """The items of a listing.

    >>> [call.kind for call in parse("nn.Conv2d(1, 1, 3); ReLU()  # first stage")]
    ['Conv2d', 'ReLU']
    """
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"The listing has {len(text):,} characters; the limit is {MAX_CHARACTERS:,}.")
    source, labels = _as_python(text.replace("\r\n", "\n").translate(_TYPOGRAPHY))
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(f"[{source}\n]", mode="eval")
        if not isinstance(tree.body, ast.List):
            raise InputError("The listing's brackets do not match.")
        return tuple(_value(item, labels) for item in tree.body.elts)
    except SyntaxError as error:
        line = min(error.lineno or 1, source.rstrip().count("\n") + 1)
        if opened := re.match(r"closing .* '\]' does not match .* '(.)'(?: on line (\d+))?", error.msg):
            raise InputError(f"Line {opened[2] or line}: a '{opened[1]}' is never closed.") from None
        cause = "a ')' has no '(' before it" if error.msg.startswith("closing") else error.msg
        raise InputError(f"Line {line}: {cause.rstrip('.?')}.") from None
    except (RecursionError, MemoryError):
        raise InputError("The listing is nested too deeply.") from None
    except InputError:
        raise
    except ValueError:
        raise InputError("The listing holds characters that are not text.") from None


def _as_python(text: str) -> tuple[str, dict[int, str]]:
    """Make the text the inside of a Python list, line for line, and collect the printed names by line."""
    labels: dict[int, str] = {}
    previous, depth, line, seen = ",", 0, 1, 0

    def rewrite(piece: re.Match[str]) -> str:
        nonlocal previous, depth, line, seen
        line, seen = line + text.count("\n", seen, piece.start()), piece.start()
        if piece["label"]:
            labels[line] = piece["label"]
        if piece["noise"] or piece["label"] or (piece["target"] and not depth):
            return ""
        token = "," if piece[0] == ";" else piece[0]
        if token == previous == ",":
            return ""
        depth += (token in "([") - (token in ")]")
        separator = "," if previous in ")]" and (piece["word"] or piece["target"]) else ""
        previous = token
        return separator + token

    return _PIECES.sub(rewrite, text), labels


def _value(node: ast.expr, labels: dict[int, str]) -> Any:
    match node:
        case ast.Call(ast.Name(kind) | ast.Attribute(attr=kind), args, keywords):
            kwargs = {keyword.arg or "**": _value(keyword.value, labels) for keyword in keywords}
            if len(kwargs) < len(keywords):
                raise InputError(f"Line {node.lineno}, {kind}: an argument is given twice.")
            return Call(kind, tuple(_value(arg, labels) for arg in args), kwargs, node.lineno, labels.get(node.lineno))
        case ast.Tuple(items) | ast.List(items):
            return tuple(_value(item, labels) for item in items)
        case ast.Constant(str() | None as constant):
            return constant
        case ast.Name(word) if word in _WORDS:
            return word
        case ast.Starred(ast.List() as items):
            return _value(items, labels)
    return _number(node)


def _number(node: ast.expr) -> float:
    value: float
    match node:
        case ast.Constant(int() | float() as constant):
            value = constant
        case ast.UnaryOp(ast.USub(), operand):
            value = -_number(operand)
        case ast.BinOp(left, ast.Pow(), right) if (base := _number(left)) > 0 and 0 <= (power := _number(right)) < 32:
            value = base**power
        case ast.BinOp(left, op, right) if type(op) in _ARITHMETIC:
            try:
                value = _ARITHMETIC[type(op)](_number(left), _number(right))
            except ZeroDivisionError:
                raise InputError(f"Line {node.lineno}: division by zero.") from None
        case _:
            raise InputError(
                f"Line {node.lineno}: cannot read `{ast.unparse(node)[:40]}`. A listing holds layers, "
                "such as ReLU(), with plain numbers: no variables or loops."
            )
    if abs(value) > MAX_NUMBER:
        raise InputError(f"Line {node.lineno}: a number is too large.")
    return value
