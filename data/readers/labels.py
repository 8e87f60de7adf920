"""The names of a model's classes, as people keep them."""

import json
import re

from core.base import InputError

LONGEST = 80
_ADVICE = "Give a name on each line, or JSON: a list, or names by their numbers."


def read_labels(text: str) -> tuple[str, ...]:
    r"""
    >>> read_labels("cat\ndog\n\n"), read_labels("0: cat\n1: dog")
    (('cat', 'dog'), ('cat', 'dog'))
    >>> read_labels('{"id2label": {"1": "dog", "0": "cat"}}')
    ('cat', 'dog')
    """
    text = text.strip()
    names = _from_json(text) if re.match(r'\{|\[\s*["\[]', text) else _from_lines(text.splitlines())
    if not names:
        raise InputError(f"The file of labels is empty. {_ADVICE}")
    return tuple(" ".join(name.split())[:LONGEST] for name in names)


def _from_lines(lines: list[str]) -> list[str]:
    """Numbers count only if every line has one, and they run from 0, in any order. So "3 wheeler" can be a name."""
    lines = [line.strip() for line in lines if line.strip(" \t,;") and not line.startswith("```")]
    numbered = (re.fullmatch(r'"?(\d{1,9})"?\s*[:,;\s]\s*(\S.*)', line) for line in lines)
    by_number = {int(found[1]): found[2] for found in numbered if found}
    if sorted(by_number) == list(range(len(lines))):
        lines = [by_number[i] for i in range(len(lines))]
    return [re.sub(r'^"(.*)"$', r"\1", line.rstrip(",;")) for line in lines]


def _from_json(text: str) -> list[str]:
    """A name may be a list that ends in the readable one, as in ["n01440764", "tench"]."""
    try:
        held = json.loads(text)
        if isinstance(held, dict):
            held = held.get("id2label", held)
            by_number = {number: name for name, number in held.items() if isinstance(number, int)}
            held = [by_number[i] if by_number else held[str(i)] for i in range(len(held))]
        names = [each[-1] if isinstance(each, list) else each for each in held]
    except json.JSONDecodeError as error:
        raise InputError(f"These labels are not valid JSON at line {error.lineno}: {error.msg}.") from None
    except KeyError as error:
        raise InputError(f"These labels have no name for class {error.args[0]}. {_ADVICE}") from None
    except ValueError, LookupError, AttributeError, RecursionError:
        raise InputError(f"These labels cannot be read. {_ADVICE}") from None
    if not all(isinstance(name, str) for name in names):
        raise InputError(f"Some of these labels are not text. {_ADVICE}")
    return names
