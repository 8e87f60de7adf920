"""What a name from outside the text stands for, and what to say of one that is not known."""

import re
from difflib import get_close_matches
from typing import Any

from data.readers.listing.python.standard import standard
from data.readers.listing.python.values import Unknown
from data.readers.listing.pytorch.containers import CONTAINERS
from data.readers.listing.pytorch.functions import FUNCTIONS
from data.readers.listing.pytorch.layers import LAYERS, ZHANGS_BLURPOOL

CLASSES = LAYERS | CONTAINERS
_BY_LOWER_CASE = {name.lower(): name for name in CLASSES}
WORDS = ("same", "valid", "zeros", "reflect", "replicate", "circular", "nearest", "linear", "bilinear", "bicubic")
"""A printed module leaves the quotes off these."""
_TORCH = re.compile(
    r"F|torch|torch\.(?:Tensor|jit|autograd|utils\.checkpoint)"
    r"|(?:torch\.)?nn(?:\.functional|\.parallel|\.parameter|\.utils|\.utils\.parametrizations)?"
)
_OTHER_MEANINGS = {
    r"\w*3[dD]": "this is a 3-D layer, and only 1-D and 2-D networks can be traced",
    r"(?:\w*Conv\dD|Dense|\w*Pooling\dD|UpSampling\dD|BatchNormalization|(?:Max|Avg)Pool\dD)\w*": (
        "this is how Keras spells a layer. PyTorch's layers have other names and other arguments, "
        "as in Conv2d(in_channels, out_channels, kernel_size)"
    ),
    r"RReLU|GLU": "this layer cannot be followed",
    r"BlurPool2D": "this is Kornia's layer, which is not followed",
}


def look_up(path: str, line: int) -> Any:
    home, _, name = path.rpartition(".")
    if name == "BlurPool" and "antialiased_cnns" in home:
        return ZHANGS_BLURPOOL
    if name in CLASSES:
        return CLASSES[name]
    if name in FUNCTIONS and _TORCH.fullmatch(home):
        return FUNCTIONS[name]
    if path in WORDS:
        return path
    reason = f"cannot follow `{path[-60:]}`" if home else f"cannot read `{name[:40]}`, which the text does not define"
    return standard(path) or Unknown(reason, line, path)


def unknown_result(callee: Unknown, line: int) -> Unknown:
    """What comes of calling it."""
    name = (callee.path or "").rpartition(".")[2][:40]
    if not name:
        return Unknown(callee.reason, callee.line, kind=callee.kind)
    if name[0].isupper() or (name.lower() in _BY_LOWER_CASE and "." not in (callee.path or "")):
        return Unknown(_unknown_layer(name), line, kind=name)
    return Unknown(callee.reason, line)


def _unknown_layer(name: str) -> str:
    """Only a slip of one letter earns a suggestion: a name further off is another layer, with other arguments."""
    for pattern, reason in _OTHER_MEANINGS.items():
        if re.fullmatch(pattern, name):
            return reason
    digits = re.findall(r"\d", name)
    alike = [
        other
        for other in _BY_LOWER_CASE
        if abs(len(other) - len(name)) < 2 and digits in ([], re.findall(r"\d", other))
    ]
    close = get_close_matches(name.lower(), alike, 1, max(1 - 1.2 / len(name), 0.8))
    return (
        f"unknown layer. Did you mean {_BY_LOWER_CASE[close[0]]}?"
        if close
        else "unknown layer, which cannot be followed"
    )
