"""A page's figures, followed through the text as a reader would take its links, to check each one."""

import re
from dataclasses import dataclass, field, replace
from pathlib import PurePath

from core.base import InputError
from dashboard.frame.markup import Settings, Tree
from dashboard.frame.page import Placement, Step
from dashboard.frame.scene import Cell, Scene
from dashboard.lessons import LESSONS
from dashboard.lessons.lesson import Lesson
from dashboard.lessons.pictures import PictureLesson
from dashboard.pages.blocks import Entries, Mistake, at_line
from dashboard.pages.folder import Folder
from dashboard.questions import pose
from dashboard.session import files
from dashboard.session.links import cell_in, settings_named
from dashboard.state import OWN

_FILE = re.compile(r"[^\n()\[\]]{1,200}\.[a-zA-Z][a-zA-Z0-9]{0,4}")
_TEXTS = ("kernel", "network", "numbers")
"""The settings whose text may lie in a file."""


@dataclass
class Showing:
    """One exhibit."""

    number: int
    opening: Lesson
    reached: Lesson
    """After the links so far."""


@dataclass
class Placed:
    placement: Placement
    showing: Showing
    folder: Folder
    steps: list[Step] = field(default_factory=list)

    def link(self, entries: Entries) -> int:
        """Returns the number of its step."""
        play, reset = entries.take("play"), entries.take("reset") is not None
        state = (self.showing.opening if reset else self.showing.reached).copy()
        changes, cell = self._apply(state, entries)
        motions = [each.name for each in state.figures[self.placement.figure].animations]
        if play is not None and play not in motions:
            raise InputError(f"play cannot be “{play[:40]}”. This figure plays {' or '.join(motions) or 'nothing'}.")
        self.showing.reached = state
        self.steps.append(Step(state.settings if reset else changes, state.settings, cell=cell, play=play))
        return len(self.steps) - 1

    def question(self, entries: Entries, wording: Tree) -> int:
        """Returns the number of its step. It starts from the figure's opening state, and later links ignore it."""
        kind, state = entries.take("ask"), self.showing.opening.copy()
        if kind is None:
            raise InputError("A question needs a line such as “ask: size”.")
        if self.placement.figure != "maps":
            raise InputError(f"Questions are about a maps figure, and the one above is {self.placement.figure}.")
        _, cell = self._apply(state, entries)
        with at_line(entries.line_of("ask")):
            question = pose(state, kind, cell)
        if question.pane and self.placement.panes is not None and question.pane not in self.placement.panes:
            raise InputError(f"This question is answered in the pane “{question.pane}”, which the figure leaves out.")
        question = replace(question, prompt=wording or question.prompt)
        self.steps.append(Step(state.settings, state.settings, question=question))
        return len(self.steps) - 1

    def facts(self) -> dict[str, object]:
        """For a reader who has taken every link so far."""
        state = self.showing.reached
        return {**state.settings, **state.draw(self.placement.figure).facts}

    def _apply(self, state: Lesson, entries: Entries) -> tuple[Settings, Cell | None]:
        unit, pane = entries.take("unit"), entries.take("pane")
        changes = _take_settings(state, entries, self.folder, opening=False)
        if isinstance(state, PictureLesson):
            self.showing.opening.shelf = state.shelf = self.showing.opening.shelf | state.shelf
        return changes, _cell(state.draw(self.placement.figure), unit, pane, entries)


def place(entries: Entries, earlier: list[Placed], folder: Folder) -> Placed:
    """A block that names a lesson starts a state of its own. Any other shows another figure of the state above."""
    lesson, figure = entries.take("lesson"), entries.take("figure") or "maps"
    controls, panes = entries.take_list("controls"), entries.take_list("panes")
    unit, pane = entries.take("unit"), entries.take("pane")
    if lesson is None:
        showing = _state_above(entries, earlier, figure)
    elif lesson.lower() in LESSONS:
        state = LESSONS[lesson.lower()]()
        _take_settings(state, entries, folder, opening=True)
        showing = Showing(1 + max((each.showing.number for each in earlier), default=-1), state, state.copy())
    else:
        raise Mistake(entries.line_of("lesson"), f"lesson cannot be “{lesson[:40]}”. Choose from {', '.join(LESSONS)}.")
    state = showing.opening
    _require(entries, "figure", [figure], list(state.figures))
    _require(entries, "panes", panes or [], state.figures[figure].views)
    controls = controls and settings_named(controls)
    _require(entries, "controls", controls or [], [*state.declared(), "play"])
    state.shown = (*state.shown, figure)
    alike = sum(each.placement.figure == figure for each in earlier)
    name, cell = f"{figure}-{alike + 1}" if alike else figure, _cell(state.draw(figure), unit, pane, entries)
    return Placed(Placement(name, showing.number, figure, controls, panes, cell), showing, folder)


def _state_above(entries: Entries, earlier: list[Placed], figure: str) -> Showing:
    if not earlier or entries.values or figure in earlier[-1].showing.opening.shown:
        raise InputError(
            "This block needs a line such as “lesson: pooling”. Without one it can only show, with no settings of its "
            "own, another figure of the lesson above."
        )
    return earlier[-1].showing


def _require(entries: Entries, name: str, given: list[str], known: list[str]) -> None:
    for each in given:
        if each not in known:
            raise Mistake(entries.line_of(name), f"{name} cannot be “{each[:40]}”. Choose from {', '.join(known)}.")


def _cell(scene: Scene, unit: str | None, pane: str | None, entries: Entries) -> Cell | None:
    with at_line(entries.line_of("unit" if unit else "pane")):
        if pane and not unit:
            raise InputError("pane says where a unit lies, so it needs one. To trim a figure, write “panes”.")
        return cell_in(scene, unit, pane) if unit else None


def _take_settings(state: Lesson, entries: Entries, folder: Folder, opening: bool) -> Settings:
    """Apply what is left of the entries. Returns it as the lesson spells it, with all that it implies."""
    given: Settings = {}
    for name, value in entries.values.items():
        with at_line(entries.line_of(name)):
            is_file = name in state.declared() and name in (*_TEXTS, *files.KIND_OF) and _FILE.fullmatch(value)
            given = (_bring(state, name, value, folder, opening) | given) if is_file else given | {name: value}
    names = list(state.implied(given))
    for name, problem in state.apply(given).items():
        raise Mistake(entries.line_of(name), problem)
    return {name: state.settings[name] for name in names}


def _bring(state: Lesson, name: str, file: str, folder: Folder, opening: bool) -> Settings:
    """The settings that show a file."""
    if name in _TEXTS and not file.lower().endswith(".onnx"):
        return {name: folder.text(file)}
    kind = files.KIND_OF.get(name)
    if kind is None or not (opening or kind == "picture"):
        raise InputError(f"{file} cannot be opened here. Only a figure's own block can name a model or a photo.")
    try:
        _, brought = files.read_file(kind, PurePath(file).name, folder.read(file, files.KINDS[kind].limit))
    except InputError as error:
        raise InputError(str(error) if file in str(error) else f"{file}: {error}") from None
    shows_it = state.settings_for(kind, brought)
    if kind != "picture":
        setattr(state, files.KINDS[kind].parameter, brought)
        return shows_it
    state.shelf = state.shelf | {file: brought}
    return {
        each: file if value == OWN else value
        for each, value in shows_it.items()
        if value != state.settings[each] or value == OWN
    }
