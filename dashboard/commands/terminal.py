"""Reading arguments that may name files, and printing results."""

import os
from pathlib import Path

from core.base import InputError
from core.network import Network
from data.readers.networks import Design, from_onnx, from_text
from data.readers.tables import decode
from data.samples.presets import find_preset

MAX_TEXT_BYTES = 1_000_000


def is_file(argument: str) -> bool:
    return os.path.exists(argument) and not os.path.isdir(argument)  # noqa: PTH110, PTH112 (pathlib raises on a long listing)


def read_file(name: str, limit: int) -> bytes:
    if Path(name).stat().st_size > limit:
        raise InputError(f"{name} is too large: the limit is {limit // 10**6:,} MB.")
    return Path(name).read_bytes()


def read_design(argument: str) -> Design:
    if argument.lower().endswith(".onnx"):
        from data.readers.onnx import MAX_BYTES

        return from_onnx(read_file(argument, MAX_BYTES))
    if not find_preset(argument) and is_file(argument):
        return from_text(decode(read_file(argument, MAX_TEXT_BYTES)))
    return from_text(argument)


def find_layer(network: Network, name: str | None) -> int:
    names = [node.name for node in network.nodes]
    if name is None:
        return network.last_map
    if name not in names:
        listed = names if len(names) < 12 else [*names[:6], "…", *names[-3:]]
        raise InputError(f"The network has no layer “{name}”. It has {', '.join(listed)}.")
    return names.index(name)


def print_table(rows: list[list[str]]) -> None:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        print("  ".join(map(str.ljust, row, widths)).rstrip())
