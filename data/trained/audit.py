"""One model on many photos. Only sums and a few numbers for each photo are kept, so that any number will fit."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from itertools import groupby
from typing import Any

import numpy as np

from core.base import Floats, Pair
from core.shift import Comparison
from data.readers.tracing.reading import Reading
from data.trained.answers import Head, Likeliest
from data.trained.influence import Effective, effective_fields, influence
from data.trained.model import Model
from data.trained.study import Fields, grey_of
from data.trained.sweep import CROPS, Results, Segmented, Sweep, crop_of

MOST_KEPT = 8
ROUNDING = 1e-5
"""Of float32's sums. A smaller error means that the map has moved exactly."""


@dataclass(frozen=True, eq=False)
class Verdict:
    """On one photo."""

    name: str
    consistency: float
    worst: tuple[Pair, Pair]
    top: Any = None
    """This and the next two are a classifier's."""
    flips: int | None = None
    worst_answers: tuple[Likeliest, Likeliest] | None = None
    worst_share: float | None = None
    """Of the pixels, those on which a segmentation model's `worst` crops agree."""


@dataclass(frozen=True, eq=False)
class Kept:
    name: str
    pixels: Any
    results: Results | Segmented


class Audit:
    def __init__(self, name: str, model: Model) -> None:
        self.name, self.model, self.head = name, model, Head.of(model)
        self.verdicts: list[Verdict] = []
        self.kept: list[Kept] = []
        """The least consistent photos, for the report's figures."""
        self.first: tuple[str, Any] | None = None
        """The name and the pixels of the photo that effective fields are measured on."""
        self.effective: dict[int, Effective] = {}
        self.influence: Floats | None = None
        self._sums, self._counts = np.zeros((2, len(model.stages), 2))
        """By node, of the change and of the error, where those are defined."""

    def add(self, name: str, pixels: Any) -> Iterator[None]:
        """Pauses after each crop."""
        model, x = self.model, self.model.scaled(pixels)
        self.first = self.first or (name, pixels)
        if self.head:
            yield from (sweep := Sweep()).run(model, self.head, x)
            results = Segmented.of(sweep.class_maps, self._jump(sweep)) if self.head.is_map else sweep.results()
            self.verdicts.append(_verdict(name, results))
            self.kept = sorted([*self.kept, Kept(name, pixels, results)], key=lambda each: each.results.consistency)
            del self.kept[MOST_KEPT:]
        if nodes := model.measurable:
            ours, theirs = model.each(lambda place: model.maps(crop_of(x, place), nodes), CROPS[:2])
            for i, sizes in zip(nodes, model.each(self._compare, zip(nodes, ours, theirs, strict=True)), strict=True):
                self._sums[i] += np.nan_to_num(sizes)
                self._counts[i] += np.isfinite(sizes)

    def measure_fields(self, with_influence: bool) -> Iterator[None]:
        """Once the photos are added. Pauses after each run of the model."""
        if self.first and (maps := [i for i in self.model.measurable if self.model.stages[i].size != (1, 1)]):
            crop = crop_of(self.model.scaled(self.first[1]), CROPS[0])
            self.effective = yield from effective_fields(self.model, crop, maps)
            if with_influence and self.stages[-1][-1] in self.effective:
                self.influence = yield from influence(self.model, crop, self.stages[-1][-1])

    @property
    def consistency(self) -> float | None:
        return float(np.mean([each.consistency for each in self.verdicts])) if self.verdicts else None

    def change(self, node: int) -> float | None:
        """The mean over the photos, and likewise the next."""
        return self._mean(node, 0)

    def error(self, node: int) -> float | None:
        return self._mean(node, 1)

    @cached_property
    def stages(self) -> list[list[int]]:
        """Runs of maps that have one jump. Each ends at the first that a later one reads: a block's, not a branch's."""
        every = self.model.stages
        maps = [i for i in self.model.measurable if every[i].size != (1, 1)]
        handed_on = {
            source
            for stage in every
            for source in stage.node.inputs
            if stage.size != (1, 1) and stage.jump != every[source].jump
        }
        runs = (list(run) for _, run in groupby(maps, lambda i: every[i].jump))
        return [[i for i in run if i <= min(handed_on.intersection(run), default=i)] for run in runs]

    @property
    def stopped(self) -> str | None:
        """Why not every layer is measured, if so."""
        reading = self.model.reading
        return reading.stopped if isinstance(reading, Reading) else reading

    def fields(self) -> Fields | None:
        ends = [(self.model.stages[run[-1]], self.effective.get(run[-1])) for run in self.stages]
        stages = {stage.node.name: (max(stage.r), field) for stage, field in ends}
        return Fields(grey_of(self.first[1]), stages, self.influence) if self.first and stages else None

    def _mean(self, node: int, column: int) -> float | None:
        return float(self._sums[node, column] / self._counts[node, column]) if self._counts[node, column] else None

    def _compare(self, maps: tuple[int, Floats, Floats]) -> Floats:
        """When the crop moves right, the picture in it moves left."""
        node, original, shifted = maps
        with np.errstate(all="ignore"):
            both = Comparison(self.model.stages[node], (0, -1), original=original, shifted=shifted, noise=0)
            sizes = np.array([both.change, both.error])
        return np.where(np.isinf(sizes), np.nan, sizes * (sizes > ROUNDING))

    def _jump(self, sweep: Sweep) -> tuple[Fraction, Fraction]:
        """Of the output map. Where the geometry is not followed that far, the map is taken to cover the crop."""
        shape = sweep.class_maps[CROPS[0]].shape
        alike = [] if self.stopped else [stage for stage in self.model.stages if stage.size == shape]
        return (
            alike[-1].jump
            if alike
            else (Fraction(self.model.size[0], shape[0]), Fraction(self.model.size[1], shape[1]))
        )


def _verdict(name: str, results: Results | Segmented) -> Verdict:
    verdict = Verdict(name, results.consistency, results.worst)
    if isinstance(results, Segmented):
        return replace(verdict, worst_share=results.worst_share)
    ours, theirs = (dict(results.best)[crop][:1] for crop in verdict.worst)
    return replace(verdict, top=results.top().astype(np.int32), flips=results.flips(), worst_answers=(ours, theirs))
