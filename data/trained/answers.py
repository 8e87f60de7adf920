"""What a model's output says of one crop: a class, or a class for each pixel."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from core.base import Floats, InputError, Ints

if TYPE_CHECKING:
    from data.trained.model import Model

Likeliest = tuple[tuple[int, float], ...]
"""The five likeliest classes, with their probabilities."""
SCORES = ("Softmax", "Sigmoid")


@dataclass(frozen=True)
class Head:
    """The output that holds a model's answer, and how to read it."""

    output: str
    classes: int | None
    """None where the model has chosen the class itself."""
    axis: int | None
    """That of the classes, without the batch's. None if there is none, or it has one entry."""
    is_map: bool
    squashed: bool
    """Whether its scores already lie from 0 to 1."""

    @classmethod
    def of(cls, model: Model) -> Self | None:
        """The first output that holds class scores, for the whole crop or as a map."""
        for name, values in model.outputs(np.zeros((model.channels, *model.size), np.float32)).items():
            long = [axis for axis, n in enumerate(values.shape) if n > 1]
            scores, squashed = values.dtype.kind == "f", model.last_operator(name) in SCORES
            if len(long) <= scores:
                return cls(name, max(values.size, 2) if scores else None, next(iter(long), None), False, squashed)
            sides = [values.shape[axis] for axis in long]
            if len(long) == 2 and _is_shaped_like(sides, model):
                return cls(name, 2 if scores else None, None, True, squashed)
            if len(long) == values.ndim == 3 and scores:
                axis = _class_axis(sides, model)
                return cls(name, sides[axis], axis, True, squashed)
        return None

    def likeliest(self, outputs: dict[str, Any]) -> Likeliest:
        scores = self._checked(outputs).ravel()
        if self.classes is None:
            return ((int(scores[0]), 1.0),)
        scores = scores.astype(float)
        if len(scores) == 1:
            scores = np.array([1 - scores[0], scores[0]] if self.squashed else [0, scores[0]])
        chances = scores if self.squashed else _softmax(scores)
        return tuple((int(i), float(chances[i])) for i in np.argsort(-scores, kind="stable")[:5])

    def class_map(self, outputs: dict[str, Any]) -> Ints:
        scores = self._checked(outputs)
        if self.classes is not None:
            scores = scores > 0.5 * self.squashed if self.axis is None else scores.argmax(self.axis)
        return np.asarray(scores.squeeze(), np.int16 if (self.classes or 2**15) < 2**15 else np.int32)

    def _checked(self, outputs: dict[str, Any]) -> Any:
        if np.isnan(outputs[self.output]).any() or np.isposinf(outputs[self.output]).any():
            raise InputError("The model's output holds NaN or infinity. Is the input's scaling the right one?")
        return outputs[self.output]


def _softmax(scores: Floats) -> Floats:
    odds = np.exp(scores - scores.max())
    return np.asarray(odds / odds.sum())


def _is_shaped_like(sides: list[int], model: Model) -> bool:
    """As the input is, give or take a border. Tokens by features, or boxes by scores, are not."""
    rows, cols = model.size
    return abs((sides[0] / sides[1]) / (rows / cols) - 1) < 0.25


def _class_axis(sides: list[int], model: Model) -> int:
    first, last = _is_shaped_like(sides[1:], model), _is_shaped_like(sides[:2], model)
    return 2 if (last and not first) or (last == first and model.channels_last) else 0
