"""Pooling forgives some of a small shift, never all of it."""

from core.axes import Window
from dashboard.frame.markup import (
    Control,
    OwnPicture,
    Pane,
    Play,
    Plot,
    ShiftPad,
    Slot,
    Summary,
    Tree,
    UnitReadout,
    el,
    legend,
)
from dashboard.frame.page import Figure
from dashboard.frame.scene import Scene
from dashboard.lessons.pictures import DRIFT, IMAGE_CONTROL, NEAR, SHIFT_PANES, SLIDE, PictureLesson
from dashboard.lessons.pooling.modes import NEAREST_REACH, curves_of, curves_scene, table_scene
from dashboard.lessons.pooling.scenes import maps_scene, opening, pool_over, row_scene
from dashboard.state import ImageState, PoolState, ShiftState, WindowState, adapted, fixed
from dashboard.state.pool import MODES
from data.samples.drawings import DRAWINGS

_SIDEWAYS = ShiftPad(("right",))


def _strip(side: str) -> Tree:
    return el("div.strip", Pane(f"row-{side}"), Pane(f"row-{side}-output"))


class Pooling(WindowState, PoolState, ShiftState, PictureLesson):
    slug = "pooling"
    figures = {
        "maps": Figure(
            "Pooling a picture and its shifted copy",
            controls=(ShiftPad(), Control("mode"), IMAGE_CONTROL, Play([DRIFT, SLIDE])),
            body=(
                SHIFT_PANES,
                legend(
                    "original", unit="traced output", field="its window", winner="winner",
                    changed="changed", change="redder: a larger change",
                ),
                Summary(),
                UnitReadout(),
            ),
            more=(Control("window"), Control("stride"), Control("fill"), Control("size"), OwnPicture()),
        ),
        "row": Figure(
            "Pooling one row, with window 2 and stride 2",
            controls=(_SIDEWAYS, Control("mode")),
            body=(
                _strip("original"),
                _strip("shifted"),
                el("p.fine", "This is a single row, so it ignores any shift up or down."),
                Summary(),
                UnitReadout(),
            ),
        ),
        "table": Figure(
            "What a shift of one pixel changes",
            controls=(IMAGE_CONTROL, Control("window"), Control("stride")),
            body=(Slot("table"), Summary()),
        ),
        "curves": Figure(
            "One pooled output against the shift",
            controls=(_SIDEWAYS, Control("mode"), IMAGE_CONTROL, Play([DRIFT])),
            body=(
                el("div.panes", Pane("curves-shifted"), Pane("curves-output"), Plot("curves")),
                legend("curves-output", unit="plotted output", field="what it reads"),
                Summary(),
                UnitReadout(),
            ),
        ),
    }  # fmt: skip
    _SMALL = {"image": ("texture",), "size": (8,)}
    drills = {
        "value": _SMALL | {"mode": ("max", "average"), "right": (-1, 1, 2), "down": (0, 1)},
        "changed": _SMALL | {"right": (-1, 0, 1), "down": (-1, 0, 1), "fill": ("edge", "zero", "wrap")},
        "size": {"size": (8, 16, 32), "window": (2, 3, 4), "stride": (1, 2, 3)},
    }

    size = adapted(ImageState.param.size, default=16)
    window = adapted(WindowState.param.window, default=2, bounds=(1, 4))
    stride = adapted(WindowState.param.stride, default=2)
    dilation = fixed(WindowState.param.dilation)
    padding = fixed(WindowState.param.padding)

    def live(self) -> dict[str, list[str]]:
        return {"image": [*DRAWINGS, *self.shelf], "mode": list(MODES), "down": NEAR, "right": NEAR}

    def draw(self, figure: str) -> Scene:
        if figure == "row":
            return row_scene(self.mode, self.right, self.fill)
        picture, window = self.picture(), Window(self.window, self.stride)
        if figure == "table":
            return self.recall(table_scene, picture, window, self.fill)
        pool = self.recall(pool_over, picture, self.mode, window)
        tables, start = self.recall(opening, pool)
        if figure == "maps":
            return self.recall(maps_scene, pool, self.by, self.fill, tables, start)
        curves = self.recall(curves_of, picture, window, self.fill, self.down, max(NEAREST_REACH, abs(self.right)))
        return self.recall(curves_scene, pool, self.by, self.fill, tables, curves)
