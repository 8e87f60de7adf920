"""A ResNet of ours as an ONNX graph, under the same names."""

from typing import Any

import onnx
from onnx import helper, numpy_helper

from core.axes import Window
from core.base import Floats, Pair
from core.layers import AvgPool, Conv, Join, MaxPool, Pointwise
from core.network import Network

OPERATORS = {Conv: "Conv", MaxPool: "MaxPool", Join: "Add", Pointwise: "Relu", AvgPool: "GlobalAveragePool"}
"""These are all the kinds of layer that a ResNet has."""


def classifier_graph(network: Network, size: Pair, weights: Floats, bias: Floats) -> onnx.ModelProto:
    """The network, and then a linear layer."""
    nodes, constants = [], {"fc.w": weights, "fc.b": bias}
    for node in network.nodes[1:]:
        layer, inputs = node.layer, [network.nodes[i].name for i in node.inputs]
        settings: dict[str, Any] = {}
        if isinstance(layer, Conv | MaxPool) and isinstance(rule := layer.rows, Window):
            settings = {"kernel_shape": [rule.size] * 2, "strides": [rule.stride] * 2, "pads": [rule.before] * 4}
        if isinstance(layer, Conv) and layer.weights is not None and layer.bias is not None:
            constants |= (own := {f"{node.name}.w": layer.weights, f"{node.name}.b": layer.bias})
            inputs += own
        nodes.append(helper.make_node(OPERATORS[type(layer)], inputs, [node.name], node.name, **settings))
    nodes.append(helper.make_node("Flatten", [network.nodes[-1].name], ["pooled"]))
    nodes.append(helper.make_node("Gemm", ["pooled", "fc.w", "fc.b"], ["logits"], transB=1))
    picture, logits = (
        helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, shape)
        for name, shape in ((network.nodes[0].name, [1, 3, *size]), ("logits", [1, len(bias)]))
    )
    tensors = [numpy_helper.from_array(values, name) for name, values in constants.items()]
    graph = helper.make_graph(nodes, "classifier", [picture], [logits], tensors)
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
