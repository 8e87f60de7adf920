"""Ready-made networks. Each is only a listing."""

import re
from dataclasses import dataclass
from textwrap import indent

from core.base import Pair


@dataclass(frozen=True)
class Preset:
    title: str
    size: Pair
    listing: str


def _lines(*lines: str) -> str:
    return "\n".join(lines)


def _group(kind: str, *items: str) -> str:
    return _lines(f"{kind}(", *(indent(item, "  ") + "," for item in items), ")")


def _conv(inputs: int, outputs: int, size: int, stride: int = 1, extra: str = "") -> str:
    """A convolution padded to keep its map's size."""
    strided = f", stride={stride}" if stride > 1 else ""
    padded = f", padding={size // 2}" if size > 1 else ""
    return f"Conv2d({inputs}, {outputs}, {size}{strided}{padded}{extra})"


def _head(channels: int) -> str:
    return f"AdaptiveAvgPool2d(1), Flatten(), Linear({channels}, 1000)"


_FOLDED = "# Batch norms are folded into the convolutions,\n# which leaves slightly fewer parameters."


def _resnet(depths: tuple[int, ...], bottleneck: bool) -> str:
    """As in torchvision."""
    lines, inputs = [_FOLDED, _conv(3, 64, 7, 2) + ", ReLU()", "MaxPool2d(3, stride=2, padding=1)"], 64
    for stage, depth in enumerate(depths):
        width = 64 * 2**stage
        outputs = 4 * width if bottleneck else width
        for block in range(depth):
            stride = 2 if stage and not block else 1
            if bottleneck:
                convs = [_conv(inputs, width, 1), _conv(width, width, 3, stride), _conv(width, outputs, 1)]
            else:
                convs = [_conv(inputs, width, 3, stride), _conv(width, width, 3)]
            path = [*(f"{conv}, ReLU()" for conv in convs[:-1]), convs[-1]]
            projected = _group("Parallel", _group("Sequential", *path), _conv(inputs, outputs, 1, stride))
            lines.append((_group("Residual", *path) if inputs == outputs else projected) + ", ReLU()")
            inputs = outputs
    return _lines(*lines, _head(inputs))


def _vgg() -> str:
    lines, inputs = [], 3
    for width, depth in ((64, 2), (128, 2), (256, 3), (512, 3), (512, 3)):
        lines += [f"{_conv(width if i else inputs, width, 3)}, ReLU()" for i in range(depth)] + ["MaxPool2d(2)"]
        inputs = width
    return _lines(*lines, "Flatten(), Linear(25088, 4096), ReLU()", "Linear(4096, 4096), ReLU(), Linear(4096, 1000)")


def _mobilenet() -> str:
    lines, inputs = [_FOLDED, _conv(3, 32, 3, 2) + ", ReLU6()"], 32
    for width in (64, 128, 128, 256, 256, *[512] * 6, 1024, 1024):
        depthwise = _conv(inputs, inputs, 3, 2 if width > max(inputs, 64) else 1, f", groups={inputs}")
        lines += [f"{depthwise}, ReLU6()", f"{_conv(inputs, width, 1)}, ReLU6()"]
        inputs = width
    return _lines(*lines, _head(inputs))


def _unet(levels: int) -> str:
    """Down and up again on one channel. It gives two: its input, and what came back up."""
    inner = [_unet(levels - 1), f"{_conv(2, 1, 3)}, ReLU()"] if levels > 1 else []
    return _group("Skip", "MaxPool2d(2)", f"{_conv(1, 1, 3)}, ReLU()", *inner, "ConvTranspose2d(1, 1, 2, stride=2)")


_LENET = """\
Conv2d(1, 6, 5), Tanh()
AvgPool2d(2)
Conv2d(6, 16, 5), Tanh()
AvgPool2d(2)
Flatten(), Linear(400, 120), Tanh()
Linear(120, 84), Tanh(), Linear(84, 10)"""

_ALEXNET = """\
Conv2d(3, 64, 11, stride=4, padding=2), ReLU()
MaxPool2d(3, stride=2)
Conv2d(64, 192, 5, padding=2), ReLU()
MaxPool2d(3, stride=2)
Conv2d(192, 384, 3, padding=1), ReLU()
Conv2d(384, 256, 3, padding=1), ReLU()
Conv2d(256, 256, 3, padding=1), ReLU()
MaxPool2d(3, stride=2)
Flatten(), Linear(9216, 4096), ReLU()
Linear(4096, 4096), ReLU(), Linear(4096, 1000)"""

_PATCHGAN = """\
Conv2d(3, 64, 4, stride=2, padding=1), LeakyReLU(0.2)
Conv2d(64, 128, 4, stride=2, padding=1), BatchNorm2d(128), LeakyReLU(0.2)
Conv2d(128, 256, 4, stride=2, padding=1), BatchNorm2d(256), LeakyReLU(0.2)
Conv2d(256, 512, 4, padding=1), BatchNorm2d(512), LeakyReLU(0.2)
Conv2d(512, 1, 4, padding=1)"""

_STAGE = f"{_conv(1, 1, 3)}, ReLU()"
_ROUND_STAGE = _conv(1, 1, 3, extra=', padding_mode="circular"') + ", ReLU()"
_BLURRED = "MaxPool2d(2, stride=1), BlurPool(3, stride=2)"
_SAMPLED = "CircularPad2d((0, 1, 0, 1))\nMaxPool2d(2, stride=1), Polyphase(2)"
_CAUSAL = (f"ZeroPad1d(({d}, 0)), Conv1d(1, 1, 2, dilation={d})" for d in (1, 2, 4, 8))
_SMALL, _IMAGENET = (32, 32), (224, 224)

PRESETS = {
    "small": Preset("A small stack", _SMALL, _lines(*[_STAGE, "MaxPool2d(2)"] * 2)),
    "maxpool": Preset("Four max pools", _SMALL, _lines(*[_STAGE, "MaxPool2d(2)"] * 4)),
    "blurpool": Preset("Four BlurPools", _SMALL, _lines(*[_STAGE, _BLURRED] * 4)),
    "polyphase": Preset("Polyphase, circular", _SMALL, _lines(*[_ROUND_STAGE, _SAMPLED] * 3, "AdaptiveAvgPool2d(1)")),
    "gridding": Preset("Gridding holes", _SMALL, _lines(*["Conv2d(1, 1, 3, padding=2, dilation=2), ReLU()"] * 3)),
    "causal": Preset("Causal, dilated (1-D)", (1, 32), _lines(*_CAUSAL)),
    "unet": Preset("A small U-Net", (64, 64), _lines(_STAGE, _unet(2), _conv(2, 1, 3))),
    "lenet5": Preset("LeNet-5", _SMALL, _LENET),
    "alexnet": Preset("AlexNet", _IMAGENET, _ALEXNET),
    "vgg16": Preset("VGG-16", _IMAGENET, _vgg()),
    "resnet18": Preset("ResNet-18", _IMAGENET, _resnet((2, 2, 2, 2), bottleneck=False)),
    "resnet50": Preset("ResNet-50", _IMAGENET, _resnet((3, 4, 6, 3), bottleneck=True)),
    "mobilenetv1": Preset("MobileNet v1", _IMAGENET, _mobilenet()),
    "patchgan": Preset("70×70 PatchGAN", (256, 256), _PATCHGAN),
}


def find_preset(name: str) -> Preset | None:
    """By its name, however that is capitalised or hyphenated: `ResNet-18` finds `resnet18`."""
    key = re.sub(r"[\s_-]", "", name[:40]).lower()
    return PRESETS.get({"lenet": "lenet5", "mobilenet": "mobilenetv1"}.get(key, key))
