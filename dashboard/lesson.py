"""What a lesson is: parameters for its state, a fixed page, and a function from that state to a frame."""

from collections.abc import Callable, Generator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import wraps
from typing import Any, ClassVar, Self, TypeVar

import param

from core.base import InputError
from dashboard.frame import Frame
from dashboard.markup import Tree

L = TypeVar("L", bound="Lesson")
T = TypeVar("T")
Settings = dict[str, str]
"""Values as a link spells them."""
OWN = "own"
"""The value of a setting that shows the visitor's own file, which no link can carry."""


@dataclass(frozen=True)
class Figure:
    title: str
    body: Tree
    controls: Sequence[Tree] = ()
    """Shown with it when it is embedded, if only some of the lesson's controls bear on it."""


@dataclass(frozen=True)
class Step:
    """A "Try this" step: settings on top of the lesson's defaults, and perhaps a cell to trace."""

    action: str
    notice: str
    settings: Mapping[str, object] = field(default_factory=dict)
    cell: tuple[str, int, int] | None = None
    figure: str = "maps"


class Unavailable(InputError):
    """The lesson cannot run here, whatever its settings."""


class Lesson(param.Parameterized):  # type: ignore[misc]
    """Every parameter is a setting of the link, unless its precedence is negative."""

    slug: ClassVar[str]
    title: ClassVar[str]
    intro: ClassVar[Tree]
    controls: ClassVar[Sequence[Tree]]
    figures: ClassVar[dict[str, Figure]]
    steps: ClassVar[Sequence[Step]]
    notes: ClassVar[Sequence[tuple[str, str]]]
    """Short sections, each a heading and a paragraph, under the steps."""
    worker: ClassVar[str | None] = None
    """The pool of threads that makes this lesson's frames, if they can take too long for the event loop."""
    upload_limits: ClassVar[dict[str, int]] = {}
    """The kinds of file that `read_upload` takes, with their largest size in bytes."""

    own = param.Parameter(precedence=-1, doc="The visitor's own picture.")

    def __init__(self, **values: Any) -> None:
        super().__init__(**values)
        self._remembered: dict[object, tuple[object, Any]] = {}

    def parts(self) -> Frame:
        """The lesson's own share of the frame. An `InputError` means that this state cannot be shown."""
        raise NotImplementedError

    def work(self) -> Generator[bool, None, None]:
        """Slow work that `parts` draws on, in short steps. Yield True when there is something new to show."""
        yield from ()

    def live(self) -> dict[str, list[str]]:
        """The settings that work in a default snapshot, with their values; the fastest to vary comes last."""
        raise NotImplementedError

    def read_upload(self, kind: str, name: str, content: bytes) -> dict[str, object]:
        """The parameter values that bring in a visitor's file."""
        raise NotImplementedError

    def choices(self, name: str) -> dict[Any, str]:
        """The values that a setting can take, with their labels. They may depend on earlier settings."""
        parameter = type(self).param[name]
        if isinstance(parameter, param.Selector):
            labels = parameter.get_range().items()
            return {value: str(label) for label, value in labels if value != OWN or self.own is not None}
        if isinstance(parameter, param.Integer) and parameter.bounds:
            return {value: str(value) for value in range(parameter.bounds[0], parameter.bounds[1] + 1)}
        return {}

    def parse(self, name: str, text: str) -> object:
        """The value that `text` stands for. A `String` setting takes any text."""
        if isinstance(type(self).param[name], param.String):
            return text
        values = {str(value): value for value in self.choices(name)}
        if text == OWN and OWN not in values:
            raise InputError("A link cannot carry someone's own picture: ask its sender for the snapshot.")
        if (value := values.get(text.strip().lower().replace("−", "-").removeprefix("+"))) is None:
            listed = list(values) if len(values) < 14 else [*list(values)[:2], "…", list(values)[-1]]
            raise InputError(f"Choose from {', '.join(listed)}.")
        return value

    def range_of(self, name: str) -> list[str]:
        """Every value of a setting that a snapshot could hold."""
        return [str(value) for value in Lesson.choices(self, name) or self.choices(name)]

    @classmethod
    def names(cls) -> list[str]:
        parameters = cls.param.objects(instance=False).items()
        ranked = {name: parameter.precedence or 0 for name, parameter in parameters if name != "name"}
        return sorted((name for name in ranked if ranked[name] >= 0), key=ranked.__getitem__)

    @property
    def settings(self) -> Settings:
        return {name: str(getattr(self, name)) for name in self.names()}

    def apply(self, changes: Mapping[str, object]) -> dict[str, str]:
        """Take the settings that can be taken, and say what is wrong with each of the others.

        A setting that the changes make impossible moves to its first possible value.
        """
        names = self.names()
        problems = {name: f"This lesson has no setting “{name[:40]}”." for name in changes if name not in names}
        with param.parameterized.batch_call_watchers(self):
            for name in names:
                if name in changes:
                    text = str(changes[name])
                    try:
                        setattr(self, name, self.parse(name, text))
                        continue
                    except InputError as error:
                        problems[name] = f"{name} cannot be “{text[:40]}”. {error}"
                if not isinstance(type(self).param[name], param.String):
                    choices = self.choices(name)
                    if getattr(self, name) not in choices:
                        setattr(self, name, next(iter(choices)))
        return problems

    def restore(self, settings: Settings) -> None:
        """Take settings that are each known to be good, and settle any clash between them as `apply` would."""
        known = {name: {str(value): value for value in Lesson.choices(self, name)} for name in settings}
        self.param.update({name: known[name].get(text, text) for name, text in settings.items()})
        self.apply({})

    def values(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in type(self).param if name != "name"}

    def bulk(self) -> list[object]:
        """The values that decide how long a frame takes: a size, a file, or free text such as a listing."""
        fixed = (param.Integer, param.Selector)
        return [
            v for name, v in self.values().items() if name == "size" or not isinstance(type(self).param[name], fixed)
        ]

    def copy(self, aside: bool = False) -> Self:
        """The same state, safe from later changes. It shares what is worked out: both ways, unless it is `aside`."""
        twin = type(self)(**self.values())
        twin._remembered = dict(self._remembered) if aside else self._remembered
        return twin

    def draft(self) -> Frame:
        """The frame as it stands, with as much of the slow work as is done."""
        controls = {
            name: {
                "label": p.label,
                "doc": p.doc,
                "options": [[str(v), text] for v, text in self.choices(name).items()],
            }
            for name, p in ((name, type(self).param[name]) for name in self.names())
        }
        return {**self.parts(), "settings": self.settings, "controls": controls}

    def frame(self) -> Frame:
        for _ in self.work():
            pass
        return self.draft()


def remembered(*names: str) -> Callable[[Callable[[L], T]], Callable[[L], T]]:
    """Keep a method's result until one of these attributes changes.

    It lives and dies with its visitor's state, except that the result for the defaults is shared by everyone.
    """

    def decorate(method: Callable[[L], T]) -> Callable[[L], T]:
        shared: dict[object, tuple[object, T]] = {}

        @wraps(method)
        def recall(self: L) -> T:
            key, slot = [getattr(self, name) for name in names], (type(self), method)
            store = shared if key == [getattr(type(self), name) for name in names] else self._remembered
            kept = store.get(slot)
            if kept is None or kept[0] != key:
                kept = store[slot] = key, method(self)
            return kept[1]

        return recall

    return decorate
