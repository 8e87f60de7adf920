"""A model: where the rows and columns lie in its input, and its network at any input size."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

from core.base import InputError, Pair
from core.budget import Budget
from core.geometry import LONGEST_INPUT, check_input
from core.smallest import Fit
from data.readers.onnx.builder import GraphBuilder
from data.readers.onnx.graph import DAMAGED, MAX_BYTES, Graph, Output, parse
from data.readers.onnx.operators import READERS
from data.readers.onnx.walk import Walk
from data.readers.onnx.windows import window
from data.readers.tracing.reading import Reading
from data.readers.tracing.tensor import Place, Tensor

TRIAL_SIDE = 256


@dataclass(frozen=True)
class Model:
    graph: Graph
    channels_last: bool

    @property
    def line_shaped(self) -> bool:
        return len(self.graph.dims) < 4

    @property
    def size(self) -> Pair | None:
        """The declared height and width of the input, unless either is symbolic."""
        rows, cols = (self.graph.dims[place.axis] if place else 1 for place in self._places)
        return (rows, cols) if rows and cols else None

    @property
    def _places(self) -> tuple[Place | None, Place]:
        last = len(self.graph.dims) - 1
        cols = last - 1 if self.channels_last else last
        rows = None if self.line_shaped else Place(cols - 1)
        return rows, Place(cols)

    def read(self, size: Pair, budget: Budget) -> Reading:
        check_input(size)
        if self.line_shaped and size[0] != 1:
            raise InputError(f"This is a 1-D model, which reads one row, not {size[0]}.")
        lengths = {place.axis: n for place, n in zip(self._places, size, strict=True) if place}
        shape = tuple(lengths.get(axis, n or 1) for axis, n in enumerate(self.graph.dims))
        resized = any(declared not in (None, n) for declared, n in zip(self.graph.dims, shape, strict=True))
        with damage_reported():
            net = GraphBuilder(size, shape[0], self.line_shaped, budget, resized)
            reading = Walk(self.graph, net, Tensor(shape, self.graph.dtype, node=0, places=self._places)).read()
        if not resized:
            return reading
        exported = "The model was exported for " + ("{}×{}.".format(*self.size) if self.size else "another size.")
        if reading.stopped:
            fit = Fit.TOO_SMALL if self.size and size < self.size else Fit.TOO_LARGE
            return replace(reading, stopped=f"{reading.stopped} {exported}", fit=fit)
        caveat = "This is its graph as exported: padding or pooling that its source fits to the size would differ."
        return replace(reading, notes=(f"{exported} {caveat}",))

    def _fits(self) -> bool:
        """Whether the first convolution or pooling finds the rows and columns where it expects them."""
        nodes = [node for output in self.graph.outputs for node in output.nodes]
        first = next((i for i, node in enumerate(nodes) if READERS.get(node.op_type) is window), None)
        if first is None:
            return False
        start = replace(self.graph, outputs=[Output(nodes[first].output[0], nodes[: first + 1])])
        size = self.size or ((1, LONGEST_INPUT) if self.line_shaped else (TRIAL_SIDE, TRIAL_SIDE))
        try:
            return replace(self, graph=start).read(size, Budget()).stopped is None
        except InputError:
            return False


def read_model(content: bytes) -> Model:
    """Read an ONNX file. It does not say whether channels come first or last, so both are tried."""
    if len(content) > MAX_BYTES:
        raise InputError(f"The file is larger than the limit of {MAX_BYTES // 2**30} GiB.")
    if not content:
        raise InputError("The file is empty.")
    with damage_reported():
        graph = parse(content)
        if len(graph.dims) in (3, 4):
            last_is_shorter = (graph.dims[-1] or LONGEST_INPUT) < (graph.dims[1] or LONGEST_INPUT)
            likely = Model(graph, channels_last=last_is_shorter)
            other = Model(graph, channels_last=not last_is_shorter)
            return other if not likely._fits() and other._fits() else likely
        waveform = Model(graph, channels_last=False)
        if len(graph.dims) == 2 and waveform._fits():
            return waveform
        raise InputError(
            f"The model's input has {len(graph.dims)} axes, and no window slides along them. "
            "A picture has 4; a 1-D signal has 3, or 2 as [batch, samples]."
        )


@contextmanager
def damage_reported() -> Iterator[None]:
    """A file can break the format in any way, and protobuf, `onnx` and NumPy each have their own errors for it."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        raise InputError(DAMAGED) from error
