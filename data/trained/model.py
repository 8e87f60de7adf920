"""An ONNX model with its weights, run by onnxruntime."""

import atexit
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from pathlib import Path
from threading import Semaphore
from typing import Any

import numpy as np
import onnx
import onnxruntime
from onnx import external_data_helper, helper, inliner

from core.base import Floats, InputError, Pair
from core.budget import Budget
from core.geometry import Stage, check_input, lay_out
from data.readers.onnx import MAX_BYTES, read_model
from data.readers.onnx.model import damage_reported
from data.readers.tracing.reading import Reading
from data.trained.scaling import Scaling

USUAL_SIDE = 224
_REARRANGING = ("Identity", "Squeeze", "Reshape", "Transpose", "Flatten", "Cast")
_MOST_CALLS = 64
_calls = Semaphore(_MOST_CALLS)
"""Held during each call into onnxruntime."""


@atexit.register
def _let_calls_end() -> None:
    """A daemon thread that comes back from onnxruntime while Python shuts down would abort the process."""
    for _ in range(_MOST_CALLS):
        _calls.acquire()


def read_with_weights(path: Path) -> onnx.ModelProto:
    """Only the command line calls this. `onnx` opens no weights outside the model's folder, by a path or by a link."""
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"The file is larger than the limit of {MAX_BYTES // 2**30} GiB.")
    content = path.read_bytes()
    with damage_reported():
        model = onnx.load_model_from_string(content)
        _ = model.graph.input[0], model.graph.output[0]
    apart = [external_data_helper.ExternalDataInfo(each) for each in model.graph.initializer if each.external_data]
    if sum(each.length or 0 for each in apart) + len(content) > MAX_BYTES:
        raise InputError(f"With its weights, it is larger than the limit of {MAX_BYTES // 2**30} GiB.")
    try:
        external_data_helper.load_external_data_for_model(model, str(path.parent))
    except onnx.checker.ValidationError, OSError, ValueError:
        name = apart[0].location[:80] if apart else "another file"
        raise InputError(
            f"Its weights are in {name}, which must be a whole, plain file in the model's own folder."
        ) from None
    with damage_reported():
        return inliner.inline_local_functions(model) if model.functions else model


class Model:
    """A crop is (channel, row, column), whichever way round the model takes it."""

    def __init__(self, proto: onnx.ModelProto, scaling: Scaling, size: Pair | None = None, workers: int = 1) -> None:
        """Each of the `workers` runs a crop on a core of its own, which is faster than sharing each crop among them."""
        self.scaling, self._proto, self._workers = scaling, proto, workers
        self._session = _session(proto)
        picture, *others = self._session.get_inputs()
        if others:
            raise InputError(f"The model also needs the input “{others[0].name[:40]}”, and a photo gives it only one.")
        dims = [n if isinstance(n, int) and n > 0 else None for n in picture.shape]
        if len(dims) != 4:
            raise InputError(f"The model's input has {len(dims)} axes. A batch of photos has 4.")
        self.channels_last = dims[1] not in (1, 3) and dims[3] in (1, 3)
        batch, channels, *sides = (dims[axis] for axis in ((0, 3, 1, 2) if self.channels_last else (0, 1, 2, 3)))
        if channels not in (1, 3, None):
            raise InputError(f"The model takes {channels} channels. A photo has 3, or 1 in grey.")
        self.channels, self._batch, self._input = channels or 3, batch or 1, picture.name
        self.size = _size(sides, size)
        declared = next(each for each in proto.graph.input if each.name == picture.name)
        self.dtype = np.dtype(helper.tensor_dtype_to_np_dtype(declared.type.tensor_type.elem_type))
        if self.dtype.kind != "f" and scaling.name != "0-255":
            raise InputError("The model takes whole numbers, so its input must be 0-255.")

    def scaled(self, pixels: Any) -> Floats:
        return self.scaling(pixels, self.channels)

    def each[T](self, function: Callable[[Any], T], items: Iterable[Any]) -> Iterator[T]:
        """In order, and with few results held at a time."""
        if self._workers == 1:
            yield from map(function, items)
            return
        with ThreadPoolExecutor(self._workers) as pool:
            yield from pool.map(function, items, buffersize=2 * self._workers)

    def outputs(self, crop: Floats) -> dict[str, Any]:
        """By name, without the batch's axis."""
        names = [each.name for each in self._session.get_outputs()]
        values = self._run(self._session, names, crop)
        return {
            name: each[0]
            for name, each in zip(names, values, strict=True)
            if np.ndim(each) and isinstance(each, np.ndarray)
        }

    def last_operator(self, output: str) -> str:
        makers = {name: node for node in self._proto.graph.node for name in node.output}
        while (node := makers.get(output)) and node.op_type in _REARRANGING:
            output = node.input[0]
        return node.op_type if node else ""

    @cached_property
    def reading(self) -> Reading | str:
        """Its geometry as far as that can be followed, or why none of it can."""
        try:
            return read_model(self._proto.SerializeToString()).read(self.size, Budget())
        except InputError as error:
            return str(error)

    @cached_property
    def stages(self) -> list[Stage]:
        return lay_out(self.reading.network, self.size) if isinstance(self.reading, Reading) else []

    @property
    def measurable(self) -> list[int]:
        """The nodes whose maps the graph holds as they are."""
        return [i for i in self.reading.tensors if i] if isinstance(self.reading, Reading) else []

    def maps(self, crop: Floats, nodes: list[int]) -> list[Floats]:
        """Of some `measurable` nodes, each as (channel, row, column)."""
        assert isinstance(self.reading, Reading)
        held = [self.reading.tensors[i] for i in nodes]
        found = []
        for i, (_, axes), values in zip(
            nodes, held, self._run(self._opened, [name for name, _ in held], crop), strict=True
        ):
            last = np.moveaxis(values, axes, range(-len(axes), 0))
            found.append(np.asarray(last.reshape(self._batch, -1, *self.stages[i].size)[0], np.float32))
        return found

    @cached_property
    def _opened(self) -> onnxruntime.InferenceSession:
        """It gives out every map, which keeps onnxruntime from fusing layers. So the answers come from the other."""
        assert isinstance(self.reading, Reading)
        outputs, count = self._proto.graph.output, len(self._proto.graph.output)
        wanted = {self.reading.tensors[i].name for i in self.measurable} - {each.name for each in outputs}
        outputs.extend(onnx.ValueInfoProto(name=name) for name in sorted(wanted))
        try:
            return _session(self._proto)
        finally:
            del outputs[count:]

    def _run(self, session: onnxruntime.InferenceSession, names: list[str], crop: Floats) -> list[Any]:
        crop = crop.transpose(1, 2, 0) if self.channels_last else crop
        crop = crop if self.dtype.kind == "f" else np.rint(crop).clip(0, 255)
        batch = np.ascontiguousarray(np.broadcast_to(crop, (self._batch, *crop.shape)), self.dtype)
        try:
            with _calls:
                return list(session.run(names, {self._input: batch}))
        except Exception as error:  # its kinds share no base
            raise InputError(f"The model fails on an input of {self.size[0]}×{self.size[1]}: {_gist(error)}") from None


def _size(declared: list[int | None], given: Pair | None) -> Pair:
    rows, cols = (own or wanted for own, wanted in zip(declared, given or (USUAL_SIDE, USUAL_SIDE), strict=True))
    if given and given != (rows, cols):
        raise InputError(f"The model was exported for {rows}×{cols}, and runs at no other size.")
    check_input((rows, cols))
    return rows, cols


def _session(proto: onnx.ModelProto) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 4
    try:
        with _calls:
            return onnxruntime.InferenceSession(proto.SerializeToString(), options, providers=["CPUExecutionProvider"])
    except Exception as error:  # its kinds share no base
        raise InputError(f"onnxruntime cannot run this model: {_gist(error)}") from None


def _gist(error: Exception) -> str:
    """Its messages begin with codes, and with places in its own source."""
    return " ".join(str(error).rpartition(" : ")[2].split())[-240:]
