"""What a reader makes of a listing or a model at one input size."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from core.network import Network
from core.smallest import Fit


class Held(NamedTuple):
    """Where a graph holds a node's map."""

    name: str
    axes: list[int]
    """Those of its rows and its columns."""


@dataclass(frozen=True)
class Reading:
    network: Network
    problems: tuple[str, ...] = ()
    """What PyTorch would refuse, though the geometry stands."""
    notes: tuple[str, ...] = ()
    """What the source leaves unsaid, and could change the answer."""
    stopped: str | None = None
    """Why only the first layers could be read, if so."""
    fit: Fit = Fit.FITS
    """Whether another input size would mend a problem."""
    tensors: Mapping[int, Held] = field(default_factory=dict, compare=False)
    """By node, in running order. Only an ONNX model has any."""
