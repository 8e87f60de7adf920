"""What the classifier lesson shows of one photo: ResNet-18's answers, where it loses a shift, and its fields."""

import json
import zlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import astuple, dataclass, replace
from pathlib import Path

import numpy as np

from core.axes import Window
from core.base import Floats
from core.geometry import lay_out
from core.network import Network
from core.shift import compare
from data.trained.influence import Effective, effective_fields, influence
from data.trained.resnet import SHA256, ResNet
from data.trained.scaling import LUMA
from data.trained.sweep import CROP, CROPS, Photo, Sweep, crop_of

STAGES = {
    "Stem": "relu1",
    "Max pool": "maxpool1",
    "Stage 1": "relu5",
    "Stage 2": "relu9",
    "Stage 3": "relu13",
    "Stage 4": "relu17",
}
PROBES = {"stride, 1 px": (1, True), "stride, 4 px": (4, True), "border, 32 px": (32, False)}
"""A shift, and whether picture and padding wrap. Wrapping leaves no border; 32 px leaves no stride effect."""
_CACHE_VERSION = 2


@dataclass(frozen=True, eq=False)
class Fields:
    """On a photo's first crop."""

    grey: Floats
    """That crop, from 0 to 1."""
    stages: dict[str, tuple[int, Effective | None]]
    """By name: r, and the effective field."""
    influence: Floats | None
    """Of the last stage."""


def grey_of(pixels: Floats) -> Floats:
    return np.asarray(crop_of((pixels @ LUMA / 2**16 / 255)[None], CROPS[0])[0].round(2))


class Study:
    """Results gather here as they are worked out. Only a bundled photo's are kept on disk."""

    def __init__(self, photo: Photo) -> None:
        self.photo, self.sweep = photo, Sweep()
        self.losses: dict[str, tuple[float, ...]] = {}
        """By probe: each stage's distance from exact equivariance."""
        self.fields: Fields | None = None

    @property
    def done(self) -> bool:
        return self.fields is not None

    def run(self, resnet: ResNet) -> Iterator[bool]:
        """Work out what is missing, pausing after each run of the network. Yields whether there is more to show."""
        if self.recall():
            return
        model = resnet.model
        x = model.scaled(self.photo.pixels)
        yield from (True for _ in self.sweep.run(model, resnet.head, x))
        for name, (pixels, wraps) in PROBES.items():
            if name not in self.losses:
                self.losses[name] = _losses(resnet.network, crop_of(x, CROPS[0]), pixels, wraps)
                yield len(self.losses) == len(PROBES)
        yield from (False for _ in self._measure_fields(resnet, crop_of(x, CROPS[0])))

    def _measure_fields(self, resnet: ResNet, crop: Floats) -> Iterator[None]:
        model = resnet.model
        nodes = {title: [stage.node.name for stage in model.stages].index(name) for title, name in STAGES.items()}
        found = yield from effective_fields(model, crop, list(nodes.values()))
        shares = yield from influence(model, crop, max(nodes.values()))
        stages = {title: (model.stages[i].r[1], found.get(i)) for title, i in nodes.items()}
        self.fields = Fields(grey_of(self.photo.pixels), stages, shares)
        if self.photo.bundled:
            listed = {title: (r, field and astuple(field)) for title, (r, field) in stages.items()}
            with suppress(OSError):  # a read-only cache costs only time
                self._path().write_text(
                    json.dumps([list(self.sweep.best.items()), self.losses, listed, shares.tolist()])
                )

    def recall(self) -> bool:
        """Whether it is done, if need be from the disk."""
        if self.photo.bundled and not self.done:
            with suppress(OSError, ValueError):
                best, losses, listed, shares = json.loads(self._path().read_bytes())
                self.sweep.best = {(down, right): tuple(map(tuple, classes)) for (down, right), classes in best}
                self.losses = {probe: tuple(values) for probe, values in losses.items()}
                stages = {
                    title: (r, field and Effective(field[0], tuple(field[1]))) for title, (r, field) in listed.items()
                }
                self.fields = Fields(grey_of(self.photo.pixels), stages, np.array(shares))
        return self.done

    def _path(self) -> Path:
        from huggingface_hub import cached_assets_path

        name = f"{_CACHE_VERSION}-{SHA256[:8]}-{zlib.crc32(self.photo.pixels.tobytes()):x}.json"
        return cached_assets_path("shiftlens", subfolder="sweeps") / name


def _losses(network: Network, crop: Floats, pixels: int, wraps: bool) -> tuple[float, ...]:
    if wraps:
        nodes = []
        for node in network.nodes:
            rows, cols = (
                replace(axis, border="circular") if isinstance(axis, Window) else axis for axis in node.layer.axes
            )
            nodes.append(replace(node, layer=replace(node.layer, rows=rows, cols=cols)))
        network = replace(network, nodes=tuple(nodes))
    comparisons = compare(network, lay_out(network, (CROP, CROP)), crop, (0, pixels), "wrap" if wraps else "edge", 1e-5)
    return tuple(comparison.error for comparison in comparisons if comparison.stage.node.name in STAGES.values())
