"""Named kernels, and kernels that users type."""

from dataclasses import dataclass

import numpy as np

from core.base import Floats, InputError
from data.readers.tables import parse_table

MAX_KERNEL_SIDE = 11


@dataclass(frozen=True, eq=False)
class Kernel:
    """Whole numbers over a divisor, where that keeps the arithmetic easy to follow."""

    title: str
    numerators: Floats
    divisor: int = 1

    @property
    def weights(self) -> Floats:
        return self.numerators / self.divisor

    @property
    def table(self) -> str:
        """As someone might type it."""
        over = f"/{self.divisor}" if self.divisor > 1 else ""
        rows = self.numerators + 0  # which turns -0 into 0
        return "\n".join("  ".join(f"{n:g}{over}" for n in row) for row in rows)


_SOBEL = np.outer([1.0, 2, 1], [-1, 0, 1])
KERNELS = {
    "edge": Kernel("Vertical edges", _SOBEL),
    "edge-horizontal": Kernel("Horizontal edges", _SOBEL.T),
    "blur": Kernel("Blur", np.outer([1.0, 2, 1], [1, 2, 1]), 16),
    "sharpen": Kernel("Sharpen", np.array([[0.0, -1, 0], [-1, 5, -1], [0, -1, 0]])),
    "identity": Kernel("Identity", np.outer([0.0, 1, 0], [0, 1, 0])),
}


def read_kernel(text: str, longest: int = MAX_KERNEL_SIDE) -> Kernel:
    """A kernel's name, or a table of its weights."""
    if text in KERNELS:
        return KERNELS[text]
    if not any(map(str.isdigit, text)):
        raise InputError(f"Choose {', '.join(KERNELS)}, or give a table of weights.")
    weights = parse_table(text)
    if max(weights.shape) > longest:
        raise InputError(f"The kernel is {len(weights)}×{len(weights[0])}; the limit is {longest} a side.")
    return Kernel("Your kernel", weights)
