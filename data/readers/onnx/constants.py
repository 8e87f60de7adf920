"""Output shapes, and the values of small constant subgraphs, both as the `onnx` package works them out."""

from dataclasses import replace
from math import prod

import numpy as np
import onnx
from onnx import helper, numpy_helper
from onnx.shape_inference import InferenceError, infer_node_outputs

from data.readers.onnx.graph import MAX_CONSTANT, Op
from data.readers.tracing.tensor import Refusal, Tensor

FOLDED = {
    *("Abs", "Add", "And", "Cast", "Ceil", "Clip", "Concat", "ConstantOfShape", "Div", "Equal", "Expand"),
    *("Flatten", "Floor", "Gather", "Greater", "GreaterOrEqual", "Less", "LessOrEqual", "Max", "Min", "Mod", "Mul"),
    *("Neg", "Not", "Or", "Pow", "Reciprocal", "ReduceProd", "Reshape", "Round", "Slice", "Split", "Sqrt"),
    *("Squeeze", "Sub", "Tile", "Transpose", "Unsqueeze", "Where"),
}


def infer(op: Op) -> list[Tensor]:
    """The shape and type of each output."""
    given = {name: x for name, x in zip(op.proto.input, op.inputs, strict=True) if x}
    types = {name: helper.make_tensor_type_proto(x.dtype, x.shape) for name, x in given.items()}
    values = {name: numpy_helper.from_array(x.value) for name, x in given.items() if x.value is not None}
    try:
        found = infer_node_outputs(onnx.defs.get_schema(op.kind, op.opset), op.proto, types, values)
    except InferenceError:
        raise misfit(op) from None
    outputs = [found.get(name, onnx.TypeProto()).tensor_type for name in op.proto.output]
    if not all(x.HasField("shape") and all(dim.HasField("dim_value") for dim in x.shape.dim) for x in outputs):
        raise Refusal("the shape of its output is not known before the model runs")
    return [Tensor(tuple(dim.dim_value for dim in x.shape.dim), x.elem_type) for x in outputs]


def misfit(op: Op) -> Refusal:
    shapes = (x.value.tolist() if op.kind == "Reshape" and x.value is not None else x.shape for x in op.inputs[:4] if x)
    return Refusal(f"the shapes {' and '.join(str(list(shape)) for shape in shapes)} do not fit at this input size")


def measure(op: Op) -> Tensor:
    """`Shape` and `Size`, which depend on no pixel."""
    shape = op[0].shape
    value = np.array(shape[op.get("start") : op.get("end")] if op.kind == "Shape" else prod(shape), np.int64)
    return Tensor(value.shape, onnx.TensorProto.INT64, value)


def fold(op: Op) -> list[Tensor]:
    """The outputs of an operator on constants, with values if all are small."""
    outputs = infer(op)
    values = {name: x.value for name, x in zip(op.proto.input, op.inputs, strict=True) if x}
    small = all(prod(max(n, 1) for n in x.shape) <= MAX_CONSTANT for x in outputs)
    if op.kind not in FOLDED or not small or any(value is None for value in values.values()):
        return outputs

    from onnx.reference import ReferenceEvaluator  # slow to import, and many models have nothing to fold

    inputs, results = ([onnx.ValueInfoProto(name=name) for name in names] for names in (values, op.proto.output))
    evaluator = ReferenceEvaluator(helper.make_graph([op.proto], "fold", inputs, results), opsets={"": op.opset})
    with np.errstate(all="ignore"):
        folded = evaluator.run(None, values)
    return [replace(x, value=np.reshape(value, x.shape)) for x, value in zip(outputs, folded, strict=True)]
