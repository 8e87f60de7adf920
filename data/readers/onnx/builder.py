"""The network as it grows, and the step from a tensor's axes to a map's rows and columns."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from math import prod

from core.axes import Axis, Broadcast, Resample
from core.base import Pair
from core.geometry import output_size
from core.layers import IDENTITY, Layer, Pad
from core.network import INPUT, Network, Node
from data.readers.onnx.tensor import Place, Refusal, Tensor


class Builder:
    def __init__(self, size: Pair, batch: int, line_shaped: bool, resized: bool) -> None:
        self.nodes, self.sizes, self.batch, self.line_shaped = [INPUT], [size], batch, line_shaped
        self.resized = resized
        """Whether the model was exported for another input size."""
        self.shown = {0}
        """The nodes that are maps, as opposed to the flat layers of a head."""
        self._counts: Counter[str] = Counter()

    def size(self, x: Tensor) -> Pair:
        return self.sizes[x.node or 0]

    def flat(self, x: Tensor) -> bool:
        """Whether rows and columns have been merged with each other or with channels, or dropped."""
        squeezed = len(x.shape) < 4 - self.line_shaped
        return len(set(x.spatial)) < max(len(x.spatial), 1) or any(
            x.shape[place.axis] != n * place.run or (squeezed and place.run > 1)
            for place, n in zip(x.places, self.size(x), strict=True)
            if place
        )

    def note(self, x: Tensor) -> Tensor:
        """Take note of an operator's output."""
        if x.node is not None and not all(x.shape):
            raise Refusal("its output is empty")
        if x.node is not None and not self.flat(x):
            self.shown.add(x.node)
        return x

    def add(self, kind: str, layer: Layer, *inputs: Tensor) -> Tensor:
        """A new node, laid out as its first input is."""
        self._counts[kind] += 1
        name = kind.lower().replace("normalization", "norm").replace("average", "avg")
        node = Node(f"{name}_{self._counts[kind]}", kind, layer, tuple(dict.fromkeys(x.node or 0 for x in inputs)))
        size = output_size(node, [self.size(x) for x in inputs])
        if self.line_shaped and size[0] > 1:
            raise Refusal("it makes a 2-D map from a 1-D input")
        if not self.flat(inputs[0]):
            self.shown.add(len(self.nodes))
        self.nodes.append(node)
        self.sizes.append(size)
        return replace(inputs[0], node=len(self.nodes) - 1, copies=1)

    def settle(self, x: Tensor) -> Tensor:
        """Turn rows and columns that were repeated, or spread out of channels, into an upsampling layer."""
        runs = [place.run if place else 1 for place in x.places]
        if self.flat(x) or runs == [1, 1]:
            return x
        if x.copies != prod(runs):
            x.require_alike_channels()
        rows, cols = (
            IDENTITY if run == 1 else Broadcast(run) if n == 1 else Resample(scale=Fraction(run))
            for run, n in zip(runs, self.size(x), strict=True)
        )
        places = tuple(place and Place(place.axis) for place in x.places)
        kind = "Upsample" if Resample in (type(rows), type(cols)) else "Broadcast"
        return replace(self.add(kind, Pad(rows, cols), x), places=places)

    def slide(self, kind: str, layer: Callable[..., Layer], x: Tensor, rules: dict[int, Axis]) -> Tensor:
        """Add a layer that has a rule for each of some axes of `x`, which must be its rows or columns."""
        x = self.settle(x)
        axes = [place and place.axis for place in x.places]
        for axis in sorted(rules.keys() - axes, reverse=True):
            if x.shape[axis] > 1 or None not in axes:
                raise Refusal("it runs along an axis that is neither the rows nor the columns")
            axes[1 if axes[1] is None else 0] = axis
        if x.spatial and self.flat(x):
            raise Refusal("it runs along an axis in which rows or columns are merged with another")
        out = self.add(kind, layer(*(IDENTITY if axis is None else rules.get(axis, IDENTITY) for axis in axes)), x)
        lengths = dict(zip(axes, self.size(out), strict=True))
        rows, cols = (None if axis is None else Place(axis) for axis in axes)
        shape = tuple(lengths.get(axis, n) for axis, n in enumerate(x.shape))
        return replace(out, shape=shape, places=(None if self.line_shaped else rows, cols))

    def network(self, ends: list[Tensor], head: bool) -> Network:
        """The nodes that lead to `ends`, less the flat layers of a head."""
        kept = self._ancestors({x.node or 0 for x in ends})
        if head:
            kept = self._ancestors(kept & self.shown)
        index = {old: new for new, old in enumerate(sorted(kept))}
        nodes = (replace(self.nodes[i], inputs=tuple(index[j] for j in self.nodes[i].inputs)) for i in index)
        return Network(tuple(nodes), head, self.line_shaped)

    def _ancestors(self, ends: set[int]) -> set[int]:
        found = {0, *ends}
        for i in range(max(found), 0, -1):
            if i in found:
                found.update(self.nodes[i].inputs)
        return found
