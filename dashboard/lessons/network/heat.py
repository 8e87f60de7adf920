"""The network lesson's heat map: what every small shift does to the last map."""

from collections.abc import Generator
from itertools import islice
from typing import NamedTuple

import numpy as np

from core.base import Pair
from core.shift import Motion
from dashboard.frame.markup import Tree, el, strong
from dashboard.frame.scene import Cell, Map, Notes, Picks, Scale, Scene
from dashboard.lessons.lesson import Progress
from dashboard.lessons.network.study import Study
from dashboard.report.layers import CAUSES, survivors
from dashboard.report.words import direction, ratio, steady
from data.readers.pictures import Picture

REACH = 4
RIGHTS = range(-REACH, REACH + 1)


class Square(NamedTuple):
    shade: float
    caption: str
    ending: str
    """Of a sentence that begins with the shift."""


class Changes:
    """How much each small shift changes the last map, as far as that has been worked out."""

    def __init__(self, study: Study, picture: Picture, fill: str) -> None:
        self._study, self._picture, self._fill = study, picture, fill
        self._found: dict[Pair, float] = {}

    def steps(self) -> Generator[Progress]:
        study = self._study
        if study.without_values or self.all() is not None:
            return
        for by in _shifts(study):
            if by not in self._found:
                comparisons = study.compare(self._picture, by, self._fill)
                self._found[by] = steady(next(islice(comparisons, study.weighted.last_map, None)).change)
                yield Progress.QUIET
        yield Progress.NEWS

    def all(self) -> tuple[float, ...] | None:
        shifts = _shifts(self._study)
        return tuple(self._found[by] for by in shifts) if len(self._found) == len(shifts) else None


def heat_map(study: Study, changes: tuple[float, ...] | None) -> tuple[Map, Tree]:
    """With its summary. Without values, it shows the shifts that survive the strides."""
    network, shifts = study.weighted, _shifts(study)
    last = study.geometry.stages[network.last_map]
    summary: Tree
    if study.without_values:
        squares, summary = [_survival(Motion(last, by)) for by in shifts], survivors(network, last)
    elif changes is None:
        squares, summary = [Square(0, "", "not worked out yet")] * len(shifts), "Working through the shifts…"
    else:
        squares, worst = list(map(_change, changes)), strong(ratio(float(np.max(changes))))
        summary = el("span", f"The largest change of {last.node.name} within {REACH} px is ", worst, ".")
    shades, captions, endings = zip(*squares, strict=True)
    shown = Map(
        f"Shifts of up to {REACH} px each way",
        np.array(shades, float).reshape(-1, len(RIGHTS)),
        Scale("amount", 0, max(0.25, *shades)),  # with a floor, so that small changes look small
        notes=Notes.each([f"Moved {direction(by)}, {ending}." for by, ending in zip(shifts, endings, strict=True)]),
        captions=captions,
        picks=Picks([{"down": str(down)} for down in _downs(study)], [{"right": str(right)} for right in RIGHTS]),
    )
    return shown, summary


def heat_scene(study: Study, shown: Map, summary: Tree, by: Pair) -> Scene:
    down, right = by if max(map(abs, by)) <= REACH else (0, 0)
    return Scene(summary, {"heat": shown}, Cell("heat", _downs(study).index(down), RIGHTS.index(right)))


def _downs(study: Study) -> range:
    return range(1) if study.weighted.line_shaped else RIGHTS


def _shifts(study: Study) -> list[Pair]:
    return [(down, right) for down in _downs(study) for right in RIGHTS]


def _survival(motion: Motion) -> Square:
    if motion.lost_to:
        return Square(0.08, "", f"{CAUSES[motion.lost_to]} loses it")
    return Square(0, "✓", "it survives every stride")


def _change(change: float) -> Square:
    if np.isnan(change):
        return Square(0, "?", "a map of zeros changes")
    if change == 0 or change >= 9.95:
        caption = f"{change:.0f}"
    elif change >= 0.995:
        caption = f"{change:.1f}"
    else:
        caption = f"{change:.2f}".removeprefix("0")
    return Square(change, caption, f"the change is {ratio(change)}")
