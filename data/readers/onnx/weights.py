"""A model without its weights: the same geometry, in a file small enough to keep and to send again."""

from collections.abc import Iterable, Iterator
from math import prod

import onnx

from data.readers.onnx.graph import MAX_CONSTANT, names_its_owner
from data.readers.onnx.model import damage_reported


def without_weights(content: bytes) -> bytes:
    with damage_reported():
        model = onnx.load_model_from_string(content)
        nodes = [node for part in (model.graph, *model.functions) for node in _nested(part.node)]
        attributes = [attribute for node in nodes for attribute in node.attribute]
        graphs = [model.graph, *(attribute.g for attribute in attributes)]
        tensors = [*(t for graph in graphs for t in graph.initializer), *(attribute.t for attribute in attributes)]
        for tensor in tensors:
            if prod(tensor.dims) > MAX_CONSTANT:
                tensor.CopyFrom(onnx.TensorProto(name=tensor.name, dims=tensor.dims, data_type=tensor.data_type))
        for node in nodes:  # exporters leave a stack trace on each
            owners = list(filter(names_its_owner, node.metadata_props))
            node.ClearField("doc_string")
            node.ClearField("metadata_props")
            node.metadata_props.extend(owners)
        return bytes(model.SerializeToString())


def _nested(nodes: Iterable[onnx.NodeProto]) -> Iterator[onnx.NodeProto]:
    """With the operators inside branches and loops."""
    for node in nodes:
        yield node
        for attribute in node.attribute:
            yield from _nested(attribute.g.node)
