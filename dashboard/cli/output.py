"""Printing results and messages. Whatever came from a user is printed as text that a terminal will not act on."""

import sys
from fractions import Fraction
from typing import Any

import orjson


def printable(text: str) -> str:
    r"""
    >>> printable("a\x1b[2J\n\udcff×")
    'a\\x1b[2J\\n\\udcff×'
    """
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)


def say(*sentences: str | None) -> None:
    """A line for each sentence that there is."""
    for sentence in filter(None, sentences):
        print(printable(sentence), flush=True)


def print_table(rows: list[list[str]]) -> None:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    say(*("  ".join(map(str.ljust, row, widths, strict=True)).rstrip() for row in rows))
    print()


def json_bytes(value: object) -> bytes:
    return orjson.dumps(value, default=_plain, option=orjson.OPT_SERIALIZE_NUMPY)


def _plain(value: Any) -> object:
    if isinstance(value, Fraction):
        return int(value) if value.denominator == 1 else float(value)
    return value.tolist()


def print_json(value: object) -> None:
    sys.stdout.flush()
    sys.stdout.buffer.write(json_bytes(value))
    sys.stdout.buffer.write(b"\n")
