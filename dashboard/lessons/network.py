"""Fields and shifts through the depth of any network."""

from collections.abc import Generator, Mapping
from dataclasses import replace
from itertools import islice
from math import prod
from typing import Any

import param

from core.base import InputError, Pair
from core.budget import SECOND, Budget
from core.field import centres, trace
from core.geometry import local_sizes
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
from dashboard.lessons.network_views import (
    Study,
    fits_a_browser,
    layer_maps,
    layer_table,
    remarks,
    runs_promptly,
    verdict,
)
from dashboard.markup import control, el, legend, more, pane, part, readout, strong
from dashboard.report import along_axes, title
from dashboard.survey import Survey
from dashboard.words import extent
from data.readers.networks import Design, from_onnx, from_text, read_size
from data.readers.pictures import Picture, drawing
from data.samples.kernels import KERNELS, Kernel, read_kernel
from data.samples.presets import PRESETS, find_preset

MAX_SIDE = 512
USUAL_SIDE = 32
AUTO_OR = "auto,"
"""Before a size: the network's own if it has one, or else this. An edit in place asks for it."""
NO_KERNEL = "none"
LAST_MAP = ""
"""No layer can have this name. `last` means the same, unless a layer is called that."""
MAX_MODEL_BYTES = 200_000_000
_OPEN_MODEL = el("upload", kind="model", label="Open ONNX")
_HINT = "Type layers here, such as Conv2d(1, 1, 3).\nLeft empty, it keeps the model that is open."
_EDITOR = el(
    "div.source",
    control(
        "network", "editor", label="Listing", text="listing", rows=8, also="size", beside=_OPEN_MODEL, placeholder=_HINT
    ),
    part("remarks"),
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
    layer = param.String(LAST_MAP, label="Layer", doc="The layer in the flat panes, whose recurrence is spelled out.")
    kernel = param.String(NO_KERNEL)
    model = param.ClassSelector(class_=Design, precedence=-1, doc="The visitor's model, shown if `network` is own.")

    def choices(self, name: str) -> dict[Any, str]:
        if name == "network":
            presets = {key: preset.title for key, preset in PRESETS.items()} | (
                {OWN: "Your model"} if self.model else {}
            )
            return presets | {self.network: presets.get(self.network, "Your listing")}
        if name == "layer":
            return self._layer_choices()
        if name == "kernel":
            others = (text for text in (*KERNELS, self.kernel) if text != NO_KERNEL)
            return {NO_KERNEL: "None chosen"} | {text: read_kernel(text).title for text in others}
        return super().choices(name)

    def _layer_choices(self) -> dict[str, str]:
        """The chosen layer is listed under whichever of its names the setting has."""
        network = self._survey().network
        heads = {i: name for name, i in network.heads if len(network.heads) > 1}
        labels = {LAST_MAP: "The last map"}
        for i, node in enumerate(network.nodes[1:], 1):
            head = "" if i not in heads else ", a head" if heads[i] == node.name else f", head {heads[i]}"
            labels[node.name] = title(node) + head
        index = network.find(self.layer)
        usual = LAST_MAP if index is None else network.nodes[index].name
        return {self.layer if value == usual else value: label for value, label in labels.items()}

    def parse(self, name: str, text: str) -> object:
        if name == "kernel" and text == NO_KERNEL:
            return text
        if name == "size" and text != "auto":
            read_size(text.removeprefix(AUTO_OR))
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
        asked = str(changes.get("network", self.network))
        is_another = asked != self.network and (asked == OWN or self.parse("network", asked) != self.network)
        fresh = {"size": "auto", "layer": LAST_MAP} if is_another else {}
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
        return {"model": model, "network": OWN, "layer": LAST_MAP, "size": "auto" if model.size else "224"}

    def kernel_table(self) -> str:
        return KERNELS["blur"].table if self.kernel == NO_KERNEL else super().kernel_table()

    def room_for(self, table: Picture) -> dict[str, object]:
        return {}

    @remembered("network", "model", "size", "image", "own")
    def picture(self) -> Picture:
        rows, cols = self._survey().stages[0].size
        if self.image == OWN:
            own: Picture = self.own.resized((rows, cols))
            return own
        return drawing(self.image, (rows, cols))

    def parts(self) -> Frame:
        study, chosen = self._study(), self._chosen()
        pixels, moves = self._moves()
        return {
            **self._fixed(),
            **self.picture_pair(pixels, summary=PIXEL_SUMMARY, short="input"),
            **layer_maps(study, moves, chosen, self.grey()),
            **layer_table(study, moves, chosen),
            **heat_map(study, dict(self._changes()), self._by()),
            "summary:maps": study.summary(chosen),
            "verdict": verdict(study, moves, chosen),
        }

    def work(self) -> Generator[bool, None, None]:
        study, changes = self._study(), self._changes()
        missing = [] if study.without_values else [by for by in small_shifts(study) if by not in changes]
        for by in missing:
            comparisons = compare(study.network, study.stages, self.picture().values[None], by, self.fill)
            changes[by] = next(islice(comparisons, study.network.last_map, None)).change
            yield by == missing[-1]

    def _by(self) -> Pair:
        return 0 if self._survey().network.line_shaped else self.down, self.right

    def _chosen(self) -> int:
        network = self._survey().network
        index = network.find(self.layer)
        if not index and self.layer not in (LAST_MAP, "last"):
            raise InputError(f"layer cannot be “{self.layer[:40]}”. The network has no layer of that name.")
        return index or network.last_map

    def _kernel(self) -> Kernel | None:
        return None if self.kernel == NO_KERNEL else read_kernel(self.kernel)

    @remembered("network", "model")
    def _design(self) -> Design:
        design: Design = self.model if self.network == OWN else from_text(self.network, Budget(SECOND * 2))
        return design

    @remembered("network", "model", "size")
    def _survey(self) -> Survey:
        design, elsewhere = self._design(), "The command `shiftlens field` takes larger ones."
        is_auto = self.size == "auto" or (self.size.startswith(AUTO_OR) and design.size)
        size = design.input_size(None if is_auto else self.size.removeprefix(AUTO_OR), USUAL_SIDE)
        if max(size) > MAX_SIDE:
            raise InputError(f"size cannot be {extent(size)}: this page takes {MAX_SIDE} px a side. {elsewhere}")
        survey = Survey.of(design, size, Budget(SECOND * 2))
        if survey.network.last_map == 0:
            raise InputError(survey.reading.stopped or "The network has no spatial map to trace.")
        if not fits_a_browser(survey.stages):
            raise InputError(f"At {extent(size)} this network is too large to trace on a page. {elsewhere}")
        return survey

    @remembered("network", "model", "size")
    def _geometry(self) -> Study:
        network, stages, budget = self._survey().network, self._survey().stages, Budget(SECOND)
        fields = trace(stages, centres(stages), budget)
        return Study(network, stages, [field.count() for field in fields], local_sizes(network, stages, budget))

    @remembered("network", "model", "size", "kernel")
    def _study(self) -> Study:
        study, kernel = self._geometry(), self._kernel()
        if reason := self._survey().why_no_values(kernel):
            return replace(study, without_values=reason)
        if not runs_promptly(study):
            return replace(study, without_values="Geometry only: at this size the network is too large to run here.")
        return replace(study, network=study.network.with_kernel(kernel.weights)) if kernel else study

    @remembered("network", "model", "size", "kernel")
    def _fixed(self) -> Frame:
        study, kernel, reading = self._study(), self._kernel(), self._survey().reading
        own = ""
        if kernel and kernel is not KERNELS["blur"]:
            own = f"; {extent(kernel.weights.shape)} convolutions use “{kernel.title}”"
        weights = f"Values are computed on one channel, with fixed binomial weights and no bias{own}. Paths add."
        size = along_axes(study.network, study.stages[0].size).replace("×", "x")
        automatic = "auto" if size == str(USUAL_SIDE) else AUTO_OR + size
        return {
            "graph:maps": study.graph(kernel),
            "listing": self._design().listing or "",
            "size-text": size,
            "size-untouched": automatic if self.size.startswith("auto") else self.size,
            "weights": study.without_values or weights,
            "remarks": remarks([*reading.notes, *reading.problems]),
            "notice": reading.stopped and f"Only the layers before this one are shown. {reading.stopped}",
        }

    @remembered("network", "model", "size", "kernel", "image", "own", "fill", "right", "down")
    def _moves(self) -> tuple[Comparison, list[Motion]]:
        """The two pictures, and each layer's answer to the shift: with values where there are any."""
        study = self._study()
        comparisons = compare(study.network, study.stages, self.picture().values[None], self._by(), self.fill)
        pixels = next(comparisons)
        return pixels, list(motions(study.stages, self._by(), self.fill)) if study.without_values else [
            pixels,
            *comparisons,
        ]

    @remembered("network", "model", "size", "kernel", "image", "own", "fill")
    def _changes(self) -> dict[Pair, float]:
        """Filled in by `work`."""
        return {}
