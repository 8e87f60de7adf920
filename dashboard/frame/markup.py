"""Page content as data. The browser builds elements from it, so text can never turn into markup."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from dashboard.frame.wire import Part, Tagged

Settings = dict[str, str]
"""Values as a link spells them."""
FileKind = Literal["picture", "model", "photo"]


class Widget(Tagged):
    """Something that the browser fills in or makes work."""


class Element(NamedTuple):
    tag: str
    attributes: dict[str, str]
    children: tuple[Tree, ...]


Tree = str | Element | Widget | None


def el(selector: str, *children: Tree, **attributes: str) -> Element:
    """
    >>> tuple(el("p.note", "Hello", aria_live="polite"))
    ('p', {'aria-live': 'polite', 'class': 'note'}, ('Hello',))
    """
    tag, *classes = selector.split(".")
    named = {name.replace("_", "-"): value for name, value in attributes.items()}
    return Element(tag, named | ({"class": " ".join(classes)} if classes else {}), children)


@dataclass(frozen=True, eq=False)
class Block(Widget, Part):
    """Trees that are large or often the same, and so are sent once."""

    children: Sequence[Tree]


@dataclass(frozen=True)
class Table(Widget):
    caption: str
    heads: Sequence[str]
    columns: Sequence[Block]
    """The first names the rows."""
    style: str


# A figure's views.


@dataclass(frozen=True)
class Pane(Widget):
    """The scene's map of this name, as a HoloViews image."""

    name: str
    optional: bool = False
    """Whether some states lack it."""


@dataclass(frozen=True)
class Plot(Widget):
    """The scene's chart of this name, as HoloViews curves."""

    name: str


@dataclass(frozen=True)
class ScaleKey(Widget):
    """What the colours of this map mean."""

    map: str


@dataclass(frozen=True)
class Fold(Widget):
    """Views that are shown only on request, or if a figure is trimmed to them."""

    label: str
    children: Sequence[Tree]


@dataclass(frozen=True)
class Stack(Widget):
    """The scene's planes, floating over one another."""


@dataclass(frozen=True)
class SideView(Widget):
    """One row of each plane, with lines from the taps to their units."""


@dataclass(frozen=True)
class Summary(Widget):
    """The scene's result."""


@dataclass(frozen=True)
class UnitReadout(Widget):
    """The traced cell, with its arithmetic."""


@dataclass(frozen=True)
class Slot(Widget):
    """The tree of this name in the scene's `slots`."""

    name: str


@dataclass(frozen=True)
class Card(Widget):
    """The traced cell's tree among the scene's `cards` of this name."""

    name: str


@dataclass(frozen=True)
class Lookup(Widget):
    """A fact about the traced cell."""

    fact: Literal["pixels", "readers", "twin", "product"]
    opening: str = ""
    """What it is for the scene's `start`, for readers without scripts."""


@dataclass(frozen=True)
class ValueIn(Widget):
    """What this map holds in the traced cell's place."""

    map: str


# Controls.


@dataclass(frozen=True)
class Control(Widget):
    name: str
    look: Literal["segments", "menu", "stepper", "inline"] = "segments"
    text: str = ""
    """What an `inline` one shows in the code around it."""


@dataclass(frozen=True)
class Editor(Widget):
    """A setting whose text is applied as a whole."""

    name: str
    label: str
    rows: int
    placeholder: str = ""
    also: str | None = None
    """A setting for a short field beside it."""
    opens: FileKind | None = None
    """The kind of file that can stand in for the text."""
    invitation: str = ""
    """Said under it, but only where it can be edited."""


@dataclass(frozen=True)
class ShiftPad(Widget):
    names: tuple[Literal["right", "down"], ...] = ("right", "down")


@dataclass(frozen=True)
class Choice(Widget):
    """A button that applies some settings."""

    settings: Settings
    children: Sequence[Tree]


SWEEP_MS, BEAT_MS = 14_000, 550
"""A sweep lasts about this long, however many cells the map has, but no motion rests longer than a beat."""


@dataclass(frozen=True)
class Animation:
    name: str
    """A setting that runs through its values, or `unit`: the traced unit crosses its map, which fills in."""
    label: str
    values: Sequence[str] = ()
    """By default, all that the setting has."""


@dataclass(frozen=True)
class Play(Widget):
    animations: Sequence[Animation]


@dataclass(frozen=True)
class Copy(Widget):
    text: str
    label: str


@dataclass(frozen=True)
class Upload(Widget):
    kind: FileKind
    label: str


@dataclass(frozen=True)
class OwnPicture(Widget):
    """Upload a picture, paste one as numbers, or paint on the `original` pane."""


# In a page's text.


@dataclass(frozen=True)
class Cue(Widget):
    """A link that takes one of its figure's steps."""

    step: int
    href: str
    children: Sequence[Tree]


@dataclass(frozen=True)
class Quiz(Widget):
    """The question of one of its figure's steps."""

    step: int


@dataclass(frozen=True)
class Practice(Widget):
    """A set of questions, made from a seed."""


@dataclass(frozen=True)
class PageLink(Widget):
    """A link to another page. Where that is not published, it is plain text."""

    page: str
    children: Sequence[Tree]
    heading: str | None = None


def walk(*trees: Tree) -> Iterator[Tree]:
    """These trees and all that they hold, in reading order."""
    for tree in trees:
        yield tree
        yield from walk(*(tree.columns if isinstance(tree, Table) else getattr(tree, "children", ())))


def plain(tree: Tree) -> str:
    texts = (each.opening if isinstance(each, Lookup) else getattr(each, "text", each) for each in walk(tree))
    return "".join(text for text in texts if isinstance(text, str))


def strong(content: Tree) -> Element:
    return el("strong", content)


def panes(*names: str) -> Element:
    return el("div.panes", *map(Pane, names))


def bar(name: str, value: str, start: float, end: float, best: bool = False, **attributes: str) -> Element:
    """A labelled bar between two shares of its track."""
    fill = el("i", style=f"left:{min(start, end):.1%};width:{abs(end - start):.1%}")
    cells = el("span", name), el("span.track", fill), el("span.figures", value)
    return el("div.bar.best" if best else "div.bar", *cells, **attributes)


def legend(*scales: str, **meanings: str) -> Element:
    """The meaning of each mark, and then the colours of these maps."""
    marks = (el("span", el(f"i.key-{kind}"), text) for kind, text in meanings.items())
    return el("p.legend", *marks, *map(ScaleKey, scales))
