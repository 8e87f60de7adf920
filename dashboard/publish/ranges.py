"""The values that a snapshot's controls run through, around one state."""

from collections.abc import Sequence
from itertools import product
from math import prod

from core.base import InputError
from dashboard.frame.markup import Settings
from dashboard.lessons.lesson import Lesson
from dashboard.session.links import settings_named

Ranges = dict[str, list[str]]
"""By setting. Each begins with the state's own value, and goes on to those that are further from it."""
_SHIFTS = ("down", "right")


def ranges_of(state: Lesson, live: Sequence[str] | None) -> Ranges:
    """`live` names the settings; by default, they are the lesson's usual ones."""
    ranges = usual = state.live()
    if live is not None:
        names = settings_named(live)
        possible = [name for name in state.declared() if state.range_of(name)]
        if unknown := [name for name in names if name not in possible]:
            raise InputError(f"“{unknown[0]}” cannot be live in {state.slug}. Choose from {', '.join(possible)}.")
        ranges = {name: usual.get(name) or state.range_of(name) for name in state.declared() if name in names}
        ranges = dict(sorted(ranges.items(), key=lambda item: item[0] in _SHIFTS))
    return {name: _outwards(state, name, values) for name, values in ranges.items()}


def _outwards(state: Lesson, name: str, values: list[str]) -> list[str]:
    now, order = state.settings[name], state.range_of(name)
    if name in _SHIFTS:  # a shift moves a pixel at a time, so its range has no gaps, and a step to spare each way
        reach = [*map(int, values), int(now) - 1, int(now) + 1]
        values = [value for value in order if min(reach) <= int(value) <= max(reach)]
    places = {value: place for place, value in enumerate(dict.fromkeys([*order, *values, now]))}
    offered = {option.value for option in state.setting(name).options}
    return sorted(
        {now, *values}, key=lambda each: (each != now, each not in offered, abs(places[each] - places[now]), each)
    )


def count(ranges: Ranges) -> int:
    return prod(map(len, ranges.values()))


def narrowed(ranges: Ranges, most: int) -> Ranges:
    """Without the furthest values of the longest, until they make no more states. Every control keeps a move."""
    lengths = {name: len(values) for name, values in ranges.items()}
    while prod(lengths.values()) > most:
        spare = [name for name in lengths if lengths[name] > (3 if name == "right" else 2)]
        if not spare:
            break
        longest = max(spare, key=lambda name: lengths[name] + (4 if name in _SHIFTS else 0))  # shifts give way first
        lengths[longest] -= 1
    return {name: values[: lengths[name]] for name, values in ranges.items()}


def within_reach(ranges: Ranges) -> Ranges:
    """A pixel each way, and eight values of anything else."""
    return {name: values[: 3 if name in _SHIFTS else 8] for name, values in ranges.items()}


def require_within(ranges: Ranges, most: int) -> None:
    kept = sorted(ranges, key=lambda name: len(ranges[name]))
    while prod(len(ranges[name]) for name in kept) > most:
        kept.pop()
    if widest := [name for name in ranges if name not in kept]:
        counts = ", ".join(f"{name} has {len(values)}" for name, values in ranges.items())
        raise InputError(
            f"Those live controls make {count(ranges):,} states, and the limit is {most:,}. "
            f"Drop {' and '.join(widest)} ({counts})."
        )


def grid(settings: Settings, ranges: Ranges) -> list[Settings]:
    """Every position of the controls."""
    return [settings | dict(zip(ranges, values, strict=True)) for values in product(*ranges.values())]


def moves(settings: Settings, ranges: Ranges) -> list[Settings]:
    """Those of each control alone, the nearest first."""
    found = [(far, name, value) for name, values in ranges.items() for far, value in enumerate(values) if far]
    return [settings | {name: value} for _, name, value in sorted(found)]
