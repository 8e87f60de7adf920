"""Whether a lesson's page and its frame agree on every name."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, get_args, get_type_hints

from dashboard.frame.markup import Card, Choice, Control, Editor, Lookup, Pane, ShiftPad, Slot, Tree, ValueIn, walk
from dashboard.frame.palette import SCALES
from dashboard.frame.scene import Scene

if TYPE_CHECKING:
    from dashboard.lessons.lesson import Lesson

Use = tuple[str, str, Iterable[str]]
"""What kind of thing is named, its name, and the names that there are."""
_LOOKS, _FACTS = get_args(get_type_hints(Control)["look"]), get_args(get_type_hints(Lookup)["fact"])


def check(lesson: "Lesson") -> None:
    for kind, name, known in _uses(lesson):
        if name not in known:
            raise NameError(f"{type(lesson).__name__} has no {kind} {name!r}. It has: {', '.join(known) or 'none'}.")
    for step in lesson.steps:
        for problem in lesson.copy().apply(step.settings).values():
            raise ValueError(f"{type(lesson).__name__}, step {step.action!r}: {problem}")


def _uses(lesson: "Lesson") -> Iterator[Use]:
    scenes, settings = lesson.frame().scenes, lesson.declared()
    slots = [name for scene in scenes.values() for name in scene.slots]
    yield "figure", "maps", lesson.figures
    yield from (("figure", name, lesson.figures) for name in scenes)
    yield from (("scene", name, scenes) for name in lesson.figures)
    yield from (("setting", name, settings) for name in lesson.live())
    for step in lesson.steps:
        yield "figure", step.figure, lesson.figures
        if step.cell:
            yield "map", step.cell.pane, scenes[step.figure].maps
    for name, figure in lesson.figures.items():
        scene = scenes[name]
        yield from _uses_in_scene(scene)
        for tree in walk(*lesson.controls, *figure.controls, figure.body, *_trees(scene)):
            match tree:
                case Pane(used) | ValueIn(used):
                    yield "map", used, scene.maps
                case Slot(used):
                    yield "slot", used, slots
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
