"""A network as it grows from an ONNX graph."""

from collections import Counter

from core.base import Pair
from core.budget import Budget
from core.layers import Layer
from core.network import Node
from data.readers.tracing.builder import Builder


class GraphBuilder(Builder):
    def __init__(self, size: Pair, batch: int, line_shaped: bool, budget: Budget, resized: bool) -> None:
        super().__init__(size, batch, line_shaped, budget)
        self.resized = resized
        """Whether the model was exported for another input size."""
        self.owner: str | None = None
        """The name that the model's author gave to what is being read."""
        self._counts: Counter[str] = Counter()

    def node(self, kind: str, layer: Layer, inputs: tuple[int, ...]) -> Node:
        """Numbered by kind, as in `conv_7`, with its owner as an alias for now."""
        self._counts[kind] += 1
        stem = kind.lower().replace("normalization", "norm").replace("average", "avg")
        return Node(f"{stem}_{self._counts[kind]}", kind, layer, tuple(dict.fromkeys(inputs)), alias=self.owner)
