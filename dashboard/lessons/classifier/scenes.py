"""The classifier lesson's figures, from as much of a sweep as is done."""

from base64 import b64encode
from string import ascii_letters, digits

import numpy as np

from core.base import Pair
from dashboard.frame.markup import Block, Slot, Tree, bar, el, strong
from dashboard.frame.palette import SCALES
from dashboard.frame.scene import Chart, Map, Notes, Picks, Scale, Scene
from dashboard.lessons.charts import levels_between
from dashboard.report.words import class_name
from data.trained.answers import Likeliest
from data.trained.study import PROBES, STAGES
from data.trained.sweep import CROPS, PAIRS, SHIFTS, Photo, Results

Answers = dict[Pair, Likeliest]
Names = tuple[str, ...]
_LETTERS = ascii_letters.swapcase() + digits + "+*"
*_CLASS_SHADES, _PENDING = range(len(SCALES["classes"]))


def crops_scene(photo: Photo, results: Results, delay: str | None, names: Names, credit: str) -> Scene:
    """`delay` says what the sweep is waiting for."""
    best = dict(results.best)
    ranks = {winner: rank for rank, winner in enumerate(dict.fromkeys(classes[0][0] for classes in best.values()))}
    winners = [best[crop][0] if crop in best else None for crop in CROPS]
    shades = [_PENDING if won is None else _shade(ranks[won[0]]) for won in winners]
    key = [
        el("span", el("i", style=_colour(rank)), f"{_LETTERS[rank]}: {class_name(names, i)}")
        for i, rank in ranks.items()
    ]
    notes = [
        f"It says {class_name(names, won[0])}, at {won[1]:.2f}." if won else "Not classified yet." for won in winners
    ]
    answers = Map(
        "Answer by shift",
        np.reshape(shades, (SHIFTS, SHIFTS)) + 0.5,
        Scale("classes", 0, _PENDING + 1),
        captions=[_LETTERS[ranks[won[0]]] if won else "" for won in winners],
        picks=Picks(*([{name: str(pixels)} for pixels in range(SHIFTS)] for name in ("down", "right"))),
        notes=Notes.each(notes),
    )
    cards = {
        "photo": Block([_whole_photo(photo, crop, credit) for crop in CROPS]),
        "crop": Block([_crop(photo, crop, "This crop", _bars(best.get(crop, ()), names, ranks)) for crop in CROPS]),
        "neighbour": Block([
            _crop(photo, other, title, _bars(best.get(other, ()), names, ranks))
            for other, title in (_neighbour(crop, best) for crop in CROPS)
        ]),
    }  # fmt: skip
    picture = el("img", src=f"data:image/png;base64,{b64encode(photo.png).decode()}", alt="")
    slots: dict[str, Tree] = {"key": el("p.legend.classes", *key), "picture": Block([picture])}
    return Scene(
        delay or _summary(results, len(ranks)),
        {"answers": answers},
        slots=slots,
        cards=cards,
        facts={"crops": len(CROPS)},
    )


def stages_scene(losses: tuple[tuple[str, tuple[float, ...]], ...]) -> Scene:
    """A curve that is not measured yet has no values."""
    known = dict(losses) if len(losses) == len(PROBES) else {}
    curves = {probe.capitalize(): np.round(known.get(probe, [np.nan] * len(STAGES)), 4) for probe in PROBES}
    levels = levels_between(0, max(map(max, known.values()), default=1))
    chart = Chart("Mismatch, as a share of the map's size", "Depth", list(STAGES), curves, levels)
    summary = (
        "At 0, a map has moved exactly with the picture." if known else "This follows once every crop is classified."
    )
    return Scene(summary, charts={"losses": chart})


def _shade(rank: int) -> int:
    return _CLASS_SHADES[rank % len(_CLASS_SHADES)]


def _colour(rank: int | None) -> str:
    return "" if rank is None else f"--shade:{SCALES['classes'][_shade(rank)]}"


def _summary(results: Results, answers: int) -> Tree:
    crops = len(results.best)
    if crops < len(CROPS):
        return f"Classified {crops} of {len(CROPS)} crops so far."
    spread = (
        f"The {crops} crops get {answers} different answers." if answers > 1 else "Every crop gets the same answer."
    )
    return el(
        "span", strong(f"{results.flips()} of {PAIRS}"), " one-pixel steps between crops change the answer. ", spread
    )


def _neighbour(crop: Pair, best: Answers) -> tuple[Pair, str]:
    """A crop one pixel away: one with another answer, if there is one."""
    down, right = crop
    near = {(down, right + 1): "right", (down, right - 1): "left", (down + 1, right): "down", (down - 1, right): "up"}
    inside = [other for other in near if other in CROPS]
    rivals = [other for other in inside if other in best and crop in best and best[other][0][0] != best[crop][0][0]]
    chosen = (rivals or inside)[0]
    return chosen, f"One pixel {near[chosen]}"


def _whole_photo(photo: Photo, crop: Pair, credit: str) -> Tree:
    rows, cols = (side + SHIFTS - 1 for side in photo.crop)
    place = f"top:{crop[0] / rows:.3%};left:{crop[1] / cols:.3%};width:{photo.crop[1] / cols:.3%}"
    outline = el("i", style=f"{place};height:{photo.crop[0] / rows:.3%}")
    picture = el("div.photo", Slot("picture"), outline, style=f"aspect-ratio:{cols}/{rows}")
    return el("div", el("p.caption", "The photo and its crop"), picture, el("p.fine", credit))


def _bars(likeliest: Likeliest, names: Names, ranks: dict[int, int]) -> list[Tree]:
    return [
        bar(class_name(names, i), f"{chance:.2f}", 0, chance, best=not rank, style=_colour(ranks.get(i)))
        for rank, (i, chance) in enumerate(likeliest)
    ]


def _crop(photo: Photo, crop: Pair, title: str, bars: list[Tree]) -> Tree:
    rows, cols = photo.crop
    place = f"top:{-crop[0] / rows:.3%};left:{-crop[1] / cols:.3%};width:{(cols + SHIFTS - 1) / cols:.3%}"
    picture = el("div.photo", el("div", Slot("picture"), style=place), style=f"aspect-ratio:{cols}/{rows}")
    return el("div", el("p.caption", title), picture, el("div.bars.classes", *bars))
