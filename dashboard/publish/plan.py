"""Which states of one exhibit a snapshot holds."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import product
from math import prod
from typing import Self

from core.base import InputError
from core.pause import pause
from dashboard.frame.markup import Play, Settings, walk
from dashboard.frame.page import Placement
from dashboard.frame.question import Question
from dashboard.lessons.lesson import Lesson
from dashboard.pages.article import Article
from dashboard.questions import practice_set
from dashboard.session.files import kinds_for
from dashboard.session.links import settings_named
from dashboard.state import OWN

MAX_STATES = 5000
MOST_MIXED = 1500
"""Links are followed from every position of the controls only while that makes no more states than this."""
SEEDS = range(1, 31)
"""A set for each student in a class."""


@dataclass(frozen=True)
class Plan:
    state: Lesson
    """It opens on this."""
    states: list[Settings]
    sets: dict[int, list[Question]]
    """By seed."""

    @classmethod
    def of(
        cls, article: Article, exhibit: int, state: Lesson, live: Sequence[str] | None = None, seed: str | None = None
    ) -> Self:
        """`live` names the controls that work; by default, those that the page names, or else the lesson's usual."""
        placements = [each for each in article.page.placements.values() if each.exhibit == exhibit]
        steps = [step for each in placements for step in each.steps]
        links = [step.changes for step in steps if step.changes and step.changes != step.reached]
        grid = _grid(state, _named_on_page(state, placements) if live is None else live)
        linked = _followed(state, [state.settings, *(step.reached for step in steps)], links, MAX_STATES)
        if linked is None:
            raise InputError(
                f"Taken in any order, the links to figure {placements[0].id} reach more than {MAX_STATES:,} states. "
                "Begin some with #reset&, or share them among several figures."
            )
        seeds = dict.fromkeys([*SEEDS, int(seed or 1)]) if any(each.practice for each in placements) else {}
        sets = {each: practice_set(type(state), each) for each in seeds}
        asked = [question.settings for questions in sets.values() for question in questions]
        return cls(state, [state.settings, *(_followed(state, grid, links, MOST_MIXED) or grid), *linked, *asked], sets)


def as_shown(state: Lesson, written: Lesson) -> Lesson:
    """A copy for the page as `written`. A visitor's file that is not on screen must not leak into a snapshot."""
    shown = state.showing(written.shown)
    for kind in kinds_for(state).values():
        if getattr(state, kind.setting) != OWN:
            setattr(shown, kind.parameter, getattr(written, kind.parameter))
    return shown


def _followed(state: Lesson, starts: Iterable[Settings], links: list[Settings], most: int) -> list[Settings] | None:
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
        if len(found) > most:
            return None
    return list(found.values())


def _named_on_page(state: Lesson, placements: list[Placement]) -> list[str] | None:
    """None if a figure has all its controls."""
    names: list[str] = []
    for each in placements:
        if each.controls is None:
            return None
        plays = [tree for tree in walk(*state.figures[each.figure].controls) if isinstance(tree, Play)]
        names += each.controls
        names += [animation.name for play in plays if "play" in each.controls for animation in play.animations]
    return [name for name in names if name in state.declared() and state.range_of(name)]


def _grid(state: Lesson, live: Sequence[str] | None) -> list[Settings]:
    """Every position of the live controls."""
    ranges, opening = _ranges(state, live), state.settings
    if (total := prod(map(len, ranges.values()))) > MAX_STATES:
        counts = ", ".join(f"{name} has {len(values)}" for name, values in ranges.items())
        raise InputError(
            f"Those live controls make {total:,} states, and the limit is {MAX_STATES:,}. "
            f"Drop {' and '.join(_to_drop(ranges))} ({counts})."
        )
    return [opening | dict(zip(ranges, values, strict=True)) for values in product(*ranges.values())]


def _ranges(state: Lesson, live: Sequence[str] | None) -> dict[str, list[str]]:
    """The values of each live setting, always with the opening one."""
    ranges = usual = state.live()
    if live is not None:
        names = settings_named(live)
        possible = [name for name in state.declared() if state.range_of(name)]
        if unknown := [name for name in names if name not in possible]:
            raise InputError(f"“{unknown[0]}” cannot be live in {state.slug}. Choose from {', '.join(possible)}.")
        ranges = {name: usual.get(name) or state.range_of(name) for name in state.declared() if name in names}
        ranges = dict(sorted(ranges.items(), key=lambda item: item[0] in ("down", "right")))
    for name, values in ranges.items():
        opening = state.settings[name]
        if name in ("down", "right"):  # a shift moves a pixel at a time, so its range has no gaps
            reach = [int(value) for value in (*values, opening)]
            values = [str(pixels) for pixels in range(min(reach), max(reach) + 1)]
        ranges[name] = list(dict.fromkeys([*values, opening]))
    return ranges


def _to_drop(ranges: dict[str, list[str]]) -> list[str]:
    """The widest settings, until the rest fit."""
    kept = sorted(ranges, key=lambda name: len(ranges[name]))
    while prod(len(ranges[name]) for name in kept) > MAX_STATES:
        kept.pop()
    return [name for name in ranges if name not in kept]
