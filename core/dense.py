"""A dense classifier: one weight per pixel, tied to its place."""

from dataclasses import dataclass
from typing import Self

from core.base import Floats


@dataclass(frozen=True)
class Template:
    """Tells a subject from its background. The background's weights are these, negated."""

    weights: Floats
    bias: float

    @classmethod
    def between(cls, subject: Floats, background: Floats) -> Self:
        """Weights are subject − background less their mean; the bias puts 0 halfway between the two pictures."""
        weights = subject - background
        weights = weights - weights.mean()
        return cls(weights, -float((weights * (subject + background)).sum()) / 2)

    def scores(self, picture: Floats) -> tuple[float, float]:
        """For the subject and for the background."""
        score = float((self.weights * picture).sum()) + self.bias
        return score, -score
