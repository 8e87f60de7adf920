"""The network lesson's heat map: what every small shift does to the last map."""

from collections.abc import Mapping

import numpy as np

from core.base import Pair
from core.shift import Motion
from dashboard.frame import Frame, map_parts
from dashboard.lessons.network_views import Study
from dashboard.markup import Tree, el, strong
from dashboard.report import CAUSES, survivors
from dashboard.words import direction, ratio

REACH = 4
RIGHTS = range(-REACH, REACH + 1)
Cell = tuple[float, str, str]
"""A shade, what is printed on it, and the end of a sentence."""


def small_shifts(study: Study) -> list[Pair]:
    return [(down, right) for down in ([0] if study.network.line_shaped else RIGHTS) for right in RIGHTS]


def heat_map(study: Study, changes: Mapping[Pair, float], by: Pair) -> Frame:
    """The changes worked out so far; without values, the shifts that survive the strides."""
    last, shifts = study.stages[study.network.last_map], small_shifts(study)
    summary: Tree = "Working through the shifts…"
    if study.without_values:
        cells = [_survival(Motion(last, shift)) for shift in shifts]
        summary = survivors(study.network, last)
    else:
        cells = [_change(changes.get(shift)) for shift in shifts]
        if len(changes) == len(shifts):
            worst = strong(ratio(float(np.max(list(changes.values())))))
            summary = el("span", f"The largest change of {last.node.name} within {REACH} px is ", worst, ".")
    shades, captions, endings = zip(*cells, strict=True)
    downs = dict.fromkeys(str(down) for down, _ in shifts)
    details = {
        "captions": captions,
        "notes": [f"Moved {direction(shift)}, {ending}." for shift, ending in zip(shifts, endings, strict=True)],
        "picks": [{"name": "down", "values": list(downs)}, {"name": "right", "values": list(map(str, RIGHTS))}],
    }
    scale = "amount", 0, max(0.25, *shades)  # with a floor, so that small changes look small
    label = f"−{REACH} to {REACH} px, → right and ↓ down"
    return {
        **map_parts("heat", label, np.reshape(shades, (len(downs), -1)), scale, figure="heat", **details),
        "start:heat": ("heat", *divmod(shifts.index(by if by in shifts else (0, 0)), len(RIGHTS))),
        "summary:heat": summary,
    }


def _survival(motion: Motion) -> Cell:
    return (0.08, "", f"{CAUSES[motion.lost_to]} loses it") if motion.lost_to else (0, "✓", "it survives every stride")


def _change(change: float | None) -> Cell:
    if change is None:
        return 0, "", "not worked out yet"
    if np.isnan(change):
        return 0, "?", "a map of zeros changes"
    decimals = 0 if change == 0 or change >= 9.95 else 1 if change >= 0.995 else 2
    return change, f"{change:.{decimals}f}".replace("0.", ".", decimals == 2), f"the change is {ratio(change)}"
