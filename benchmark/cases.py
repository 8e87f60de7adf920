"""What is timed: each lesson as it opens, and inputs up to the limits."""

from collections.abc import Iterator
from io import BytesIO

import numpy as np
import onnx
from PIL import Image

from tests.server import ROOT

Rows = Iterator[list[object]]
"""A table, whose first row is its header."""

PASTED = ROOT / "tests/fixtures/pasted"
PANES = {
    "convolution": "output",
    "equivariance": "shifted-output",
    "pooling": "shifted-output",
    "field": "output",
    "depth": "output",
    "network": "original-output",
    "classifier": "answers",
}
LARGE: dict[str, dict[str, object]] = {
    "equivariance, 128 px, 7×7 dilated": {
        "lesson": "equivariance",
        "size": 128,
        "dilation": 3,
        "kernel": [[i - 3 for i in range(7)]] * 7,
    },
    "pooling, 128 px, blur": {"lesson": "pooling", "size": 128, "mode": "blur", "image": "texture"},
    "field, 128 px, 7×7 dilated": {"lesson": "field", "size": 128, "window": 7, "dilation": 3},
    "convolution, 12 px, 7×7, 3 channels": {"lesson": "convolution", "size": 12, "window": 7, "channels": 3},
    "depth, 128 px, 8 layers": {"lesson": "depth", "size": 128, "layers": 8, "window1": 7, "dilation5": 4},
    "network, ResNet-50, 224 px": {"lesson": "network", "network": "resnet50"},
    "network, 60 layers, 320 px": {
        "lesson": "network",
        "size": 320,
        "network": "Conv2d(1,1,3,1,1);ReLU();" * 28 + "MaxPool2d(2);" * 4,
    },
}
CASES: dict[str, dict[str, object]] = {**{name: {"lesson": name} for name in PANES}, **LARGE}
FILMS = {
    "the window over 5×5 outputs": ("convolution", "", None),
    "the window over 126×126 outputs": ("equivariance", "size=128", "unit"),
    "the window under the stack": ("field", "", None),
    "the drifting picture": ("pooling", "", "right"),
    "the drifting picture, 128 px, on a projector": ("equivariance", "size=128&present=1", "right"),
    "the growing field": ("depth", "layers=1", None),
}
"""The lesson, its settings, and the motion if there is a choice."""


def big_photo() -> bytes:
    """12 megapixels of noise, which is as hard to decode as a JPEG gets."""
    Image.fromarray(np.random.default_rng(0).integers(0, 255, (3000, 4000, 3), np.uint8)).save(
        file := BytesIO(), "JPEG"
    )
    return file.getvalue()


def big_model() -> bytes:
    """ResNet-18, made as heavy as ResNet-50 by a weight that it does not use."""
    model = onnx.load(ROOT / "tests/fixtures/onnx/dynamo_resnet18.onnx", load_external_data=False)
    model.graph.initializer.append(onnx.numpy_helper.from_array(np.ones(24_500_000, np.float32), "ballast"))
    return bytes(model.SerializeToString())
