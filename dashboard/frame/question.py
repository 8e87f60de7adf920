"""A question, with its answer. The browser only compares."""

from collections.abc import Sequence
from dataclasses import dataclass

from dashboard.frame.markup import Settings, Tree
from dashboard.frame.scene import Cell

TOLERANCE = 0.005
"""A typed answer may be rounded to two decimals."""


@dataclass(frozen=True)
class Answer:
    values: Sequence[float]
    """The one number to type, or the cells to click, counted along the rows."""
    remark: str
    """For the right answer, its working. For a wrong one, the mistake that leads to it."""


@dataclass(frozen=True)
class Question:
    prompt: Tree
    settings: Settings
    """Every one."""
    cell: Cell | None
    """The cell that it is about."""
    hidden: Sequence[str]
    """The maps whose values would give it away."""
    hides_sizes: bool
    pane: str | None
    """The map to click in. Without one, the answer is typed."""
    right: Answer
    mistakes: Sequence[Answer]
    blank: Tree
    """For paper: the numbers that it needs, and a grid to mark."""
    solved: Tree
    """For paper: the answer."""
    tolerance: float = TOLERANCE
