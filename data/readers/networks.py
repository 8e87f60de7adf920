"""A network that a user names, lists or exports, with the input size that it is meant for."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from core.base import InputError, Pair
from core.network import Network
from data.readers.listing import read_listing
from data.samples.presets import PRESETS, find_preset


@dataclass(frozen=True, eq=False)
class Design:
    build: Callable[[Pair], tuple[Network, str | None]]
    """The network at an input size and, if only its first layers could be read, why."""
    size: Pair | None
    line_shaped: bool
    listing: str | None = None
    """None for an exported model, whose weights are not read."""

    def input_size(self, given: str | None, usual: int) -> Pair:
        """From `N` or `HxW`; else its own; else, for a listing, the usual one. A 1-D network reads one row."""
        if given is None and self.size:
            return self.size
        if given is None and self.listing is None:
            raise InputError("This model leaves its input size open. Give a size, such as 224 or 192x256.")
        *rows, cols = read_size(given or str(usual))
        if self.line_shaped and rows not in ([], [1]):
            raise InputError(f"A 1-D network reads one row, not {rows[0]}. Give its length alone.")
        return 1 if self.line_shaped else (*rows, cols)[0], cols


def read_size(text: str) -> list[int]:
    """
    >>> read_size("224"), read_size("192 × 256")
    ([224], [192, 256])
    """
    if not (match := re.fullmatch(r"\s*([0-9]{1,9})(?:\s*[xX×,]\s*([0-9]{1,9}))?\s*", text)):
        raise InputError(f"A size is N or HxW, such as 224 or 192x256, not “{text[:40]}”.")
    return [int(side) for side in match.groups() if side]


def from_text(text: str) -> Design:
    """A preset's name, or a listing."""
    preset = find_preset(text)
    if not preset and re.fullmatch(r"[\w./\\: -]+", text):
        raise InputError(f"“{text[:40]}” is no listing, and no preset. The presets are {', '.join(PRESETS)}.")
    listing = preset.listing if preset else text
    network = read_listing(listing)
    return Design(lambda _: (network, None), preset.size if preset else None, network.line_shaped, listing)


def from_onnx(content: bytes) -> Design:
    from data.readers.onnx import read_model

    model = read_model(content)
    return Design(model.network, model.size, model.line_shaped)
