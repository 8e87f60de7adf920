"""The settings that a link to a page can have, besides those of its lesson."""

import re
from collections.abc import Iterable, Mapping

from core.base import InputError
from dashboard.frame.page import Page, Rules, ViewOption
from dashboard.frame.palette import COLOURS, PENS, SCALES
from dashboard.frame.scene import Cell, Scene
from dashboard.lessons.lesson import Lesson
from dashboard.report.words import extent
from data.readers.painting import MAX_PAINTED_SIDE

FOREIGN = r".*[^a-zA-Z].*|.*I[dD]|.*(?:cl|clk|sh|lt)id|s?id|igsh|ref|referrer|si|source|trk"
"""Names that mailers, social sites and course sites add to a link, such as utm_source and fbclid."""
_UNIT = ViewOption(r"\s*\d{1,5}\s*,\s*\d{1,5}\s*", "Give ROW,COL, counted from 0.")
_SWITCH = ViewOption("0|1", "Choose 0 or 1.")
_NAMES = ViewOption(r"[\w, -]{0,400}", "Give names with commas between them, or none.")


def view_options(page: Page) -> dict[str, ViewOption]:
    return {
        "unit": _UNIT,
        "pane": ViewOption(r"[\w.-]{1,100}", "Give the name of a pane."),
        "theme": ViewOption("light|dark", "Choose light or dark."),
        "embed": _SWITCH,
        "present": _SWITCH,
        "figure": ViewOption("|".join(page.placements), f"Choose from {', '.join(page.placements)}."),
        "controls": _NAMES,
        "panes": _NAMES,
        "seed": ViewOption(r"\d{1,9}", "Give a whole number of up to nine digits."),
        "sheet": ViewOption("worksheet|key", "Choose worksheet or key."),
    }


def rules_for(page: Page) -> Rules:
    washes = {"field": COLOURS["field"][0], "reach": COLOURS["unit"][0]}
    return Rules(view_options(page), FOREIGN, MAX_PAINTED_SIDE, SCALES, washes, PENS)


def without_foreign(link: Mapping[str, str], lesson: Lesson) -> dict[str, str]:
    return {name: text for name, text in link.items() if name in lesson.declared() or not re.fullmatch(FOREIGN, name)}


def settings_named(names: Iterable[str]) -> list[str]:
    """`shift` stands for both of its directions."""
    return [name for given in names for name in (("down", "right") if given == "shift" else (given,))]


def cell_in(scene: Scene, unit: str, pane: str | None) -> Cell:
    if not re.fullmatch(_UNIT.pattern, unit):
        raise InputError(f"unit cannot be “{unit[:40]}”. {_UNIT.advice}")
    pane = pane or (scene.start.pane if scene.start else "")
    if pane not in scene.maps:
        raise InputError(f"pane cannot be “{pane[:40]}”. This figure has {', '.join(scene.maps) or 'no map'}.")
    (row, col), shape = map(int, unit.split(",")), scene.maps[pane].shape
    if row >= shape[0] or col >= shape[1]:
        raise InputError(f"unit cannot be “{unit}”. Pane “{pane}” is {extent(shape)}, counted from 0.")
    return Cell(pane, row, col)
