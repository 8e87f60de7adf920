import re
from argparse import Namespace

import numpy as np
import orjson

from core.axes import batches
from core.base import InputError, Mask, Pair
from core.budget import Budget
from core.field import Field, Unit, centres, trace
from core.geometry import Stage, first_global, local_sizes
from core.network import Node
from dashboard.cli.arguments import find_layer, read_design
from dashboard.cli.output import json_bytes, print_json, print_table, say
from dashboard.report.layers import (
    GEOMETRY_HEADS,
    flat_cells,
    geometry_cells,
    locality,
    parameter_total,
    recurrence,
    title,
)
from dashboard.report.survey import Survey
from dashboard.report.words import count, extent


def run(arguments: Namespace) -> None:
    budget = Budget()
    design = read_design(arguments.network, budget)
    survey = Survey.of(design, design.input_size(arguments.size, 224), budget)
    stages, index = survey.stages, find_layer(survey.network, arguments.layer)
    unit = Unit(index, _cell(arguments.unit, stages[index]))
    *central, field = trace(stages, [*centres(stages), unit], budget)
    pixels, local = [each.count() for each in central], local_sizes(survey.network, stages, budget)
    if arguments.json:
        budget.spend("The list of pixels", 140 * field.count(), using=38 * field.count())
    show = _print_json if arguments.json else _print_text
    show(survey, unit, field, pixels, local, survey.smallest(budget))
    if survey.reading.stopped:
        raise InputError(f"{survey.reading.stopped} Only the layers before it are reported.")


def _print_text(
    survey: Survey, unit: Unit, field: Field, pixels: list[int], local: list[Pair], smallest: Pair | None
) -> None:
    network, stages = survey.network, survey.stages
    rows = [[title(s.node), s.node.kind, *geometry_cells(network, s, n)] for s, n in zip(stages, pixels, strict=True)]
    flat = [[title(node), node.kind, *flat_cells(node)] for node in network.flat]
    print_table([["Layer", "Kind", *GEOMETRY_HEADS], *rows, *flat])
    if len(network.heads) > 1:
        heads = [[name, stages[i].node.name, *rows[i][2:5]] for name, i in network.heads]
        print_table([["Head", "Layer", *GEOMETRY_HEADS[:3]], *heads])
    down, across = (np.flatnonzero(lit.any(axis=0)) for lit in (field.rows, field.cols))
    within = f", within rows {down[0]} to {down[-1]} and columns {across[0]} to {across[-1]}" if down.size else ""
    subject = "works" if survey.design.listing else "this graph's layers take"
    say(
        recurrence(stages, unit.node, network.line_shaped),
        f"Its unit at row {unit.cell[0]}, column {unit.cell[1]} reads {count(field.count(), 'pixel')}{within}.",
        locality(network, local, unit.node),
        parameter_total(network),
        smallest and f"The smallest input that {subject} is {extent(smallest)}.",
        *survey.reading.notes,
        *(f"Problem: {problem}" for problem in survey.reading.problems),
    )


def _print_json(
    survey: Survey, unit: Unit, field: Field, pixels: list[int], local: list[Pair], smallest: Pair | None
) -> None:
    network, stages, reading = survey.network, survey.stages, survey.reading

    def numbers(index: int) -> dict[str, object]:
        stage, source = stages[index], first_global(network, index)
        return {
            "output": stage.size,
            "field_size": stage.r,
            "jump": stage.jump,
            "local_field_size": local[index],
            "global_from": source and stages[source].node.name,
        }

    layers = [{**_about(stage.node), **numbers(i), "pixels_read": pixels[i]} for i, stage in enumerate(stages)]
    print_json({
        "input": stages[0].size,
        "layer": stages[unit.node].node.name,
        "unit": unit.cell,
        **numbers(unit.node),
        "pixels": _cells(field.mask()),
        "layers": layers[1:],
        "flat_layers": [_about(node) for node in network.flat],
        "heads": [{"name": name, "layer": stages[i].node.name, **numbers(i)} for name, i in network.heads],
        "smallest_input": smallest,
        "problems": reading.problems,
        "notes": reading.notes,
        "stopped": reading.stopped,
    })  # fmt: skip


def _cells(mask: Mask) -> orjson.Fragment:
    """Every [row, column], written a band at a time: orjson needs far more memory for millions of pairs at once."""
    bands = (
        np.argwhere(mask[rows.start : rows.stop]) + np.array([rows.start, 0])
        for rows in batches(range(len(mask)), mask.shape[1])
    )
    written = (json_bytes(np.ascontiguousarray(cells))[1:-1] for cells in bands if len(cells))
    return orjson.Fragment(b"[%b]" % b",".join(written))


def _about(node: Node) -> dict[str, object]:
    return {name: getattr(node, name) for name in ("name", "alias", "kind", "channels", "parameters")}


def _cell(text: str | None, stage: Stage) -> Pair:
    if text is None:
        return stage.centre
    match = re.fullmatch(r"\s*(?:([0-9]{1,9})\s*,)?\s*([0-9]{1,9})\s*", text)
    if not match or (match[1] is None and stage.size[0] > 1):
        raise InputError(f"--unit takes ROW,COL, counted from 0, not “{text[:40]}”.")
    row, col = int(match[1] or 0), int(match[2])
    if row >= stage.size[0] or col >= stage.size[1]:
        raise InputError(f"There is no unit {row},{col}: {stage.node.name} is {extent(stage.size)}, counted from 0.")
    return row, col
