"""Whether a lesson's figures and its frame agree on every name."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, get_args, get_type_hints

from dashboard.frame.markup import (
    Card,
    Choice,
    Control,
    Editor,
    Lookup,
    Pane,
    Play,
    Plot,
    ScaleKey,
    ShiftPad,
    Slot,
    Tree,
    ValueIn,
    walk,
)
from dashboard.frame.palette import SCALES
from dashboard.frame.scene import Scene

if TYPE_CHECKING:
    from dashboard.lessons.lesson import Lesson

Use = tuple[str, str, Iterable[str]]
"""What kind of thing is named, its name, and the names that there are."""
_LOOKS, _FACTS = get_args(get_type_hints(Control)["look"]), get_args(get_type_hints(Lookup)["fact"])


def check(lesson: Lesson) -> None:
    for kind, name, known in _uses(lesson):
        if name not in known:
            raise NameError(f"{type(lesson).__name__} has no {kind} {name!r}. It has: {', '.join(known) or 'none'}.")


def _uses(lesson: Lesson) -> Iterator[Use]:
    scenes, settings = lesson.frame().scenes, lesson.declared()
    yield "figure", "maps", lesson.figures
    yield from (("setting", name, settings) for names in (lesson.live(), *lesson.drills.values()) for name in names)
    for name, figure in lesson.figures.items():
        scene = scenes[name]
        yield from _uses_in_scene(scene)
        for tree in walk(*figure.controls, *figure.more, *figure.body, *_trees(scene)):
            match tree:
                case Pane(used, optional=False) | ValueIn(used) | ScaleKey(used):
                    yield "map", used, scene.maps
                case Plot(used):
                    yield "chart", used, scene.charts
                case Play(animations):
                    yield from (("setting", each.name, settings) for each in animations if each.name != "unit")
                case Slot(used):
                    yield "slot", used, scene.slots
                case Card(used):
                    yield "card", used, scene.cards
                case Lookup(fact):
                    yield "fact", fact, _FACTS
                case Control(used, look):
                    yield from (("setting", used, settings), ("look", look, _LOOKS))
                case Editor():
                    yield from (("setting", used, settings) for used in (tree.name, tree.also) if used)
                case ShiftPad(names) | Choice(names):
                    yield from (("setting", used, settings) for used in names)


def _uses_in_scene(scene: Scene) -> Iterator[Use]:
    if scene.start:
        yield "map", scene.start.pane, scene.maps
    yield from (("map", plane.map, scene.maps) for plane in scene.planes)
    for shown in scene.maps.values():
        yield "scale", shown.scale.colours, SCALES
        if shown.twin:
            yield "map", shown.twin.map, scene.maps


def _trees(scene: Scene) -> Iterator[Tree]:
    yield from (scene.summary, *scene.slots.values(), *scene.cards.values())
    for shown in scene.maps.values():
        yield shown.summary
        yield shown.notes.sentences if shown.notes else None
