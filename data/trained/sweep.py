"""What a model says of every crop of one photo. The lesson, `classify` and `audit` all use this."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, cached_property
from itertools import combinations, pairwise
from math import ceil
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from core.base import Floats, Ints, Pair
from data.trained.answers import Head, Likeliest

if TYPE_CHECKING:
    from data.trained.model import Model

FOLDER = Path(__file__).parents[1] / "samples" / "photos"
CROP, SHIFTS = 224, 8
CROPS: list[Pair] = [(down, right) for down in range(SHIFTS) for right in range(SHIFTS)]
NEIGHBOURS = [(a, b) for a, b in combinations(CROPS, 2) if abs(a[0] - b[0]) + abs(a[1] - b[1]) == 1]
PAIRS = len(NEIGHBOURS)
FLIPPING_CROP = (1, 6)
"""On the rocket, the crop to the right of this one gets another answer."""
CREDITS = {
    "rocket": "Photo: SpaceX, public domain.",
    "cat": "Photo: Stefan van der Walt, CC0.",
}


def least_short_side(crop: Pair) -> int:
    return max(crop) + SHIFTS - 1


def usual_short_side(crop: Pair) -> int:
    return max(round(max(crop) * 256 / 224), least_short_side(crop))


def centre_of(content: bytes, crop: Pair, short_side: int) -> Any:
    """The 8-bit (row, column, RGB) pixels that a picture's crops cover."""
    from data.readers.photos import read_colour

    square = read_colour(content, short_side, least_short_side(crop))
    top, left = ((max(crop) - side) // 2 for side in crop)
    return square[top : top + crop[0] + SHIFTS - 1, left : left + crop[1] + SHIFTS - 1]


@dataclass(frozen=True, eq=False)
class Photo:
    png: bytes
    """Just what the crops cover."""
    bundled: str | None = None
    crop: Pair = (CROP, CROP)

    @classmethod
    def read(cls, content: bytes, short_side: int = 256) -> Self:
        """The centre of a user's picture."""
        return cls.of(centre_of(content, (CROP, CROP), short_side))

    @classmethod
    def of(cls, pixels: Any) -> Self:
        from data.readers.photos import as_png

        return cls(as_png(pixels), crop=(pixels.shape[0] - SHIFTS + 1, pixels.shape[1] - SHIFTS + 1))

    @cached_property
    def pixels(self) -> Any:
        """Of a square one. The browser keeps the PNG, so it is read as carefully as any other."""
        return centre_of(self.png, self.crop, least_short_side(self.crop))


@cache
def bundled_photo(name: str) -> Photo:
    return Photo((FOLDER / f"{name}.png").read_bytes(), name)


@cache
def class_names() -> tuple[str, ...]:
    return tuple(Path(__file__).with_name("classes.txt").read_text("utf-8").splitlines())


def crop_of(x: Floats, place: Pair) -> Floats:
    down, right = place
    return x[:, down : down + x.shape[1] - SHIFTS + 1, right : right + x.shape[2] - SHIFTS + 1]


@dataclass(frozen=True)
class Results:
    """A classifier's sweep at one moment."""

    best: tuple[tuple[Pair, Likeliest], ...]

    def top(self) -> Any:
        """The winning class of each crop, −1 where it is not known yet."""
        winners = np.full((SHIFTS, SHIFTS), -1)
        for crop, best in self.best:
            winners[crop] = best[0][0]
        return winners

    def flips(self) -> int:
        """Neighbouring crops whose answers are known and differ."""
        top = self.top()
        return int(sum(min(top[a], top[b]) >= 0 and top[a] != top[b] for a, b in NEIGHBOURS))

    @property
    def consistency(self) -> float:
        """The share of all pairs of crops that get the same answer."""
        return float(_agreement(self.top().reshape(-1, 1, 1)).item())

    @property
    def worst(self) -> tuple[Pair, Pair]:
        """Of the neighbours whose answers differ, or else of all, those whose leading chances move most."""
        best = dict(self.best)

        def gap(pair: tuple[Pair, Pair]) -> tuple[bool, float]:
            ours, theirs = (dict(best[crop]) for crop in pair)
            leaders = {best[crop][0][0] for crop in pair}
            return len(leaders) > 1, sum(abs(ours.get(each, 0) - theirs.get(each, 0)) for each in leaders)

        return max(NEIGHBOURS, key=gap)


@dataclass(frozen=True, eq=False)
class Segmented:
    """A segmentation model's sweep, with its maps moved back onto the pixels that every crop covers."""

    agreement: Floats
    """For each pixel, the share of all pairs of crops that give it the same class."""
    worst: tuple[Pair, Pair]
    """The neighbours that agree on the fewest pixels."""
    worst_share: float

    @classmethod
    def of(cls, maps: dict[Pair, Ints], jump: tuple[Fraction, Fraction]) -> Self:
        """Each cell of a map stands for the `jump` pixels under it."""
        sides = zip(maps[CROPS[0]].shape, jump, strict=True)
        rows, cols = (np.arange(ceil(n * step)) * step.denominator // step.numerator for n, step in sides)
        last = SHIFTS - 1
        moved = {
            (down, right): each[rows[last - down : len(rows) - down]][:, cols[last - right : len(cols) - right]]
            for (down, right), each in maps.items()
        }
        shares = {(a, b): float((moved[a] == moved[b]).mean()) for a, b in NEIGHBOURS}
        worst = min(shares, key=shares.__getitem__)
        return cls(_agreement(np.stack(list(moved.values()))), worst, shares[worst])

    @property
    def consistency(self) -> float:
        return float(self.agreement.mean())


def _agreement(classes: Ints) -> Floats:
    """Of the pairs along the first axis, the share that are equal."""
    ordered = np.sort(classes, axis=0)
    run, equal = np.zeros(ordered.shape[1:], np.int32), np.zeros(ordered.shape[1:])
    for earlier, later in pairwise(ordered):
        run = np.where(earlier == later, run + 1, 0)  # how many earlier ones this one equals
        equal += run
    return equal / (len(classes) * (len(classes) - 1) / 2)


class Sweep:
    """Answers gather here as they are worked out."""

    def __init__(self) -> None:
        self.best: dict[Pair, Likeliest] = {}
        """By (down, right), and likewise the next."""
        self.class_maps: dict[Pair, Ints] = {}

    def results(self) -> Results:
        return Results(tuple(self.best.copy().items()))

    def run(self, model: Model, head: Head, x: Floats) -> Iterator[None]:
        """Work out what is missing, pausing after each crop. The pair that the lesson opens on comes first."""
        found: dict[Pair, Any] = self.class_maps if head.is_map else self.best
        read = head.class_map if head.is_map else head.likeliest
        order = sorted(CROPS, key=lambda crop: crop[0] != FLIPPING_CROP[0] or crop[1] < FLIPPING_CROP[1])
        missing = (crop for crop in order if crop not in found)
        for crop, answer in model.each(lambda crop: (crop, read(model.outputs(crop_of(x, crop)))), missing):
            found[crop] = answer
            yield
