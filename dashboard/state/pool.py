import param

from dashboard.state.base import State

MODES = {"max": "Max", "average": "Average", "blur": "Blur"}


class PoolState(State):
    mode = param.Selector(
        objects={label: mode for mode, label in MODES.items()},
        label="Pooling",
        doc="Each window's largest value, its mean, or maxima that are blurred before they are sampled.",
    )
