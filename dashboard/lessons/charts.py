"""What the lessons' charts share."""

import math


def levels_between(low: float, high: float) -> list[float]:
    """Three to six round numbers, from `low` or below to `high` or above.

    >>> levels_between(0, 17), levels_between(0, 0.95)
    ([0, 5, 10, 15, 20], [0.0, 0.2, 0.4, 0.6, 0.8, 1.0])
    """
    least = (high - low or 1) / 5
    power = 10 ** math.floor(math.log10(least))
    step = next(power * times for times in (1, 2, 5, 10) if power * times >= least)
    last = max(math.ceil(high / step), math.floor(low / step) + 1)
    return [round(i * step, 12) for i in range(math.floor(low / step), last + 1)]
