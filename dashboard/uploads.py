"""A visitor's file, received in pieces small enough for the websocket."""

from base64 import b64decode
from collections.abc import Mapping

from core.base import InputError


class Upload:
    def __init__(self, limits: Mapping[str, int]) -> None:
        self._limits = limits
        self._content = bytearray()

    def add(self, kind: str, size: int, offset: int, piece: str) -> bytes | None:
        """Returns the file once it is whole. The limit holds whatever size the browser claims."""
        held, self._content = self._content if offset else bytearray(), bytearray()
        if offset != len(held):
            raise InputError("The upload was interrupted. Please choose the file again.")
        held += b64decode(piece)
        if max(size, len(held)) > (limit := self._limits.get(kind, 0)):
            raise InputError(f"This file is too large: the limit is {limit // 10**6} MB.")
        if len(held) >= size:
            return bytes(held)
        self._content = held
        return None
