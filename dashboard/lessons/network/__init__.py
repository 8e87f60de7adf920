"""Fields and shifts through the depth of any network."""

from dataclasses import replace
from math import prod
from typing import Any

from core.base import Pair
from dashboard.frame.markup import (
    Control,
    Editor,
    FileKind,
    More,
    OwnPicture,
    Pane,
    Settings,
    ShiftPad,
    SideView,
    Slot,
    Stack,
    Summary,
    UnitReadout,
    el,
    legend,
    strong,
)
from dashboard.frame.page import Figure, Step
from dashboard.frame.scene import Cell, Option, Scene, Setting
from dashboard.lessons.network.heat import Changes, heat_map, heat_scene
from dashboard.lessons.network.maps import graph_of, layers_around, maps_scene
from dashboard.lessons.network.menus import layer_options, network_setting, size_setting
from dashboard.lessons.network.study import Geometry, Study, design_of, geometry_of, response_to, study_of
from dashboard.lessons.network.table import fixed_columns, table_scene, table_summary
from dashboard.lessons.pictures import IMAGE_CONTROL, NEAR, OWN_KERNEL, SHIFT_PANES, PictureLesson, grey, kernel_setting
from dashboard.state import OWN, KernelState, ShiftState, adapted
from dashboard.state.image import Source
from dashboard.state.network import LAST_MAP, NetworkState
from data.readers.networks import Design
from data.readers.pictures import Picture
from data.samples.kernels import read_kernel

NO_KERNEL = "none"
_HINT = "Type layers here, such as Conv2d(1, 1, 3).\nLeft empty, it keeps the model that is open."
_EDITOR = el(
    "div.source",
    Editor("network", "Listing", rows=8, placeholder=_HINT, also="size", opens="model"),
    Slot("remarks"),
    el("p.fine", Slot("weights")),
)


class NetworkLesson(NetworkState, KernelState, ShiftState, PictureLesson):
    slug = "network"
    title = "Your network, layer by layer"
    intro = el(
        "p",
        "Pick a network or paste your own. Point at a unit to see ", strong("exactly"),
        " which pixels it reads, with holes, padding and joined paths; the stronger the amber, the more paths lead "
        "there. The table says how each layer takes a shift.",
    )  # fmt: skip
    controls = (
        Control("network", "menu"),
        Control("layer", "menu"),
        ShiftPad(),
        IMAGE_CONTROL,
        More([Control("fill"), Control("kernel", "menu"), OWN_KERNEL, OwnPicture()]),
    )
    figures = {
        "maps": Figure(
            "Receptive fields through a network",
            el(
                "div.views.deep",
                _EDITOR,
                el("div.above", Stack(), legend(unit="unit", field="field", span="span", cut="side view's cut")),
                el("div.flat", SHIFT_PANES, SideView()),
                el("div.words", Summary(), el("p.verdict", Slot("verdict")), UnitReadout()),
            ),
        ),
        "table": Figure(
            "Every layer",
            el(
                "div",
                Summary(),
                el("div.scroller", Slot("table"), tabindex="0", role="region", aria_label="The table of layers"),
                el(
                    "p.fine",
                    "r counts padding, so it can pass the size of the picture. "
                    "Pixels read: by the centre unit. Off by: the distance from the original map moved by the "
                    "nearest whole cells. Change: ‖shifted − original‖ / ‖original‖. A prime marks the layer below.",
                ),
            ),
        ),
        "heat": Figure(
            "The last map under small shifts",
            el("div", Pane("heat"), Summary(), UnitReadout()),
            (Control("network", "menu"), ShiftPad(), IMAGE_CONTROL),
        ),
    }
    steps = (
        Step(
            "Stack max pools",
            "From one pool to the next the change in place falls, helped by the blurring weights. It never reaches 0.",
            {"network": "maxpool"},
            figure="table",
        ),
        Step(
            "Swap in BlurPool",
            "At every pool the change is smaller than with plain max.",
            {"network": "blurpool"},
            figure="table",
        ),
        Step(
            "Remove the change",
            "With wrapping edges and polyphase sampling every map only moves, and a global pool ignores that.",
            {"network": "polyphase", "fill": "wrap"},
            figure="table",
        ),
        Step(
            "Shift by the jump",
            "The strides let it through; what is left comes from the border.",
            {"right": "4"},
            figure="table",
        ),
        Step("Gridding", "Repeat one dilation and the holes never fill.", {"network": "gridding"}),
        Step("A causal stack", "Doubling dilations reach far back, with no gaps and no future.", {"network": "causal"}),
        Step("A U-Net", "The skips and the deep path join. The centre counts for most.", {"network": "unet"}),
        Step("Trace a pixel", "It lights all that it reaches, in every layer.", cell=Cell("original", 9, 17)),
    )
    notes = (
        (
            "Jump and field size",
            "The jump is the distance between neighbouring units, in input pixels. Each layer widens the field by "
            "its own reach times the jump below it, then multiplies the jump by its stride. That recurrence gives "
            "only the span. The amber set comes from following every tap, and stops at the border of every layer.",
        ),
        (
            "Stride or border",
            "A shift that is a multiple of every jump so far moves the map by whole cells, so any mismatch is the "
            "border's doing. Other shifts land between cells. BlurPool (Zhang, 2019) softens that. Polyphase "
            "sampling (Chaman and Dokmanić, 2021) picks its grid by content, so the grid moves with the picture.",
        ),
    )

    kernel = adapted(KernelState.param.kernel, default=NO_KERNEL)

    def picture(self) -> Picture:
        return self.recall(Source.at, self.source, self._geometry().stages[0].size)

    def settings_for(self, kind: FileKind, brought: Any) -> Settings:
        return {"image": OWN} if kind == "picture" else {"network": OWN, "size": "auto", "layer": LAST_MAP}

    def setting(self, name: str) -> Setting:
        setting = super().setting(name)
        match name:
            case "network":
                return self.recall(network_setting, setting, self.network, self.own_model)
            case "size":
                return size_setting(setting, self.size, self._geometry())
            case "layer":
                return self.recall(layer_options, setting, self.layer, self._geometry())
            case "kernel":
                named = kernel_setting(setting, "blur" if self.kernel == NO_KERNEL else self.kernel)
                return replace(named, options=[Option(NO_KERNEL, "None chosen"), *named.options])
        return setting

    def live(self) -> dict[str, list[str]]:
        """Every layer and the near shifts, as far as the file stays small."""
        geometry, layers = self._geometry(), {"layer": self.range_of("layer")}
        if sum(prod(stage.size) for stage in geometry.stages) > 20_000 or len(geometry.stages) > 24:
            return layers
        return layers | {"right": NEAR} | ({} if geometry.network.line_shaped else {"down": NEAR})

    def work(self) -> Changes:
        return self.recall(Changes, self._study(), self.picture(), self.fill)

    def draw(self) -> dict[str, Scene]:
        recall, study, picture = self.recall, self._study(), self.picture()
        geometry, chosen = study.geometry, self.layer_in(study.weighted)
        by: Pair = (0 if geometry.network.line_shaped else self.down, self.right)
        response, layers = recall(response_to, study, picture, by, self.fill), recall(layers_around, geometry, chosen)
        return {
            "maps": recall(maps_scene, study, recall(graph_of, study), layers, response, grey(picture)),
            "table": recall(
                table_scene, recall(table_summary, geometry, chosen), recall(fixed_columns, geometry), response
            ),
            "heat": heat_scene(study, *recall(heat_map, study, self.work().all()), by),
        }

    def _geometry(self) -> Geometry:
        design: Design = self.own_model.design if self.network == OWN else self.recall(design_of, self.network)
        return self.recall(geometry_of, design, self.size_for(design))

    def _study(self) -> Study:
        kernel = None if self.kernel == NO_KERNEL else self.recall(read_kernel, self.kernel)
        return self.recall(study_of, self._geometry(), kernel)
