import param

from core.axes import Window
from dashboard.state.base import State

PADDINGS = list(range(13))


class WindowState(State):
    window = param.Integer(3, bounds=(1, 7), label="Window", doc="Taps along each side of the window.")
    stride = param.Integer(1, bounds=(1, 4), label="Stride", doc="Pixels from one window to the next.")
    dilation = param.Integer(1, bounds=(1, 4), label="Dilation", doc="Pixels from one tap to the next.")
    padding = param.Selector(objects=[*PADDINGS, "same"], label="Padding", doc="Cells added on every side.")

    def axis(self, taps: int | None = None, padding: int | str | None = None) -> Window:
        """The window along one axis, perhaps with another number of taps or another padding."""
        taps, padding = taps or self.window, self.padding if padding is None else padding
        cells = padding if isinstance(padding, int) else self.dilation * (taps - 1) // 2
        return Window(taps, self.stride, self.dilation, cells, cells)

    def name_of_same(self, *taps: int) -> str:
        """`same` is d(k − 1)/2 on every side. With a stride or an even span, that does not keep the size."""
        keeps_size = all(axis.stride == 1 and axis.span % 2 for axis in map(self.axis, taps))
        return "same" if keeps_size else "⌊d(k − 1)/2⌋"
