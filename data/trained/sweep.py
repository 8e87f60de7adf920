"""What the classifier says of every crop of one photo, and where in it a shift is lost."""

import json
import zlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any, Self

import numpy as np

from core.axes import Window
from core.base import Floats, Pair
from core.cached import cached_property
from core.geometry import lay_out
from core.network import Network
from core.shift import compare
from data.trained.resnet import SHA256, ResNet, as_input

FOLDER = Path(__file__).parents[1] / "samples" / "photos"
CROP, SHIFTS = 224, 8
SIDE = CROP + SHIFTS - 1
PAIRS = 2 * SHIFTS * (SHIFTS - 1)
FLIPPING_CROP = (1, 6)
"""On the rocket, the crop to the right of this one gets another answer."""
CREDITS = {
    "rocket": "Photo: SpaceX, public domain.",
    "cat": "Photo: Stefan van der Walt, CC0.",
}
STAGES = {
    "Stem": "relu1",
    "Max pool": "maxpool1",
    "Stage 1": "relu5",
    "Stage 2": "relu9",
    "Stage 3": "relu13",
    "Stage 4": "relu17",
}
PROBES = {"stride, 1 px": (1, True), "stride, 4 px": (4, True), "border, 32 px": (32, False)}
"""A shift, and whether picture and padding wrap. Wrapping leaves no border; 32 px leaves no stride effect."""
_CACHE_VERSION = 1
Likeliest = tuple[tuple[int, float], ...]
"""The five likeliest classes, with their probabilities."""


@dataclass(frozen=True, eq=False)
class Photo:
    png: bytes
    """SIDE × SIDE."""
    bundled: str | None = None

    @classmethod
    def read(cls, content: bytes, short_side: int = 256) -> Self:
        """The centre of a user's picture."""
        from data.readers.photos import as_png, read_colour

        return cls(as_png(read_colour(content, short_side, SIDE)))

    @cached_property
    def pixels(self) -> Any:
        """8-bit (SIDE, SIDE, RGB)."""
        from data.readers.photos import read_colour

        return read_colour(self.png, SIDE, SIDE)


@cache
def bundled_photo(name: str) -> Photo:
    return Photo((FOLDER / f"{name}.png").read_bytes(), name)


@cache
def class_names() -> list[str]:
    return Path(__file__).with_name("classes.txt").read_text("utf-8").splitlines()


@dataclass(frozen=True)
class Results:
    """A sweep at one moment."""

    best: tuple[tuple[Pair, Likeliest], ...]
    losses: tuple[tuple[str, tuple[float, ...]], ...]

    def top(self) -> Any:
        """The winning class of each crop, −1 where it is not known yet."""
        winners = np.full((SHIFTS, SHIFTS), -1)
        for crop, best in self.best:
            winners[crop] = best[0][0]
        return winners

    def flips(self) -> int:
        """Neighbouring crops whose answers are known and differ."""
        top = self.top()
        return sum(
            int(((a != b) & (a >= 0) & (b >= 0)).sum()) for a, b in ((top[1:], top[:-1]), (top[:, 1:], top[:, :-1]))
        )


class Sweep:
    """Results gather here as they are worked out. Only a bundled photo's are kept on disk."""

    def __init__(self, photo: Photo) -> None:
        self.photo = photo
        self.best: dict[Pair, Likeliest] = {}
        """By (down, right)."""
        self.losses: dict[str, tuple[float, ...]] = {}
        """By probe: each stage's distance from exact equivariance."""

    @property
    def done(self) -> bool:
        return len(self.best) == SHIFTS**2 and len(self.losses) == len(PROBES)

    def results(self) -> Results:
        return Results(tuple(self.best.copy().items()), tuple(self.losses.copy().items()))

    def run(self, resnet: ResNet, probes: bool = True) -> Iterator[None]:
        """Work out what is missing, pausing after each crop."""
        self._recall()
        x, fresh = as_input(self.photo.pixels), not self.done
        for down, right in sorted(
            np.ndindex(SHIFTS, SHIFTS), key=lambda crop: crop[0] != FLIPPING_CROP[0] or crop[1] < FLIPPING_CROP[1]
        ):
            if (down, right) not in self.best:
                self.best[down, right] = _likeliest(resnet.logits(x[:, down : down + CROP, right : right + CROP]))
                yield
        for name, (pixels, wraps) in PROBES.items():
            if probes and name not in self.losses:
                self.losses[name] = _losses(resnet.network, x[:, :CROP, :CROP], pixels, wraps)
                yield
        if fresh and self.done and self.photo.bundled:
            with suppress(OSError):  # a read-only cache costs only time
                self._path().write_text(json.dumps([list(self.best.items()), self.losses]))

    def _recall(self) -> None:
        if self.photo.bundled and not self.done:
            with suppress(OSError, ValueError):
                best, losses = json.loads(self._path().read_bytes())
                self.best = {(down, right): tuple(map(tuple, classes)) for (down, right), classes in best}
                self.losses = {probe: tuple(values) for probe, values in losses.items()}

    def _path(self) -> Path:
        from huggingface_hub import cached_assets_path

        name = f"{_CACHE_VERSION}-{SHA256[:8]}-{zlib.crc32(self.photo.pixels.tobytes()):x}.json"
        return cached_assets_path("shiftlens", subfolder="sweeps") / name


def _likeliest(logits: Floats) -> Likeliest:
    odds = np.exp(logits - logits.max())
    return tuple((int(i), float(odds[i] / odds.sum())) for i in np.argsort(-logits)[:5])


def _losses(network: Network, crop: Floats, pixels: int, wraps: bool) -> tuple[float, ...]:
    if wraps:
        nodes = []
        for node in network.nodes:
            rows, cols = (
                replace(axis, border="circular") if isinstance(axis, Window) else axis for axis in node.layer.axes
            )
            nodes.append(replace(node, layer=replace(node.layer, rows=rows, cols=cols)))
        network = replace(network, nodes=tuple(nodes))
    comparisons = compare(network, lay_out(network, (CROP, CROP)), crop, (0, pixels), "wrap" if wraps else "edge", 1e-5)
    return tuple(comparison.error for comparison in comparisons if comparison.stage.node.name in STAGES.values())
