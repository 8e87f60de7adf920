"""What is known of a tensor: its shape, and either its value or where a map's rows and columns lie in it."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from numpy.typing import NDArray

from core.base import InputError

Shape = tuple[int, ...]
MAX_RANK = 16
OPEN = 2**64 * 3**6 * 5**4 * 7**2
"""Stands in for a count that the source leaves open: far above any real one, and easy to divide."""


def known(count: int) -> int | None:
    """The count, unless it was worked out from `OPEN`."""
    return count if count < 2**52 else None


class Refusal(Exception):
    """An operation cannot be followed exactly. The message says why, and the caller names the operation."""


class Place(NamedTuple):
    """Where a map's rows, or its columns, lie in a tensor."""

    axis: int
    run: int = 1
    """How many neighbours along `axis` belong to one row or column: more than 1 after axes were merged."""


@dataclass(frozen=True, eq=False)
class Tensor:
    shape: Shape
    dtype: int = 0
    """As ONNX numbers the types."""
    value: NDArray[Any] | None = None
    """Held only for small constants."""
    node: int | None = None
    """The node whose map this holds; None if it does not depend on the picture."""
    places: tuple[Place | None, ...] = (None, None)
    """Of rows and of columns. A side of length 1 may have none."""
    mixed: bool = False
    """Whether channels may have different fields, as after a concatenation. A node knows only their union."""
    copies: int = 1
    """How many times repetition has multiplied the entries since the node."""

    def __post_init__(self) -> None:
        if len(self.shape) > MAX_RANK or min(self.shape, default=0) < 0:
            raise InputError(f"The model has a tensor with a negative length or more than {MAX_RANK} axes.")

    @property
    def spatial(self) -> list[int]:
        return [place.axis for place in self.places if place]

    def axis(self, index: int) -> int:
        """An axis counted from the front."""
        return range(len(self.shape))[index]

    def require_alike_channels(self) -> None:
        if self.mixed:
            raise Refusal("it separates concatenated channels, whose fields may differ")
