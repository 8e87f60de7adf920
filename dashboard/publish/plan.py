"""Which states of one exhibit a snapshot holds."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Self

from core.base import InputError
from core.pause import pause
from dashboard.frame.markup import Settings
from dashboard.frame.page import Placement
from dashboard.frame.question import Question
from dashboard.lessons.lesson import Lesson
from dashboard.pages.article import Article
from dashboard.publish.ranges import grid, moves, narrowed, ranges_of, require_within, within_reach
from dashboard.questions import practice_set
from dashboard.session.files import kinds_for
from dashboard.state import OWN

MAX_STATES = 5000
MOST_NEARBY = 12
"""Positions of the controls around a step that sets every setting, besides the nearer moves of one control alone."""
MOST_MIXED = 1500
"""Positions of the controls, shared among the states that links reach by building on the reader's own."""
SEEDS = range(1, 31)
"""A set for each student in a class."""


@dataclass(frozen=True)
class Plan:
    state: Lesson
    """It opens on this."""
    states: list[Settings]
    """It must hold these."""
    extras: list[Settings]
    """And it holds these, in order, as far as there is room."""
    sets: dict[int, list[Question]]
    """By seed."""
    pictured: Placement | None
    """The page's first figure, if it is this exhibit's."""

    @classmethod
    def of(
        cls, article: Article, exhibit: int, state: Lesson, live: Sequence[str] | None = None, seed: str | None = None
    ) -> Self:
        """`live` names the controls that work; by default, those that the page names, or else the lesson's usual."""
        placements = [each for each in article.page.placements.values() if each.exhibit == exhibit]
        steps = [step for each in placements for step in each.steps]
        links = [step.changes for step in steps if step.changes and step.changes != step.reached]
        names = _named_on_page(state, placements) if live is None else live
        ranges = ranges_of(state, names)
        if live is not None:
            require_within(ranges, MAX_STATES)
        opening = grid(state.settings, narrowed(ranges, MAX_STATES))[:MAX_STATES]
        in_order = [state.settings, *(step.reached for step in steps)]
        linked = _followed(state, in_order, links) or in_order
        known = {tuple(each.values()) for each in opening}
        elsewhere = [each for each in linked if tuple(each.values()) not in known]
        bases = {tuple(value for name, value in each.items() if name not in ranges) for each in elsewhere}
        nearby = _around(state, elsewhere, names, MOST_MIXED // len(bases) if links and bases else MOST_NEARBY)
        seeds = dict.fromkeys([*SEEDS, int(seed or 1)]) if any(each.practice for each in placements) else {}
        sets = {each: practice_set(type(state), each) for each in seeds}
        asked = [question.settings for questions in sets.values() for question in questions]
        needed = [*linked, *asked, *([] if live is None else opening)]
        extras = [*moves(state.settings, ranges), *opening, *nearby] if live is None else nearby
        return cls(state, needed, extras, sets, placements[0] if exhibit == 0 else None)


def as_shown(state: Lesson, written: Lesson) -> Lesson:
    """A copy for the page as `written`. A visitor's file that is not on screen must not leak into a snapshot."""
    shown = state.showing(written.shown)
    for kind in kinds_for(state).values():
        if getattr(state, kind.setting) != OWN:
            setattr(shown, kind.parameter, getattr(written, kind.parameter))
    return shown


def _followed(state: Lesson, starts: Iterable[Settings], links: list[Settings]) -> list[Settings] | None:
    """These states, and all that links lead to from them, in any order. None if there are too many."""
    walker, found = state.copy(), {tuple(each.values()): each for each in starts}
    waiting = list(found.values()) if links else []
    while waiting:
        pause()
        walker.restore(waiting.pop())
        settled = walker.settings
        for reached in (settled | link for link in links):
            if (key := tuple(reached.values())) not in found:
                found[key] = reached
                waiting.append(reached)
        if len(found) > MAX_STATES:
            return None
    return list(found.values())


def _around(state: Lesson, anchors: list[Settings], live: Sequence[str] | None, most: int) -> list[Settings]:
    """So that the controls work after every step."""
    walker = state.copy()
    found: dict[tuple[str, ...], Settings] = {}
    for anchor in anchors:
        pause()
        walker.restore(anchor)
        with suppress(InputError):  # links in some order may reach a state that cannot be shown
            ranges = ranges_of(walker, live)
            near = [*moves(walker.settings, within_reach(ranges)), *grid(walker.settings, narrowed(ranges, most))]
            found |= {tuple(each.values()): each for each in near[:MAX_STATES]}
        if len(found) >= MAX_STATES:
            break
    return list(found.values())


def _named_on_page(state: Lesson, placements: list[Placement]) -> list[str] | None:
    """None if a figure has all its controls."""
    names: list[str] = []
    for each in placements:
        if each.controls is None:
            return None
        names += each.controls
        names += [animation.name for animation in state.figures[each.figure].animations if "play" in each.controls]
    return [name for name in names if name in state.declared() and state.range_of(name)]
