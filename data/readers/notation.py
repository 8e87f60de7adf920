"""How NumPy, PyTorch and LaTeX write a table, and the arithmetic around it, as in `np.array([...]) / 16`."""

import ast
import re
from typing import Any

import numpy as np

from core.base import Floats, InputError
from data.readers.arithmetic import calculate
from data.readers.syntax import syntax_tree

MAX_VALUE = 1e12
LONGEST = 2000
DECIMAL = r"[+-]?(?:\d++\.?\d*+|\.\d++)(?:[eE][+-]?\d++)?"
_TABLE = "THE_TABLE"
_ARRAYS = (
    "array",
    "asarray",
    "matrix",
    "tensor",
    "Tensor",
    "FloatTensor",
    "float32",
    "float64",
    "Parameter",
    "constant",
)
_SAME_NUMBERS = ("float", "double", "to", "cuda", "astype", "unsqueeze", "squeeze")
_LATEX = {
    r"\\left\s*[\[(]|\\right\s*[\])]|\\[\[\]()]|\$|\\[,;:! ]|\\hline|\\(?:begin|end)\{equation\*?\}": "",
    r"\\begin\{(?:[bBp]?matrix\*?|array\}\{[lcr| ]*+)\}": "[",
    r"\\end\{(?:[bBp]?matrix\*?|array)\}": "]",
    r"\\[dt]?frac\{([^{}]{1,40})\}\{([^{}]{1,40})\}": r"\1/\2",
    r"\\cdot\b|\\times\b": "*",
    r"^[^=\[]{0,40}=": "",
    r"\s+": " ",
    "\0": ";",
    "&": ",",
}


def from_latex(text: str) -> str:
    r"""
    >>> from_latex(r"K = \frac{1}{2} \begin{bmatrix} 1 & 2 \\ 3 & 4 \end{bmatrix}")
    ' 1/2 [ 1 , 2 ; 3 , 4 ]'
    """
    text = text.replace("\\\\", "\0")
    for pattern, plain in _LATEX.items():
        text = re.sub(pattern, plain, text)
    return text


def is_numpys_row(body: str) -> bool:
    """Whether the lines in one pair of brackets are exactly what NumPy makes of one long row, and so not MATLAB's."""
    cells, lines = body[1:-1].split(None, 1000), [line.rstrip() for line in body.split("\n")]
    if len(lines) < 2 or not all(re.fullmatch(DECIMAL, cell) for cell in cells):
        return False
    row = np.array(cells, float)
    printed = str(row if "." in body else row.clip(-MAX_VALUE, MAX_VALUE).astype(np.int64))
    if lines != [line.rstrip() for line in printed.split("\n")]:
        return False
    if len(cells) % len(lines[0].strip("[").split()) == 0:
        raise InputError("This is ambiguous: one long row, or several? End each row with ; or use [[...], [...]].")
    return True


def worked_out(before: str, table: Floats | None, after: str) -> Floats:
    """The value of an expression, given as the text on each side of its table."""
    before = re.sub(r"^(?:\s*+(?:Parameter containing:|(?:import|from) .*+|[\w.]++\s*+=))*+", "", before).strip()
    after = re.sub(r",\s*+grad_fn=<\w*+>", "", after).rstrip(" \t\n;,")
    written = f"{before} […] {after}" if table is not None else before
    if table is not None and re.search(r"[\d)]$", before):  # 1/16 [1 2 1], as on paper
        before += "*"
    source = f"{before} {_TABLE} {after}" if table is not None else before
    try:
        if len(source) > LONGEST:
            raise SyntaxError
        match syntax_tree(f"({source.replace('.*', '*').replace('×', '*').replace('·', '*')}\n)").body:
            case [ast.Expr(expression)]:
                with np.errstate(all="ignore"):
                    result = _value(expression, table)
                if isinstance(result, np.ndarray) and result.size:
                    if not (abs(result) <= MAX_VALUE).all():
                        raise OverflowError(f"a result is too large; the limit is {MAX_VALUE:g}")
                    return result
        raise SyntaxError
    except InputError:
        raise
    except SyntaxError, TypeError, ValueError, RecursionError:
        raise InputError(
            f"Cannot work out {written.strip()[:60]!r}. Give the numbers, times or over a number."
        ) from None
    except ArithmeticError as error:
        raise InputError(f"Cannot work out {written.strip()[:60]!r}: {error}.") from None


def _value(node: ast.expr, table: Floats | None) -> Any:
    match node:
        case ast.Name(name) if name == _TABLE:
            return table
        case ast.Constant(int() | float() as number):
            return number
        case ast.UnaryOp(op, operand):
            return calculate(op, _value(operand, table))
        case ast.BinOp(ast.Name(name), ast.Mult(), ast.Constant(int())) if name == _TABLE:
            raise InputError(
                "This is ambiguous: Python repeats a list, and MATLAB scales it. Write np.array([...]) * n."
            )
        case ast.BinOp(left, ast.Mult() | ast.Div() | ast.Add() | ast.Sub() | ast.Pow() as op, right):
            return calculate(op, _value(left, table), _value(right, table))
        case ast.Call(ast.Name(name) | ast.Attribute(attr=name), [inner, *_]) if name in _ARRAYS:
            return _value(inner, table)
        case ast.Call(ast.Attribute(inner, name)) if name in _SAME_NUMBERS:
            return _value(inner, table)
        case ast.Call(ast.Attribute(inner, "view" | "reshape"), lengths):
            return np.reshape(_value(inner, table), _shape(lengths))
        case ast.Call(ast.Name("ones") | ast.Attribute(attr="ones"), lengths) if table is None:
            return np.ones(_shape(lengths))
    raise SyntaxError


def _shape(nodes: list[ast.expr]) -> list[int]:
    """Of one channel: `(3, 3)` or `1, 1, 3, 3`."""
    lengths = [
        _value(node, None)
        for node in (nodes[0].elts if nodes and isinstance(nodes[0], ast.Tuple | ast.List) else nodes)
    ]
    if len(lengths) < 2 or any(n != 1 for n in lengths[:-2]) or max(lengths) > 256:
        raise SyntaxError
    return lengths[-2:]
