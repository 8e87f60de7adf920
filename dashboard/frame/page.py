"""What a page holds in every state: its text, and where its figures stand in it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from dashboard.frame.markup import BEAT_MS, SWEEP_MS, Animation, Pane, Play, Plot, Settings, SideView, Stack, Tree, walk
from dashboard.frame.question import Question
from dashboard.frame.scene import HEADROOM, Cell


@dataclass(frozen=True)
class Figure:
    title: str
    controls: Sequence[Tree]
    body: Sequence[Tree]
    more: Sequence[Tree] = ()
    """Rare controls, folded away."""

    @property
    def panes(self) -> list[str]:
        """The maps and charts that HoloViews draws."""
        return [tree.name for tree in walk(*self.body) if isinstance(tree, Pane | Plot)]

    @property
    def views(self) -> list[str]:
        """All that a figure can be trimmed to."""
        names: dict[type, str] = {Stack: "above", SideView: "side"}
        return [*self.panes, *(names[type(tree)] for tree in walk(*self.body) if type(tree) in names)]

    @property
    def animations(self) -> list[Animation]:
        return [each for tree in walk(*self.controls) if isinstance(tree, Play) for each in tree.animations]


@dataclass(frozen=True)
class Exhibit:
    """One state of a lesson, and those of its figures that a page shows. They all follow that state."""

    lesson: str
    figures: dict[str, Figure]
    defaults: Settings
    uploads: Mapping[str, int]
    """The kinds of file that it takes, with their largest size in bytes."""
    needs_server: bool


@dataclass(frozen=True)
class Step:
    """What a link or a question in the text does to its figure."""

    changes: Settings
    reached: Settings
    """Every setting, for a reader who has taken the steps in order. It stands in where `changes` cannot be had."""
    sentence: Tree = None
    cell: Cell | None = None
    play: str | None = None
    question: Question | None = None


@dataclass(frozen=True)
class Placement:
    """A figure in its place on a page."""

    id: str
    exhibit: int
    figure: str
    controls: Sequence[str] | None = None
    """The only ones that it shows, and likewise `panes`."""
    panes: Sequence[str] | None = None
    cell: Cell | None = None
    """Traced at first."""
    steps: Sequence[Step] = ()
    opening: Tree = None
    """What is said beside it until a step is taken."""
    practice: bool = False


@dataclass(frozen=True)
class Section:
    """A figure, and the text that it stays beside."""

    before: Sequence[Tree]
    placement: Placement | None
    after: Sequence[Tree]


@dataclass(frozen=True)
class Page:
    name: str
    title: str
    language: str
    sections: Sequence[Section]
    exhibits: Sequence[Exhibit]

    @property
    def placements(self) -> dict[str, Placement]:
        return {each.placement.id: each.placement for each in self.sections if each.placement}


@dataclass(frozen=True)
class ViewOption:
    """A link's setting that only the browser acts on."""

    pattern: str
    advice: str


@dataclass(frozen=True)
class Rules:
    """What the browser needs to know of links, colours and pace, and must not have a copy of."""

    options: dict[str, ViewOption]
    foreign: str
    """The pattern of names that other sites add to a link."""
    painted_side: int
    scales: dict[str, list[str]]
    washes: dict[str, str]
    pens: Sequence[tuple[str, Sequence[int]]]
    headroom: float = HEADROOM
    sweep_ms: int = SWEEP_MS
    beat_ms: int = BEAT_MS


@dataclass(frozen=True)
class Archive:
    address: str
    """Relative to the worker's."""
    size: int


@dataclass(frozen=True)
class EngineFiles:
    """What a page of a static site loads in order to run our Python."""

    worker: str
    archives: dict[str, Archive]


@dataclass(frozen=True)
class Setup:
    """How one view of a page is placed."""

    rules: Rules
    figure: str | None = None
    """The only one that it shows, in someone else's app."""
    owner: bool = False
    """Whether the document and its address are the page's own."""
    stored: bool = False
    links: Mapping[str, str] = field(default_factory=dict)
    """The other pages' addresses."""
    place: int = 0
    """Tells apart the states in one app, so that each keeps its own work."""
    theme: str | None = None
    """In someone else's app."""
    engine: EngineFiles | None = None
