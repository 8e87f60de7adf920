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
from dashboard.lessons.classifier.fields import fields_figure, fields_scene
from dashboard.lessons.classifier.scenes import crops_scene, stages_scene
from dashboard.lessons.lesson import Lesson
from dashboard.state import OWN, ShiftState, adapted, fixed
from data.trained.study import STAGES
from data.trained.sweep import CREDITS, FLIPPING_CROP, SHIFTS, Photo, class_names

CROPS_BODY = (
    el("div.crops", Card("photo"), el("div", Pane("answers"), Slot("key")), Card("crop"), Card("neighbour")),
    Summary(),
    UnitReadout(),
)
_STAGE_TICKS = ("Stem", "Pool", "1", "2", "3", "4")


class CropState(ShiftState):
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


class Classifier(CropState, Lesson):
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
            body=CROPS_BODY,
        ),
        "stages": Figure(
            "Where a shift is lost, by depth", controls=(Control("photo"),), body=(Plot("losses"), Summary())
        ),
        "fields": fields_figure(Control("photo")),
    }

    photo = param.Selector(
        objects={"Rocket": "rocket", "Cat": "cat", "Your photo": OWN}, label="Photo", doc="What is classified."
    )
    own_photo = param.ClassSelector(class_=Photo, precedence=-1, doc="Shown if `photo` is own.")
    stage = param.Selector(
        objects={name: i for i, name in enumerate(STAGES)},
        default=len(STAGES) - 1,
        label="Stage",
        doc="Whose field is drawn.",
    )

    def choices(self, name: str) -> dict[Any, str]:
        return {value: label for value, label in super().choices(name).items() if value != OWN or self.own_photo}

    def live(self) -> dict[str, list[str]]:
        return {"photo": list(CREDITS)} | {name: self.range_of(name) for name in ("stage", "down", "right")}

    def settings_for(self, kind: FileKind, brought: Photo) -> Settings:
        return {"photo": OWN}

    def work(self) -> Classification:
        own = self.own_photo and self.recall(Classification, self.own_photo)  # its results outlast a look at another
        return own if self.photo == OWN else bundled(self.photo)

    def draw(self, figure: str) -> Scene:
        work = self.work()
        study, photo = work.study, work.study.photo
        if figure == "stages":
            return self.recall(stages_scene, tuple(study.losses.copy().items()))
        if figure == "fields":
            return self.recall(fields_scene, study.fields, self.stage, _STAGE_TICKS)
        credit = CREDITS.get(photo.bundled or "", "Your photo is kept only in this browser.")
        scene = self.recall(crops_scene, photo, study.sweep.results(), work.delay, class_names(), credit)
        return replace(scene, start=Cell("answers", self.down, self.right))
