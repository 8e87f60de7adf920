"""A real classifier changes its answer when the crop moves by one pixel."""

from base64 import b64encode
from collections.abc import Generator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from functools import cache
from io import BytesIO
from string import ascii_letters, digits
from threading import BoundedSemaphore
from typing import Any

import numpy as np
import param
from PIL import Image

from core.base import InputError, Pair
from dashboard.frame import Frame, map_parts
from dashboard.lesson import OWN, Figure, Lesson, Step, Unavailable, remembered
from dashboard.lessons.common import SHIFT_CONTROL
from dashboard.markup import Tree, bar, card, control, el, pane, part, readout, strong
from dashboard.palette import SCALES
from dashboard.words import ratio
from data.readers.limits import MAX_PICTURE_BYTES
from data.trained import resnet
from data.trained.sweep import (
    CREDITS,
    CROP,
    FLIPPING_CROP,
    PAIRS,
    PROBES,
    SHIFTS,
    SIDE,
    STAGES,
    Photo,
    Sweep,
    bundled_photo,
    class_names,
)

MAX_SWEEPS = 4
"""Under way at once, per process. They take turns on one thread."""
_CROPS: list[Pair] = [(down, right) for down in range(SHIFTS) for right in range(SHIFTS)]
_LETTERS = ascii_letters.swapcase() + digits + "+*"
*_CLASS_SHADES, _PENDING = range(len(SCALES["classes"]))
_places = BoundedSemaphore(MAX_SWEEPS)


class _Weights:
    """The one copy of the network that all visitors share, loaded in the background on first use."""

    def __init__(self) -> None:
        self.downloaded: float | None = None
        self._loading: Future[resnet.ResNet] | None = None

    def get(self) -> Generator[bool, None, resnet.ResNet]:
        if self._loading is None or (self._loading.done() and self._loading.exception()):
            self._loading = ThreadPoolExecutor(1).submit(resnet.load, lambda share: setattr(self, "downloaded", share))
        loading = self._loading
        while wait([loading], 0.25).not_done:
            yield True
        self.downloaded = None
        try:
            return loading.result()
        except InputError as error:
            raise Unavailable(str(error)) from None


_weights = _Weights()


@cache
def _shared_sweep(name: str) -> Sweep:
    return Sweep(bundled_photo(name))


class Classifier(Lesson):
    slug = "classifier"
    title = "One pixel, and a real network changes its mind"
    intro = el(
        "p",
        "This is ResNet-18, trained on ImageNet. It sees ", strong(f"{SHIFTS**2} crops"),
        " of one photo, each a pixel from the next. You could not tell them apart. Point at a square to see its crop "
        "and what the network makes of it.",
    )  # fmt: skip
    controls = (control("photo"), SHIFT_CONTROL, el("upload", kind="photo", label="Upload a photo"))
    figures = {
        "maps": Figure(
            "A classifier's answer for every crop of a photo",
            el(
                "div",
                el(
                    "div.crops", card("photo"), el("div", pane("answers"), part("key")), card("crop"), card("neighbour")
                ),
                readout("summary"),
                readout("unit"),
            ),
        ),
        "stages": Figure(
            "Where equivariance is lost", el("div", part("losses"), readout("summary")), (control("photo"),)
        ),
    }
    steps = (
        Step("Two crops", "They are one pixel apart and look alike. The answers differ."),
        Step("One pixel right", "Watch the two leading bars trade places.", {"right": FLIPPING_CROP[1] + 1}),
        Step("A sure answer", "Its probabilities wobble too, but the lead is too wide to flip.", {"photo": "cat"}),
    )
    notes = (
        (
            "A fair warning",
            "The rocket was picked because it flips; many photos never do. Flips come where the model is unsure, "
            "when two classes are close enough for a small wobble to swap them. Richard Zhang measured this across "
            "standard classifiers in “Making Convolutional Networks Shift-Invariant Again” (2019).",
        ),
        (
            "Two causes, measured apart",
            "For the stride bars, picture and padding both wrap around, so there is no border and only subsampling "
            "can spoil the match. For the border bars, the picture moves by the network's whole jump, which every "
            "stride lets through. Weights: resnet18.a1_in1k from timm (Wightman, Touvron and Jégou, 2021), "
            "Apache-2.0.",
        ),
    )
    worker = "sweeps"
    upload_limits = {"photo": MAX_PICTURE_BYTES}

    photo = param.Selector(
        objects={"Rocket": "rocket", "Cat": "cat", "Your photo": OWN}, label="Photo", doc="What is classified."
    )
    right = param.Integer(
        FLIPPING_CROP[1], bounds=(0, SHIFTS - 1), label="Right", doc="Pixels that the crop moves right."
    )
    down = param.Integer(FLIPPING_CROP[0], bounds=(0, SHIFTS - 1), label="Down", doc="Pixels that the crop moves down.")
    own = param.ClassSelector(class_=Sweep, precedence=-1, doc="The visitor's photo, with its results so far.")

    def live(self) -> dict[str, list[str]]:
        return {"photo": list(CREDITS), "down": self.range_of("down"), "right": self.range_of("right")}

    def read_upload(self, kind: str, name: str, content: bytes) -> dict[str, object]:
        return {"own": Sweep(Photo.read(content)), "photo": OWN}

    @property
    def sweep(self) -> Sweep:
        sweep: Sweep = self.own if self.photo == OWN else _shared_sweep(self.photo)
        return sweep

    @property
    def progress(self) -> object:
        return self.sweep.progress, _weights.downloaded

    def work(self) -> Generator[bool, None, None]:
        if self.sweep.done:
            return
        network = yield from _weights.get()
        # However many visitors watch a bundled photo, its sweep is done only once, so they need no place.
        if self.photo == OWN and not _places.acquire(blocking=False):
            raise Unavailable(
                f"{MAX_SWEEPS} other photos are being classified. Press a shift button in a moment to try again."
            )
        try:
            for step, _ in enumerate(self.sweep.run(network), 1):
                yield step % 2 == 0
            yield True
        finally:
            if self.photo == OWN:
                _places.release()

    def parts(self) -> Frame:
        return {**self._picture(), **self._so_far(), "start:maps": ("answers", self.down, self.right)}

    @remembered("photo", "own")
    def _picture(self) -> Frame:
        Image.fromarray(self.sweep.photo.pixels).save(png := BytesIO(), "PNG")
        credit = CREDITS.get(self.photo, "Your photo is not kept.")
        return {
            "picture": el("img", src=f"data:image/png;base64,{b64encode(png.getvalue()).decode()}", alt=""),
            "card:photo": [_whole_photo(crop, credit) for crop in _CROPS],
        }

    @remembered("photo", "own", "progress")
    def _so_far(self) -> Frame:
        return _finished(self.photo) if self.photo != OWN and self.sweep.done else _results(self.sweep)


@cache
def _finished(name: str) -> Frame:
    return _results(_shared_sweep(name))


def _results(sweep: Sweep) -> Frame:
    names = class_names()
    best = dict(sweep.best)
    ranks = {winner: rank for rank, winner in enumerate(dict.fromkeys(classes[0][0] for classes in best.values()))}
    winners = [best[crop][0] if crop in best else None for crop in _CROPS]
    shades = [_PENDING if won is None else _shade(ranks[won[0]]) for won in winners]
    key = [el("span", el("i", style=_colour(rank)), f"{_LETTERS[rank]}: {names[i]}") for i, rank in ranks.items()]
    notes = [f"It says {names[won[0]]}, at {won[1]:.2f}." if won else "Not classified yet." for won in winners]
    shifts = [{"name": name, "values": list(map(str, range(SHIFTS)))} for name in ("down", "right")]
    return {
        **map_parts(
            "answers", "Answer by shift", np.reshape(shades, (SHIFTS, SHIFTS)) + 0.5, ("classes", 0, _PENDING + 1),
            captions=[_LETTERS[ranks[won[0]]] if won else "" for won in winners], picks=shifts,
            notes=notes,
        ),
        "key": el("p.legend.classes", *key),
        "card:crop": [_crop(crop, "This crop", best, ranks) for crop in _CROPS],
        "card:neighbour": [_crop(*_neighbour(crop, best), best, ranks) for crop in _CROPS],
        "summary:maps": _summary(sweep, len(best), len(ranks)),
        "losses": _losses(dict(sweep.losses)),
        "summary:stages": "Each map's relative distance from the original map moved along. 0 is exact.",
    }  # fmt: skip


def _shade(rank: int) -> int:
    return _CLASS_SHADES[rank % len(_CLASS_SHADES)]


def _colour(rank: int | None) -> str:
    return "" if rank is None else f"--shade:{SCALES['classes'][_shade(rank)]}"


def _summary(sweep: Sweep, crops: int, answers: int) -> Tree:
    if not crops and _weights.downloaded is not None:
        return f"Downloading the network's weights, once only… {_weights.downloaded:.0%}"
    if crops < len(_CROPS):
        return f"Classified {crops} of {len(_CROPS)} crops so far."
    spread = (
        f"The {crops} crops get {answers} different answers." if answers > 1 else "Every crop gets the same answer."
    )
    return el(
        "span", strong(f"{sweep.flips()} of {PAIRS}"), " one-pixel steps between crops change the answer. ", spread
    )


def _neighbour(crop: Pair, best: dict[Pair, Any]) -> tuple[Pair, str]:
    """A crop one pixel away: one with another answer, if there is one."""
    down, right = crop
    near = {(down, right + 1): "right", (down, right - 1): "left", (down + 1, right): "down", (down - 1, right): "up"}
    inside = [other for other in near if other in _CROPS]
    rivals = [other for other in inside if other in best and crop in best and best[other][0][0] != best[crop][0][0]]
    chosen = (rivals or inside)[0]
    return chosen, f"One pixel {near[chosen]}"


def _whole_photo(crop: Pair, credit: str) -> Tree:
    outline = el("i", style=f"top:{crop[0] / SIDE:.3%};left:{crop[1] / SIDE:.3%};width:{CROP / SIDE:.3%}")
    return el(
        "div",
        el("p.caption", "The photo and its crop"),
        el("div.photo", part("picture"), outline),
        el("p.fine", credit),
    )


def _crop(crop: Pair, title: str, best: dict[Pair, Any], ranks: dict[int, int]) -> Tree:
    place = f"top:{-crop[0] / CROP:.3%};left:{-crop[1] / CROP:.3%};width:{SIDE / CROP:.3%}"
    bars = [
        bar(class_names()[i], f"{chance:.2f}", 0, chance, best=not rank, style=_colour(ranks.get(i)))
        for rank, (i, chance) in enumerate(best.get(crop, []))
    ]
    return el(
        "div",
        el("p.caption", title),
        el("div.photo", el("div", part("picture"), style=place)),
        el("div.bars.classes", *bars),
    )


def _losses(losses: dict[str, list[float]]) -> Tree:
    if len(losses) < len(PROBES):
        return el("p.fine.waiting", "This follows once every crop is classified.")
    longest = max(map(max, losses.values())) or 1
    groups = [
        el(
            "div.bars",
            strong(stage),
            *(
                bar(probe, ratio(values[i]), 0, values[i] / longest, data_cause=probe.split(",")[0])
                for probe, values in losses.items()
            ),
        )
        for i, stage in enumerate(STAGES)
    ]
    return el("div.losses", *groups)
