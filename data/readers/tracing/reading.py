"""What a reader makes of a listing or a model at one input size."""

from dataclasses import dataclass

from core.network import Network
from core.smallest import Fit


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
