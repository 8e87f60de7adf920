"""A network: layers in running order, each naming the earlier ones that it reads."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

from core.base import Floats
from core.layers import Conv, Layer, Pointwise
from core.pause import pause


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
    channels: int | None = None
    """None where the source leaves the count open, and likewise `parameters`."""
    parameters: int | None = 0
    alias: str | None = None
    """A second name that it answers to."""

    @property
    def where(self) -> str:
        """How a message points at this node."""
        if self.line:
            return f"Line {self.line}, {self.kind}"
        return "The input" if self.kind == "Input" else f"Layer {self.name}"


INPUT = Node("input", "Input", Pointwise(), ())


class Head(NamedTuple):
    """A map that the network gives out, as it is or through flat layers."""

    name: str
    node: int


@dataclass(frozen=True)
class Network:
    nodes: tuple[Node, ...]
    """The spatial part. Node 0 is `INPUT`."""
    heads: tuple[Head, ...]
    last_map: int
    """The node that is traced unless another is asked for. A global pool that feeds flat layers is past it."""
    flat: tuple[Node, ...] = ()
    """The layers that follow the maps, such as Linear. They are listed, and never traced or run."""
    unused: tuple[str, ...] = ()
    """The layers with weights that the source has, and that lead to no output."""
    line_shaped: bool = False
    """Whether this is a 1-D network, which reads a single row."""
    runs: bool = True
    """Whether every layer computes its true values on one channel. If not, only the geometry holds."""

    @classmethod
    def chain(cls, *layers: Layer) -> Self:
        nodes = [INPUT, *(Node(f"layer{i + 1}", type(layer).__name__, layer, (i,)) for i, layer in enumerate(layers))]
        return cls(tuple(nodes), (Head(nodes[-1].name, len(layers)),), len(layers))

    def find(self, name: str) -> int | None:
        """The node of this name or alias, the head of this name, or the last node inside the module of this name."""
        found = [
            *(i for i, node in enumerate(self.nodes) if name in (node.name, node.alias)),
            *(head.node for head in self.heads if head.name == name),
            *reversed([i for i, node in enumerate(self.nodes) if node.name.startswith(f"{name}.")]),
        ]
        return found[0] if found else None

    @property
    def one_channel(self) -> bool:
        """Whether one map goes in and each convolution makes one map, so that one kernel is all that each needs."""
        convolutions = (node for node in self.nodes if type(node.layer) is Conv)
        return self.nodes[0].channels in (None, 1) and all(node.channels == 1 for node in convolutions)

    def takes(self, kernel: Floats) -> bool:
        return any(_is_convolution_for(node.layer, kernel) for node in self.nodes)

    def with_kernel(self, kernel: Floats) -> Self:
        """This network with `kernel` as the weights of every convolution of its size."""

        def weighted(node: Node) -> Node:
            if isinstance(node.layer, Conv) and _is_convolution_for(node.layer, kernel):
                return replace(node, layer=replace(node.layer, weights=kernel))
            return node

        return replace(self, nodes=tuple(map(weighted, self.nodes)))

    def flow[T](self, start: T, step: Callable[[int, list[T]], T]) -> Iterator[T]:
        """Yield a result per node, made by `step` from its inputs' results, holding only those still needed."""
        held = {0: start}
        yield start
        for i, node in enumerate(self.nodes[1:], 1):
            pause()
            held[i] = step(i, [held[source] for source in node.inputs])
            yield held[i]
            for finished in self._finished[i]:
                del held[finished]

    def held(self, sizes: Sequence[int]) -> Iterator[int]:
        """How much `flow` holds while it makes each node, given the size of each node's result."""
        total = 0
        for size, finished in zip(sizes, self._finished, strict=True):
            total += size
            yield total
            total -= sum(sizes[i] for i in finished)

    @cached_property
    def _finished(self) -> list[list[int]]:
        """Per node, the results that nothing after it reads."""
        last_use = {source: i for i, node in enumerate(self.nodes) for source in (i, *node.inputs)}
        finished: list[list[int]] = [[] for _ in self.nodes]
        for source, i in last_use.items():
            finished[i].append(source)
        return finished

    def run(self, x: Floats) -> Iterator[Floats]:
        """Yield every node's map, the input first."""
        return self.flow(x, lambda i, inputs: self.nodes[i].layer(*inputs))

    def __call__(self, x: Floats) -> Floats:
        return deque(self.run(x), maxlen=1)[0]


def ancestors(nodes: Sequence[Node], ends: Iterable[int]) -> list[int]:
    """The nodes that lead to `ends`, those included, in running order."""
    found = {0, *ends}
    for i in range(max(found), 0, -1):
        if i in found:
            found.update(nodes[i].inputs)
    return sorted(found)


def _is_convolution_for(layer: Layer, kernel: Floats) -> bool:
    return type(layer) is Conv and kernel.shape == tuple(axis.taps(1) for axis in layer.axes)
