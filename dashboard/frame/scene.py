"""A frame: everything that a page shows for one state. It holds a scene for each figure."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, Self

import numpy as np

from core.base import Floats, Ints, Mask, Pair
from dashboard.frame.graph import Graph, Plane
from dashboard.frame.markup import Block, Settings, Tree
from dashboard.frame.wire import APART, LOCAL, Part

Side = Literal["original", "shifted"]


class Scale(NamedTuple):
    colours: str
    """A name in `palette.SCALES`."""
    low: float
    high: float

    @property
    def decimals(self) -> int:
        """Four, or as suits a scale that is very small or very large."""
        power = math.floor(math.log10(max(abs(self.low), abs(self.high)) or 1))
        if power < 0:
            return min(3 - power, 300)
        return min(4, max(0, 6 - power))


BLANK = Scale("blank", 0, 1)


def steadily_rounded(values: Floats, decimals: int) -> Floats:
    """Alike on every machine, where the order of a sum would otherwise decide a tie such as 0.87875. Never −0."""
    return values.round(min(decimals + 6, 306)).round(decimals) + 0.0


def signed(values: Floats) -> Scale:
    limit = float(abs(values).max().round(12)) or 1.0
    return Scale("signed", -limit, limit)


@dataclass(frozen=True)
class Cell:
    pane: str
    row: int
    col: int


@dataclass(frozen=True, eq=False)
class Twin:
    """Pairs a map's cells with those of another."""

    map: str
    tables: tuple[Ints, Ints] | None = None
    """Per axis, each cell's twin or -1. Without them, cells pair place for place."""


@dataclass(frozen=True, eq=False)
class Notes:
    """What to say of the traced cell."""

    sentences: Block
    chosen: Ints | None = None
    """Each cell's sentence. Without it, all have the first."""

    @classmethod
    def where(cls, *cases: tuple[Mask, Tree], otherwise: Tree) -> Self:
        """Each cell gets the sentence of the first case that holds it."""
        masks, sentences = zip(*cases, strict=True)
        return cls(Block([*sentences, otherwise]), np.select(masks, list(range(len(cases))), len(cases)))

    @classmethod
    def each(cls, sentences: Sequence[Tree]) -> Self:
        return cls(Block(sentences), np.arange(len(sentences)))


@dataclass(frozen=True)
class Picks:
    """The settings that a map's rows and columns stand for. Pinning a cell applies them."""

    rows: Sequence[Settings]
    cols: Sequence[Settings]


class Ring(NamedTuple):
    """The padding that the next layer lays around a map."""

    top: int
    left: int
    bottom: int
    right: int
    text: str
    """What each of its cells holds, if they all hold the same."""


@dataclass(frozen=True, eq=False)
class Map(Part):
    label: str
    values: Floats | None = field(metadata=APART)
    """Rounded as they are shown. None for a map that has only a `shape`."""
    scale: Scale
    shape: Pair = (0, 0)
    side: Side = "original"
    node: int = 0
    """Its place in the scene's graph."""
    short: str | None = None
    """Its name in the stack."""
    twin: Twin | None = None
    notes: Notes | None = None
    summary: Tree = None
    """Stands in for the scene's while this map is traced."""
    changed: Mask | None = None
    """Cells to outline in red."""
    change: Floats | None = None
    """How strongly to shade them, from 0 to 1."""
    decimals: int = 2
    """Printed in its cells."""
    struck: Mask | None = None
    """Cells to strike through."""
    box: tuple[int, int, int, int] | None = None
    """The left, top, right and bottom edges of a region to outline."""
    ring: Ring | None = None
    room: int = 0
    """How many cells its pane is wide at least, so that maps side by side have cells of one size."""
    winners: Ints | None = None
    """Per cell, the input that won the maximum, counted along the rows."""
    captions: Sequence[str] | None = None
    """Text to print in the cells, in place of their values."""
    picks: Picks | None = None

    def __post_init__(self) -> None:
        if self.values is not None:
            shape = self.values.shape[-2:]
            shown = steadily_rounded(self.values.reshape(shape), max(self.scale.decimals, self.decimals))
            shown.flags.writeable = False
            vars(self).update(values=shown, shape=shape)


def telling_decimals(ones: Floats, others: Floats) -> int:
    """Two, or as many as it takes for each of these values to look different from its counterpart.

    >>> telling_decimals(np.array([0.381, 0.5]), np.array([0.384, 0.9]))
    3
    """
    gap = abs(ones - others).min(initial=1)
    return next((n for n in range(2, 12) if gap > 1.1 * 10**-n), 12)  # the margin allows for rounding twice


HEADROOM = 0.04
"""Above a chart's highest level and below its lowest, as a share of the range."""


@dataclass(frozen=True, eq=False)
class Chart(Part):
    """Curves over evenly spaced ticks."""

    label: str
    across: str
    """What the ticks measure."""
    ticks: Sequence[str]
    curves: dict[str, Floats]
    """By name: a value for each tick or, if it `follows` a map, a row of them for each of that map's cells."""
    levels: Sequence[float]
    """The heights that get a line, from the lowest to the highest."""
    first: int = 0
    """The first tick's x. The others follow at steps of 1."""
    picks: Sequence[Settings] = ()
    """The settings that each tick stands for."""
    follows: str | None = None


@dataclass(frozen=True, eq=False)
class Scene(Part):
    """What one figure shows."""

    summary: Tree
    maps: dict[str, Map] = field(default_factory=dict)
    start: Cell | None = None
    """Traced until the visitor points at another."""
    graph: Graph | None = None
    planes: Sequence[Plane] = ()
    """The maps of the stack, from the input up."""
    slots: dict[str, Tree] = field(default_factory=dict)
    cards: dict[str, Block] = field(default_factory=dict)
    """Each has a tree for every cell."""
    notice: str | None = None
    """A fault that this state has, though it can be shown."""
    charts: dict[str, Chart] = field(default_factory=dict)
    facts: Mapping[str, object] = field(default_factory=dict, metadata=LOCAL)
    """The results that a page's text can quote, by name."""


class Option(NamedTuple):
    value: str
    label: str


class Slider(NamedTuple):
    low: float
    high: float
    step: float


@dataclass(frozen=True)
class Setting(Part):
    """What the control of one setting offers."""

    label: str
    doc: str
    options: Sequence[Option] = ()
    slider: Slider | None = None
    text: str | None = None
    """What an editor shows for the present value, if not the value itself."""
    untouched: str | None = None
    """What an editor sends while it still shows `text`."""
    own: str | None = None
    """Its name on the menu, if the present value is text of the visitor's own. The browser keeps it there."""
    remarks: Sequence[str] = ()
    """What an editor says of the present value."""


@dataclass(frozen=True)
class Controls(Part):
    of: dict[str, Setting]


@dataclass(frozen=True, eq=False)
class Frame(Part):
    settings: Settings = field(metadata=APART)
    controls: Controls
    scenes: dict[str, Scene]

    def figure_of(self, map_name: str) -> str | None:
        return next((figure for figure, scene in self.scenes.items() if map_name in scene.maps), None)
