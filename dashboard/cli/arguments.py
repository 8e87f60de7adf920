"""Reading arguments that may name files or layers."""

import os
import re
from pathlib import Path
from urllib.parse import SplitResult, urlsplit

from core.base import InputError
from core.budget import Budget
from core.network import Network
from data.readers.limits import MAX_TEXT_BYTES
from data.readers.networks import Design, from_onnx, from_text
from data.readers.tables import decode
from data.samples.presets import find_preset

MOST_CORES = 8
"""Each holds a run of the model in memory."""


def cores() -> int:
    return min(os.process_cpu_count() or 1, MOST_CORES)


def is_file(argument: str) -> bool:
    return os.path.exists(argument) and not os.path.isdir(argument)  # noqa: PTH110, PTH112 (pathlib raises on a long listing)


def read_file(name: str, limit: int) -> bytes:
    if Path(name).stat().st_size > limit:
        raise InputError(f"{name} is too large: the limit is {limit // 10**6:,} MB.")
    return Path(name).read_bytes()


def split_address(address: str) -> SplitResult:
    try:
        return urlsplit(address)
    except ValueError as error:
        raise InputError(f"“{address[:60]}” is not a well-formed link: {error}.") from None


def read_design(argument: str, budget: Budget) -> Design:
    if argument.lower().endswith(".onnx"):
        from data.readers.onnx import MAX_BYTES

        return from_onnx(read_file(argument, MAX_BYTES))
    if not find_preset(argument) and is_file(argument):
        return from_text(decode(read_file(argument, MAX_TEXT_BYTES)), budget)
    if re.fullmatch(r"[^()\n]+\.(py|txt)", argument):
        raise InputError(f"There is no file {argument[:200]}.")
    return from_text(argument, budget)


def find_layer(network: Network, name: str | None) -> int:
    index = network.find(name) if name else None
    if index is None and name not in (None, "last"):
        names = [node.name for node in network.nodes]
        listed = names if len(names) < 12 else [*names[:6], "…", *names[-3:]]
        raise InputError(f"The network has no layer “{name}”. It has {', '.join(listed)}.")
    return network.last_map if index is None else index
