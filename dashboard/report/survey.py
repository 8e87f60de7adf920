"""A user's network at one input size, as the page and the command line both measure it."""

from dataclasses import dataclass
from typing import Self

from core.base import Pair
from core.budget import SECOND, Budget
from core.geometry import Stage, TooSmall, lay_out
from core.network import Network
from dashboard.report.words import extent
from data.readers.networks import Design
from data.readers.tracing.reading import Reading
from data.samples.kernels import KERNELS, Kernel

SEARCH_STEPS = 2 * SECOND
"""The most that finding the smallest input may take of a budget."""


@dataclass(frozen=True)
class Survey:
    design: Design
    reading: Reading
    stages: list[Stage]

    @classmethod
    def of(cls, design: Design, size: Pair, budget: Budget) -> Self:
        try:
            reading = design.read(size, budget)
        except TooSmall as error:
            smallest = design.smallest(size, Budget(min(budget.steps, SEARCH_STEPS)))
            advice = f" The smallest input that works is {extent(smallest)}." if smallest else ""
            raise TooSmall(f"{error}{advice}") from None
        return cls(design, reading, lay_out(reading.network, size, budget))

    @property
    def network(self) -> Network:
        return self.reading.network

    def smallest(self, budget: Budget) -> Pair | None:
        if self.reading.stopped:
            return None
        return self.design.smallest(self.stages[0].size, Budget(min(budget.steps, SEARCH_STEPS)))

    def takes(self, kernel: Kernel) -> bool:
        """Convolutions of other sizes get binomial weights, so the binomial kernel suits any network."""
        return kernel is KERNELS["blur"] or self.network.takes(kernel.weights)

    def why_no_values(self, kernel: Kernel | None) -> str | None:
        """Made-up weights must not pass for a network's own, so several channels get values only on request."""
        if self.design.listing is None:
            return "Geometry only: the model's weights are not read, so its maps have no values."
        if not self.network.runs:
            return "Geometry only: some of its layers have no meaning without their own weights."
        if self.network.one_channel or (kernel and self.takes(kernel)):
            return None
        return (
            "Geometry only: how much its maps change depends on trained weights, which a listing does not have. "
            "To see values on one channel instead, choose a kernel that fits its convolutions."
        )
