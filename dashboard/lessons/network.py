"""Fields and shifts through the depth of any network."""

from collections.abc import Generator, Mapping
from itertools import islice
from math import prod
from typing import Any

import param

from core.base import InputError, Pair
from core.geometry import lay_out, table_sizes
from core.network import Network
from core.shift import Comparison, Motion, compare, motions
from dashboard.frame import Frame
from dashboard.lesson import OWN, Figure, Step, remembered
from dashboard.lessons.common import (
    IMAGE_CONTROL,
    NEAR,
    OWN_KERNEL,
    OWN_PICTURE,
    PIXEL_SUMMARY,
    SHIFT_CONTROL,
    SHIFT_PANES,
    KernelLesson,
)
from dashboard.lessons.network_heat import heat_map, small_shifts
from dashboard.lessons.network_views import Study, layer_maps, layer_table
from dashboard.markup import control, el, legend, more, pane, part, readout, strong
from dashboard.report import pixels_read, shift_cells
from dashboard.words import direction, extent, per_axis
from data.readers.networks import Design, from_onnx, from_text, read_size
from data.readers.pictures import Picture, drawing
from data.samples.kernels import read_kernel
from data.samples.presets import PRESETS, find_preset

MAX_SIDE = 512
MAX_MAP_CELLS = 1024**2
MAX_TRACED_CELLS = 50_000_000
MAX_TABLE_ENTRIES = 2_000_000
MAX_VALUED_CELLS, MAX_VALUED_TAPS = 5_000_000, 50_000_000
"""Past either, over all layers, the page shows geometry alone."""
MAX_MODEL_BYTES = 200_000_000
_OPEN_MODEL = el("upload", kind="model", label="Open ONNX")
_HINT = "Type layers here, such as Conv2d(1, 1, 3).\nLeft empty, it keeps the model that is open."
_EDITOR = el(
    "div.source",
    control(
        "network", "editor", label="Listing", text="listing", rows=8, also="size", beside=_OPEN_MODEL, placeholder=_HINT
    ),
    el("p.fine", part("weights")),
)


class NetworkLesson(KernelLesson):
    slug = "network"
    title = "Your network, layer by layer"
    intro = el(
        "p",
        "Pick a network or paste your own. Point at a unit to see ", strong("exactly"),
        " which pixels it reads, with holes, padding and joined paths; the stronger the amber, the more paths lead "
        "there. The table says how each layer takes a shift.",
    )  # fmt: skip
    controls = (
        control("network", "menu"),
        control("layer", "menu"),
        SHIFT_CONTROL,
        IMAGE_CONTROL,
        more(control("fill"), control("kernel", "menu"), OWN_KERNEL, OWN_PICTURE),
    )
    figures = {
        "maps": Figure(
            "Receptive fields through a network",
            el(
                "div.views.deep",
                _EDITOR,
                el("div.above", el("stack"), legend(unit="unit", field="field", span="span", cut="side view's cut")),
                el("div.flat", SHIFT_PANES, el("side")),
                el("div.words", readout("summary"), el("p.verdict", part("verdict")), readout("unit")),
            ),
        ),
        "table": Figure(
            "Every layer",
            el(
                "div",
                readout("summary"),
                el("div.scroller", part("table"), tabindex=0, role="region", aria_label="The table of layers"),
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
            el("div", pane("heat"), readout("summary"), readout("unit")),
            (control("network", "menu"), SHIFT_CONTROL, IMAGE_CONTROL),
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
            {"right": 4},
            figure="table",
        ),
        Step("Gridding", "Repeat one dilation and the holes never fill.", {"network": "gridding"}),
        Step("A causal stack", "Doubling dilations reach far back, with no gaps and no future.", {"network": "causal"}),
        Step("A U-Net", "The skips and the deep path join. The centre counts for most.", {"network": "unet"}),
        Step("Trace a pixel", "It lights all that it reaches, in every layer.", cell=("original", 9, 17)),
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
    worker = "networks"
    upload_limits = KernelLesson.upload_limits | {"model": MAX_MODEL_BYTES}

    network = param.String("small", label="Network", doc="A preset's name, or a listing of PyTorch layers.")
    size = param.String("auto", label="Input size", doc="N or HxW. Auto is the network's own size, or else 32.")
    layer = param.String("last", label="Layer", doc="The layer in the flat panes, whose recurrence is spelled out.")
    kernel = param.String("blur")
    model = param.ClassSelector(class_=Design, precedence=-1, doc="The visitor's model, shown if `network` is own.")

    def choices(self, name: str) -> dict[Any, str]:
        if name == "network":
            presets = {key: preset.title for key, preset in PRESETS.items()} | (
                {OWN: "Your model"} if self.model else {}
            )
            return presets | {self.network: presets.get(self.network, "Your listing")}
        if name == "layer":
            return {"last": "The last map"} | {node.name: node.name for node in self._study().network.nodes[1:]}
        return super().choices(name)

    def parse(self, name: str, text: str) -> object:
        if name == "size" and text != "auto":
            read_size(text)
        if name == "network":
            if self.network == OWN and not text.strip():  # a model has no listing, yet its size can be changed
                return OWN
            if text == OWN and self.model is None:
                raise InputError("A link cannot carry a model or so long a listing: ask its sender for the snapshot.")
            listed = next((preset for preset in PRESETS.values() if preset.listing == text), find_preset(text))
            return next((key for key, preset in PRESETS.items() if preset is listed), text)
        return super().parse(name, text)

    def apply(self, changes: Mapping[str, object]) -> dict[str, str]:
        """Another network starts on its own size and its last map."""
        fresh = {"size": "auto", "layer": "last"} if changes.get("network", self.network) != self.network else {}
        return super().apply({**fresh, **changes})

    def live(self) -> dict[str, list[str]]:
        """Every layer and the near shifts, as far as the file stays small."""
        study = self._study()
        cells, layers = sum(prod(stage.size) for stage in study.stages), {"layer": self.range_of("layer")}
        if cells > 20_000 or len(study.stages) > 24:
            return layers
        return layers | {"right": NEAR} | ({} if study.network.line_shaped else {"down": NEAR})

    def read_upload(self, kind: str, name: str, content: bytes) -> dict[str, object]:
        if kind == "picture":
            return super().read_upload(kind, name, content)
        model = from_onnx(content)
        return {"model": model, "network": OWN, "layer": "last", "size": "auto" if model.size else "224"}

    def room_for(self, table: Picture) -> dict[str, object]:
        return {}

    @remembered("network", "model", "size", "image", "own")
    def picture(self) -> Picture:
        rows, cols = self._study().stages[0].size
        if self.image == OWN:
            own: Picture = self.own.resized((rows, cols))
            return own
        if rows == 1 and self.image == "duck":  # a line through its body
            return Picture("duck", drawing("duck", (32, cols)).values[20:21])
        return drawing(self.image, (rows, cols))

    def parts(self) -> Frame:
        study, chosen = self._study(), self._chosen()
        pixels, moves = self._moves()
        verdict, change = shift_cells(moves[chosen])
        question = f"Does {study.stages[chosen].node.name} follow a shift of {direction(self._by())}?"
        in_place = "" if study.without_values else f" Change in place: {change}."
        return {
            **self._fixed(),
            **self.picture_pair(pixels, summary=PIXEL_SUMMARY, short="input"),
            **layer_maps(study, moves, chosen, self.grey()),
            **layer_table(study, moves, chosen),
            **heat_map(study, dict(self._changes()), self._by()),
            "summary:maps": study.summary(chosen),
            "verdict": f"{question} {verdict[0].upper()}{verdict[1:]}.{in_place}",
        }

    def work(self) -> Generator[bool, None, None]:
        study, changes = self._study(), self._changes()
        missing = [] if study.without_values else [by for by in small_shifts(study) if by not in changes]
        for by in missing:
            comparisons = compare(self._weighted(), study.stages, self.picture().values[None], by, self.fill)
            changes[by] = next(islice(comparisons, study.network.last_map, None)).change
            yield by == missing[-1]

    def _by(self) -> Pair:
        return 0 if self._study().network.line_shaped else self.down, self.right

    def _chosen(self) -> int:
        network = self._study().network
        names = [node.name for node in network.nodes]
        if self.layer not in ("last", *names[1:]):
            raise InputError(f"layer cannot be “{self.layer[:40]}”. The network has no layer of that name.")
        return network.last_map if self.layer == "last" else names.index(self.layer)

    @remembered("network", "model")
    def _design(self) -> Design:
        design: Design = self.model if self.network == OWN else from_text(self.network)
        return design

    @remembered("network", "model", "size")
    def _study(self) -> Study:
        design, elsewhere = self._design(), "The command `shiftlens field` takes larger ones."
        size = design.input_size(None if self.size == "auto" else self.size, 32)
        if max(size) > MAX_SIDE:
            raise InputError(f"size cannot be {extent(size)}: this page takes {MAX_SIDE} px a side. {elsewhere}")
        network, stopped = design.build(size)
        if network.last_map == 0:
            raise InputError(stopped or "The network has no spatial map to trace.")
        stages = lay_out(network, size)
        cells, tables = [prod(stage.size) for stage in stages], table_sizes(stages)
        if max(cells) > MAX_MAP_CELLS or sum(cells) > MAX_TRACED_CELLS or sum(map(sum, tables)) > MAX_TABLE_ENTRIES:
            raise InputError(f"At {extent(size)} this network is too large to trace on a page. {elsewhere}")
        without_values = None
        if design.listing is None:
            without_values = "Geometry only: the model's weights are not read, so its maps have no values."
        elif sum(cells) > MAX_VALUED_CELLS or sum(map(prod, tables)) > MAX_VALUED_TAPS:
            without_values = "Geometry only: at this size the network is too large to run here."
        return Study(network, stages, pixels_read(network, stages), without_values, stopped)

    @remembered("network", "model", "size", "kernel")
    def _weighted(self) -> Network:
        return self._study().network.with_kernel(read_kernel(self.kernel).weights)

    @remembered("network", "model", "size", "kernel")
    def _fixed(self) -> Frame:
        study, kernel = self._study(), read_kernel(self.kernel)
        own = "" if self.kernel == "blur" else f"; {extent(kernel.weights.shape)} convolutions use “{kernel.title}”"
        weights = f"Values are computed on one channel, with fixed binomial weights and no bias{own}. Paths add."
        return {
            "graph:maps": study.graph(kernel, self._weighted()),
            "listing": self._design().listing or "",
            "size-text": per_axis(study.stages[0].size[study.network.line_shaped :]).replace("×", "x"),
            "weights": study.without_values or weights,
            "notice": study.stopped and f"Only the layers before this one are shown. {study.stopped}",
        }

    @remembered("network", "model", "size", "kernel", "image", "own", "fill", "right", "down")
    def _moves(self) -> tuple[Comparison, list[Motion]]:
        """The two pictures, and each layer's answer to the shift: with values where there are any."""
        study = self._study()
        comparisons = compare(self._weighted(), study.stages, self.picture().values[None], self._by(), self.fill)
        pixels = next(comparisons)
        return pixels, list(motions(study.stages, self._by(), self.fill)) if study.without_values else [
            pixels,
            *comparisons,
        ]

    @remembered("network", "model", "size", "kernel", "image", "own", "fill")
    def _changes(self) -> dict[Pair, float]:
        """Filled in by `work`."""
        return {}
