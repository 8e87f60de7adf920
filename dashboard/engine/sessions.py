"""A page's sessions, in its worker. `browser/engine/worker.ts` is their host."""

import json
import sys
from collections.abc import Awaitable
from functools import partial
from types import ModuleType
from typing import Any, Protocol

import numpy as np

from dashboard.engine.opening import Opening
from dashboard.frame.markup import FileKind
from dashboard.frame.wire import dumps, read
from dashboard.session.files import KEPT_SIDE, kept_picture, read_file, restore_picture
from dashboard.session.messages import Change, File, Hello, Reply, Request
from dashboard.session.session import Session
from data.readers.pictures import Picture, read_table
from data.readers.resizing import reduced

_UNREADABLE = "This browser cannot read this as a picture. Save it as PNG or JPEG."


class Host(Protocol):
    def post(self, text: str) -> None: ...

    def decode(self, content: bytes) -> Awaitable[Any]:
        """A picture's `height`, `width` and 8-bit grey `levels`, or None. Pillow has no wheel for a browser."""

    def install(self, archive: str) -> Awaitable[None]: ...


class Sessions:
    def __init__(self, openings: str, host: Host) -> None:
        self._openings: tuple[Opening, ...] = read(tuple[Opening, ...], json.loads(openings))
        self._host = host
        self._sessions: dict[int, Session] = {}

    async def receive(self, text: str) -> None:
        """The host waits for each message to be taken before it gives the next."""
        exhibit, message = read(tuple[int, Request], json.loads(text))
        opening = self._openings[exhibit]
        if opening.model or _brings_a_model(message):
            await self._install_onnx()
        if exhibit not in self._sessions:
            self._sessions[exhibit] = Session(opening.state(), partial(self._send, exhibit), read=self._read)
        self._sessions[exhibit].receive(message)

    def _send(self, exhibit: int, message: Reply) -> None:
        self._host.post(dumps([exhibit, message]))

    async def _read(self, kind: FileKind, name: str, content: bytes) -> tuple[File, object]:
        if kind == "model":
            await self._install_onnx()
            return read_file(kind, name, content)
        if grey := await self._host.decode(content):
            size = grey.height, grey.width
            levels = np.frombuffer(grey.levels.to_bytes(), np.uint8).reshape(size)
            file = kept_picture(Picture(name, reduced(levels, size, KEPT_SIDE) / 255))
        else:
            file = kept_picture(read_table(name, content, _UNREADABLE))
        return file, restore_picture(file)

    async def _install_onnx(self) -> None:
        """It is a fifth of the engine, and few visitors need it."""
        await self._host.install("onnx")
        sys.modules.setdefault("ml_dtypes", _OpaqueTypes("ml_dtypes"))


def _brings_a_model(message: Request) -> bool:
    changes = message.changes if isinstance(message, Hello) else [message]
    return any(isinstance(change, Change) and change.own and change.own.model for change in changes)


class _OpaqueTypes(ModuleType):
    """Stands in for `ml_dtypes`, which `onnx` imports and which has no wheel for a browser.

    Shapes are never held in bfloat16 or the narrower types, so their bytes need no meaning.
    """

    def __getattr__(self, name: str) -> np.dtype[np.void]:
        if name.startswith("_"):
            raise AttributeError(name)
        return np.dtype([(name, "V2" if name == "bfloat16" else "V1")])
