"""A pretrained ImageNet ResNet-18: the `resnet18` preset, with real weights in its convolutions."""

import errno
import os
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from dataclasses import dataclass, replace
from hashlib import sha256
from pathlib import Path
from threading import Thread
from time import monotonic
from typing import TYPE_CHECKING, Any

import numpy as np

from core.base import InputError
from core.layers import Conv
from core.network import Network
from data.readers.listing import Listing
from data.samples.presets import PRESETS
from data.trained.answers import Head
from data.trained.scaling import SCALINGS

if TYPE_CHECKING:
    from data.trained.model import Model

REPOSITORY, REVISION, FILE = "timm/resnet18.a1_in1k", "491b427b45c94c7fb0e78b5474cc919aff584bbf", "model.safetensors"
SHA256 = "80c49dee3da4822c009c5a7fe591e9223c5a2cfcf95a4067ca4dfb5a7b89c612"
FOLDER_VARIABLE = "SHIFTLENS_WEIGHTS"
STALL_SECONDS = 30
"""A download that gets nothing for this long has failed. Left alone, the client would retry for minutes."""
_ADVICE = f"Get {FILE} from huggingface.co/{REPOSITORY}, and name its folder in {FOLDER_VARIABLE} or with --weights."
_UNWRITABLE = (errno.EACCES, errno.EPERM, errno.EROFS, errno.ENOSPC, errno.ENOTDIR)


@dataclass(frozen=True, eq=False)
class ResNet:
    network: Network
    """For experiments that change its padding."""
    model: Model
    """The same layers, which onnxruntime runs several times as fast."""
    head: Head


def load(progress: Callable[[float], None] | None = None, workers: int = 1) -> ResNet:
    """From the folder that the user named, or else from Hugging Face's cache, downloading on first use."""
    from safetensors.numpy import load as load_tensors

    from data.trained.graphs import classifier_graph
    from data.trained.model import Model

    if folder := os.environ.get(FOLDER_VARIABLE):
        content = _verified(Path(folder).expanduser() / FILE)
    else:
        content = _verified(_download(progress)) or _verified(_download(progress, again=True))
    if not content:
        raise InputError(
            f"The weights file is damaged, or is not the one that the lessons were checked with. {_ADVICE}"
        )
    network = _assemble(tensors := load_tensors(content))
    graph = classifier_graph(network, PRESETS["resnet18"].size, tensors["fc.weight"], tensors["fc.bias"])
    head = Head(graph.graph.output[0].name, len(tensors["fc.bias"]), 0, is_map=False, squashed=False)
    return ResNet(network, Model(graph, SCALINGS["imagenet"], workers=workers), head)


def in_background[T](function: Callable[[], T]) -> Future[T]:
    """Unlike a pool's threads, this one does not keep the program from ending."""
    future: Future[T] = Future()

    def run() -> None:
        try:
            future.set_result(function())
        except Exception as error:
            future.set_exception(error)

    Thread(target=run, daemon=True).start()
    return future


def _verified(path: Path) -> bytes | None:
    """Damaged weights still load, and then give wrong answers."""
    try:
        content = path.read_bytes()
    except OSError:
        raise InputError(f"The ResNet-18 weights are missing from the folder that was named. {_ADVICE}") from None
    return content if sha256(content).hexdigest() == SHA256 else None


def _download(progress: Callable[[float], None] | None, again: bool = False) -> Path:
    from huggingface_hub import hf_hub_download
    from tqdm import tqdm

    last_heard = monotonic()

    class Reporter(tqdm):  # type: ignore[misc]
        def __init__(self, *args: Any, total: int | None = None, initial: int = 0, **kwargs: Any) -> None:
            super().__init__(
                total=total, initial=initial, unit="B", unit_scale=True, desc="ResNet-18 weights", leave=False
            )

        def update(self, n: float = 1) -> None:
            nonlocal last_heard
            super().update(n)
            last_heard = monotonic()
            if progress and self.total:
                progress(self.n / self.total)

    download = in_background(
        lambda: hf_hub_download(REPOSITORY, FILE, revision=REVISION, tqdm_class=Reporter, force_download=again)
    )
    while wait([download], 0.25).not_done:
        if monotonic() - last_heard > STALL_SECONDS:
            raise InputError(f"The download of the ResNet-18 weights got nothing for {STALL_SECONDS} s. {_ADVICE}")
    try:
        return Path(download.result())
    except Exception as error:  # the client raises its HTTP library's kinds as well as its own
        if isinstance(error, OSError) and error.errno in _UNWRITABLE:
            advice = f"Name a writable folder in HF_HOME, or: {_ADVICE}"
            raise InputError(f"Hugging Face's cache cannot be written to ({error.strerror}). {advice}") from None
        raise InputError(f"The ResNet-18 weights (47 MB) could not be downloaded. {_ADVICE}") from error


def _assemble(tensors: dict[str, Any]) -> Network:
    preset = PRESETS["resnet18"]
    network, pairs = Listing(preset.listing).read(preset.size).network, _convolutions()
    nodes = list(network.nodes)
    for i, node in enumerate(nodes):
        if isinstance(node.layer, Conv):
            conv, norm = next(pairs)
            # Batch normalisation is a scale and an offset per channel, so it folds into the convolution before it.
            scale = tensors[f"{norm}.weight"] / np.sqrt(tensors[f"{norm}.running_var"] + 1e-5)
            weights = tensors[f"{conv}.weight"] * scale[:, None, None, None]
            bias = tensors[f"{norm}.bias"] - tensors[f"{norm}.running_mean"] * scale
            nodes[i] = replace(node, layer=replace(node.layer, weights=weights, bias=bias))
    return replace(network, nodes=tuple(nodes))


def _convolutions() -> Iterator[tuple[str, str]]:
    """The names of each convolution and its normalisation, in the listing's order."""
    yield "conv1", "bn1"
    for stage in (1, 2, 3, 4):
        for block in (f"layer{stage}.0", f"layer{stage}.1"):
            yield from ((f"{block}.conv{i}", f"{block}.bn{i}") for i in (1, 2))
            if stage > 1 and block.endswith("0"):
                yield f"{block}.downsample.0", f"{block}.downsample.1"
