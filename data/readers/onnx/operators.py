"""Every operator that is understood, and the function that reads it."""

from collections.abc import Callable

from data.readers.onnx import constants, tensors, windows
from data.readers.onnx.builder import GraphBuilder
from data.readers.onnx.graph import Op
from data.readers.tracing.tensor import Refusal, Tensor

Reader = Callable[[GraphBuilder, Op], Tensor | list[Tensor]]
_NAMES: dict[Reader, str] = {
    tensors.cast: "Cast",
    tensors.depth_to_space: "DepthToSpace",
    tensors.pick_channels: "Gather Split",
    tensors.repeat: "Expand Tile",
    tensors.reshape: "Flatten Reshape Squeeze Unsqueeze",
    tensors.space_to_depth: "SpaceToDepth",
    tensors.transpose: "Transpose",
    # Erfc and ImageScaler are not in the standard: Keras writes one for GELU, and early converters the other.
    tensors.activation: """Abs Ceil Celu Cos Elu Erf Erfc Exp Floor Gelu HardSigmoid HardSwish ImageScaler LeakyRelu
        Log Mish Neg Reciprocal Relu Round Selu Shrink Sigmoid Sign Sin Softplus Softsign Sqrt Swish Tanh
        ThresholdedRelu""",
    tensors.concat: "Concat",
    tensors.dense: "Gemm MatMul",
    tensors.elementwise: """Add And Clip DequantizeLinear Div Equal Greater GreaterOrEqual Less LessOrEqual Max Mean
        Min Mul Not Or Pow PRelu QuantizeLinear Sub Sum Where""",
    tensors.normalize: """BatchNormalization GroupNormalization Hardmax InstanceNormalization LayerNormalization
        LogSoftmax LpNormalization LRN Softmax""",
    tensors.reduce: """ArgMax ArgMin GlobalAveragePool GlobalLpPool GlobalMaxPool ReduceL1 ReduceL2 ReduceLogSumExp
        ReduceMax ReduceMean ReduceMin ReduceProd ReduceSum ReduceSumSquare""",
    windows.crop: "Slice",
    windows.pad: "Pad",
    windows.resize: "Resize Upsample",
    windows.window: "AveragePool Conv ConvTranspose LpPool MaxPool",
}
READERS = {name: reader for reader, names in _NAMES.items() for name in names.split()}
UNKNOWN = "this operator is not understood"


def apply(net: GraphBuilder, op: Op) -> list[Tensor]:
    """The outputs of `op`, as far as they are followed. What it does to a map is added to `net`."""
    if op.proto.domain:
        raise Refusal(UNKNOWN)
    if op.kind in ("Identity", "Dropout"):
        return [op[0]]
    if op.kind == "CastLike":
        return [tensors.cast_like(op)]
    if op.kind in ("Shape", "Size"):
        return [constants.measure(op)]
    reader = READERS.get(op.kind)
    if not op.maps and reader is not windows.window and (reader or op.kind in {"Range", *constants.FOLDED}):
        return constants.fold(op)
    if not reader or not op.maps:
        raise Refusal(UNKNOWN)
    if reader not in (tensors.elementwise, tensors.concat) and op.maps != op.inputs[:1]:
        raise Refusal("its weights or settings depend on the picture")
    outputs = reader(net, op)
    return outputs if isinstance(outputs, list) else [outputs]
