"""Small param objects, each with a few settings that are declared only here. A lesson inherits those that it needs."""

from dashboard.state.base import OWN, State, adapted, fixed
from dashboard.state.image import ImageState
from dashboard.state.kernel import KernelState
from dashboard.state.pool import PoolState
from dashboard.state.shift import ShiftState
from dashboard.state.window import WindowState

__all__ = ["OWN", "ImageState", "KernelState", "PoolState", "ShiftState", "State", "WindowState", "adapted", "fixed"]
