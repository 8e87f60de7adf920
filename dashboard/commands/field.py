import re
from argparse import Namespace

import numpy as np

from core.base import InputError, Pair
from core.field import fields
from core.geometry import Stage, lay_out
from dashboard.commands.terminal import find_layer, print_table, read_design
from dashboard.frame import dumps
from dashboard.report import GEOMETRY_HEADS, geometry_cells, recurrence
from dashboard.words import count, extent


def run(arguments: Namespace) -> None:
    design = read_design(arguments.network)
    size = design.input_size(arguments.size, 224)
    network, stopped = design.build(size)
    stages = lay_out(network, size)
    index = find_layer(network, arguments.layer)
    unit, pixels = _unit(arguments.unit, stages[index]), []
    for i, seen in enumerate(fields(network, size)):
        pixels.append(seen.count(stages[i].centre))
        if i == index:
            mask = seen.mask(unit)

    if arguments.json:
        layers = [
            {"name": s.node.name, "kind": s.node.kind, **_numbers(s), "pixels_read": n}
            for s, n in zip(stages, pixels, strict=True)
        ]
        traced = {"input": size, "layer": stages[index].node.name, "unit": unit, **_numbers(stages[index])}
        print(
            dumps(
                {**traced, "pixels": np.ascontiguousarray(np.argwhere(mask)), "layers": layers[1:], "stopped": stopped}
            )
        )
    else:
        rows = [
            [s.node.name, s.node.kind, *geometry_cells(s, n, network.line_shaped)]
            for s, n in zip(stages, pixels, strict=True)
        ]
        print_table([["Layer", "Kind", *GEOMETRY_HEADS], *rows])
        print(f"\n{recurrence(stages, index, network.line_shaped)}")
        print(f"Its unit at row {unit[0]}, column {unit[1]} reads {count(int(mask.sum()), 'pixel')}", end="")
        down, across = (np.flatnonzero(mask.any(axis=axis)) for axis in (1, 0))
        print(f", within rows {down[0]} to {down[-1]} and columns {across[0]} to {across[-1]}." if down.size else ".")
    if stopped:
        raise InputError(f"{stopped} Only the layers before it are reported.")


def _unit(text: str | None, stage: Stage) -> Pair:
    if text is None:
        return stage.centre
    match = re.fullmatch(r"\s*(?:([0-9]{1,9})\s*,)?\s*([0-9]{1,9})\s*", text)
    if not match or (match[1] is None and stage.size[0] > 1):
        raise InputError(f"--unit takes ROW,COL, counted from 0, not “{text}”.")
    row, col = int(match[1] or 0), int(match[2])
    if row >= stage.size[0] or col >= stage.size[1]:
        raise InputError(f"There is no unit {row},{col}: {stage.node.name} is {extent(stage.size)}, counted from 0.")
    return row, col


def _numbers(stage: Stage) -> dict[str, object]:
    jump = [int(step) if step.denominator == 1 else float(step) for step in stage.jump]
    return {"output": stage.size, "field_size": stage.r, "jump": jump}
