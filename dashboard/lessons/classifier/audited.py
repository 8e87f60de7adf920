"""The classifier lesson's figures, for the results of an audit."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import param

from dashboard.frame.markup import (
    Block,
    Control,
    Pane,
    Plot,
    ShiftPad,
    Slot,
    Summary,
    Table,
    Tree,
    UnitReadout,
    el,
    legend,
)
from dashboard.frame.page import Figure
from dashboard.frame.scene import Cell, Chart, Map, Notes, Scale, Scene
from dashboard.lessons.charts import levels_between
from dashboard.lessons.classifier import CROPS_BODY, CropState
from dashboard.lessons.classifier.fields import fields_figure, fields_scene
from dashboard.lessons.classifier.scenes import crops_scene
from dashboard.lessons.lesson import Lesson
from dashboard.report import audits as words
from dashboard.report.words import per_axis
from dashboard.state import adapted
from data.readers.resizing import reduced
from data.trained.audit import Audit, Kept
from data.trained.study import grey_of
from data.trained.sweep import Photo, Segmented

MOST_LISTED = 500
LARGEST_MAP = 256
_PHOTO = Control("photo", "menu")
_TABLE = el("div.scroller", Slot("table"), tabindex="0", role="region", aria_label="The table")


def lesson_for(audit: Audit, every: Sequence[Audit], names: words.Names) -> type[Lesson]:
    """Each of its states shows one figure. `every` are the audits that it is compared with, itself included."""
    ticks = tuple(per_axis(audit.model.stages[run[-1]].jump) for run in audit.stages)
    photos, fields = [Photo.of(each.pixels) for each in audit.kept], audit.fields()
    is_map = bool(audit.head and audit.head.is_map)
    worst = audit.kept[0].results.worst[0] if audit.kept else (0, 0)

    class Audited(CropState, Lesson):
        figures = {
            "maps": Figure("The pixels that change class", [_PHOTO], _PIXELS_BODY)
            if is_map
            else Figure("The answer for every crop", [_PHOTO, ShiftPad()], CROPS_BODY),
            "photos": Figure("Every photo", (), (_TABLE, Summary())),
            "layers": Figure("Where a shift is lost", (), (el("div.panes", Plot("losses")), _TABLE, Summary())),
            "fields": fields_figure(),
            "versus": Figure("The two models, by jump", (), (el("div.panes", Plot("losses")), _TABLE, Summary())),
        }
        photo = param.Selector(objects={each.name: i for i, each in enumerate(audit.kept)} or [0], label="Photo")
        stage = param.Selector(
            objects={name: i for i, name in enumerate(fields.stages)} if fields else [0],
            default=max(len(ticks) - 1, 0),
            label="Stage",
        )
        down = adapted(CropState.param.down, default=worst[0])
        right = adapted(CropState.param.right, default=worst[1])

        def live(self) -> dict[str, list[str]]:
            working = {"maps": ["photo"] if is_map else ["photo", "down", "right"], "fields": ["stage"]}
            return {name: self.range_of(name) for name in working.get(self.shown[0], [])}

        def draw(self, figure: str) -> Scene:
            match figure:
                case "maps":
                    kept = audit.kept[self.photo]
                    if isinstance(kept.results, Segmented):
                        return _pixels_scene(kept, kept.results)
                    scene = self.recall(crops_scene, photos[self.photo], kept.results, None, tuple(names), kept.name)
                    return replace(scene, start=Cell("answers", self.down, self.right))
                case "photos":
                    return Scene(
                        "The least steady come first.",
                        slots={"table": _table("Every photo", words.photo_rows(audit, names, MOST_LISTED))},
                    )
                case "layers":
                    return _layers_scene(audit, ticks)
                case "fields":
                    scene = fields_scene(fields, self.stage, ticks)
                    return replace(scene, charts={"effective": replace(scene.charts["effective"], across="Jump")})
            return _versus_scene(every)

    Audited.slug = "classifier"  # only now, since a lesson is drawn whole as soon as it has one
    return Audited


_PIXELS_BODY = (el("div.panes", Pane("photo"), Pane("unsteady")), legend("unsteady"), Summary(), UnitReadout())


def _pixels_scene(kept: Kept, results: Segmented) -> Scene:
    grey, unsteady = grey_of(kept.pixels), 1 - results.agreement
    shown = reduced(unsteady, unsteady.shape, LARGEST_MAP).round(2)
    notes = Notes(Block(["That share of the pairs of crops disagree here."]))
    maps = {
        "photo": Map("The photo", reduced(grey, grey.shape, LARGEST_MAP).round(2), Scale("grey", 0, 1)),
        "unsteady": Map(
            "Where the class changes",
            shown,
            Scale("amount", 0, max(0.5, float(shown.max()))),
            side="shifted",
            notes=notes,
        ),
    }
    summary = f"Between two crops of this photo, {words.share(results.consistency)} of the pixels keep their class."
    return Scene(summary, maps, Cell("unsteady", *map(int, np.unravel_index(shown.argmax(), shown.shape))))


def _table(caption: str, rows: words.Rows) -> Tree:
    return Table(caption, rows[0], list(map(Block, zip(*rows[1:], strict=True))), "layers")


def _chart(label: str, ticks: Sequence[str], curves: dict[str, list[float | None]]) -> Chart:
    values = {name: np.array(each, float).round(4) for name, each in curves.items()}
    highest = max((np.nanmax([0, *each]) for each in values.values()), default=0)
    return Chart(label, "Jump", ticks, values, levels_between(0, float(highest) or 1))


def _layers_scene(audit: Audit, ticks: Sequence[str]) -> Scene:
    ends = [run[-1] for run in audit.stages]
    curves = {"Off by": list(map(audit.error, ends)), "Change": list(map(audit.change, ends))}
    table = _table("Every layer", words.layer_rows(audit, audit.model.measurable))
    return Scene(
        "0 is a perfect match.",
        slots={"table": table},
        charts={"losses": _chart("At the end of each stage", ticks, curves)},
    )


def _versus_scene(audits: Sequence[Audit]) -> Scene:
    ends = list(map(words.by_jump, audits))
    jumps = sorted({jump for each in ends for jump in each})
    curves = {
        audit.name: [audit.error(own[jump]) if jump in own else None for jump in jumps]
        for audit, own in zip(audits, ends, strict=True)
    }
    chart = _chart(
        "Off by", list(map(str, jumps)) or ["–"], curves if jumps else {each.name: [None] for each in audits}
    )
    return Scene(
        "A steadier model has a higher consistency, and its maps are off by less.",
        slots={"table": _table("The two models", words.side_by_side(audits))},
        charts={"losses": chart},
    )
