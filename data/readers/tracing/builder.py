"""The network as it grows, and the step from a tensor's axes to a map's rows and columns."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from fractions import Fraction
from math import prod

from core.axes import Axis, Bins, Broadcast, Resample
from core.base import InputError, Pair
from core.budget import Budget
from core.geometry import MAX_LAYERS, output_size
from core.layers import IDENTITY, Layer, Pad
from core.network import INPUT, Head, Network, Node, ancestors
from data.readers.tracing.tensor import Place, Refusal, Tensor, known

STEPS_PER_LAYER = 30_000


class Builder(ABC):
    def __init__(self, size: Pair, batch: int, line_shaped: bool, budget: Budget) -> None:
        self.nodes, self.sizes = [INPUT], [size]
        self.batch, self.line_shaped, self.budget = batch, line_shaped, budget
        self.rank = 3 if line_shaped else 4
        self.usual_places = (None, Place(2)) if line_shaped else (Place(2), Place(3))
        self._shown = {0}
        """The nodes that are maps, as opposed to the flat layers of a head."""
        self._channels: dict[int, int | None] = {}
        self._parameters: dict[int, int | None] = {}
        self._unvalued: set[int] = set()

    @abstractmethod
    def node(self, kind: str, layer: Layer, inputs: tuple[int, ...]) -> Node:
        """The next node, named as this kind of source names it."""

    def size(self, x: Tensor) -> Pair:
        return self.sizes[x.node or 0]

    def flat(self, x: Tensor) -> bool:
        """Whether rows and columns have been merged with each other or with channels, or dropped."""
        if not x.spatial:
            return True
        share_an_axis = len(set(x.spatial)) < len(x.spatial)
        squeezed = len(x.shape) < self.rank
        return share_an_axis or any(
            x.shape[place.axis] != n * place.run or (squeezed and place.run > 1)
            for place, n in zip(x.places, self.size(x), strict=True)
            if place
        )

    def note(self, x: Tensor) -> Tensor:
        """Take note of an operation's output."""
        if x.node is None:
            return x
        if not all(x.shape):
            raise Refusal("its output is empty")
        if not self.flat(x):
            self._shown.add(x.node)
        self._channels.setdefault(x.node, known(prod(x.shape) // (self.batch * prod(self.size(x)))) or None)
        return x

    def weigh(self, x: Tensor, parameters: int | None) -> Tensor:
        """Give the node that made `x` its count of parameters."""
        self._parameters[x.node or 0] = parameters
        return x

    def unvalued(self, x: Tensor) -> Tensor:
        """Record that the layer which made `x` stands only for its reach: its values would be wrong."""
        self._unvalued.add(x.node or 0)
        return x

    def add(self, kind: str, layer: Layer, *inputs: Tensor) -> Tensor:
        """A new node, laid out as its first input is."""
        node = self.node(kind, layer, tuple(x.node or 0 for x in inputs))
        if len(self.nodes) > MAX_LAYERS:
            raise InputError(f"{node.where}: the network passes the limit of {MAX_LAYERS} layers.")
        self.budget.spend(node.where, STEPS_PER_LAYER + 10_000 * len(inputs))
        size = output_size(node, [self.size(x) for x in inputs])
        if self.line_shaped and size[0] > 1:
            raise Refusal("it makes a 2-D map from a 1-D input")
        if not self.flat(inputs[0]):
            self._shown.add(len(self.nodes))
        self.nodes.append(node)
        self.sizes.append(size)
        return replace(inputs[0], node=len(self.nodes) - 1, copies=1)

    def broadcast(self, x: Tensor, size: Pair) -> Tensor:
        """A node that repeats the single row or column of `x`."""
        rows, cols = (IDENTITY if n == full else Broadcast(full) for n, full in zip(self.size(x), size, strict=True))
        out = self.add("Broadcast", Pad(rows, cols), x)
        self._channels[out.node or 0] = self._channels.get(x.node or 0)
        return out

    def settle(self, x: Tensor, kind: str | None = None) -> Tensor:
        """Turn rows and columns that were repeated, or spread out of channels, into an upsampling layer."""
        runs = [place.run if place else 1 for place in x.places]
        if runs == [1, 1] or self.flat(x):
            return x
        if x.copies != prod(runs):
            x.require_alike_channels()
        rows, cols = map(_repetition, self.size(x), runs, strict=True)
        places = tuple(place and Place(place.axis) for place in x.places)
        kind = kind or ("Upsample" if Resample in (type(rows), type(cols)) else "Broadcast")
        return self.note(replace(self.add(kind, Pad(rows, cols), x), places=places))

    def slide(self, kind: str, layer: Callable[..., Layer], x: Tensor, rules: Mapping[int, Axis]) -> Tensor:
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

    def network(self, outputs: Iterable[tuple[str | None, list[Tensor]]]) -> Network:
        """The nodes that lead to the outputs. Each has a name or None, and the tensors that it is made of."""
        names: dict[int, str | None] = {}
        ends: set[int] = set()
        last_map = None
        for name, tensors in outputs:
            ends.update(x.node or 0 for x in tensors)
            maps = sorted({i for x in tensors for i in self._maps_behind(x)})
            last_map = max(maps) if last_map is None else last_map
            for i in maps:
                names.setdefault(i, name if len(maps) == 1 else None)
        used = ancestors(self.nodes, ends)
        index = {old: new for new, old in enumerate(ancestors(self.nodes, self._shown.intersection(used)))}

        def finished(i: int) -> Node:
            inputs = tuple(index[source] for source in self.nodes[i].inputs) if i in index else ()
            counts = {"channels": self._channels.get(i), "parameters": self._parameters.get(i, 0)}
            return replace(self.nodes[i], inputs=inputs, **counts)  # type: ignore[arg-type]

        return Network(
            nodes=tuple(map(finished, index)),
            heads=tuple(Head(name or self.nodes[i].name, index[i]) for i, name in names.items()),
            last_map=index[last_map or 0],
            flat=tuple(finished(i) for i in used if i not in index and self._parameters.get(i, 0) != 0),
            line_shaped=self.line_shaped,
            runs=self._unvalued.isdisjoint(index),
        )

    def _maps_behind(self, x: Tensor) -> set[int]:
        """Its own map; or, if it is flat, those that were flattened or pooled whole to make it."""
        if not self.flat(x):
            return {x.node or 0}
        pooled = [False]
        for node in self.nodes[1:]:
            after_pool = node.layer.pointwise and all(pooled[i] for i in node.inputs)
            pools_whole = node.layer.cols == Bins(1) and (self.line_shaped or node.layer.rows == Bins(1))
            pooled.append(after_pool or pools_whole)
        found = {x.node or 0}
        for i in range(x.node or 0, 0, -1):
            if i in found and (pooled[i] or i not in self._shown):
                found.remove(i)
                found.update(self.nodes[i].inputs)
        return found


def _repetition(length: int, times: int) -> Axis:
    """The rule that repeats each cell of an axis."""
    if times == 1:
        return IDENTITY
    return Broadcast(times) if length == 1 else Resample(scale=Fraction(times))
