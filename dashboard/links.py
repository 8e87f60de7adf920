"""A link's settings, as a lesson's state."""

from collections.abc import Mapping

from dashboard.layout import view_options
from dashboard.lesson import Lesson
from dashboard.lessons import LESSONS

DEFAULT_LESSON = next(iter(LESSONS))


def open_link(settings: Mapping[str, str]) -> tuple[Lesson, dict[str, str]]:
    """The state that the good settings give, and what is wrong with each bad one."""
    name, problems = settings.get("lesson", DEFAULT_LESSON), {}
    if name not in LESSONS:
        problems["lesson"] = f"lesson cannot be “{name[:40]}”. Choose from {', '.join(LESSONS)}."
    state = LESSONS.get(name, LESSONS[DEFAULT_LESSON])()
    others = {"lesson", *view_options(type(state))}
    own = {name: value for name, value in settings.items() if name not in others and not name.startswith("bokeh-")}
    return state, problems | state.apply(own)
