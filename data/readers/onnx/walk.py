"""One pass through a graph's operators, at one input size."""

from math import prod

from core.base import InputError
from core.network import Network
from core.smallest import Fit
from data.readers.onnx.builder import GraphBuilder
from data.readers.onnx.graph import Graph, Op, Output, title
from data.readers.onnx.names import owner, tidy, under_owners_names
from data.readers.onnx.operators import apply
from data.readers.onnx.tensors import EndToEnd
from data.readers.tracing.reading import Held, Reading
from data.readers.tracing.tensor import Refusal, Tensor

STEPS_PER_OPERATOR = 200_000
WEIGHTED = (
    *("Conv", "ConvTranspose", "Gemm", "MatMul", "PRelu"),
    *("BatchNormalization", "GroupNormalization", "InstanceNormalization", "LayerNormalization"),
)


class Walk:
    def __init__(self, graph: Graph, net: GraphBuilder, picture: Tensor) -> None:
        self.graph, self.net = graph, net
        self.tensors = {**graph.constants, graph.input: net.note(picture)}
        self.joined: dict[str, frozenset[Tensor]] = {}
        """Tensors that follow a joining of flattened maps, each with the maps behind it."""
        self.lost: set[str] = set()
        """Tensors that follow a refused operator."""
        self.stopped: str | None = None

    def read(self) -> Reading:
        ends = [(output, self._follow(output)) for output in self.graph.outputs]
        named = [(tidy(output.name) if output.name in self.tensors else None, maps) for output, maps in ends if maps]
        if not named:
            raise InputError("The model's output does not depend on its first input.")
        network, fit = self.net.network(named), Fit.MISFIT if self.stopped else Fit.FITS
        return Reading(under_owners_names(network), stopped=self.stopped, fit=fit, tensors=self._held(network))

    def _held(self, network: Network) -> dict[int, Held]:
        """Each node's first tensor, unless its cells are repeated there or merged with something else."""
        index = {node.name: i for i, node in enumerate(network.nodes)}
        found: dict[int, Held] = {}
        for name, x in self.tensors.items():
            if x.node is None or x.copies != 1:
                continue
            i = index.get(self.net.nodes[x.node].name)
            if i is None or i in found:
                continue
            sides = list(zip(x.places, self.net.size(x), strict=True))
            if all(n == 1 or (place and x.shape[place.axis] == n) for place, n in sides):
                found[i] = Held(name, [place.axis for place, n in sides if place and n > 1])
        return dict(sorted(found.items()))

    def _follow(self, output: Output) -> list[Tensor]:
        """The tensors that an output is made of, as far as it can be followed."""
        for i, node in enumerate(output.nodes):
            if not self.lost.isdisjoint(node.input):
                self.lost.update(node.output)
                continue
            op = Op(
                node, [None if name in self.joined else self._tensor(name) for name in node.input], self.graph.opset
            )
            try:
                self._read(op)
            except Refusal as refusal:
                self.stopped = self.stopped or f"{title(node)}: {refusal}."
                self.lost.update(name for later in output.nodes[i:] for name in later.output)
                return op.maps or [x for x in self.tensors.values() if x.node is not None]
        if output.name in self.lost:
            return []
        if output.name in self.joined:
            return list(self.joined[output.name])
        x = self.tensors[output.name]
        return [] if x.node is None else [x]

    def _tensor(self, name: str) -> Tensor | None:
        return self.tensors[name] if name else None

    def _read(self, op: Op) -> None:
        net, node = self.net, op.proto
        net.budget.spend(title(node), STEPS_PER_OPERATOR)
        if behind := [self.joined[name] for name in node.input if name in self.joined]:
            spatial = op.kind in ("ConvTranspose", "Resize") or max(op.get("kernel_shape", [1])) > 1
            if spatial or not all(map(net.flat, op.maps)):
                raise Refusal("it makes a map from flattened maps that were joined")
            self.joined |= dict.fromkeys(node.output, frozenset(op.maps).union(*behind))
            return
        net.owner, count = owner(node), len(net.nodes)
        try:
            results = apply(net, op)
        except EndToEnd:
            self.joined |= dict.fromkeys(node.output, frozenset(op.maps))
            return
        if not self.graph.needed.isdisjoint(node.output[len(results) :]):
            raise Refusal("only its first output is understood")
        if len(net.nodes) > count:
            net.weigh(results[0], _parameters(op))
        for name, x in zip(node.output, results, strict=False):
            given_out = any(name == output.name for output in self.graph.outputs)
            self.tensors[name] = net.note(net.settle(x) if given_out else x)


def _parameters(op: Op) -> int:
    """Weights, biases and scales, but not a norm's running statistics."""
    sizes = [prod(x.shape) for x in op.inputs[:3] if x and x.node is None]
    if op.kind in ("Add", "Mul"):  # some exporters write a bias or a scale apart from its layer
        return sum(size for size in sizes if size > 1)
    return sum(sizes) if op.kind in WEIGHTED else 0
