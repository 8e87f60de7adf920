"""Fields and shifts through the depth of any network."""

from dataclasses import replace
from math import prod
from typing import Any

from core.base import Pair
from dashboard.frame.markup import (
    Animation,
    Control,
    Editor,
    FileKind,
    Fold,
    OwnPicture,
    Pane,
    Play,
    Settings,
    ShiftPad,
    SideView,
    Slot,
    Stack,
    Summary,
    UnitReadout,
    el,
    legend,
)
from dashboard.frame.page import Figure
from dashboard.frame.scene import Option, Scene, Setting
from dashboard.lessons.network.heat import Changes, heat_map, heat_scene
from dashboard.lessons.network.maps import graph_of, layers_around, maps_scene
from dashboard.lessons.network.menus import layer_options, network_setting, size_setting
from dashboard.lessons.network.study import Geometry, Study, design_of, geometry_of, response_to, study_of
from dashboard.lessons.network.table import fixed_columns, table_scene, table_summary, tiler_of
from dashboard.lessons.pictures import IMAGE_CONTROL, NEAR, OWN_KERNEL, SHIFT_PANES, PictureLesson, grey, kernel_setting
from dashboard.state import OWN, KernelState, ShiftState, adapted
from dashboard.state.image import Source
from dashboard.state.network import LAST_MAP, NetworkState
from data.readers.networks import Design
from data.readers.pictures import Picture
from data.samples.kernels import read_kernel

NO_KERNEL = "none"
_HINT = "Type layers here, such as Conv2d(1, 1, 3).\nLeft empty, it keeps the model that is open."
_INVITATION = "Edit it, paste your own PyTorch code, or open an ONNX file."
_EDITOR = el(
    "div.source",
    Editor("network", "Listing", rows=12, placeholder=_HINT, also="size", opens="model", invitation=_INVITATION),
    el("p.fine", Slot("weights")),
)
_NETWORK, _LAYER = Control("network", "menu"), Control("layer", "menu")
_STACK = (
    el("div.views.deep", Stack(), SideView()),
    legend(unit="unit", field="field", span="span", cut="side view's cut"),
)


class NetworkLesson(NetworkState, KernelState, ShiftState, PictureLesson):
    slug = "network"
    figures = {
        "maps": Figure(
            "Receptive fields through a network",
            controls=(_NETWORK, _LAYER, ShiftPad()),
            body=(
                el("div.workbench", SHIFT_PANES, _EDITOR),
                Summary(),
                el("p.verdict", Slot("verdict")),
                UnitReadout(),
                Fold("From above and from the side", _STACK),
            ),
            more=(IMAGE_CONTROL, Control("fill"), Control("kernel", "menu"), OWN_KERNEL, OwnPicture()),
        ),
        "stack": Figure(
            "A field through every layer",
            controls=(_NETWORK, _LAYER, Play([Animation("layer", "Climb the layers")])),
            body=(*_STACK, Summary()),
        ),
        "table": Figure(
            "Every layer",
            controls=(_NETWORK, ShiftPad()),
            body=(
                el("div.scroller", Slot("table"), tabindex="0", role="region", aria_label="The table of layers"),
                Summary(),
                el(
                    "p.fine",
                    "r counts padding, so it can pass the size of the picture. Pixels read are those of the centre "
                    "unit. “Off by” and “change” are shares of the map's own size: 0 is a perfect match. "
                    "A prime (′) marks the layer below.",
                ),
            ),
        ),
        "heat": Figure(
            "The last map under small shifts",
            controls=(_NETWORK, ShiftPad(), IMAGE_CONTROL),
            body=(el("div.panes", Pane("heat")), Summary(), UnitReadout()),
        ),
    }

    kernel = adapted(KernelState.param.kernel, default=NO_KERNEL)

    def picture(self) -> Picture:
        return self.recall(Source.at, self.source, self._geometry().stages[0].size)

    def settings_for(self, kind: FileKind, brought: Any) -> Settings:
        return {"image": OWN} if kind == "picture" else {"network": OWN, "size": "auto", "layer": LAST_MAP}

    def setting(self, name: str) -> Setting:
        setting = super().setting(name)
        match name:
            case "network":
                return self.recall(network_setting, setting, self.network, self.own_model, self._geometry())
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

    def draw(self, figure: str) -> Scene:
        recall, study, picture = self.recall, self._study(), self.picture()
        geometry, chosen = study.geometry, self.layer_in(study.weighted)
        by: Pair = (0 if geometry.network.line_shaped else self.down, self.right)
        if figure == "heat":
            return heat_scene(study, *recall(heat_map, study, self.work().all()), by)
        response = recall(response_to, study, picture, by, self.fill)
        if figure == "table":
            summary = recall(table_summary, geometry, chosen, recall(tiler_of, geometry))
            return recall(table_scene, summary, recall(fixed_columns, geometry), response)
        layers = recall(layers_around, geometry, chosen)
        return recall(maps_scene, study, recall(graph_of, study), layers, response, grey(picture))

    def _geometry(self) -> Geometry:
        design: Design = self.own_model.design if self.network == OWN else self.recall(design_of, self.network)
        return self.recall(geometry_of, design, self.size_for(design))

    def _study(self) -> Study:
        kernel = None if self.kernel == NO_KERNEL else self.recall(read_kernel, self.kernel)
        return self.recall(study_of, self._geometry(), kernel)
