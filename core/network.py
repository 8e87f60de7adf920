"""A network: layers in running order, each naming the earlier ones that it reads."""

from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Self, TypeVar

from core.axes import Bins
from core.base import Floats
from core.layers import Conv, Layer, Pointwise

T = TypeVar("T")


@dataclass(frozen=True)
class Node:
    name: str
    """Unique in its network."""
    kind: str
    """The layer's type as its source spells it, such as `Conv2d`."""
    layer: Layer
    inputs: tuple[int, ...]
    """Indices of earlier nodes. Only a `Join` has several."""
    line: int | None = None

    @property
    def where(self) -> str:
        """How a message points at this node."""
        return f"Line {self.line}, {self.kind}" if self.line else f"Layer {self.name}"


INPUT = Node("input", "Input", Pointwise(), ())


@dataclass(frozen=True)
class Network:
    nodes: tuple[Node, ...]
    """The spatial part. Node 0 is `INPUT`."""
    head: bool = False
    """Whether flat layers, such as Flatten and Linear, follow the last node."""
    line_shaped: bool = False
    """Whether this is a 1-D network, which reads a single row."""

    @classmethod
    def chain(cls, *layers: Layer) -> Self:
        nodes = (Node(f"layer{i + 1}", type(layer).__name__, layer, (i,)) for i, layer in enumerate(layers))
        return cls((INPUT, *nodes))

    @property
    def last_map(self) -> int:
        """The last spatial map. A global pool that feeds flat layers belongs to the classifier's head."""
        pooled: list[bool] = []
        for node in self.nodes:
            after_pool = node.layer.pointwise and bool(node.inputs) and all(pooled[i] for i in node.inputs)
            pooled.append(after_pool or self._pools_globally(node))
        return max(i for i in range(len(self.nodes)) if not (self.head and pooled[i]))

    def _pools_globally(self, node: Node) -> bool:
        return node.layer.cols == Bins(1) and (self.line_shaped or node.layer.rows == Bins(1))

    def with_kernel(self, kernel: Floats) -> Self:
        """This network with `kernel` as the weights of every convolution of its size."""

        def weighted(node: Node) -> Node:
            layer = node.layer
            if type(layer) is Conv and kernel.shape == tuple(axis.taps(1) for axis in layer.axes):
                return replace(node, layer=replace(layer, weights=kernel))
            return node

        return replace(self, nodes=tuple(map(weighted, self.nodes)))

    def flow(self, start: T, step: Callable[[int, list[T]], T]) -> Iterator[T]:
        """Yield a result per node, made by `step` from its inputs' results, holding only those still needed."""
        last_use = {source: i for i, node in enumerate(self.nodes) for source in node.inputs}
        held = {0: start}
        yield start
        for i, node in enumerate(self.nodes[1:], 1):
            held[i] = step(i, [held[source] for source in node.inputs])
            yield held[i]
            held = {source: result for source, result in held.items() if last_use.get(source, 0) > i}

    def run(self, x: Floats) -> Iterator[Floats]:
        """Yield every node's map, the input first."""
        return self.flow(x, lambda i, inputs: self.nodes[i].layer(*inputs))

    def __call__(self, x: Floats) -> Floats:
        return deque(self.run(x), maxlen=1)[0]
