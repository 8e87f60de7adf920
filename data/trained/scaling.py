"""How a model wants its pixels. A file does not say, and a wrong guess gives plausible, wrong answers."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from core.base import Floats, InputError

LUMA = np.array([19_595, 38_470, 7471])
"""Pillow's weights for red, green and blue, in 65,536ths."""


@dataclass(frozen=True)
class Scaling:
    """A level from 0 to 1, less the mean, over the deviation. Each has one value, or one for each colour."""

    name: str
    mean: tuple[float, ...]
    deviation: tuple[float, ...]
    bgr: bool = False

    def __call__(self, pixels: Any, channels: int) -> Floats:
        """8-bit (row, column, RGB) as (channel, row, column)."""
        mean, deviation = np.array(self.mean), np.array(self.deviation)
        if channels == 1:
            if self.name != "imagenet" and max(len(mean), len(deviation)) > 1:
                raise InputError("This model takes grey pictures, so give one mean and one deviation.")
            pixels, mean, deviation = ((pixels @ LUMA + 2**15) >> 16)[..., None], mean.mean(), deviation.mean()
        scaled = ((pixels / 255 - mean) / deviation).transpose(2, 0, 1)
        return np.ascontiguousarray(scaled[::-1] if self.bgr else scaled, np.float32)

    @property
    def level(self) -> float:
        """One 8-bit level, as the model sees it."""
        return 1 / 255 / float(np.mean(self.deviation))

    def describe(self, channels: int) -> str:
        mean, deviation = (
            ", ".join(f"{value:.4g}" for value in (each if channels > 1 else [np.mean(each)]))
            for each in (self.mean, self.deviation)
        )
        colours = "grey" if channels == 1 else "BGR" if self.bgr else "RGB"
        formula = "from 0 to 255" if self.name == "0-255" else f"from 0 to 1, less {mean}, over {deviation}"
        return f"{self.name} ({colours} {'from 0 to 1' if self.name == '0-1' else formula})"


SCALINGS = {
    each.name: each
    for each in (
        Scaling("imagenet", (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)),
        Scaling("0-1", (0,), (1,)),
        Scaling("0-255", (0,), (1 / 255,)),
        Scaling("centred", (0.5,), (0.5,)),
    )
}
