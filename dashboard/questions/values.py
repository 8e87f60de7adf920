"""Questions on what outputs hold, and on what a shift does to them."""

import numpy as np

from core.base import Floats, InputError, Mask
from core.layers import Conv, Layer, MaxPool
from dashboard.frame.markup import el
from dashboard.frame.question import Question
from dashboard.frame.scene import Map
from dashboard.questions.subject import Subject, grid
from dashboard.report.words import count, direction, number

Slips = list[tuple[float, str]]
_MISPLACED = {
    "You left out the stride: each step in the output moves the window by a whole stride.": {"stride": 1},
    "You left out the padding, which moves every window up and to the left.": {"before": 0, "after": 0},
}


def _values(shown: Map) -> Floats:
    assert shown.values is not None
    return shown.values


def _one_layer(subject: Subject) -> Layer:
    if len(subject.layers) > 1:
        raise InputError("This kind of question is for max or average pooling, not for blur.")
    return subject.layers[0]


def value(subject: Subject) -> Question:
    subject.require_small()
    layer, at = _one_layer(subject), (subject.cell.row, subject.cell.col)
    x = np.stack([_values(each) for each in subject.inputs.values()])
    window, right = layer.patches(x)[..., at[0], at[1]], float(layer(x)[0][at])

    given = [grid(each.label, _values(each)) for each in subject.inputs.values()]
    if isinstance(layer, Conv) and layer.weights is not None:
        working, slips = _weighted(window, layer.weights, right)
        given += [grid("Kernel", each) for each in layer.weights]
    else:
        working, slips = _pooled(window, layer, right)
    for why, changes in _MISPLACED.items():
        if (stages := subject.misread(**changes)) and at[0] < stages[1].size[0] and at[1] < stages[1].size[1]:
            slips.append((float(stages[1].node.layer(x)[0][at]), why))
    asked = f"What does the output hold in {subject.place}?"
    if len(subject.inputs) < sum(each.node == 0 for each in subject.scene.maps.values()):
        asked += f" Use the {next(iter(subject.inputs.values())).label.lower()}."
    return subject.typed(
        asked, (right, working), slips, about_cell=True, hidden=subject.outputs, given=el("div.grids", *given)
    )


def _weighted(window: Floats, weights: Floats, result: float) -> tuple[str, Slips]:
    def factor(value: float) -> str:
        return f"({number(value)})" if value < 0 else number(value)

    pairs = zip(window.ravel().tolist(), weights.ravel().tolist(), strict=True)
    terms = " + ".join(f"{factor(pixel)} × {factor(weight)}" for pixel, weight in pairs)
    return f"Multiply each number by the weight on it, and add: {terms} = {number(result)}.", [
        (float((window * weights[:, ::-1, ::-1]).sum()), "You flipped the kernel. Networks lay it on as it is."),
        (float((window[0] * weights[0]).sum()), "That is the first channel alone. All the channels are added."),
        (float(window.sum()), "You added the window's numbers without their weights."),
    ]


def _pooled(window: Floats, layer: Layer, result: float) -> tuple[str, Slips]:
    held, rule = ", ".join(map(number, window.ravel().tolist())), "largest" if isinstance(layer, MaxPool) else "mean"
    return f"Its window holds {held}. The {rule} of those is {number(result, 4)}.", [
        (float(window.max()), "That is the window's largest value, but this layer averages."),
        (float(window.mean()), "That is the window's mean, but this layer keeps the largest value."),
        (float(window.sum()), "That is the sum of the window."),
    ]


def _shift(subject: Subject) -> tuple[int, int]:
    by = int(subject.settings["down"]), int(subject.settings["right"])
    if not any(by):
        raise InputError("This kind of question needs a shift.")
    return by


def changed(subject: Subject) -> Question:
    layer, maps = _one_layer(subject), subject.scene.maps
    before, after, marks = _values(maps["original"]), _values(maps["shifted"]), maps["shifted-output"].changed
    assert marks is not None
    stirred: Mask = np.asarray(layer.patches((after - before)[None]).any(axis=(0, 1, 2)))
    slips = [
        (stirred, "You marked every window whose pixels changed, but an output can hold while they do."),
        (~marks, "You marked the outputs that stay the same."),
    ]
    olds, news = _values(maps["original-output"])[marks], _values(maps["shifted-output"])[marks]
    moves = [f"{number(old, 4)}→{number(new, 4)}" for old, new in zip(olds, news, strict=True)]
    working = (
        f"Pool each window of both pictures. {count(len(moves), 'output')} will change, row by row: {', '.join(moves)}."
    )
    given = el("div.grids", grid("Original", before), grid("Shifted", after))
    asked = f"The picture then moves {direction(_shift(subject))}. Which outputs change?"
    return subject.clicked(asked, "shifted-output", (marks, working), slips, hidden=["shifted-output"], given=given)


def twins(subject: Subject) -> Question:
    by, (rows, cols), stride = _shift(subject), subject.top.size, subject.windows[0].stride
    if subject.windows[0].before or subject.settings["fill"] == "wrap":
        raise InputError("This kind of question is for a layer without padding, and a picture that does not wrap.")
    moved = int(str(subject.scene.facts["moved"]))
    kept = [max(n - abs(pixels) // stride, 0) for n, pixels in zip((rows, cols), by, strict=True)]
    working = f"The {rows}×{cols} map moves by whole cells, and {kept[0]} × {kept[1]} = {moved} of them stay in view."
    if any(pixels % stride for pixels in by):
        working = f"The shift is no multiple of the stride, {stride}, so no window lands on its old pixels: 0."
    slips = [
        (rows * cols, "You forgot the border: what moves in at one edge is new."),
        (
            max(rows - abs(by[0]), 0) * max(cols - abs(by[1]), 0),
            "You moved the map a cell for each pixel. With a stride it takes several.",
        ),
        (rows * cols - moved, "That is the number of outputs that have no twin."),
    ]
    asked = f"The picture then moves {direction(by)}. How many of the new outputs have a twin among the old?"
    return subject.typed(asked, (moved, working), slips, hidden=["shifted-output"])


def twin(subject: Subject) -> Question:
    by, cell, pairing = _shift(subject), subject.cell, subject.scene.maps[subject.cell.pane].twin
    if cell.pane != "original-output" or not (pairing and pairing.tables):
        raise InputError("That is no output of the original picture with a twin.")
    rows, cols = (np.arange(n) for n in subject.top.size)
    row, col = pairing.tables[0][cell.row], pairing.tables[1][cell.col]

    def only(row: int, col: int) -> Mask:
        return np.outer(rows == row, cols == col)

    slips = [
        (only(cell.row, cell.col), "That is its old place. The map moves with the picture."),
        (only(cell.row + by[0], cell.col + by[1]), "You moved a cell for each pixel. Divide the shift by the stride."),
        (only(2 * cell.row - row, 2 * cell.col - col), "You moved it the wrong way."),
    ]
    stride = subject.windows[0].stride
    working = f"The map moves by the shift divided by the stride, {stride}. So the twin is in row {row}, column {col}."
    asked = f"The picture then moves {direction(by)}. Which new output is the twin of the old one in {subject.place}?"
    return subject.clicked(asked, pairing.map, (only(row, col), working), slips, about_cell=True, hidden=[pairing.map])
