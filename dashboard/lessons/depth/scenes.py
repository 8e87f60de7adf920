"""The depth lesson's figures. Each is a function of a chain of windows."""

from dataclasses import replace

import numpy as np

from core.axes import Window
from core.base import Floats, InputError, Pair
from core.field import Unit, trace
from core.geometry import Stage, lay_out
from core.layers import Conv
from core.network import Network
from core.pause import pause
from core.reach import central_width, paths
from core.shift import ROUNDING
from dashboard.frame.graph import graph, planes, weighted_sum
from dashboard.frame.markup import Block, Control, Lookup, Table, Tree, el, strong
from dashboard.frame.scene import Cell, Chart, Map, Notes, Scale, Scene, telling_decimals
from dashboard.lessons.charts import levels_between
from dashboard.lessons.pictures import PIXEL_SUMMARY, grey, ring_around
from dashboard.report.formulas import r_as_a_sum
from dashboard.report.words import count, extent
from data.readers.pictures import Picture

Windows = tuple[Window, ...]
SHARE = 0.9
WIDEST_SHOWN = 128
"""Of a map of paths. Past this, it shows the middle."""


def _chain(size: Pair, layers: list[Conv]) -> tuple[Network, list[Stage]]:
    network = Network.chain(*layers)
    try:
        return network, lay_out(network, size)
    except InputError:
        advice = "Add padding, or take a larger picture."
        raise InputError(f"These layers shrink the {extent(size)} picture to nothing. {advice}") from None


def maps_scene(picture: Picture, windows: Windows, prefix: str = "") -> Scene:
    network, stages = _chain(picture.size, [Conv(window, window) for window in windows])
    top = len(windows)
    names = {0: f"{prefix}original", **{i: f"{prefix}layer-{i}" for i in range(1, top)}, top: f"{prefix}output"}
    pixels = [field.count() for field in trace(stages, [Unit(i, stages[i].centre) for i in names])]
    maps = {
        names[i]: Map(f"Layer {i}", values, grey(picture), node=i, summary=_summary(stages[: i + 1], pixels[i]))
        for i, values in enumerate(network.run(picture.values[None]))
    }
    maps[names[0]] = replace(maps[names[0]], label="Image", summary=PIXEL_SUMMARY, ring=ring_around(stages, 0))
    facts = {"r": stages[top].r[1], "jump": stages[top].jump[1], "pixels": pixels[top]}
    return Scene(
        maps[names[top]].summary, maps, Cell(names[top], *stages[top].centre), graph(stages, {}, shade=True),
        planes(stages, names), {"layers": _table(stages, windows, with_results=False)},
        facts=facts | {"output": extent(stages[top].size), "weights": sum(window.size**2 for window in windows)},
    )  # fmt: skip


def _summary(stages: list[Stage], pixels: int) -> Tree:
    return el(
        "span",
        strong(f"r = {stages[-1].r[1]}"),
        f" in layer {len(stages) - 1}, since {r_as_a_sum(stages)}. This unit reads ",
        strong(Lookup("pixels", count(pixels, "pixel"))),
        ".",
    )


def growth_scene(picture: Picture, windows: Windows, depth: int) -> Scene:
    scene = maps_scene(picture, windows[:depth], "growth-")
    sizes = _by_depth({"Field size r": _field_sizes(windows)})
    table = _table(scene.graph.stages if scene.graph else [], windows[:depth], with_results=True)
    return replace(scene, slots={"layers": table}, charts={"growth": sizes})


def _table(stages: list[Stage], windows: Windows, with_results: bool) -> Tree:
    rows: list[list[Tree]] = []
    for i, window in enumerate(windows, 1):
        values = {"window": window.size, "stride": window.stride, "dilation": window.dilation}
        rows.append([str(i), *(Control(f"{name}{i}", "inline", str(value)) for name, value in values.items())])
        if with_results:
            r, jump = stages[i - 1].r[1], stages[i - 1].jump[1]
            rows[-1].append(f"{r} + {window.dilation} × {window.size - 1} × {jump} = {stages[i].r[1]}")
            rows[-1].append(f"{jump} × {window.stride} = {stages[i].jump[1]}")
    heads = ["Layer", "Kernel k", "Stride s", "Dilation d", "Field size r", "Jump j"][: len(rows[0])]
    return Table("The layers", heads, list(map(Block, zip(*rows, strict=True))), "chain")


def _field_sizes(windows: Windows) -> list[int]:
    """At each depth from 0. They do not depend on the picture, so a single pixel will do."""
    network = Network.chain(*(Conv(cols=replace(window, same=True)) for window in windows))
    return [stage.r[1] for stage in lay_out(network, (1, 1))]


def _path_counts(windows: Windows) -> list[Floats]:
    """At each depth from 0: along one axis of a field that no border cuts, the paths from the unit to each pixel."""
    network = Network.chain(*(Conv(cols=replace(window, before=0, after=0)) for window in windows))
    stages, lines = lay_out(network, (1, _field_sizes(windows)[-1])), []
    for i, stage in enumerate(stages):
        pause()
        lines.append(paths(stages[: i + 1], Unit(i, (0, 0)))[0][0, : stage.r[1]].copy())
    return lines


def _by_depth(curves: dict[str, list[int]]) -> Chart:
    depths = [str(depth) for depth in range(1, len(next(iter(curves.values()))))]
    return Chart(
        "Width in pixels", "Layers", depths, {name: np.array(widths[1:], float) for name, widths in curves.items()},
        levels_between(0, max(map(max, curves.values()))), first=1, picks=[{"layers": depth} for depth in depths],
    )  # fmt: skip


def paths_scene(windows: Windows, depth: int) -> Scene:
    lines = _path_counts(windows)
    widths = [central_width(line, SHARE) for line in lines]
    r, width = len(lines[depth]), widths[depth]
    cut = max(r - WIDEST_SHOWN + 1, 0) // 2
    counts = np.outer(*[lines[depth][cut : r - cut]] * 2)
    margin = (r - width) // 2 - cut
    shown = Map(
        "Paths to each pixel" + (", the middle" if cut else ""), counts, Scale("amount", 0, float(counts.max()) or 1),
        box=(margin, margin, margin + width, margin + width) if margin >= 0 else None,
        notes=Notes(Block(["That many paths lead from the unit to this pixel."])),
    )  # fmt: skip
    summary = el(
        "span",
        strong(f"r = {r}"),
        ", and a square ",
        strong(count(width, "pixel")),
        f" wide holds {SHARE:.0%} of the paths.",
    )
    chart = _by_depth({"Field size r": list(map(len, lines)), f"Holds {SHARE:.0%}": widths})
    facts = {"r": r, "width": width, "most": f"{int(lines[depth].max()) ** 2:,}"}
    start = Cell("paths", len(counts) // 2, len(counts) // 2)
    return Scene(summary, {"paths": shown}, start, charts={"widths": chart}, facts=facts)


def border_scene(size: int, windows: Windows) -> Scene:
    """Every layer takes a plain average, so only padding can move a value from 1."""
    ones = [np.ones((window.size, window.size)) for window in windows]
    layers = [Conv(window, window, kernel / kernel.size) for window, kernel in zip(windows, ones, strict=True)]
    network, stages = _chain((size, size), layers)
    blank, *between, last = network.run(np.ones((1, size, size)))
    top, white, touched = len(windows), Scale("grey", 0, 1), last[0] < 1 - ROUNDING
    decimals = telling_decimals(last[0][touched], np.ones(touched.sum()))
    notes = Notes.where((touched, "Some of its paths end on padding."), otherwise="No path from it meets padding.")
    maps = {
        "blank": Map("Blank picture", blank, white, ring=ring_around(stages, 0)),
        "leaked": Map(f"Layer {top}", last, white, node=top, changed=touched, notes=notes, decimals=decimals),
    }
    if between:
        maps["below"] = Map(f"layer {top - 1}", between[-1], white, node=top - 1, decimals=decimals)
    summary = el("span", strong(f"{touched.sum()} of {touched.size}"), " units have been darkened by the padding.")
    tables = graph(stages, {top: weighted_sum(ones[-1], ones[-1].size)})
    facts = {"touched": touched.sum(), "total": touched.size}
    return Scene(summary, maps, Cell("leaked", stages[top].centre[0], 0), tables, facts=facts)
