"""What layers compute. A map is an array of (channel, row, column)."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import reduce
from math import comb
from typing import ClassVar

import numpy as np

from core.axes import NOTHING, Axis, Border, Resample, Window
from core.base import Floats, Ints

IDENTITY = Window()


@dataclass(frozen=True, eq=False)
class Layer(ABC):
    rows: Axis = IDENTITY
    cols: Axis = IDENTITY
    whole: ClassVar[bool] = False
    """Whether every output depends on the whole input, whatever the axes say."""

    @abstractmethod
    def __call__(self, x: Floats, /) -> Floats: ...

    @property
    def axes(self) -> tuple[Axis, Axis]:
        return self.rows, self.cols

    @property
    def pointwise(self) -> bool:
        """Whether each output reads only the input in its own place."""
        return not self.whole and all(
            isinstance(a, Window) and (a.size, a.stride, a.before, a.after) == (1, 1, 0, 0) for a in self.axes
        )

    def patches(self, x: Floats, padding: float = 0) -> Floats:
        """What every tap of every output reads: (channel, tap row, tap column, row, column)."""
        channels, height, width = x.shape
        rows, cols = self.rows.table(height).T, self.cols.table(width).T
        # NOTHING is -1, so wrapping sends it to an added last row and column that hold the padding.
        padded = np.empty((channels, height + 1, width + 1), x.dtype)
        padded[:, :-1, :-1], padded[:, -1], padded[:, :, -1] = x, padding, padding
        lines = padded.take(cols % (width + 1), axis=2, mode="clip").reshape(channels, -1, cols.shape[1])
        picks = rows[:, None] % (height + 1) * len(cols) + np.arange(len(cols))[:, None]
        return np.asarray(lines.take(picks, axis=1, mode="clip"))


def binomial(rows: int, cols: int) -> Floats:
    """A smoothing kernel that sums to 1.

    >>> (binomial(1, 3) * 4).tolist()
    [[1.0, 2.0, 1.0]]
    """
    down, across = (np.array([comb(n - 1, i) / 2 ** (n - 1) for i in range(n)]) for n in (rows, cols))
    return np.outer(down, across)


@dataclass(frozen=True, eq=False)
class Conv(Layer):
    """Convolution as deep learning means it, with no flip; with `Transposed` axes, its transpose."""

    weights: Floats | None = None
    """(out, in, tap row, tap column), or one channel's kernel. Binomial if not given."""
    bias: Floats | None = None

    def __call__(self, x: Floats, /) -> Floats:
        patches = self.patches(x)
        _, tap_rows, tap_cols, height, width = patches.shape
        weights = binomial(tap_rows, tap_cols) if self.weights is None else self.weights
        columns = patches.reshape(-1, height * width)
        out = weights.reshape(-1, len(columns)) @ columns
        if self.bias is not None:
            out += self.bias[:, None]
        return out.reshape(-1, height, width)


class BlurPool(Conv):
    """Zhang's binomial blur, then subsampling. Its weights are never learnt or replaced."""


def blur_window(size: int, stride: int, border: Border = "reflect") -> Window:
    """The axis of a `BlurPool`."""
    return Window(size, stride, before=(size - 1) // 2, after=size // 2, border=border)


class MaxPool(Layer):
    def __call__(self, x: Floats, /) -> Floats:
        largest: Floats = self.patches(x, -np.inf).max(axis=(1, 2))
        return largest

    def winners(self, x: Floats) -> Ints:
        """For each output, the flat index of the first input that holds its value."""
        patches = self.patches(x, -np.inf)
        places = self.patches(np.broadcast_to(np.arange(float(x[0].size)).reshape(x[0].shape), x.shape), NOTHING)
        taps = (len(x), -1, *patches.shape[3:])
        return np.take_along_axis(places.reshape(taps), patches.reshape(taps).argmax(1)[:, None], 1)[:, 0].astype(int)


@dataclass(frozen=True, eq=False)
class AvgPool(Layer):
    count_padding: bool = True
    divisor: int | None = None

    def __call__(self, x: Floats, /) -> Floats:
        counts = np.outer(*map(self._counts, self.axes, x.shape[1:])).astype(x.dtype)
        mean: Floats = self.patches(x).sum(axis=(1, 2)) / (self.divisor or counts)
        return mean

    def _counts(self, axis: Axis, n: int) -> Ints:
        """Padding may count towards an average; the overhang of a `ceil` window never does."""
        if self.count_padding and isinstance(axis, Window):
            counted = axis.positions(np.arange(axis.length(n)), n) < n + axis.padding(n)[1]
        else:
            counted = axis.table(n) != NOTHING
        return np.asarray(counted.sum(axis=1))


@dataclass(frozen=True, eq=False)
class Pad(Layer):
    """Padding, cropping or broadcasting: axes with one tap."""

    value: float = 0

    def __call__(self, x: Floats, /) -> Floats:
        return self.patches(x, self.value)[:, 0, 0]


@dataclass(frozen=True, eq=False)
class Resize(Layer):
    rows: Resample = field(default_factory=Resample)
    cols: Resample = field(default_factory=Resample)

    def __call__(self, x: Floats, /) -> Floats:
        rows, cols = self.rows.weights(x.shape[1]), self.cols.weights(x.shape[2])
        return np.asarray(np.einsum("cijhw,hi,wj->chw", self.patches(x), rows, cols))


@dataclass(frozen=True, eq=False)
class Pointwise(Layer):
    function: Callable[[Floats], Floats] = np.asarray

    def __call__(self, x: Floats, /) -> Floats:
        return self.function(x)


@dataclass(frozen=True, eq=False)
class Normalize(Layer):
    """Instance, group or layer normalisation, whose statistics come from the whole map."""

    epsilon: float = 1e-5
    whole = True

    def __call__(self, x: Floats, /) -> Floats:
        return np.asarray((x - x.mean()) / np.sqrt(x.var() + self.epsilon))


@dataclass(frozen=True, eq=False)
class Polyphase(Layer):
    """Adaptive polyphase sampling (Chaman and Dokmanić): of the stride's grids, keep the one of largest norm.

    Any pixel can swing that choice, so a unit's field is the whole input.
    """

    rows: Window = IDENTITY
    cols: Window = IDENTITY
    whole = True

    def __call__(self, x: Floats, /) -> Floats:
        phases = [
            [(axis.table(n)[:, 0] + phase) % n for phase in range(min(axis.stride, n))]
            for axis, n in ((self.rows, x.shape[1]), (self.cols, x.shape[2]))
        ]
        grids = [x[:, rows[:, None], cols] for rows in phases[0] for cols in phases[1]]
        norms = np.array([np.linalg.norm(grid) for grid in grids])
        tied = [grid for grid, weaker in zip(grids, norms < norms.max() * (1 - 1e-10), strict=True) if not weaker]
        return tied[0] if len(tied) == 1 else max(tied, key=_signature)


def _signature(grid: Floats) -> float:
    """The best circular match with a fixed random pattern: no shift changes it, and almost all else does."""
    pattern = np.random.default_rng(0).random(grid.shape)
    return float(np.fft.ifft2(np.fft.fft2(grid) * np.fft.fft2(pattern)).real.sum(axis=0).max())


class Join(Layer):
    """Where paths meet. On one channel a concatenation is a sum too, as the next kernel would make it."""

    def __call__(self, *paths: Floats) -> Floats:
        return reduce(np.add, paths)
