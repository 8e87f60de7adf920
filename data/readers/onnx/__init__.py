"""Reading the geometry of an ONNX model. No weights are kept, and no file that the model names is opened."""

from data.readers.onnx.graph import MAX_BYTES
from data.readers.onnx.model import Model, read_model

__all__ = ["MAX_BYTES", "Model", "read_model"]
