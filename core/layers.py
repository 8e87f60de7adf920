"""What layers compute. A map is an array of (channel, row, column)."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import reduce
from math import comb
from typing import ClassVar

import numpy as np

from core.axes import NOTHING, Axis, Bins, Border, Resample, Window
from core.base import Floats, Ints

IDENTITY = Window()


@dataclass(frozen=True, eq=False)
class Layer(ABC):
    rows: Axis = IDENTITY
    cols: Axis = IDENTITY
    whole: ClassVar[bool] = False
    """Whether every output depends on the whole input, whatever the axes say."""
    tied: tuple[bool, bool] = field(default=(False, False), kw_only=True)
    """Per axis: whether each place has weights of its own, as in a dense layer."""
    effort: int = field(default=3, kw_only=True)
    """Steps of the budget that it takes to compute with one gathered value."""
    copies: ClassVar[int] = 1
    """How many times over it holds the gathered values."""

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

    @property
    def sees_all(self) -> bool:
        """Whether an output reads a whole row or column of the input, however long that is."""
        return self.whole or Bins(1) in self.axes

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
    return np.outer(_binomial_row(rows), _binomial_row(cols))


def _binomial_row(n: int) -> Floats:
    if n <= 64:
        return np.array([comb(n - 1, i) / 2 ** (n - 1) for i in range(n)])
    # Exact coefficients would run to thousands of digits, but each is a simple multiple of the last.
    logs = np.cumsum(np.log([1, *(np.arange(n - 1, 0, -1) / np.arange(1, n))]))
    weights = np.exp(logs - logs.max())
    return np.asarray((weights + weights[::-1]) / (2 * weights.sum()))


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
        counts = np.outer(*map(self._counts, self.axes, x.shape[1:], strict=True)).astype(x.dtype)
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
    effort: int = field(default=8, kw_only=True)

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
    effort: int = field(default=60, kw_only=True)
    whole = True
    copies = 16

    def __call__(self, x: Floats, /) -> Floats:
        rows, cols = (
            (axis.table(n)[:, 0] + np.arange(min(axis.stride, n))[:, None]) % n
            for axis, n in zip((self.rows, self.cols), x.shape[1:], strict=True)
        )
        every = x[:, rows[:, None, :, None], cols[None, :, None, :]]  # (channel, row phase, column phase, row, column)
        grids = every.reshape(len(x), -1, *every.shape[3:]).swapaxes(0, 1)
        norms = np.sqrt(np.square(grids).sum(axis=(1, 2, 3)))
        tied = grids[~(norms < norms.max() * (1 - 1e-10))]
        return np.asarray(tied[0] if len(tied) == 1 else tied[_signatures(tied).argmax()])


def _signatures(grids: Floats) -> Floats:
    """Each grid's best circular match with a fixed random pattern: no shift changes it, and almost all else does."""
    pattern = np.random.default_rng(0).random(grids.shape[1:])
    return np.asarray(np.fft.ifft2(np.fft.fft2(grids) * np.fft.fft2(pattern)).real.sum(axis=1).max(axis=(1, 2)))


@dataclass(frozen=True, eq=False)
class Join(Layer):
    """Where paths meet. On one channel a concatenation is a sum too, as the next kernel would make it."""

    function: Callable[[Floats, Floats], Floats] = np.add

    def __call__(self, *paths: Floats) -> Floats:
        return reduce(self.function, paths)
