"""What the browser and a session say to each other."""

from dataclasses import dataclass
from typing import Literal

from dashboard.frame.markup import FileKind, Settings
from dashboard.frame.question import Question
from dashboard.frame.scene import Cell
from dashboard.frame.wire import Tagged
from data.readers.painting import Stroke


@dataclass(frozen=True)
class File:
    """A visitor's file, reduced to what a lesson needs of it. The browser keeps it."""

    name: str
    content: bytes


@dataclass(frozen=True)
class Own:
    """The visitor's own things. Any that is left out stays as it was."""

    picture: File | str | None = None
    """What lies under the strokes: a file, a drawing's name, or "" for nothing."""
    strokes: tuple[Stroke, ...] | None = None
    model: File | None = None
    photo: File | None = None


# From the browser.


@dataclass(frozen=True)
class Change(Tagged):
    id: str
    settings: Settings
    own: Own | None = None
    foreseen: bool = False
    """Whether the browser is already showing the frame that this leads to."""


@dataclass(frozen=True)
class Hello(Tagged):
    """A browser that holds no parts has arrived. These changes rebuild the state that it had."""

    changes: tuple[Change, ...]


@dataclass(frozen=True)
class Foresee(Tagged):
    """Asks for the frames that these changes would lead to, if there is time."""

    options: dict[str, Settings]


@dataclass(frozen=True)
class Offer(Tagged):
    """A file to read. It ends any earlier offer."""

    id: str
    kind: FileKind
    name: str
    size: int


@dataclass(frozen=True)
class Piece(Tagged):
    id: str
    content: bytes


@dataclass(frozen=True)
class Point(Tagged):
    """The traced cell of a figure. It goes either way."""

    figure: str
    cell: Cell


@dataclass(frozen=True)
class Export(Tagged):
    """Asks for a snapshot that opens with these view options."""

    id: str
    view: Settings


Format = Literal["svg", "pdf", "png", "gif", "mp4"]


@dataclass(frozen=True)
class Draw(Tagged):
    """Asks for a still of one figure or, with `play`, a film."""

    id: str
    figure: str
    format: Format
    theme: str = "light"
    panes: tuple[str, ...] | None = None
    cell: Cell | None = None
    play: str | None = None


@dataclass(frozen=True)
class Practise(Tagged):
    """Asks for a set of questions."""

    seed: int


@dataclass(frozen=True)
class Approach(Tagged):
    """A figure is near the screen, and needs its panes."""

    figure: str


Request = Hello | Change | Foresee | Offer | Piece | Point | Export | Draw | Practise | Approach


# To the browser.


@dataclass(frozen=True)
class Delta:
    """A frame, as what it adds to the last one that was `Shown`."""

    root: str
    parts: dict[str, str]
    """The JSON of each of its parts, or "" for one that the last had too."""


@dataclass(frozen=True)
class Shown(Tagged):
    frame: Delta
    answers: tuple[str, ...]
    """The changes that it deals with."""
    problems: dict[str, str]
    refused: bool
    """Whether those changes were dropped whole."""
    foreseen: bool
    """Whether the browser draws its images, having drawn them ahead."""


@dataclass(frozen=True)
class Foreseen(Tagged):
    option: str
    frame: Delta


@dataclass(frozen=True)
class Queued(Tagged):
    id: str
    place: int


@dataclass(frozen=True)
class Wanted(Tagged):
    """The bytes of an offer to send next."""

    id: str
    start: int
    stop: int


@dataclass(frozen=True)
class Received(Tagged):
    id: str
    file: File
    settings: Settings
    """Those that show it."""


@dataclass(frozen=True)
class Exporting(Tagged):
    id: str
    share: float


@dataclass(frozen=True)
class Exported(Tagged):
    id: str
    page: str


@dataclass(frozen=True)
class Drawn(Tagged):
    id: str
    content: bytes


@dataclass(frozen=True)
class Failed(Tagged):
    id: str
    problem: str


@dataclass(frozen=True)
class Posed(Tagged):
    seed: int
    questions: list[Question]


@dataclass(frozen=True)
class Revised(Tagged):
    """The page's file has been saved."""

    problem: str | None = None
    """Unless this is left out, the page stays as it was. It is "" once the file is as before."""


Reply = Shown | Foreseen | Queued | Wanted | Received | Exporting | Exported | Drawn | Failed | Point | Posed | Revised
