"""A listing of PyTorch layers, as a network."""

import re
from collections import Counter
from collections.abc import Iterator
from difflib import get_close_matches
from typing import Any

from core.base import InputError
from core.geometry import MAX_LAYERS
from core.layers import Join, Layer
from core.network import INPUT, Network, Node
from data.readers.listing.activations import POINTWISE
from data.readers.listing.layer_types import LAYERS
from data.readers.listing.syntax import Call, parse

CHAINS = ("Sequential", "OrderedDict", "Conv2dNormActivation")
WITH_INPUT = ("Residual", "Skip")
"""The input joins the result of the layers: added, or concatenated."""
SIDE_BY_SIDE = ("Parallel", "Concat")
FLAT = ("Flatten", "Linear", "LazyLinear")
AFTER_FLAT = (*FLAT, *POINTWISE, "Softmax", "LogSoftmax", "LayerNorm")


def read_listing(text: str) -> Network:
    """
    >>> [node.name for node in read_listing("Conv2d(1, 8, 3); Residual(ReLU())").nodes]
    ['input', 'conv1', 'relu1', 'residual1']
    """
    items = parse(text)
    axes = {call.kind[-2:]: call for call in _calls(items) if call.kind in LAYERS and call.kind not in POINTWISE}
    if "1d" in axes and "2d" in axes:
        later = max(axes["1d"], axes["2d"], key=lambda call: call.line)
        raise InputError(f"Line {later.line}, {later.kind}: 1d and 2d layers cannot be mixed.")
    builder = _Builder(1 if "1d" in axes else 2)
    builder.chain(items, 0, 1)
    if len(builder.nodes) == 1:
        raise InputError("The listing has no spatial layers. Try Conv2d(1, 1, 3).")
    return Network(tuple(builder.nodes), head=builder.flat, line_shaped=builder.dims == 1)


def _calls(items: tuple[Any, ...]) -> Iterator[Call]:
    for item in items:
        if isinstance(item, Call):
            yield item
            yield from _calls(item.args)
        elif isinstance(item, tuple):
            yield from _calls(item)


class _Builder:
    """Each method adds layers after node `tip`, and returns the node that they end in."""

    def __init__(self, dims: int) -> None:
        self.dims = dims
        self.nodes = [INPUT]
        self.names = {INPUT.name}
        self.counts: Counter[str] = Counter()
        self.flat = False

    def chain(self, items: tuple[Any, ...], tip: int, line: int) -> int:
        for item in items:
            match item:
                case Call():
                    tip, line = self.call(item, tip), item.line
                case (str(label), Call() as call):
                    tip = self.call(Call(call.kind, call.args, call.kwargs, call.line, label), tip)
                case tuple():
                    tip = self.chain(item, tip, line)
                case _:
                    raise InputError(f"Line {line}: expected a layer, such as ReLU(), but found {item!r:.40}.")
        return tip

    def call(self, call: Call, tip: int) -> int:
        where = f"Line {call.line}, {call.kind}"
        if call.kind in (*CHAINS, *WITH_INPUT, *SIDE_BY_SIDE):
            if call.kwargs:
                raise InputError(f"{where}: unknown argument '{next(iter(call.kwargs))}'; it takes only layers.")
            return self.group(call, tip)
        if call.kind in (AFTER_FLAT if self.flat else FLAT):
            self.flat = True
            return tip
        if call.kind not in LAYERS:
            raise InputError(f"{where}: {_unknown(call)}")
        if self.flat:
            raise InputError(f"{where}: it needs a map, but Flatten or Linear has ended the spatial part.")
        kwargs = {name: value for name, value in call.kwargs.items() if name not in ("device", "dtype")}
        try:
            return self.add(call, LAYERS[call.kind](self.dims, *call.args, **kwargs), (tip,))
        except (TypeError, ValueError, ZeroDivisionError) as error:
            raise InputError(f"{where}: {_plain(error)}.") from None

    def group(self, call: Call, tip: int) -> int:
        if call.kind in CHAINS:
            return self.chain(call.args, tip, call.line)
        if not call.args:
            raise InputError(f"Line {call.line}, {call.kind}: it holds no layers.")
        was_flat = self.flat
        if call.kind in WITH_INPUT:
            ends = [tip, self.chain(call.args, tip, call.line)]
        else:
            paths = call.args[0] if len(call.args) == 1 and isinstance(call.args[0], tuple) else call.args
            ends = [self.chain((path,), tip, call.line) for path in paths] or [tip]
        if self.flat != was_flat:
            raise InputError(f"Line {call.line}, {call.kind}: Flatten and Linear cannot stand inside a branch.")
        return tip if self.flat else self.add(call, Join(), tuple(ends))

    def add(self, call: Call, layer: Layer, inputs: tuple[int, ...]) -> int:
        if len(self.nodes) > MAX_LAYERS:
            raise InputError(f"the listing passes the limit of {MAX_LAYERS} layers")
        stem = re.sub(r"\dd?$", "", call.kind).lower()
        self.counts[stem] += 1
        name = call.label if call.label and call.label[0].isalpha() else f"{stem}{self.counts[stem]}"
        while name in self.names:
            self.counts[stem] += 1
            name = f"{stem}{self.counts[stem]}"
        self.names.add(name)
        self.nodes.append(Node(name, call.kind, layer, inputs, call.line))
        return len(self.nodes) - 1


def _unknown(call: Call) -> str:
    if any(_calls(call.args)):
        return (
            "a custom module's printed form hides its skip connections, so it cannot be read as a chain. "
            "Write it with Residual(...), or export the model to ONNX."
        )
    close = get_close_matches(call.kind[:40], [*LAYERS, *CHAINS, *WITH_INPUT, *SIDE_BY_SIDE, *FLAT], 1, 0.7)
    return "unknown layer." + (f" Did you mean {close[0]}?" if close else "")


def _plain(error: Exception) -> str:
    """Python's complaint about a call, without the name of our function."""
    text = re.sub(r"^\S+\(\) ", "", str(error)).replace("got an unexpected keyword", "unknown")
    return re.sub(r"takes .* positional .* given", "too many arguments", text).replace("required positional ", "")
