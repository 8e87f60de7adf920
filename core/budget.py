"""One allowance of time and memory for each answer. Work is paid for before it is done.

Costs are counted, not timed, so an input is accepted or refused alike on every machine.
"""

from dataclasses import dataclass

from core.base import InputError
from core.pause import pause

SECOND = 10**9
"""In steps. A step is about a nanosecond of one core."""


class OverBudget(InputError):
    """The work would take too long, or too much memory."""


@dataclass
class Budget:
    steps: float = 3 * SECOND
    memory: float = 800e6
    """In bytes."""

    def spend(self, where: str, steps: float, *, using: float = 0, keeping: float = 0) -> None:
        """Pay for work that needs `using` bytes while it runs, and leaves `keeping` bytes behind."""
        pause()
        if steps > self.steps or using + keeping > self.memory:
            lack = "too long" if steps > self.steps else "too much memory"
            raise OverBudget(f"{where}: working this out would take {lack}. Try a smaller size or network.")
        self.steps -= steps
        self.memory -= keeping
