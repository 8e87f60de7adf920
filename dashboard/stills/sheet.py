"""One figure laid out for paper: its views in rows, then its key and its result. It has no controls."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from core.base import InputError
from dashboard.frame import markup
from dashboard.frame.markup import Card, Element, Fold, Pane, Plot, Slot, Stack, Table, Tree, walk
from dashboard.frame.scene import Cell
from dashboard.lessons.lesson import Lesson
from dashboard.plots.lighting import Tracing
from dashboard.stills import words
from dashboard.stills.canvas import Canvas
from dashboard.stills.extras import BarsView, KernelView, PhotoView, TableView, has_class
from dashboard.stills.stack import AboveView, SideView
from dashboard.stills.views import FULL_WIDTH, ChartView, MapView, View

MARGIN, GAP = 6, 12
NARROWEST = 230
MOST_IN_A_ROW = 1.7 * FULL_WIDTH
"""Of natural width, which is then shrunk to fit."""
Row = list[tuple[View, float]]
"""Views with their widths."""


@dataclass(frozen=True)
class Subject:
    state: Lesson
    figure: str
    panes: Sequence[str] | None = None
    cell: Cell | None = None
    theme: str = "light"

    def __post_init__(self) -> None:
        known = self.state.figures[self.figure].views
        if unknown := [name for name in self.panes or () if name not in known]:
            advice = f"Choose from {', '.join(known)}." if known else "This figure has none."
            raise InputError(f"panes cannot be “{unknown[0][:40]}”. {advice}")


class Sheet:
    def __init__(self, subject: Subject, sweeping: bool = False) -> None:
        """While `sweeping`, the cells after the traced one are not filled in yet."""
        self._subject, self._sweeping = subject, sweeping
        self._tracing = Tracing(subject.state.draw(subject.figure), subject.cell)
        self._legends: list[Element] = []
        self._above: AboveView | None = None
        groups = [list(self._views(tree)) for tree in subject.state.figures[subject.figure].body]
        self.rows = [_fitted(row) for group in groups for row in _wrapped(group)]
        if not self.rows:
            raise InputError("That leaves nothing to draw. Choose at least one pane that this state has.")
        self.marks = frozenset().union(*(view.marks for group in groups for view in group))
        self.width = max(NARROWEST, *(sum(width + GAP for _, width in row) - GAP for row in self.rows))
        self.depth = sum(height_of(row) + GAP for row in self.rows) - GAP

    def footing(self, width: float, marks: frozenset[str]) -> list[tuple[words.Word, float, int]]:
        maps = [view.map for row in self.rows for view, _ in row if isinstance(view, MapView)]
        key = words.flowed([*words.key_entries(self._legends, marks), *words.scale_keys(maps)], width, 11)
        below = key[-1][2] + 1 if key else 0
        runs = words.sentences(self._tracing)
        if settings := words.settings_line(self._subject.state, self._subject.figure):
            runs.append((f"\n{settings}.", "quiet", False))
        lines = words.set_in_lines(runs, width)
        return key + [(word, x, line + below) for word, x, line in lines]

    def _views(self, tree: Tree) -> Iterator[View]:
        tracing, scene, panes = self._tracing, self._tracing.scene, self._subject.panes
        match tree:
            case Pane(name) if self._shows(name) and name in scene.maps:
                yield MapView(tracing, scene.maps[name], self._sweeping)
            case Plot(name) if self._shows(name):
                yield ChartView(tracing, name, self._subject.state.settings)
            case Stack() if self._shows_above():
                self._above = AboveView(tracing, self._sweeping, with_cut=self._shows("side"))
                yield self._above
            case markup.SideView() if self._shows("side"):
                beside = self._above if len(scene.planes) > 2 else None
                yield SideView(tracing, FULL_WIDTH - GAP - beside.width if beside else FULL_WIDTH, beside)
            case Slot(name):
                yield from self._views(scene.slots[name])
            case Card(name) if tracing.cell and panes is None:
                index = tracing.cell.row * scene.maps[tracing.cell.pane].shape[1] + tracing.cell.col
                yield from self._views(scene.cards[name].children[index])
            case Table() if panes is None:
                yield TableView(tree)
            case Element():
                yield from self._element(tree)
            case Fold(_, children) if panes is not None:
                yield from (view for child in children for view in self._views(child))

    def _element(self, element: Element) -> Iterator[View]:
        panes = self._subject.panes
        if has_class(element, "legend"):
            self._legends.append(element)
        elif has_class(element, "kernels"):
            channels = [each.label for each in self._tracing.scene.maps.values() if each.node == 0]
            yield from [KernelView(element, channels)] if panes is None or len(panes) > 1 else []
        elif has_class(element, "bars"):
            yield from [BarsView(element)] if panes is None else []
        elif photo := next((child for child in element.children if has_class(child, "photo")), None):
            slot = next(each for each in walk(photo) if isinstance(each, Slot))
            yield PhotoView(element, self._tracing.scene.slots[slot.name])
        else:
            yield from (view for child in element.children for view in self._views(child))

    def _shows(self, name: str) -> bool:
        subject = self._subject
        return name in (subject.state.figures[subject.figure].views if subject.panes is None else subject.panes)

    def _shows_above(self) -> bool:
        """Rows are seen better from the side alone."""
        scene = self._tracing.scene
        return self._shows("above") and not (self._shows("side") and scene.maps[scene.planes[0].map].shape[0] == 1)


class Layout:
    """Room for any of these sheets, so that nothing jumps in a film."""

    def __init__(self, sheets: Sequence[Sheet], theme: str) -> None:
        width, marks = max(each.width for each in sheets), frozenset().union(*(each.marks for each in sheets))
        self._depth = max(each.depth for each in sheets) + 6
        self._footings = {each: each.footing(width, marks) for each in sheets}
        lines = 1 + max(line for footing in self._footings.values() for _, _, line in footing)
        self.canvas = Canvas(round(width) + 2 * MARGIN, round(self._depth + lines * words.LINE) + 2 * MARGIN, theme)

    def draw(self, sheet: Sheet) -> None:
        self.canvas.clear()
        draw_rows(self.canvas, sheet.rows)
        for word, x, line in self._footings[sheet]:
            word.draw(self.canvas, MARGIN + x, MARGIN + self._depth + (line + 0.5) * words.LINE)


def draw_rows(canvas: Canvas, rows: Sequence[Row]) -> None:
    y: float = MARGIN
    for row in rows:
        x: float = MARGIN
        for view, width in row:
            lowered = (height_of(row) - view.height(width)) / 2 if isinstance(view, KernelView) else 0
            view.draw(canvas, x, y + lowered, width)
            x += width + GAP
        y += height_of(row) + GAP


def height_of(row: Row) -> float:
    return max(view.height(width) for view, width in row)


def _wrapped(views: list[View]) -> Iterator[list[View]]:
    row: list[View] = []
    for view in views:
        if row and sum(each.width for each in (*row, view)) > MOST_IN_A_ROW:
            yield row
            row = []
        row.append(view)
    if row:
        yield row


def _fitted(views: list[View]) -> Row:
    room = FULL_WIDTH - GAP * (len(views) - 1) - sum(view.width for view in views if not view.shrinks)
    scale = min(1, room / (sum(view.width for view in views if view.shrinks) or 1))
    return [(view, view.width * scale if view.shrinks else view.width) for view in views]
