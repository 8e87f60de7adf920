"""The kinds of file that visitors bring. Each is reduced once, and the browser keeps what is left."""

import struct
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import param

from core.base import InputError
from dashboard.frame.markup import FileKind
from dashboard.session.messages import File, Own
from dashboard.state.network import OwnModel
from data.readers.limits import MAX_PICTURE_BYTES
from data.readers.networks import from_onnx
from data.readers.pictures import Picture, read_picture
from data.samples.drawings import DRAWINGS
from data.trained.sweep import Photo

KEPT_SIDE = 256
"""An upload is reduced to this at once, and to the lesson's size as needed."""
MAX_MODEL_BYTES = 200_000_000
MAX_KEPT_BYTES = 10_000_000
"""It has to fit into one message."""
_PICTURE_HEAD = struct.Struct("<HHdd?")


@dataclass(frozen=True)
class Kind:
    parameter: str
    setting: str
    """It shows the file while this is `own`."""
    limit: int
    """In bytes."""
    reduce: Callable[[str, bytes], bytes]
    restore: Callable[[File], object]


def kept_picture(picture: Picture) -> File:
    picture = picture.resized(picture.size_within(KEPT_SIDE))
    head = _PICTURE_HEAD.pack(*picture.size, picture.black, picture.white, picture.is_table)
    return File(picture.name, head + picture.values.astype("<f8").tobytes())


def _reduce_picture(name: str, content: bytes) -> bytes:
    return kept_picture(read_picture(name, content, KEPT_SIDE)).content


def restore_picture(file: File) -> Picture:
    try:
        rows, cols, black, white, is_table = _PICTURE_HEAD.unpack_from(file.content)
        values = np.frombuffer(file.content, "<f8", offset=_PICTURE_HEAD.size).reshape(rows, cols).copy()
        if values.size and max(rows, cols) <= KEPT_SIDE and np.isfinite(values).all() and black < white:
            return Picture(file.name, values, black, white, is_table)
    except ValueError, struct.error:
        pass
    raise InputError(f"The browser's copy of {file.name} is damaged. Choose the file again.")


def _reduce_model(name: str, content: bytes) -> bytes:
    from data.readers.onnx.weights import without_weights

    if len(bare := without_weights(content)) > MAX_KEPT_BYTES:
        raise InputError(f"Even without weights, it is past this page's limit of {MAX_KEPT_BYTES // 10**6} MB.")
    return bare


KINDS: dict[FileKind, Kind] = {
    "picture": Kind("own_picture", "image", MAX_PICTURE_BYTES, _reduce_picture, restore_picture),
    "model": Kind(
        "own_model",
        "network",
        MAX_MODEL_BYTES,
        _reduce_model,
        lambda file: OwnModel(file.name, from_onnx(file.content), file.content),
    ),
    "photo": Kind(
        "own_photo",
        "photo",
        MAX_PICTURE_BYTES,
        lambda _, content: Photo.read(content).png,
        lambda file: Photo(file.content),
    ),
}
KIND_OF = {kind.setting: name for name, kind in KINDS.items()}
"""By the setting that shows it."""


def kinds_for(lesson: param.Parameterized) -> dict[FileKind, Kind]:
    return {name: kind for name, kind in KINDS.items() if kind.parameter in type(lesson).param}


def read_file(kind: FileKind, name: str, content: bytes) -> tuple[File, object]:
    """What the browser keeps, and what a lesson holds."""
    file = File(name, KINDS[kind].reduce(name, content))
    return file, KINDS[kind].restore(file)


def take_own(lesson: param.Parameterized, own: Own) -> None:
    """Give a lesson those of the visitor's things that it has a use for."""
    kinds = kinds_for(lesson)
    for name, kind in kinds.items():
        if isinstance(given := getattr(own, name), File):
            setattr(lesson, kind.parameter, kind.restore(given))
        elif given is not None:
            setattr(lesson, kind.parameter, given if given in DRAWINGS else None)
    if own.strokes is not None and "picture" in kinds:
        lesson.strokes = own.strokes
