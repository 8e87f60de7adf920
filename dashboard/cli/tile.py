from argparse import Namespace
from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from core.base import InputError
from core.budget import Budget
from core.network import ancestors
from core.tiles import Cut
from dashboard.cli.arguments import find_layer, read_design
from dashboard.cli.output import print_json, print_table, say
from dashboard.report.layers import along_axes
from dashboard.report.survey import Survey
from dashboard.report.tiling import Tiler, Tiling

USUAL_SIDES = (256, 1024, 65_536)
"""It is read at the first of these that it takes. The last is for sound."""


def run(arguments: Namespace) -> None:
    budget = Budget()
    survey = _survey(arguments, budget)
    if survey.reading.stopped and not arguments.layer:
        last = survey.network.nodes[survey.network.last_map].name
        raise InputError(f"{survey.reading.stopped} To tile the layers before it, add --layer {last}.")
    tiler = Tiler.of(survey, budget)
    chosen = arguments.layer and [find_layer(tiler.survey.network, arguments.layer)]
    tiling = tiler.up_to(chosen, budget) if chosen else tiler.whole(budget)
    notes = [*tiler.survey.reading.notes]
    if tiler.is_fixed:
        notes.append("This network can be read only at its own size, so every tile must have that size.")
    (_print_json if arguments.json else _print_text)(tiler, tiling, _before_blocker(tiler, tiling, budget), notes)


def _survey(arguments: Namespace, budget: Budget) -> Survey:
    design = read_design(arguments.network, budget)
    if arguments.size or design.size:
        return Survey.of(design, design.input_size(arguments.size, 0), budget)
    first = USUAL_SIDES[0]
    for side in USUAL_SIDES:
        with suppress(InputError):
            return Survey.of(design, design.input_size(str(side), side), Budget(budget.steps / 4))
    return Survey.of(design, design.input_size(str(first), first), budget)  # for its message


def _before_blocker(tiler: Tiler, tiling: Tiling, budget: Budget) -> Tiling | None:
    if not tiling.blocker:
        return None
    network = tiling.network
    last = tiling.blocker.inputs[0] if tiling.blocker.inputs else network.last_map
    return tiler.up_to([last], budget) if len(ancestors(network.nodes, [last])) > 1 else None


def _print_text(tiler: Tiler, tiling: Tiling, partly: Tiling | None, notes: list[str]) -> None:
    say(tiling.sentence(), partly.sentence() if partly else None)
    if tiling.cuts and (sizes := tiler.sizes(tiling)):
        rows = [
            [along_axes(tiling.network, size), along_axes(tiling.network, core), f"{min(waste, 0.99):.0%}"]
            for size, core, waste in sizes
        ]
        print()
        print_table([["Tile", "Core", "Work wasted on overlap"], *rows])
        say(*_directions(tiler, tiling, tiling.cuts))
    elif tiling.cuts:
        say("A tile of the network's own size is too small to have a core.")
    say(*notes)


def _directions(tiler: Tiler, tiling: Tiling, cuts: tuple[Cut, Cut]) -> Iterator[str]:
    spelled = partial(along_axes, tiling.network)
    align, insets = spelled(tiling.align), [each.inset for each in cuts]
    extra = [side % each.align for side, each in zip(tiler.survey.stages[0].size, cuts, strict=True)]
    more = f", plus {spelled(extra)} at the far end" if any(extra) else ""
    if not tiler.is_fixed:
        yield f"Any core that is a multiple of {align} px works, with the halo on each side{more}."
    yield f"In a tile's output, the core starts at cell {spelled([each.drop for each in cuts])}."
    yield "At the picture's own edges, add no halo, and keep the output up to that edge."
    if any(insets):
        yield (
            f"The output does not line up with the picture: its inset is {spelled(insets)}. So the first tile of each "
            "row and column keeps its core's worth of cells less that inset."
        )
    if max(tiling.align) > 1:
        yield f"The picture's sides should be multiples of {align} px{more}."


def _print_json(tiler: Tiler, tiling: Tiling, partly: Tiling | None, notes: list[str]) -> None:
    def numbers(each: Tiling) -> dict[str, object]:
        return {
            "layers": [each.network.nodes[end].name for end in each.ends],
            "align": each.align,
            "halo": each.halo,
            **{name: each.cuts and [getattr(cut, name) for cut in each.cuts] for name in ("drop", "jump", "inset")},
            "tiles": [{"size": size, "core": core, "waste": waste} for size, core, waste in tiler.sizes(each)],
        }

    print_json({
        **numbers(tiling),
        "blocked_by": tiling.blocker and tiling.blocker.name,
        "reason": tiling.reason or None,
        "before": partly and numbers(partly),
        "notes": notes,
    })  # fmt: skip
