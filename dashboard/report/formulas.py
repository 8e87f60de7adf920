"""The formulas for an output's size and for r, with a layer's numbers filled in."""

from collections.abc import Sequence
from itertools import pairwise

from core.axes import Transposed, Window
from core.geometry import Stage
from dashboard.frame.markup import Tree, el

Sliding = Window | Transposed


def size_formula(axis: Sliding, n: int) -> Tree:
    """In symbols, then in numbers. Dilation and output padding are left out where they do nothing."""
    k, s, d, p = axis.size, axis.stride, axis.dilation, axis.before
    if isinstance(axis, Window):
        if d == 1:
            symbols, numbers = _stops("n + 2 p − k", "s"), _stops(f"{n} + 2 × {p} − {k}", str(s))
        else:
            symbols = _stops("n + 2 p − d ( k − 1 ) − 1", "s")
            numbers = _stops(f"{n} + 2 × {p} − {d} × {k - 1} − 1", str(s))
    else:
        span, filled = ("k", str(k)) if d == 1 else ("d ( k − 1 ) + 1", f"{d} × {k - 1} + 1")
        extra = axis.before - axis.after
        symbols = _row(f"( n − 1 ) s + {span} − 2 p" + (" + o" if extra else ""))
        numbers = _row(f"{n - 1} × {s} + {filled} − 2 × {p}" + (f" + {extra}" if extra else ""))
    result = el("math", _row("="), numbers, _row(f"= {axis.length(n)}"), displaystyle="true")
    return el("p.formula", el("math", symbols, displaystyle="true"), result)


def _row(terms: str) -> Tree:
    def term(text: str) -> Tree:
        if text.isalnum():
            return el("mn" if text.isdigit() else "mi", text)
        return el("mo", text, stretchy="false", **({} if text in "()" else {"form": "infix"}))

    return el("mrow", *map(term, terms.split()))


def _stops(room: str, stride: str) -> Tree:
    return el("mrow", el("mrow", el("mo", "⌊"), el("mfrac", _row(room), _row(stride)), el("mo", "⌋")), _row("+ 1"))


def size_in_words(axis: Sliding, n: int) -> str:
    """
    >>> print(size_in_words(Window(3, 2, before=1, after=1), 8))
    With padding, a row has 8 + 1 + 1 = 10 cells. The window spans 3, which leaves 7 to move in. That allows 3 steps of 2, so it stops 3 + 1 = 4 times.
    """  # noqa: E501
    if isinstance(axis, Transposed):
        span = axis.dilation * (axis.size - 1) + 1
        whole, cut = (n - 1) * axis.stride + span, axis.before + axis.after
        return (
            f"The {n} stamps of a row start {axis.stride} apart and each spans {span}, "
            f"so they cover {n - 1} × {axis.stride} + {span} = {whole} cells."
        ) + (f" Trimming the ends leaves {axis.length(n)}." if cut else "")
    padded, steps = n + axis.before + axis.after, axis.length(n) - 1
    row = f"With padding, a row has {n} + {axis.before} + {axis.after} = {padded}" if padded > n else f"A row has {n}"
    return (
        f"{row} cells. The window spans {axis.span}, which leaves {padded - axis.span} to move in. "
        f"That allows {steps} step{'' if steps == 1 else 's'} of {axis.stride}, so it stops {steps} + 1 = {steps + 1} "
        f"time{'s' if steps else ''}."
    )


def r_as_a_sum(stages: Sequence[Stage]) -> str:
    """For a chain: one pixel, and what each layer adds."""
    gains = [str(above.r[1] - below.r[1]) for below, above in pairwise(stages)]
    return f"{' + '.join(['1', *gains])} = {stages[-1].r[1]}"
