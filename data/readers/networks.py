"""A network that a user names, lists or exports, with the input size that it is meant for."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from core.base import InputError, Pair
from core.budget import Budget, OverBudget
from core.geometry import TooSmall
from core.smallest import Fit, smallest_input
from data.readers.listing import Listing
from data.readers.tracing.reading import Reading
from data.samples.presets import PRESETS, find_preset


@dataclass(frozen=True, eq=False)
class Design:
    read: Callable[[Pair, Budget], Reading]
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
        sides = read_size(given or str(usual))
        if not self.line_shaped:
            return sides[0], sides[-1]
        if len(sides) == 2 and sides[0] != 1:
            raise InputError(f"A 1-D network reads one row, not {sides[0]}. Give its length alone.")
        return 1, sides[-1]

    def smallest(self, known: Pair, budget: Budget) -> Pair | None:
        """The smallest input that works; None if there is none, or none was found within the budget."""

        def fit(size: Pair) -> Fit:
            try:
                return self.read(size, budget).fit
            except OverBudget:
                raise
            except InputError as error:
                return Fit.TOO_SMALL if isinstance(error, TooSmall) else Fit.MISFIT

        try:
            return smallest_input(fit, known, self.line_shaped)
        except OverBudget:
            return None


def read_size(text: str) -> list[int]:
    """
    >>> read_size("224"), read_size("192 × 256")
    ([224], [192, 256])
    """
    if not (match := re.fullmatch(r"\s*([0-9]{1,9})(?:\s*[xX×,]\s*([0-9]{1,9}))?\s*", text)):
        raise InputError(f"A size is N or HxW, such as 224 or 192x256, not “{text[:40]}”.")
    if re.fullmatch(r"\s*[0-9]+,0[0-9]{2}\s*", text):
        raise InputError(f"“{text.strip()}” could be one number or two. Write it without the comma, or as HxW.")
    return [int(side) for side in match.groups() if side]


def from_text(text: str, budget: Budget) -> Design:
    """A preset's name, or a listing."""
    preset = find_preset(text)
    if not preset and re.fullmatch(r"[\w./\\: -]+", text):
        raise InputError(f"“{text[:40]}” is no listing, and no preset. The presets are {', '.join(PRESETS)}.")
    source = preset.listing if preset else text
    listing = Listing(source, budget)
    return Design(listing.read, preset.size if preset else listing.size, listing.line_shaped, source)


def from_onnx(content: bytes) -> Design:
    from data.readers.onnx import read_model

    model = read_model(content)
    return Design(model.read, model.size, model.line_shaped)
