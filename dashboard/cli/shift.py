from argparse import Namespace
from collections.abc import Iterable
from math import prod

from core.base import InputError, Pair
from core.budget import Budget
from core.geometry import LONGEST_INPUT, check_input
from core.shift import Comparison, Motion, compare, first_loss, motions, pay_to_compare
from dashboard.cli.arguments import find_layer, is_file, read_design, read_file
from dashboard.cli.output import print_json, print_table, say
from dashboard.report.layers import SHIFT_HEADS, map_shape, shift_cells, survival, title
from dashboard.report.survey import Survey
from dashboard.report.words import direction, extent
from data.readers.limits import MAX_PICTURE_BYTES, MAX_TEXT_BYTES
from data.readers.networks import Design
from data.readers.pictures import Picture, drawing, read_picture
from data.readers.tables import MAX_SIDE, decode
from data.samples.drawings import DRAWINGS
from data.samples.kernels import KERNELS, Kernel, read_kernel


def run(arguments: Namespace) -> None:
    budget = Budget()
    design = read_design(arguments.network, budget)
    check_input(size := design.input_size(arguments.size, 32))
    own = None if arguments.image in DRAWINGS else _own_picture(arguments.image, size, design)
    survey = Survey.of(design, own.size if own else size, budget)
    network, stages = survey.network, survey.stages
    kernel, by, index = _kernel(arguments.kernel, survey), _shift(arguments), find_layer(network, arguments.layer)

    moves: Iterable[Motion] = motions(stages, by, arguments.fill)
    if not (without_values := survey.why_no_values(kernel)):
        pay_to_compare(network, stages, by, budget)
        budget.spend("The picture", 150 * prod(stages[0].size))
        if arguments.json:
            budget.spend("The two maps", 150 * prod(stages[index].size), keeping=100 * prod(stages[index].size))
        weighted = network.with_kernel(kernel.weights) if kernel else network
        moves = compare(weighted, stages, (own or drawing(arguments.image, size)).values[None], by, arguments.fill)

    rows, layers = [], []
    for i, move in enumerate(moves):  # only one layer's maps are kept
        rows.append([title(move.stage.node), map_shape(network, move.stage), *shift_cells(move)])
        layers.append(_layer(move))
        if i == index:
            chosen = move
    loss = first_loss(network, motions(stages, by, arguments.fill), index)
    if arguments.json:
        print_json({
            **_maps(chosen),
            **{key: layers[index][key] for key in ("change", "survives", "period")},
            "lost_at": loss and loss.stage.node.name,
            "layers": layers[1:],
            "problems": survey.reading.problems,
            "notes": [*survey.reading.notes, *filter(None, [without_values])],
            "stopped": survey.reading.stopped,
        })  # fmt: skip
    else:
        table = [["Layer", "Map", *SHIFT_HEADS], *rows]
        print_table([row[:-1] for row in table] if without_values else table)
        say(
            _counts(chosen) if isinstance(chosen, Comparison) else None,
            survival(network, chosen, loss),
            without_values
            or "Values are on one channel, with no bias, and binomial weights wherever --kernel gives none.",
            *survey.reading.notes,
            *(f"Problem: {problem}" for problem in survey.reading.problems),
        )
    if survey.reading.stopped:
        raise InputError(f"{survey.reading.stopped} Only the layers before it are reported.")


def _layer(move: Motion) -> dict[str, object]:
    stage, sizes = move.stage, {"change": None, "error": None, "cause": move.lost_to}
    return {
        "name": stage.node.name,
        "output": stage.size,
        **({name: getattr(move, name) for name in sizes} if isinstance(move, Comparison) else sizes),
        "survives": move.survives,
        "period": stage.period,
    }


def _maps(move: Motion) -> dict[str, object]:
    if not isinstance(move, Comparison):
        return {"original": None, "shifted": None, "outputs": prod(move.stage.size), "changed": None, "moved": None}
    return {
        "original": move.original[0],
        "shifted": move.shifted[0],
        "outputs": prod(move.stage.size),
        "changed": int(move.changed.sum()),
        "moved": None if move.moved is None else int(move.moved.sum()),
    }


def _counts(maps: Comparison) -> str:
    total, name = maps.changed.size, maps.stage.node.name
    along = "" if maps.moved is None else f" {maps.moved.sum()} of {total} are the old ones moved along."
    return f"Moved {direction(maps.by)}, {maps.changed.sum()} of {total} outputs of {name} change in place.{along}"


def _shift(arguments: Namespace) -> Pair:
    usual_right = 1 if arguments.down is None else 0
    by = arguments.down or 0, usual_right if arguments.right is None else arguments.right
    if max(map(abs, by)) > LONGEST_INPUT:
        raise InputError(f"A shift may be at most {LONGEST_INPUT:,} px.")
    return by


def _kernel(name: str | None, survey: Survey) -> Kernel | None:
    if name is None:
        return None
    text = decode(read_file(name, MAX_TEXT_BYTES)) if name not in KERNELS and is_file(name) else name
    kernel = read_kernel(text, MAX_SIDE)
    if not survey.takes(kernel):
        raise InputError(
            f"The kernel is {extent(kernel.weights.shape)}, and the network has no convolution of that size."
        )
    if reason := survey.why_no_values(kernel):
        raise InputError(f"--kernel cannot be used here. {reason}")
    return kernel


def _own_picture(name: str, size: Pair, design: Design) -> Picture:
    if not is_file(name):
        raise InputError(f"--image “{name}” is no file, and none of {', '.join(DRAWINGS)}.")
    picture = read_picture(name, read_file(name, MAX_PICTURE_BYTES), max(size))
    if not picture.is_table and design.line_shaped:
        return picture.resized((1, picture.size[1]))
    return picture
