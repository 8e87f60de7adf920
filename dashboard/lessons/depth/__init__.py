"""A field grows with every layer."""

import param

from core.axes import Window
from dashboard.frame.markup import (
    Animation,
    Control,
    OwnPicture,
    Pane,
    Play,
    Plot,
    SideView,
    Slot,
    Summary,
    UnitReadout,
    el,
    legend,
    panes,
)
from dashboard.frame.page import Figure
from dashboard.frame.scene import Scene
from dashboard.lessons.depth.scenes import border_scene, growth_scene, maps_scene, paths_scene
from dashboard.lessons.pictures import IMAGE_CONTROL, PictureLesson
from dashboard.state import ImageState, State, WindowState, adapted

MOST_LAYERS = 8
_EACH_LAYER = ("window", "stride", "dilation")
_GROWING = (Play([Animation("layers", "Add layers")]), Control("layers", "stepper"))
_LayerState = type(
    "LayerState",
    (State,),
    {
        usual.name + str(i): param.Integer(
            usual.default, bounds=usual.bounds, label=f"{usual.label} {i}", doc=usual.doc
        )
        for i in range(1, MOST_LAYERS + 1)
        for usual in map(WindowState.param.__getitem__, _EACH_LAYER)
    },
)
"""`window1`, `stride1`, `dilation1`, `window2` and so on."""


class Depth(_LayerState, PictureLesson):  # type: ignore[misc,valid-type]
    slug = "depth"
    figures = {
        "maps": Figure(
            "A receptive field growing layer by layer",
            controls=(*_GROWING, Control("padding"), IMAGE_CONTROL),
            body=(
                el("div.tall", SideView()),
                Summary(),
                el("div.small", panes("original", "output")),
                legend(unit="traced unit", field="what it reads", span="span, r × r", padding="padding"),
                UnitReadout(),
            ),
            more=(Slot("layers"), Control("size"), OwnPicture()),
        ),
        "growth": Figure(
            "Field size against depth",
            controls=_GROWING,
            body=(el("div.panes", Pane("growth-original"), Plot("growth")), Summary(), Slot("layers")),
        ),
        "paths": Figure(
            "The number of paths to each pixel",
            controls=_GROWING,
            body=(
                el("div.panes", Pane("paths"), Plot("widths")),
                legend("paths", box="holds 90% of the paths"),
                Summary(),
                UnitReadout(),
            ),
        ),
        "border": Figure(
            "A blank picture through padded layers",
            controls=(*_GROWING, Control("padding")),
            body=(
                panes("blank", "leaked"),
                legend("leaked", unit="traced unit", padding="padding", changed="darkened"),
                Summary(),
                UnitReadout(),
            ),
        ),
    }
    drills = {
        "r": {
            "layers": (2, 3, 4),
            "window1": (3, 5, 7),
            "window2": (3, 5),
            "stride1": (1, 2),
            "stride2": (1, 2),
            "dilation3": (1, 2),
        },
        "size": {
            "layers": (2, 3),
            "size": (32,),
            "padding": ("0", "same"),
            "window1": (3, 5, 7),
            "stride1": (1, 2),
            "stride2": (1, 2),
        },
        "reads": {"layers": (2,), "size": (8,), "dilation1": (1, 2), "dilation2": (1, 2), "stride1": (1, 2)},
        "pixels": {"layers": (2, 3), "size": (32,), "dilation1": (1, 2), "dilation2": (1, 2), "dilation3": (1, 2)},
    }

    layers = param.Integer(2, bounds=(1, MOST_LAYERS), label="Layers", doc="How many convolutions are stacked.")
    size = adapted(ImageState.param.size, default=16)
    padding = adapted(
        WindowState.param.padding,
        objects={"Same": "same", "None": 0},
        default="same",
        doc="Same is d(k − 1)/2 zeros on every side of each layer.",
    )

    def live(self) -> dict[str, list[str]]:
        return {
            "stride1": ["1", "2"],
            "dilation2": ["1", "2"],
            "padding": ["same", "0"],
            "layers": self.range_of("layers"),
        }

    def draw(self, figure: str) -> Scene:
        windows = tuple(map(self._window, range(1, MOST_LAYERS + 1)))
        match figure:
            case "growth":
                return self.recall(growth_scene, self.picture(), windows, self.layers)
            case "paths":
                return self.recall(paths_scene, windows, self.layers)
            case "border":
                return self.recall(border_scene, self.size, windows[: self.layers])
        return self.recall(maps_scene, self.picture(), windows[: self.layers])

    def _window(self, layer: int) -> Window:
        taps, stride, dilation = (getattr(self, f"{name}{layer}") for name in _EACH_LAYER)
        cells = dilation * (taps - 1) // 2 if self.padding == "same" else 0
        return Window(taps, stride, dilation, cells, cells)
