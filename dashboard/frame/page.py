"""What a lesson's page holds in every state."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from dashboard.frame.markup import Pane, Settings, Tree, walk
from dashboard.frame.scene import Cell


@dataclass(frozen=True)
class Figure:
    title: str
    body: Tree
    controls: Sequence[Tree] = ()
    """Shown with it when it is embedded, if only some of the lesson's controls bear on it."""

    @property
    def panes(self) -> list[str]:
        return [tree.name for tree in walk(self.body) if isinstance(tree, Pane)]


@dataclass(frozen=True)
class Step:
    """A "Try this" step: settings on top of the lesson's defaults, and perhaps a cell to trace."""

    action: str
    notice: str
    settings: Settings = field(default_factory=dict)
    cell: Cell | None = None
    figure: str = "maps"


@dataclass(frozen=True)
class ViewOption:
    """A link's setting that only the browser acts on."""

    pattern: str
    advice: str


@dataclass(frozen=True)
class Page:
    lesson: str
    title: str
    intro: Tree
    controls: Sequence[Tree]
    figures: dict[str, Figure]
    steps: Sequence[Step]
    notes: Sequence[tuple[str, str]]
    defaults: Settings
    options: dict[str, ViewOption]
    foreign: str
    """The pattern of names that other sites add to a link."""
    uploads: Mapping[str, int]
    """The kinds of file that it takes, with their largest size in bytes."""
    painted_side: int
    scales: dict[str, list[str]]
    washes: dict[str, str]


@dataclass(frozen=True)
class Setup:
    """How one view of a lesson is placed."""

    panes: Sequence[str]
    """The names of its HoloViews panes, in their order."""
    figure: str | None = None
    """The only one that it shows, in someone else's app."""
    owner: bool = False
    """Whether the document and its address are the lesson's own."""
    stored: bool = False
    links: Mapping[str, str] = field(default_factory=dict)
    """The other lessons' addresses."""
    place: int = 0
    """Tells apart the states in one app, so that each keeps its own work."""
