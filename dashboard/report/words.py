"""Numbers in sentences."""

import math
from collections.abc import Sequence

from core.base import Pair


def steady(value: float) -> float:
    """Without the last bits, which depend on the order of a sum, and so on the machine.

    >>> steady(0.9499999999999998)
    0.95
    """
    return float(f"{value:.12g}")


def number(value: float, digits: int = 6) -> str:
    """
    >>> number(-0.5), number(4.0)
    ('−0.5', '4')
    """
    return f"{steady(value) + 0.0:.{digits}g}".replace("-", "−")


def ratio(value: float) -> str:
    """A relative change. Only an exact zero prints as 0."""
    return "undefined" if math.isnan(value) else f"{steady(value):.2f}" if value >= 0.1 else number(value, 2)


def count(n: int, noun: str) -> str:
    return f"{n:,} {noun}{'' if n == 1 else 's'}"


def class_name(names: Sequence[str], index: int) -> str:
    return names[index] if 0 <= index < len(names) else f"class {index}"


def extent(size: Pair) -> str:
    return f"{size[0]}×{size[1]}"


def per_axis(values: Sequence[object]) -> str:
    """
    >>> per_axis((3, 3)), per_axis((1, 7))
    ('3', '1×7')
    """
    return "×".join(map(str, dict.fromkeys(values)))


def direction(by: Pair, unit: str = "px") -> str:
    """
    >>> direction((-2, 1))
    '1 px right and 2 px up'
    """
    down, right = by
    steps = ((right, "right", "left"), (down, "down", "up"))
    moves = [" ".join(filter(None, (str(abs(d)), unit, on if d > 0 else back))) for d, on, back in steps if d]
    return " and ".join(moves) or f"0 {unit}".strip()
