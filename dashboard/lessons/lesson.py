"""What a lesson is: state, some figures, and a function from that state to the scene of each figure."""

import time
from collections.abc import Callable, Generator, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import lru_cache
from typing import Any, ClassVar, Protocol, Self, cast
from weakref import WeakValueDictionary

import param

from core.base import InputError
from dashboard.frame.markup import FileKind, Settings
from dashboard.frame.page import Figure
from dashboard.frame.scene import Controls, Frame, Option, Scene, Setting, Slider
from dashboard.lessons.checks import check
from dashboard.state import State
from dashboard.state.spelling import listed, spell

WAIT_SECONDS = 0.2


class Unavailable(InputError):
    """The lesson cannot run here, whatever its settings."""


class Progress(Enum):
    QUIET = auto()
    NEWS = auto()
    """There is something new to draw."""
    WAITING = auto()
    """Nothing can be done for a moment. Draw why."""


class Work(Protocol):
    """Slow work whose results gather in the object itself."""

    def steps(self) -> Generator[Progress]:
        """Do what is missing, a little at a time."""


@dataclass
class _Result:
    value: object


_results: WeakValueDictionary[Hashable, _Result] = WeakValueDictionary()


class _Checked(param.parameterized.ParameterizedMetaclass):  # type: ignore[misc]
    """Draws each lesson as soon as it is defined, so that a misspelt name fails then."""

    def __init__(cls, name: str, bases: tuple[type, ...], members: dict[str, Any]) -> None:
        super().__init__(name, bases, members)
        if hasattr(cls, "slug"):
            cls.default = cls()
            check(cls.default)


class Lesson(State, metaclass=_Checked):
    slug: ClassVar[str]
    figures: ClassVar[dict[str, Figure]]
    """The first is `maps`."""
    drills: ClassVar[Mapping[str, Mapping[str, Sequence[object]]]] = {}
    """The kinds of question that `maps` can ask, each with the values that practice draws its settings from."""
    needs_server: ClassVar[bool] = False
    """Whether a browser cannot run it, so that a static site holds only its stored frames."""
    default: ClassVar[Lesson]
    """One in its opening state, which keeps that state's results for every visitor."""

    shown = param.Parameter((), precedence=-1, doc="The figures that are drawn; by default, all.")

    def __init__(self, **values: Any) -> None:
        super().__init__(**values)
        self._kept: dict[object, _Result] = {}

    def draw(self, figure: str) -> Scene:
        """An `InputError` means that this state cannot be shown."""
        raise NotImplementedError

    def work(self) -> Work | None:
        """What `draw` shows the progress of. It is the same object for as long as it has the same task."""
        return None

    def live(self) -> dict[str, list[str]]:
        """The settings that work in a default snapshot, with their values; the fastest to vary comes last."""
        return {}

    def settings_for(self, kind: FileKind, brought: Any) -> Settings:
        """The settings that show a file which the visitor has just brought."""
        raise NotImplementedError

    def recall[T, *Arguments](self, function: Callable[[*Arguments], T], *arguments: *Arguments) -> T:
        """The result of a pure function, worked out once for as long as any visitor's state is using it.

        The arguments are the key, so no result can go stale.
        """
        key = function, arguments
        result = _results.get(key) or _Result(function(*arguments))
        self._kept[function] = _results[key] = result
        return cast(T, result.value)

    def setting(self, name: str) -> Setting:
        """What the control of a setting offers."""
        return _setting(self.declared()[name], tuple(self.choices(name).items()))

    def range_of(self, name: str) -> list[str]:
        """Every value of a setting that a snapshot could hold."""
        parameter = self.declared()[name]
        values = [spell(parameter, value) for value in listed(parameter)]
        return list(dict.fromkeys([*values, *(option.value for option in self.setting(name).options)]))

    def copy(self) -> Self:
        return type(self)(**self.values())

    def showing(self, figures: tuple[str, ...]) -> Self:
        """A copy that draws only these."""
        return type(self)(**self.values() | {"shown": figures})

    def handed_over(self) -> Self:
        """A copy that takes this one's results, and frees them the moment that it is dropped.

        Setting a parameter ties an object into a cycle, where its maps would wait for a full garbage collection.
        """
        heir = self.copy()
        heir._kept, self._kept = self._kept, {}
        return heir

    def frame(self) -> Frame:
        """With as much of the slow work as is done."""
        scenes = {figure: self.draw(figure) for figure in self.shown or self.figures}
        return Frame(self.settings, Controls({name: self.setting(name) for name in self.declared()}), scenes)

    def working(self) -> Iterator[None]:
        """Do the slow work here and now, pausing after each step."""
        work = self.work()
        for progress in work.steps() if work else ():
            if progress is Progress.WAITING:
                time.sleep(WAIT_SECONDS)
            yield

    def finished_frame(self) -> Frame:
        for _ in self.working():
            pass
        return self.frame()


@lru_cache(maxsize=512)
def _setting(parameter: param.Parameter, choices: tuple[tuple[object, str], ...]) -> Setting:
    options = tuple(Option(spell(parameter, value), label) for value, label in choices)
    return Setting(parameter.label, parameter.doc or "", options, None if options else _slider(parameter))


def _slider(parameter: param.Parameter) -> Slider | None:
    low, high = parameter.get_soft_bounds() if isinstance(parameter, param.Number) else (None, None)
    if not (isinstance(low, int | float) and isinstance(high, int | float)):
        return None
    return Slider(low, high, parameter.step or (1 if isinstance(parameter, param.Integer) else (high - low) / 100))
