"""A pretrained ImageNet ResNet-18: the `resnet18` preset, with real weights in its convolutions."""

import os
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from core.base import Floats, InputError
from core.layers import Conv
from core.network import Network
from data.readers.listing import read_listing
from data.samples.presets import PRESETS

REPOSITORY, REVISION, FILE = "timm/resnet18.a1_in1k", "491b427b45c94c7fb0e78b5474cc919aff584bbf", "model.safetensors"
FOLDER_VARIABLE = "SHIFTLENS_WEIGHTS"
_MEAN, _DEVIATION = np.array([0.485, 0.456, 0.406]), np.array([0.229, 0.224, 0.225])
_ADVICE = f"Get {FILE} from huggingface.co/{REPOSITORY}, and name its folder in {FOLDER_VARIABLE} or with --weights."


@dataclass(frozen=True, eq=False)
class ResNet:
    network: Network
    head: Conv
    """The last, linear layer: a 1×1 convolution of the pooled map."""
    checksum: int

    def logits(self, x: Floats) -> Floats:
        return self.head(self.network(x)).ravel()


def as_input(photo: Any) -> Floats:
    """8-bit (row, column, RGB) as the network was trained to see it."""
    return np.ascontiguousarray(((photo / 255 - _MEAN) / _DEVIATION).transpose(2, 0, 1), np.float32)


def load(progress: Callable[[float], None] | None = None) -> ResNet:
    """From the folder that the user named, or else from Hugging Face's cache, downloading on first use."""
    from safetensors import SafetensorError
    from safetensors.numpy import load as load_tensors

    path = Path(folder).expanduser() / FILE if (folder := os.environ.get(FOLDER_VARIABLE)) else _download(progress)
    try:
        content = path.read_bytes()
        return _assemble(load_tensors(content), zlib.crc32(content))
    except OSError:
        raise InputError(f"The ResNet-18 weights are missing from the folder that was named. {_ADVICE}") from None
    except (SafetensorError, KeyError, ValueError):
        raise InputError(f"The weights file is damaged, or is not a ResNet-18. {_ADVICE}") from None


def _download(progress: Callable[[float], None] | None) -> Path:
    from huggingface_hub import hf_hub_download
    from tqdm import tqdm

    class Reporter(tqdm):  # type: ignore[misc]
        def __init__(self, *args: Any, total: int | None = None, initial: int = 0, **kwargs: Any) -> None:
            super().__init__(
                total=total, initial=initial, unit="B", unit_scale=True, desc="ResNet-18 weights", leave=False
            )

        def update(self, n: float = 1) -> None:
            super().update(n)
            if progress and self.total:
                progress(self.n / self.total)

    try:
        return Path(hf_hub_download(REPOSITORY, FILE, revision=REVISION, tqdm_class=Reporter))
    except Exception as error:  # the client raises its HTTP library's kinds as well as its own
        raise InputError(f"The ResNet-18 weights (47 MB) could not be downloaded. {_ADVICE}") from error


def _assemble(tensors: dict[str, Any], checksum: int) -> ResNet:
    if "layer1.2.conv1.weight" in tensors:
        raise ValueError("a deeper ResNet")
    network, pairs = read_listing(PRESETS["resnet18"].listing), _convolutions()
    nodes = list(network.nodes)
    for i, node in enumerate(nodes):
        if isinstance(node.layer, Conv):
            conv, norm = next(pairs)
            if tensors[f"{conv}.weight"].shape[2:] != tuple(axis.taps(1) for axis in node.layer.axes):
                raise ValueError("another kind of block")
            # Batch normalisation is a scale and an offset per channel, so it folds into the convolution before it.
            scale = tensors[f"{norm}.weight"] / np.sqrt(tensors[f"{norm}.running_var"] + 1e-5)
            weights = tensors[f"{conv}.weight"] * scale[:, None, None, None]
            bias = tensors[f"{norm}.bias"] - tensors[f"{norm}.running_mean"] * scale
            nodes[i] = replace(node, layer=replace(node.layer, weights=weights, bias=bias))
    head = Conv(weights=tensors["fc.weight"].reshape(1000, 512, 1, 1), bias=tensors["fc.bias"])
    return ResNet(replace(network, nodes=tuple(nodes)), head, checksum)


def _convolutions() -> Iterator[tuple[str, str]]:
    """The names of each convolution and its normalisation, in the listing's order."""
    yield "conv1", "bn1"
    for stage in (1, 2, 3, 4):
        for block in (f"layer{stage}.0", f"layer{stage}.1"):
            yield from ((f"{block}.conv{i}", f"{block}.bn{i}") for i in (1, 2))
            if stage > 1 and block.endswith("0"):
                yield f"{block}.downsample.0", f"{block}.downsample.1"
