"""A real classifier changes its answer when the crop moves by one pixel."""

from dataclasses import replace
from typing import Any

import param

from dashboard.frame.markup import (
    Animation,
    Card,
    Control,
    FileKind,
    Pane,
    Play,
    Plot,
    Settings,
    ShiftPad,
    Slot,
    Summary,
    UnitReadout,
    Upload,
    el,
)
from dashboard.frame.page import Figure
from dashboard.frame.scene import Cell, Scene
from dashboard.lessons.classifier.classification import Classification, bundled
from dashboard.lessons.classifier.scenes import answers_scene, photo_blocks, stages_scene
from dashboard.lessons.lesson import Lesson
from dashboard.state import OWN, ShiftState, adapted, fixed
from data.trained.sweep import CREDITS, FLIPPING_CROP, SHIFTS, Photo


class Classifier(ShiftState, Lesson):
    slug = "classifier"
    needs_server = True
    figures = {
        "maps": Figure(
            "A classifier's answer for every crop of a photo",
            controls=(
                Control("photo"),
                ShiftPad(),
                Play([Animation("right", "Move the crop")]),
                Upload("photo", "Upload a photo"),
            ),
            body=(
                el(
                    "div.crops", Card("photo"), el("div", Pane("answers"), Slot("key")), Card("crop"), Card("neighbour")
                ),
                Summary(),
                UnitReadout(),
            ),
        ),
        "stages": Figure(
            "Where a shift is lost, by depth", controls=(Control("photo"),), body=(Plot("losses"), Summary())
        ),
    }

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

    def draw(self, figure: str) -> Scene:
        work = self.work()
        results = work.sweep.results()
        if figure == "stages":
            return self.recall(stages_scene, results.losses)
        picture, photos = self.recall(photo_blocks, work.sweep.photo)
        answers = self.recall(answers_scene, results, work.delay)
        slots, cards = answers.slots | {"picture": picture}, answers.cards | {"photo": photos}
        return replace(answers, start=Cell("answers", self.down, self.right), slots=slots, cards=cards)
