import param

from core.base import Pair
from dashboard.state.base import State


class ShiftState(State):
    right = param.Integer(1, bounds=(-16, 16), label="Right", doc="Pixels to move right; negative is left.")
    down = param.Integer(0, bounds=(-16, 16), label="Down", doc="Pixels to move down; negative is up.")
    fill = param.Selector(
        objects={"Edge": "edge", "Zero": "zero", "Wrap": "wrap"},
        label="Fill the gap",
        doc="What enters where the picture has left: its repeated edge, zeros, or its other side.",
    )

    @property
    def by(self) -> Pair:
        return self.down, self.right
