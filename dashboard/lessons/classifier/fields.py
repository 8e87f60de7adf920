"""Effective fields, drawn on the photo."""

import numpy as np

from dashboard.frame.markup import Block, Control, Pane, Plot, Summary, Tree, UnitReadout, el, legend, strong
from dashboard.frame.page import Figure
from dashboard.frame.scene import BLANK, Cell, Chart, Map, Notes, Scale, Scene
from dashboard.lessons.charts import levels_between
from dashboard.report.words import count
from data.trained.study import Fields

_SHARE = Notes(Block(["That is this block's share of the influence, in per cent."]))


def fields_figure(*controls: Tree) -> Figure:
    return Figure(
        "The part of the field that matters",
        controls=(*controls, Control("stage", "menu")),
        body=(
            el("div.panes", Pane("seen"), Pane("influence"), Plot("effective")),
            legend("influence", box="holds 90% of the influence"),
            Summary(),
            UnitReadout(),
        ),
    )


def fields_scene(fields: Fields | None, stage: int, ticks: tuple[str, ...]) -> Scene:
    """`stage` counts from 0, and `ticks` name the stages briefly."""
    stages = list(fields.stages.items()) if fields else []
    spans = np.array([float(r) for _, (r, _) in stages] or [np.nan] * len(ticks), float)
    sides = np.array([field.side if field else np.nan for _, (_, field) in stages] or spans, float)
    chart = Chart(
        "Width in pixels", "Stage", ticks, {"Field size r": spans, "Effective": sides},
        levels_between(0, spans.max() if fields else 1), picks=[{"stage": str(i)} for i in range(len(ticks))],
    )  # fmt: skip
    maps = {"seen": Map("The photo", None, BLANK, (1, 1)), "influence": Map("Influence", None, BLANK, (1, 1))}
    if not fields:
        return Scene("This follows once every crop is classified.", maps, charts={"effective": chart})
    name, (r, field) = stages[stage]
    maps["seen"] = Map(
        "The photo", fields.grey, Scale("grey", 0, 1), box=_within(field.box, fields.grey.shape) if field else None
    )
    start = None
    if fields.influence is not None:
        shares = (100 * fields.influence).round(2)  # on a side of its own, since its cells are not the photo's
        scale = Scale("amount", 0, float(shares.max()) or 1)
        maps["influence"] = Map(f"Influence on {stages[-1][0]}", shares, scale, side="shifted", notes=_SHARE)
        start = Cell("influence", *map(int, np.unravel_index(shares.argmax(), shares.shape)))
    ending: list[Tree] = [", and on this photo no pixel moves it."]
    if field:
        ending = [", but a square ", strong(count(field.side, "pixel")), " wide holds 90% of the influence on it."]
    return Scene(
        el("span", f"The centre unit of {name} has ", strong(f"r = {r}"), *ending),
        maps,
        start,
        charts={"effective": chart},
    )


def _within(box: tuple[int, int, int, int], shape: tuple[int, ...]) -> tuple[int, int, int, int]:
    return max(box[0], 0), max(box[1], 0), min(box[2], shape[1]), min(box[3], shape[0])
