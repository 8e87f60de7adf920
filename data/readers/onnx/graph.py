"""From a file's bytes to the operators that lead to its first output, without weights."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from math import prod
from typing import Any

import onnx
from onnx import AttributeProto, NodeProto, TensorProto, helper, numpy_helper

from core.base import InputError
from data.readers.onnx.tensor import Refusal, Tensor

MAX_BYTES = 2**30
MAX_OPERATORS = 10_000
MAX_CONSTANT = 256
"""Entries. Of anything larger only the shape is kept."""
PLAIN = {AttributeProto.INT, AttributeProto.INTS, AttributeProto.FLOAT, AttributeProto.FLOATS, AttributeProto.STRING}
DAMAGED = "This is not an ONNX model, or it is damaged or cut short."


@dataclass(frozen=True)
class Graph:
    nodes: list[NodeProto]
    constants: dict[str, Tensor]
    input: str
    dims: tuple[int | None, ...]
    """The input's declared shape; None where it is symbolic."""
    dtype: int
    output: str
    needed: set[str]
    """The tensors that the output depends on."""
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
    graph = model.graph
    opset = next(entry.version for entry in model.opset_import if entry.domain in ("", "ai.onnx"))
    newest = onnx.defs.onnx_opset_version()
    if not 7 <= opset <= newest:
        raise InputError(f"The model uses opset {opset}; export it with one from 7 to {newest}.")
    if len(graph.node) > MAX_OPERATORS:
        raise InputError(f"The model has {len(graph.node):,} operators; the limit is {MAX_OPERATORS:,}.")
    constants = {tensor.name: _constant(tensor) for tensor in graph.initializer}
    picture, *others = (entry for entry in graph.input if entry.name not in constants)
    for other in others:  # weights, in a model exported without them
        constants[other.name] = Tensor(tuple(n or 1 for n in _dims(other)), other.type.tensor_type.elem_type)
    nodes, needed = [], {graph.output[0].name}
    for node in reversed(graph.node):
        if needed.isdisjoint(node.output):
            continue
        needed.update(_reads(node))
        if (node.domain, node.op_type) == ("", "Constant"):
            constants[node.output[0]] = _literal(node.attribute[0])
        else:
            nodes.append(_bare(node))
    dtype = picture.type.tensor_type.elem_type
    return Graph(nodes[::-1], constants, picture.name, _dims(picture), dtype, graph.output[0].name, needed, opset)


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


def _bare(node: NodeProto) -> NodeProto:
    """A copy that does not keep the file in memory, without attributes that hold weights or name files."""
    domain = "" if node.domain == "ai.onnx" else node.domain
    bare = helper.make_node(node.op_type, node.input, node.output, node.name, domain=domain)
    for attribute in node.attribute:
        if attribute.type in PLAIN or (
            attribute.type == AttributeProto.TENSOR and _constant(attribute.t).value is not None
        ):
            bare.attribute.append(attribute)
        elif node.op_type == "ConstantOfShape":
            raise InputError(f"{title(node)} has no value that can be read.")
    return bare
