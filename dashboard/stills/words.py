"""What stands under a sheet's views: the key, and the sentences."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from dashboard.frame.markup import Control, Element, Lookup, ShiftPad, Slot, Tree, plain, walk
from dashboard.frame.palette import MARKS
from dashboard.frame.scene import Cell, Map
from dashboard.lessons.lesson import Lesson
from dashboard.plots.layers import image
from dashboard.plots.lighting import Tracing
from dashboard.plots.shapes import Line, areas, circle, lines, rim
from dashboard.report.words import count, number
from dashboard.stills.canvas import Canvas, placing, width_of
from dashboard.stills.extras import shade_of
from dashboard.stills.views import SMALL_TYPE

LINE, SENTENCE_TYPE, SWATCH = 12.5, 8.5, 7.5
MOST_TERMS = 27
_UNIT = (0, 0, 1, 1)
_MEANINGS = {
    "Unit": "traced", "Field": "what it reads", "Reach": "what it reaches", "Span": "span", "Winner": "winner",
    "Changed": "changed", "Padding": "padding",
}  # fmt: skip


@dataclass(frozen=True)
class Word:
    """Anything that flows along lines."""

    width: float
    draw: Callable[[Canvas, float, float], None]


def flowed(words: Sequence[Word], width: float, gap: float) -> list[tuple[Word, float, int]]:
    """Each with its x and its line."""
    placed, x, line = [], 0.0, 0
    for word in words:
        if x and x + word.width > width:
            x, line = 0, line + 1
        placed.append((word, x, line))
        x += word.width + gap
    return placed


def key_entries(legends: Sequence[Element], marks: frozenset[str]) -> Iterator[Word]:
    """For the marks that are there to be seen: in the words of the figure's own legends, or else in the usual ones."""
    unexplained = set(marks)
    for entry in (each for legend in legends for each in legend.children if isinstance(each, Element)):
        swatch = entry.children[0]
        mark = swatch.attributes.get("class", "").removeprefix("key-").title() if isinstance(swatch, Element) else ""
        if mark in marks or shade_of(entry):
            unexplained.discard(mark)
            yield _entry(mark, plain(entry), shade_of(entry))
    yield from (_entry(mark, text, None) for mark, text in _MEANINGS.items() if mark in unexplained)


def _entry(mark: str, text: str, shade: str | None) -> Word:
    def draw(canvas: Canvas, x: float, y: float) -> None:
        box = x, y - SWATCH / 2, x + SWATCH, y + SWATCH / 2
        if shade:
            canvas.fill(rim(box), shade)
        if mark in ("Field", "Reach", "Change"):
            canvas.draw(areas(mark, [(*_UNIT, 0.4)]), placing(_UNIT, box))
        if mark in MARKS and mark != "Change":
            shapes: dict[str, list[Line]] = {
                "Winner": [circle(0, 0)],
                "Struck": [[(0, 1), (1, 0)]],
                "Cut": [[(0, 0.5), (1, 0.5)]],
            }
            canvas.draw(lines(mark, shapes.get(mark, [rim(_UNIT)])), placing(_UNIT, box))
        canvas.text(x + SWATCH + 4, y, text, SMALL_TYPE, "quiet")

    return Word(SWATCH + 4 + width_of(text, SMALL_TYPE), draw)


def scale_keys(maps: Sequence[Map]) -> Iterator[Word]:
    """One for each scale of colours, but not for maps that show their numbers or letters as they are."""
    scales = {each.scale: each for each in maps if each.values is not None and not (each.captions or each.room)}
    for scale, shown in scales.items():
        low, high = number(scale.low, 3), number(scale.high, 12 if scale.high % 1 == 0 else 3)
        if sum(each.colours == scale.colours for each in scales) > 1:
            low = f"{re.sub(r'^(Original|Shifted) ', '', shown.label)}: {low}"
        ramp = Map("", np.linspace(scale.low, scale.high, 64)[None], scale)
        yield Word(width_of(low + high, SMALL_TYPE) + 42, partial(_draw_scale, ramp, low, high))


def _draw_scale(ramp: Map, low: str, high: str, canvas: Canvas, x: float, y: float) -> None:
    left = x + width_of(low, SMALL_TYPE) + 3
    canvas.text(x, y, low, SMALL_TYPE, "quiet")
    canvas.draw(image(ramp), placing((0, 0, 64, 1), box := (left, y - 3, left + 36, y + 3)))
    canvas.line(rim(box), "rule", 0.4)
    canvas.text(left + 39, y, high, SMALL_TYPE, "quiet")


def sentences(tracing: Tracing) -> list[tuple[str, str, bool]]:
    """The traced cell, and then the result: runs of text, each with its colour and whether it is bold."""
    scene, cell = tracing.scene, tracing.cell
    shown = scene.maps[cell.pane] if cell else None
    runs = []
    if cell and shown and not shown.picks:
        value = None if shown.values is None else float(shown.values[cell.row, cell.col])
        sign = "+" if value and value > 0 and shown.scale.colours == "signed" else ""
        reading = "" if value is None else f": {_working(tracing, cell)}{sign}{number(value, 12)}"
        runs += [
            (f"{shown.label}, row {cell.row}, column {cell.col}{reading}.", "unit-ink", True),
            ("\n", "ink", False),
        ]
    runs += _runs((shown and shown.summary) or scene.summary, tracing, False)
    if verdict := scene.slots.get("verdict"):
        runs.append((f" {plain(verdict)}", "ink", False))
    return runs


def _working(tracing: Tracing, cell: Cell) -> str:
    """A unit's sum of products, where the figure shows a kernel and the sum is short."""
    scene = tracing.scene
    node = scene.graph.nodes[scene.maps[cell.pane].node] if scene.graph and "kernel" in scene.slots else None
    if not (node and node.axes and node.operation and (weights := node.operation.weights) is not None):
        return ""
    rows, cols = (
        taps.reads.reshape(-1, taps.count)[unit] for taps, unit in zip(node.axes, (cell.row, cell.col), strict=True)
    )
    channels = [each.values for each in scene.maps.values() if each.node == 0 and each.values is not None]
    factors = [
        (float(values[rows[i], cols[j]]), float(kernel[i, j]))
        for values, kernel in zip(channels, weights, strict=True)
        for i, j in np.ndindex(kernel.shape)
        if min(rows[i], cols[j]) >= 0
    ]
    terms = ["×".join(f"({number(n, 12)})" if n < 0 else number(n, 12) for n in pair) for pair in factors]
    return f"{' + '.join(terms)} = " if 0 < len(terms) <= MOST_TERMS else ""


def settings_line(state: Lesson, figure: str) -> str:
    """Those of the figure's main controls, and any other that is not as usual, unless it is text of the user's own."""
    main = _settings_in(state.figures[figure].controls, state.draw(figure).slots)
    unusual = [name for name, value in state.settings.items() if value != state.default.settings[name]]
    found = []
    for name in dict.fromkeys([*main, *unusual]):
        setting = state.setting(name)
        if label := dict(setting.options).get(state.settings[name]):
            found.append(f"{setting.label}: {label}")
    return "; ".join(found)


def _settings_in(controls: Sequence[Tree], slots: Mapping[str, Tree]) -> Iterator[str]:
    for tree in walk(*controls):
        match tree:
            case Control(name):
                yield name
            case ShiftPad(names):
                yield from names
            case Slot(name):
                yield from _settings_in([slots[name]], slots)


def _runs(tree: Tree, tracing: Tracing, bold: bool) -> Iterator[tuple[str, str, bool]]:
    if isinstance(tree, Element):
        for child in tree.children:
            yield from _runs(child, tracing, bold or tree.tag == "strong")
    else:
        yield _looked_up(tree, tracing) if isinstance(tree, Lookup) else plain(tree), "ink", bold


def _looked_up(lookup: Lookup, tracing: Tracing) -> str:
    scene, cell = tracing.scene, tracing.cell
    if not (cell and scene.start) or lookup.fact not in ("pixels", "readers"):
        return lookup.opening
    if lookup.fact == "pixels":
        return count(int((tracing.counts(cell, 0) > 0).sum()), "pixel")
    top = scene.maps[scene.start.pane]
    return count(int((tracing.counts(cell, top.node) > 0).sum()), "unit") + (f" of {top.short}" if top.short else "")


def set_in_lines(runs: list[tuple[str, str, bool]], width: float) -> list[tuple[Word, float, int]]:
    """As `flowed` does, with as few pieces of text as there are changes of style."""
    placed, x, line = [], 0.0, 0
    for text, colour, bold in runs:
        piece = ""
        for word in re.findall(r"\s*\S+|\s+", text):
            if word[0] == "\n" or (word[0].isspace() and x + _advance(piece + word, bold) > width):
                placed.append((_piece(piece, colour, bold), x, line))
                piece, word, x, line = "", word.lstrip(), 0, line + 1
            piece += word
        placed.append((_piece(piece, colour, bold), x, line))
        x += _advance(piece, bold)
    return placed


def _advance(text: str, bold: bool) -> float:
    """With any spaces at its ends, which have no ink to measure."""
    return width_of(f"|{text}|", SENTENCE_TYPE, bold) - width_of("||", SENTENCE_TYPE, bold)


def _piece(text: str, colour: str, bold: bool) -> Word:
    indent = _advance(text[: len(text) - len(text.lstrip())], bold)
    return Word(0, lambda canvas, x, y: canvas.text(x + indent, y, text.strip(), SENTENCE_TYPE, colour, bold))
