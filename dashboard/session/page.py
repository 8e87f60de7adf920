"""A lesson's page, and the settings that a link to it can have."""

import re
from collections.abc import Mapping
from functools import cache

from dashboard.frame.page import Page, ViewOption
from dashboard.frame.palette import COLOURS, SCALES
from dashboard.frame.wire import dumps
from dashboard.lessons.lesson import Lesson
from dashboard.session.files import kinds_for
from data.readers.painting import MAX_PAINTED_SIDE

FOREIGN = r".*[^a-zA-Z].*|.*I[dD]|.*(?:cl|clk|sh|lt)id|s?id|igsh|ref|referrer|si|source|trk"
"""Names that mailers, social sites and course sites add to a link, such as utm_source and fbclid."""


def view_options(lesson: type[Lesson]) -> dict[str, ViewOption]:
    return {
        "unit": ViewOption(r"\s*\d{1,5}\s*,\s*\d{1,5}\s*", "Give ROW,COL, counted from 0."),
        "pane": ViewOption(r"[\w.-]{1,100}", "Give the name of a pane."),
        "theme": ViewOption("light|dark", "Choose light or dark."),
        "embed": ViewOption("0|1", "Choose 0 or 1."),
        "figure": ViewOption("|".join(lesson.figures), f"Choose from {', '.join(lesson.figures)}."),
    }


def without_foreign(link: Mapping[str, str], lesson: type[Lesson]) -> dict[str, str]:
    return {name: text for name, text in link.items() if name in lesson.declared() or not re.fullmatch(FOREIGN, name)}


@cache
def page_json(lesson: type[Lesson]) -> str:
    page = Page(
        lesson=lesson.slug,
        title=lesson.title,
        intro=lesson.intro,
        controls=lesson.controls,
        figures=lesson.figures,
        steps=lesson.default.steps_in_full(),
        notes=lesson.notes,
        defaults=lesson.default.settings,
        options=view_options(lesson),
        foreign=FOREIGN,
        uploads={name: kind.limit for name, kind in kinds_for(lesson.default).items()},
        painted_side=MAX_PAINTED_SIDE,
        scales=SCALES,
        washes={"field": COLOURS["field"][0], "reach": COLOURS["unit"][0]},
    )
    return dumps(page)
