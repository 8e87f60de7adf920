"""The `name: value` lines of a fenced block, and the place of a mistake."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from textwrap import dedent

from core.base import InputError


class Mistake(InputError):
    def __init__(self, line: int, problem: str) -> None:
        super().__init__(problem)
        self.line = line


@contextmanager
def at_line(line: int) -> Iterator[None]:
    """Gives this line to any fault that has none yet."""
    try:
        yield
    except Mistake:
        raise
    except InputError as error:
        raise Mistake(line, str(error)) from None


@dataclass(frozen=True)
class Entries:
    """Names with their values. Taking one leaves the rest."""

    line: int
    values: dict[str, str]
    lines: dict[str, int]

    def line_of(self, name: str) -> int:
        return self.lines.get(name, self.line)

    def take(self, name: str) -> str | None:
        return self.values.pop(name, None)

    def take_list(self, name: str) -> list[str] | None:
        text = self.take(name)
        return None if text is None else [each for each in re.findall(r"[^,\s\[\]]+", text) if each != "none"]


def read_entries(text: str, line: int) -> Entries:
    """The block opens on `line`. An indented line carries on the value above it.

    >>> read_entries("mode: max  # usual\\nkernel: |\\n  1 0\\n  0 1", 1).values
    {'mode': 'max', 'kernel': '1 0\\n0 1'}
    """
    parts: dict[str, list[str]] = {}
    lines: dict[str, int] = {}
    name = None
    for number, each in enumerate(dedent(text).split("\n"), line + 1):
        if name and not each[:1].strip():
            parts[name].append(each)
        elif each.strip() and not each.startswith("#"):
            if not (entry := re.fullmatch(r"\s*([\w-]+)\s*[:=：]\s*(.*?)(\s+#\s.*)?", each)):  # noqa: RUF001
                raise Mistake(number, f"“{each[:40]}” should read like “name: value”, or be indented to carry one on.")
            if (name := entry[1].lower()) in parts:
                raise Mistake(number, f"{name} is given twice.")
            parts[name], lines[name] = [entry[2].strip()], number
    return Entries(line, {name: _joined(*part) for name, part in parts.items()}, lines)


def _joined(first: str, *rest: str) -> str:
    if re.fullmatch(r"""(["'])[^"']*\1""", first):
        first = first[1:-1]
    return "\n".join(["" if first == "|" else first, dedent("\n".join(rest))]).strip()
