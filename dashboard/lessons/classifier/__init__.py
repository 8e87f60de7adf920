"""A real classifier changes its answer when the crop moves by one pixel."""

from dataclasses import replace
from typing import Any

import param

from dashboard.frame.markup import (
    Card,
    Control,
    FileKind,
    Pane,
    Settings,
    ShiftPad,
    Slot,
    Summary,
    UnitReadout,
    Upload,
    el,
    strong,
)
from dashboard.frame.page import Figure, Step
from dashboard.frame.scene import Cell, Scene
from dashboard.lessons.classifier.classification import Classification, bundled
from dashboard.lessons.classifier.scenes import answers_scene, photo_blocks, stages_scene
from dashboard.lessons.lesson import Lesson
from dashboard.state import OWN, ShiftState, adapted, fixed
from data.trained.sweep import CREDITS, FLIPPING_CROP, SHIFTS, Photo


class Classifier(ShiftState, Lesson):
    slug = "classifier"
    title = "One pixel, and a real network changes its mind"
    intro = el(
        "p",
        "This is ResNet-18, trained on ImageNet. It sees ", strong(f"{SHIFTS**2} crops"),
        " of one photo, each a pixel from the next. You could not tell them apart. Point at a square to see its crop "
        "and what the network makes of it.",
    )  # fmt: skip
    controls = (Control("photo"), ShiftPad(), Upload("photo", "Upload a photo"))
    figures = {
        "maps": Figure(
            "A classifier's answer for every crop of a photo",
            el(
                "div",
                el(
                    "div.crops", Card("photo"), el("div", Pane("answers"), Slot("key")), Card("crop"), Card("neighbour")
                ),
                Summary(),
                UnitReadout(),
            ),
        ),
        "stages": Figure("Where equivariance is lost", el("div", Slot("losses"), Summary()), (Control("photo"),)),
    }
    steps = (
        Step("Two crops", "They are one pixel apart and look alike. The answers differ."),
        Step("One pixel right", "Watch the two leading bars trade places.", {"right": str(FLIPPING_CROP[1] + 1)}),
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

    photo = param.Selector(
        objects={"Rocket": "rocket", "Cat": "cat", "Your photo": OWN}, label="Photo", doc="What is classified."
    )
    own_photo = param.ClassSelector(class_=Photo, precedence=-1, doc="Shown if `photo` is own.")
    right = adapted(
        ShiftState.param.right,
        default=FLIPPING_CROP[1],
        bounds=(0, SHIFTS - 1),
        doc="Pixels that the crop moves right.",
    )
    down = adapted(
        ShiftState.param.down, default=FLIPPING_CROP[0], bounds=(0, SHIFTS - 1), doc="Pixels that the crop moves down."
    )
    fill = fixed(ShiftState.param.fill)

    def choices(self, name: str) -> dict[Any, str]:
        return {value: label for value, label in super().choices(name).items() if value != OWN or self.own_photo}

    def live(self) -> dict[str, list[str]]:
        return {"photo": list(CREDITS), "down": self.range_of("down"), "right": self.range_of("right")}

    def settings_for(self, kind: FileKind, brought: Photo) -> Settings:
        return {"photo": OWN}

    def work(self) -> Classification:
        own = self.own_photo and self.recall(Classification, self.own_photo)  # its results outlast a look at another
        return own if self.photo == OWN else bundled(self.photo)

    def draw(self) -> dict[str, Scene]:
        work = self.work()
        results = work.sweep.results()
        picture, photos = self.recall(photo_blocks, work.sweep.photo)
        answers = self.recall(answers_scene, results, work.delay)
        slots, cards = answers.slots | {"picture": picture}, answers.cards | {"photo": photos}
        return {
            "maps": replace(answers, start=Cell("answers", self.down, self.right), slots=slots, cards=cards),
            "stages": self.recall(stages_scene, results),
        }
