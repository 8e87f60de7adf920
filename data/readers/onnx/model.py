"""A model, and the walk through its graph that makes a network at one input size."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

from core.base import InputError, Pair
from core.geometry import MAX_SIDE
from core.network import Network
from data.readers.onnx.builder import Builder
from data.readers.onnx.graph import DAMAGED, MAX_BYTES, Graph, Op, parse, title
from data.readers.onnx.operators import READERS, apply
from data.readers.onnx.tensor import Place, Refusal, Tensor
from data.readers.onnx.windows import window

TRIAL_SIDE = 256


@dataclass(frozen=True)
class Model:
    graph: Graph
    channels_last: bool

    @property
    def line_shaped(self) -> bool:
        return len(self.graph.dims) == 3

    @property
    def size(self) -> Pair | None:
        """The declared height and width of the input, unless either is symbolic."""
        rows, cols = (self.graph.dims[place.axis] if place else 1 for place in self._places)
        return (rows, cols) if rows and cols else None

    @property
    def _places(self) -> tuple[Place | None, Place]:
        cols = len(self.graph.dims) - 1 - self.channels_last
        return None if self.line_shaped else Place(cols - 1), Place(cols)

    def network(self, size: Pair) -> tuple[Network, str | None]:
        """The network at this input size and None, or the layers before an operator and why it was refused."""
        if not 1 <= min(size) <= max(size) <= MAX_SIDE:
            raise InputError(f"The input is {size[0]}×{size[1]}; each side must be from 1 to {MAX_SIDE} px.")
        if self.line_shaped and size[0] != 1:
            raise InputError(f"This is a 1-D model, which reads one row, not {size[0]}.")
        with _damage_reported():
            return self._walk(size)

    def _walk(self, size: Pair) -> tuple[Network, str | None]:
        graph = self.graph
        lengths = {place.axis: n for place, n in zip(self._places, size, strict=True) if place}
        shape = tuple(lengths.get(axis, n or 1) for axis, n in enumerate(graph.dims))
        resized = any(declared not in (None, n) for declared, n in zip(graph.dims, shape, strict=True))
        net = Builder(size, shape[0], self.line_shaped, resized)
        tensors = {**graph.constants, graph.input: Tensor(shape, graph.dtype, node=0, places=self._places)}
        for node in graph.nodes:
            op = Op(node, [tensors[name] if name else None for name in node.input], graph.opset)
            try:
                outputs = apply(net, op)
                if not graph.needed.isdisjoint(node.output[len(outputs) :]):
                    raise Refusal("only its first output is understood")
                for name, x in zip(node.output, outputs, strict=False):
                    tensors[name] = net.note(net.settle(x) if name == graph.output else x)
            except Refusal as refusal:
                hint = f" The model was exported for {self.size[0]}×{self.size[1]}." if resized and self.size else ""
                head = bool(op.maps) and all(map(net.flat, op.maps))
                return net.network(op.maps or list(tensors.values()), head), f"{title(node)}: {refusal}.{hint}"
        if (out := tensors[graph.output]).node is None:
            raise InputError("The model's first output does not depend on its first input.")
        return net.network([out], net.flat(out)), None

    def _fits(self) -> bool:
        """Whether the first convolution or pooling finds the rows and columns where it expects them."""
        nodes = self.graph.nodes
        first = next((i for i, node in enumerate(nodes) if READERS.get(node.op_type) is window), None)
        if first is None:
            return False
        start = replace(self, graph=replace(self.graph, nodes=nodes[: first + 1], output=nodes[first].output[0]))
        try:
            return start.network(self.size or (1 if self.line_shaped else TRIAL_SIDE, TRIAL_SIDE))[1] is None
        except InputError:
            return False


def read_model(content: bytes) -> Model:
    """Read an ONNX file. It does not say whether channels come first or last, so both are tried."""
    if len(content) > MAX_BYTES:
        raise InputError(f"The file is larger than the limit of {MAX_BYTES // 2**30} GiB.")
    if not content:
        raise InputError("The file is empty.")
    with _damage_reported():
        graph = parse(content)
        if len(graph.dims) not in (3, 4):
            raise InputError(f"The model's input has {len(graph.dims)} axes; a picture has 4 and a 1-D signal has 3.")
        likely = (graph.dims[-1] or MAX_SIDE) < (graph.dims[1] or MAX_SIDE)
        return max(Model(graph, likely), Model(graph, not likely), key=Model._fits)


@contextmanager
def _damage_reported() -> Iterator[None]:
    """A file can break the format in any way, and protobuf, `onnx` and NumPy each have their own errors for it."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        raise InputError(DAMAGED) from error
