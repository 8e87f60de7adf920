"""A page, with the states that its figures open on."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

from dashboard.frame.page import Exhibit, Page, Placement, Section
from dashboard.frame.wire import dumps
from dashboard.lessons.lesson import Lesson
from dashboard.session.files import kinds_for


@dataclass(frozen=True, eq=False)
class Article:
    page: Page
    states: Sequence[Lesson]
    """One for each exhibit. Visitors get copies."""
    summary: str = ""
    """Its first paragraph."""
    files: Sequence[Path] = ()
    """All that it was read from."""

    @classmethod
    def bare(cls, state: Lesson) -> Self:
        """A lesson's figures, with no text."""
        sections = [Section((), Placement(name, 0, name), ()) for name in state.figures]
        return cls(Page(state.slug, state.figures["maps"].title, "en", sections, [exhibit_of(state)]), [state])

    @cached_property
    def json(self) -> str:
        return dumps(self.page)

    def alone(self, view: Mapping[str, str]) -> Placement | None:
        """The one figure that these view options show, if they do not show the whole page. The browser's rule too."""
        placements = list(self.page.placements.values())
        if view.get("sheet") in ("worksheet", "key"):
            placements = [each for each in placements if each.practice]
        elif "1" not in (view.get("embed"), view.get("present")):
            return None
        return next((each for each in placements if each.id == view.get("figure")), next(iter(placements), None))

    def opened(self, alone: Placement | None = None) -> dict[int, Lesson]:
        """A visitor's own states, by exhibit."""
        if alone:
            return {alone.exhibit: self.states[alone.exhibit].showing((alone.figure,))}
        return {i: state.copy() for i, state in enumerate(self.states)}

    def panes(self, exhibit: int, figure: str) -> list[str]:
        """The HoloViews panes that one figure needs."""
        (kept,) = (
            each.panes for each in self.page.placements.values() if (each.exhibit, each.figure) == (exhibit, figure)
        )
        return [name for name in self.page.exhibits[exhibit].figures[figure].panes if kept is None or name in kept]


def exhibit_of(state: Lesson) -> Exhibit:
    figures = {name: state.figures[name] for name in state.shown or state.figures}
    uploads: dict[str, int] = {name: kind.limit for name, kind in kinds_for(state).items()}
    return Exhibit(state.slug, figures, state.settings, uploads, state.needs_server)
