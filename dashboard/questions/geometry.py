"""Questions on sizes and fields. A usual mistake is the right method, used on layers that were misread."""

from collections.abc import Iterator
from functools import reduce
from math import prod
from typing import Any

import numpy as np

from core.axes import Window
from core.base import InputError, Mask
from core.field import Unit, trace
from core.geometry import Stage
from dashboard.frame.question import Question
from dashboard.questions.subject import Subject
from dashboard.report.formulas import r_as_a_sum, size_in_words
from dashboard.report.words import count, extent

_MISREADINGS: dict[str, dict[str, Any]] = {
    "You left out the padding.": {"before": 0, "after": 0},
    "You left out the dilation, which spreads the taps apart.": {"dilation": 1},
    "You left out the stride.": {"stride": 1},
}


def _misreadings(subject: Subject) -> Iterator[tuple[list[Stage], str]]:
    for why, changes in _MISREADINGS.items():
        if stages := subject.misread(**changes):
            yield stages, why


def size(subject: Subject) -> Question:
    windows, n, width = subject.windows, subject.stages[0].size[1], subject.top.size[1]
    slips = [(stages[-1].size[1], why) for stages, why in _misreadings(subject)]
    if one_sided := subject.misread(after=0):
        slips.append((one_sided[-1].size[1], "You counted the padding on one side only. It lies on both."))
    if all(isinstance(window, Window) for window in windows):
        if rounded_up := subject.misread(ceil=True):
            slips.append((rounded_up[-1].size[1], "You rounded up. A window that would hang over the edge is skipped."))
        slips.append((width - 1, "You counted the steps and forgot the place where the window starts."))
    else:
        slips.append(
            (n * windows[0].stride, "Multiplying by the stride is only roughly right: the last stamp sticks out.")
        )
    lengths = [stage.size[1] for stage in subject.stages]
    if len(windows) == 1:
        working = size_in_words(windows[0], n)
    else:
        working = " ".join(f"Layer {i + 1}: {size_in_words(window, lengths[i])}" for i, window in enumerate(windows))
    return subject.typed("How wide is the output?", (width, working), slips, hidden=subject.outputs, hides_sizes=True)


def field_size(subject: Subject) -> Question:
    windows, r = subject.windows, subject.top.r[1]
    slips: list[tuple[float, str]] = [(stages[-1].r[1], why) for stages, why in _misreadings(subject)]
    pixels = int(_field(subject.stages, *subject.top.centre).sum())
    slips += [
        (pixels, "That is the number of pixels. r is the field's width."),
        (r * r, "That is the area of the span. r is its width."),
    ]
    if len(windows) == 1:
        k, d, s = windows[0].size, windows[0].dilation, windows[0].stride
        slips.append((d * k, "There is one gap fewer than there are taps, so it is d(k − 1) + 1, not d × k."))
        slips.append((r * s, "The stride moves the window. It does not widen it."))
        working = f"{k} taps have {k - 1} steps of {d} between them, so r = {d} × {k - 1} + 1 = {r}."
    else:
        slips.append(
            (sum(each.size for each in windows), "You added the kernel sizes, but neighbouring windows overlap.")
        )
        slips.append((prod(each.size for each in windows), "You multiplied the kernel sizes. Each layer only adds."))
        working = (
            f"Start from one pixel. Each layer adds d(k − 1) times the jump below it: {r_as_a_sum(subject.stages)}."
        )
    return subject.typed("What is the field size r?", (r, working), slips)


def _field(stages: list[Stage], row: int, col: int) -> Mask:
    if row >= stages[-1].size[0] or col >= stages[-1].size[1]:
        return np.zeros(stages[0].size, bool)
    return trace(stages, [Unit(len(stages) - 1, (row, col))])[0].mask()


def _lines(field: Mask) -> str:
    rows, cols = (", ".join(map(str, np.flatnonzero(field.any(axis=axis)))) for axis in (1, 0))
    return f"Inside the picture, its taps land on rows {rows} and on columns {cols}."


def pixels(subject: Subject) -> Question:
    field, r = _field(subject.stages, subject.cell.row, subject.cell.col), subject.top.r
    if not field.any():
        raise InputError("That unit reads only padding.")
    taps = reduce(
        lambda offsets, each: {at * each.stride + tap * each.dilation for at in offsets for tap in range(each.size)},
        reversed(subject.windows),
        {0},
    )
    slips = [
        (len(taps) ** 2, "You counted the taps that land on padding. Padding is no pixel."),
        (prod(r), f"You counted the whole {extent(r)} span. The field has holes."),
        (r[1], "That is r, the field's width. Count the pixels in all its rows."),
    ]
    lines = int(field.any(axis=1).sum()), int(field.any(axis=0).sum())
    working = f"{_lines(field)} That makes {lines[0]} × {lines[1]} = {count(int(field.sum()), 'pixel')}."
    asked = f"How many pixels does the output in {subject.place} read?"
    return subject.typed(asked, (int(field.sum()), working), slips, about_cell=True)


def reads(subject: Subject) -> Question:
    cell = subject.cell
    field = _field(subject.stages, cell.row, cell.col)
    rows, cols = (np.arange(n) for n in field.shape)
    (top, bottom), (left, right) = subject.top.spans[0][:, cell.row], subject.top.spans[1][:, cell.col]
    span = np.outer((rows >= top) & (rows <= bottom), (cols >= left) & (cols <= right))
    slips = [(span, "You marked the whole span, but the taps skip some of its pixels.")]
    slips += [(_field(stages, cell.row, cell.col), why) for stages, why in _misreadings(subject)]
    working = _lines(field)
    if len(subject.windows) == 1 and isinstance(window := subject.windows[0], Window):
        row, col = (f"{at} × {window.stride} − {window.before}" for at in (cell.row, cell.col))
        rule = "its own place times the stride, minus the padding"
        working = f"Its window starts in row {row} and column {col}: {rule}. {working}"
    asked = f"Which pixels does the output in {subject.place} read?"
    return subject.clicked(asked, next(iter(subject.inputs)), (field, working), slips, about_cell=True)
