"""A lesson's page as plain data, and the browser code that shows it. The same for every visitor."""

import re
from collections.abc import Iterator
from pathlib import Path

from dashboard.lesson import Lesson
from dashboard.markup import Tree, el
from dashboard.palette import COLOURS, SCALES, css_variables

BROWSER = Path(__file__).with_name("browser")


def script() -> str:
    """The browser's modules joined into one, which is what a Panel component and a single file can carry."""
    source = "\n".join(path.read_text("utf-8") for path in sorted(BROWSER.glob("*.js")))
    return re.sub(r"^import [^;]*;$", "", source, flags=re.MULTILINE)


def stylesheet() -> str:
    return css_variables() + "".join(
        (BROWSER / name).read_text("utf-8") for name in ("page.css", "controls.css", "figures.css")
    )


def pane_names(lesson: type[Lesson]) -> list[str]:
    def walk(tree: Tree) -> Iterator[str]:
        if isinstance(tree, list):
            if tree[0] == "pane":
                yield tree[1]["name"]
            for child in tree[2:]:
                yield from walk(child)

    return [name for figure in lesson.figures.values() for name in walk(figure.body)]


def view_options(lesson: type[Lesson]) -> dict[str, tuple[str, str]]:
    """The link settings that only the browser acts on, each with its pattern and what to say if that fails."""
    return {
        "unit": (r"\s*\d{1,5}\s*,\s*\d{1,5}\s*", "Give ROW,COL, counted from 0."),
        "pane": (r"[\w.-]{1,100}", "Give the name of a pane."),
        "theme": ("light|dark", "Choose light or dark."),
        "embed": ("0|1", "Choose 0 or 1."),
        "figure": ("|".join(lesson.figures), f"Choose from {', '.join(lesson.figures)}."),
    }


def step_settings(lesson: type[Lesson]) -> list[dict[str, str]]:
    """Every setting of each "Try this" step."""
    defaults = lesson().settings
    return [defaults | {name: str(value) for name, value in step.settings.items()} for step in lesson.steps]


def page_data(lesson: type[Lesson]) -> dict[str, object]:
    steps = zip(lesson.steps, step_settings(lesson), strict=True)
    return {
        "lesson": lesson.slug,
        "title": lesson.title,
        "intro": lesson.intro,
        "controls": lesson.controls,
        "figures": lesson.figures,
        "steps": [{**vars(step), "settings": settings} for step, settings in steps],
        "notes": [el("section", el("h2", heading), el("p", text)) for heading, text in lesson.notes],
        "defaults": lesson().settings,
        "options": view_options(lesson),
        "uploads": lesson.upload_limits,
        "panes": pane_names(lesson),
        "scales": SCALES,
        "washes": {"field": COLOURS["field"][0], "reach": COLOURS["unit"][0]},
    }
