"""Which inputs each output reads, along one axis.

Every rule here yields the same thing, a table with a row per output and a column per tap.
Values, fields and highlights all come from that table.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from math import ceil, floor
from typing import Literal

import numpy as np

from core.base import Floats, InputError, Ints

Border = Literal["zeros", "reflect", "replicate", "circular"]
NOTHING = -1
"""In a table: this tap lands on padding, or does not exist."""
BATCH = 2**16
"""Entries of a table that are worked on at a time, where the whole of it could fill the memory."""


def batches(units: range, taps: int) -> Iterator[range]:
    count = max(BATCH // taps, 1)
    return (units[start : start + count] for start in range(0, len(units), count))


@dataclass(frozen=True, kw_only=True)
class Axis(ABC):
    border: Border = "zeros"

    @abstractmethod
    def length(self, n: int) -> int:
        """How many outputs `n` inputs give."""

    @abstractmethod
    def step(self, n: int) -> Fraction:
        """How many inputs apart two neighbouring outputs are."""

    @abstractmethod
    def taps(self, n: int) -> int:
        """How many columns the table has."""

    @abstractmethod
    def positions(self, units: Ints, n: int) -> Floats:
        """Where the taps of `units` land on an endless axis; NaN for a tap that a unit lacks."""

    def drifts(self, n: int) -> bool:
        """Whether the taps creep away from where `step` would put them, so that no shift maps them onto each other."""
        return False

    def reads(self, units: Ints, n: int) -> Ints:
        """The rows of the table for some units."""
        at = self.positions(units, n)
        match self.border:
            case "reflect":
                at = n - 1 - abs(at % max(2 * n - 2, 1) - (n - 1))
            case "replicate":
                at = at.clip(0, n - 1)
            case "circular":
                at = at % n
        return np.where((at >= 0) & (at < n), at, NOTHING).astype(np.int32)

    def table(self, n: int) -> Ints:
        """The input that each tap of each output reads.

        >>> Window(3, stride=2, before=1, after=1).table(4).tolist()
        [[-1, 0, 1], [1, 2, 3]]
        """
        if self.length(n) * self.taps(n) > BATCH:
            return self.reads(np.arange(self.length(n)), n)
        return _small_table(self, n)


@lru_cache(maxsize=256)
def _small_table(axis: Axis, n: int) -> Ints:
    table = axis.reads(np.arange(axis.length(n)), n)
    table.flags.writeable = False
    return table


def _require_positive(**values: int) -> None:
    for name, value in values.items():
        if value < 1:
            raise InputError(f"{name} must be at least 1, not {value}")


@dataclass(frozen=True)
class Window(Axis):
    """A sliding window. Negative padding crops."""

    size: int = 1
    stride: int = 1
    dilation: int = 1
    before: int = 0
    after: int = 0
    ceil: bool = False
    """Keep a last window that hangs over the end, unless it starts past the input."""
    same: bool = False
    """Pad for ceil(n / stride) outputs, with the odd cell on the far side, instead of `before` and `after`."""

    def __post_init__(self) -> None:
        _require_positive(kernel_size=self.size, stride=self.stride, dilation=self.dilation)

    @property
    def span(self) -> int:
        return self.dilation * (self.size - 1) + 1

    def padding(self, n: int) -> tuple[int, int]:
        if not self.same:
            return self.before, self.after
        total = max(self.span - 1 - (n - 1) % self.stride, 0)
        return total // 2, total - total // 2

    def length(self, n: int) -> int:
        before, after = self.padding(n)
        room = n + before + after - self.span
        if not self.ceil:
            return room // self.stride + 1
        last = ceil(Fraction(room, self.stride))
        starts_inside = last * self.stride < n + before
        return last + 1 if starts_inside else last

    def step(self, n: int) -> Fraction:
        return Fraction(self.stride)

    def taps(self, n: int) -> int:
        return self.size

    def positions(self, units: Ints, n: int) -> Floats:
        return units[:, None] * float(self.stride) - self.padding(n)[0] + np.arange(self.size) * self.dilation


@dataclass(frozen=True)
class Transposed(Axis):
    """A window run backwards: each input spreads over outputs. `before` and `after` crop the result."""

    size: int = 1
    stride: int = 1
    dilation: int = 1
    before: int = 0
    after: int = 0

    def __post_init__(self) -> None:
        _require_positive(kernel_size=self.size, stride=self.stride, dilation=self.dilation)

    def length(self, n: int) -> int:
        return (n - 1) * self.stride + self.dilation * (self.size - 1) + 1 - self.before - self.after

    def step(self, n: int) -> Fraction:
        return Fraction(1, self.stride)

    def taps(self, n: int) -> int:
        return self.size

    def positions(self, units: Ints, n: int) -> Floats:
        source, rest = np.divmod(units[:, None] + self.before - np.arange(self.size) * self.dilation, self.stride)
        return np.where(rest == 0, source, np.nan)


@dataclass(frozen=True, kw_only=True)
class Resample(Axis):
    """Resizing by `scale`, or to `size`, with ONNX's names for the rules."""

    scale: Fraction = Fraction(1)
    size: int | None = None
    grid: Literal["asymmetric", "half_pixel", "align_corners"] = "asymmetric"
    pick: Literal["floor", "ceil", "round_prefer_floor", "round_prefer_ceil", "linear"] = "floor"
    border: Border = "replicate"

    def length(self, n: int) -> int:
        return floor(n * self.scale) if self.size is None else self.size

    def step(self, n: int) -> Fraction:
        if self.size is None:
            return 1 / self.scale
        corners = self._between_corners(n)
        nested = n > 1 and self.size % n and 1 in (corners.numerator, corners.denominator)  # as from 5 cells to 9
        return corners if self.grid == "align_corners" and nested and corners else Fraction(n, self.size)

    def drifts(self, n: int) -> bool:
        if self.grid == "align_corners":
            return n > 1 and self._between_corners(n) != self.step(n)
        if self.pick == "linear":
            return False
        inputs, outputs = self.step(n).as_integer_ratio()
        picked = self.positions(np.arange(self.length(n)), n)  # float32's rounding can break the rhythm
        return not np.array_equal(picked[outputs:], picked[:-outputs] + inputs)

    def _between_corners(self, n: int) -> Fraction:
        return Fraction(n - 1, self.length(n) - 1 or 1)

    def taps(self, n: int) -> int:
        return 2 if self.pick == "linear" else 1

    def coordinates(self, units: Ints, n: int) -> Floats:
        """Where `units` lie among the inputs. One division comes last, so whole numbers stay whole."""
        step = self._between_corners(n) if self.grid == "align_corners" else self.step(n)
        p, q = float(step.numerator), float(step.denominator)
        return ((2 * units + 1) * p - q) / (2 * q) if self.grid == "half_pixel" else units * p / q

    def positions(self, units: Ints, n: int) -> Floats:
        at = self.coordinates(units, n)[:, None]
        if self.pick == "linear":
            return np.hstack([np.floor(at), np.where(at % 1 > 0, np.ceil(at), np.nan)])
        nudge = {"round_prefer_floor": -0.5, "round_prefer_ceil": 0.5}.get(self.pick, 0)
        picked: Floats = (np.ceil if self.pick in ("ceil", "round_prefer_floor") else np.floor)(at + nudge)
        return picked

    def weights(self, n: int) -> Floats:
        """The share of each tap in its output."""
        share = self.coordinates(np.arange(self.length(n)), n)[:, None] % 1
        return np.hstack([1 - share, share]) if self.pick == "linear" else np.ones_like(share)


class TorchResample(Resample):
    """PyTorch's resizing, which in a few places picks other pixels than exact arithmetic would."""

    def length(self, n: int) -> int:
        return floor(n * float(self.scale)) if self.size is None else self.size

    def step(self, n: int) -> Fraction:
        """Where a map keeps its size, or for `nearest` doubles it, PyTorch copies cells and ignores the scale."""
        if self.length(n) == n and self.pick in ("linear", "floor"):
            return Fraction(1)
        if self.length(n) == 2 * n and self.pick == "floor":
            return Fraction(1, 2)
        return super().step(n)

    def coordinates(self, units: Ints, n: int) -> Floats:
        if self.pick == "linear":
            return super().coordinates(units, n)
        half = 0.5 if self.grid == "half_pixel" else 0
        at = (units + half).astype(np.float32) * np.float32(self.step(n))
        return np.asarray(at.astype(float) - half)


@dataclass(frozen=True)
class Bins(Axis):
    """Adaptive pooling into `count` nearly equal bins. One bin is global pooling."""

    count: int = 1

    def __post_init__(self) -> None:
        _require_positive(output_size=self.count)

    def length(self, n: int) -> int:
        return self.count

    def step(self, n: int) -> Fraction:
        return Fraction(n, self.count)

    def taps(self, n: int) -> int:
        whole, rest = divmod(n, self.count)
        return whole + 2 if rest else whole  # an uneven bin may share a cell with each of its neighbours

    def positions(self, units: Ints, n: int) -> Floats:
        at = units[:, None] * n // self.count + np.arange(self.taps(n))
        return np.where(at * self.count < (units[:, None] + 1) * n, at, np.nan)


@dataclass(frozen=True)
class Broadcast(Axis):
    """One input repeated `count` times, as when a squeeze-excite gate meets its map."""

    count: int

    def length(self, n: int) -> int:
        return self.count

    def step(self, n: int) -> Fraction:
        return Fraction(1, self.count)

    def taps(self, n: int) -> int:
        return 1

    def positions(self, units: Ints, n: int) -> Floats:
        return np.zeros((len(units), 1))
