"""Questions about a lesson's `maps` figure. Every answer, right or wrong, is worked out by `core`."""

from functools import lru_cache
from random import Random

from core.base import InputError
from core.pause import pause
from dashboard.frame.question import Question
from dashboard.frame.scene import Cell
from dashboard.lessons.lesson import Lesson
from dashboard.questions import geometry, values
from dashboard.questions.subject import Subject

KINDS = {
    "size": geometry.size,
    "r": geometry.field_size,
    "pixels": geometry.pixels,
    "reads": geometry.reads,
    "value": values.value,
    "changed": values.changed,
    "twins": values.twins,
    "twin": values.twin,
}
SET_SIZE = 5


def pose(state: Lesson, kind: str, cell: Cell | None = None) -> Question:
    """About `cell`, or the one that the figure opens on."""
    if kind not in state.drills:
        kinds = f"Choose from {', '.join(state.drills)}." if state.drills else "It has no questions."
        raise InputError(f"The {state.slug} lesson cannot ask “{kind[:40]}”. {kinds}")
    return KINDS[kind](Subject.of(state, cell))


@lru_cache(maxsize=256)  # it holds nothing of any visitor's
def practice_set(lesson: type[Lesson], seed: int) -> list[Question]:
    """The kinds take turns. The same seed gives the same set, on any machine."""
    random, kinds = Random(f"{lesson.slug} {seed}"), list(lesson.drills)
    questions: list[Question] = []
    if not kinds:
        return questions
    opening = Subject.of(lesson.default, None).setting_out()
    while len(questions) < SET_SIZE:
        pause()
        question = _drawn(lesson, kinds[len(questions) % len(kinds)], random, opening)
        if question and all(question.prompt != earlier.prompt for earlier in questions):
            questions.append(question)
    return questions


def _drawn(lesson: type[Lesson], kind: str, random: Random, opening: str) -> Question | None:
    """None if the settings that came up clash, leave nothing to ask, or give the `opening` figure's layers."""

    def below(n: int) -> int:
        return int(random.random() * n)  # the one method whose stream Python promises never to change

    state = lesson()
    if state.apply({name: str(among[below(len(among))]) for name, among in lesson.drills[kind].items()}):
        return None
    try:
        subject = Subject.of(state, None)
        if subject.setting_out() == opening:
            return None
        rows, cols = subject.top.size
        return pose(state, kind, Cell(subject.cell.pane, below(rows), below(cols)))
    except InputError:
        return None
