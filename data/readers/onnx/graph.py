"""From a file's bytes to the operators that lead to its outputs, without weights."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from math import prod
from typing import Any, NamedTuple

import onnx
from onnx import AttributeProto, NodeProto, TensorProto, helper, inliner, numpy_helper

from core.base import InputError
from data.readers.tracing.tensor import Refusal, Tensor

MAX_BYTES = 2**30
MAX_OPERATORS = 10_000
MAX_OUTPUTS = 256
OLDEST_OPSET = 7
MAX_CONSTANT = 256
"""Entries. Of anything larger only the shape is kept."""
PLAIN = {AttributeProto.INT, AttributeProto.INTS, AttributeProto.FLOAT, AttributeProto.FLOATS, AttributeProto.STRING}
DAMAGED = "This is not an ONNX model, or it is damaged or cut short."


class Output(NamedTuple):
    name: str
    nodes: list[NodeProto]
    """The operators that it needs and no earlier output does, in running order."""


@dataclass(frozen=True)
class Graph:
    outputs: list[Output]
    constants: dict[str, Tensor]
    input: str
    dims: tuple[int | None, ...]
    """The input's declared shape; None where it is symbolic."""
    dtype: int
    needed: set[str]
    """The tensors that the outputs depend on."""
    opset: int


@dataclass(frozen=True)
class Op:
    """An operator with its inputs; None for one that is left out."""

    proto: NodeProto
    inputs: list[Tensor | None]
    opset: int

    @property
    def kind(self) -> str:
        return str(self.proto.op_type)

    @property
    def maps(self) -> list[Tensor]:
        return [x for x in self.inputs if x and x.node is not None]

    def __getitem__(self, index: int) -> Tensor:
        if not (x := self.inputs[index]):
            raise InputError(DAMAGED)
        return x

    def get(self, name: str, default: Any = None, index: int | None = None) -> Any:
        """An attribute, or the constant input `index` that took its place in later opsets."""
        if index is not None and index < len(self.inputs) and (x := self.inputs[index]) and all(x.shape):
            if x.value is None:
                raise Refusal(f"the file does not hold its `{name}` as a small constant")
            return x.value.tolist()
        value = next((helper.get_attribute_value(a) for a in self.proto.attribute if a.name == name), default)
        return value.decode() if isinstance(value, bytes) else value


def title(node: NodeProto) -> str:
    """How a message points at an operator."""
    kind = f"{node.domain}.{node.op_type}" if node.domain else node.op_type
    kind, name = (re.sub(r"[^\w./:-]", "?", str(text)[-60:]) for text in (kind, node.name))
    return f"{kind} ({name})" if name else kind


def parse(content: bytes) -> Graph:
    model = onnx.load_model_from_string(content)
    constants = {tensor.name: _constant(tensor) for tensor in model.graph.initializer}
    picture, *others = (entry for entry in model.graph.input if entry.name not in constants)
    for other in others:  # weights, in a model exported without them
        constants[other.name] = Tensor(tuple(n or 1 for n in _dims(other)), other.type.tensor_type.elem_type)
    opset, graph = _opset(model), _inlined(model)
    if len(graph.output) > MAX_OUTPUTS:
        raise InputError(f"The model has {len(graph.output):,} outputs; the limit is {MAX_OUTPUTS}.")
    outputs, needed = [], set[str]()
    left = [(node, set(node.output)) for node in graph.node]
    for output in graph.output:
        nodes, wanted = [], {output.name}
        for node, makes in reversed(left):
            if wanted.isdisjoint(makes):
                continue
            wanted.update(_reads(node))
            if (node.domain, node.op_type) == ("", "Constant"):
                constants[node.output[0]] = _literal(node.attribute[0])
            else:
                nodes.append(_bare(node))
        outputs.append(Output(output.name, nodes[::-1]))
        left = [(node, makes) for node, makes in left if wanted.isdisjoint(makes)]
        needed |= wanted
    return Graph(outputs, constants, picture.name, _dims(picture), picture.type.tensor_type.elem_type, needed, opset)


def _opset(model: onnx.ModelProto) -> int:
    """The first files had no opset; that counts as 1."""
    opset = next((entry.version for entry in model.opset_import if entry.domain in ("", "ai.onnx")), 0)
    if not opset and model.ir_version >= 3:
        raise InputError(DAMAGED)
    opset, newest = opset or 1, onnx.defs.onnx_opset_version()
    if not OLDEST_OPSET <= opset <= newest:
        age = "old" if opset < OLDEST_OPSET else "new"
        raise InputError(f"The model is too {age}: it uses opset {opset}. Export it with one from 7 to {newest}.")
    return opset


def _inlined(model: onnx.ModelProto) -> onnx.GraphProto:
    """The graph with each call of a local function written out, once that is known to stay within the limit."""
    functions = {(function.domain, function.name, function.overload): function for function in model.functions}

    @cache
    def written_out(key: tuple[str, str, str]) -> int:
        return count(functions[key].node) if key in functions else 1

    def count(nodes: Iterable[NodeProto]) -> int:
        return sum(
            written_out((node.domain, node.op_type, node.overload)) + sum(count(a.g.node) for a in node.attribute)
            for node in nodes
        )

    operators = count(model.graph.node) if functions else len(model.graph.node)
    if operators > MAX_OPERATORS:
        raise InputError(f"The model has more than the limit of {MAX_OPERATORS:,} operators.")
    if not functions:
        return model.graph
    for tensor in model.graph.initializer:
        tensor.ClearField("raw_data")  # or the inliner would copy the weights
    return inliner.inline_local_functions(model).graph


def _dims(entry: onnx.ValueInfoProto) -> tuple[int | None, ...]:
    return tuple(dim.dim_value if dim.dim_value > 0 else None for dim in entry.type.tensor_type.shape.dim)


def _reads(node: NodeProto) -> Iterator[str]:
    """A branch or a loop also reads whatever its body does."""
    yield from filter(None, node.input)
    for attribute in node.attribute:
        for inner in attribute.g.node:
            yield from _reads(inner)


def _constant(tensor: TensorProto) -> Tensor:
    x = Tensor(tuple(tensor.dims), tensor.data_type)
    held = tensor.data_location == TensorProto.DEFAULT and prod(x.shape) <= MAX_CONSTANT
    return replace(x, value=numpy_helper.to_array(tensor)) if held else x


def _literal(attribute: AttributeProto) -> Tensor:
    value = helper.get_attribute_value(attribute)
    if attribute.type == AttributeProto.TENSOR:
        return _constant(value)
    dtype = TensorProto.FLOAT if "float" in attribute.name else TensorProto.INT64
    dims, entries = ([len(value)], value) if isinstance(value, list) else ([], [value])
    return _constant(helper.make_tensor("", dtype, dims, entries))


def names_its_owner(entry: onnx.StringStringEntryProto) -> bool:
    return bool(entry.key.endswith(("scopes", "hierarchy")))


def _bare(node: NodeProto) -> NodeProto:
    """A copy that does not keep the file in memory, without attributes that hold weights or name files."""
    domain = "" if node.domain == "ai.onnx" else node.domain
    bare = helper.make_node(node.op_type, node.input, node.output, node.name, domain=domain)
    bare.metadata_props.extend(filter(names_its_owner, node.metadata_props))
    for attribute in node.attribute:
        if attribute.type in PLAIN or (
            attribute.type == AttributeProto.TENSOR and _constant(attribute.t).value is not None
        ):
            bare.attribute.append(attribute)
        elif node.op_type == "ConstantOfShape":
            raise InputError(f"{title(node)} has no value that can be read.")
    return bare
