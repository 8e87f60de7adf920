"""Tables of numbers, read as people type, print or save them."""

import csv
import re
from collections.abc import Iterable
from itertools import islice

import numpy as np

from core.base import Floats, InputError
from core.pause import pause
from data.readers.notation import DECIMAL, MAX_VALUE, from_latex, is_numpys_row, worked_out

MAX_CHARACTERS = 32_000_000
MAX_SIDE = 4096
MAX_CELLS = 2048 * 1024

_PLAIN = {"\ufeff\u200b": "", "−–—": "-", "\xa0\u2007\u2009\u202f": " ", "\r\u2028": "\n", "{": "[", "}": "]"}
_COMMENT = re.compile(r"#(?![A-Z][A-Z/]).*|```\w*")  # a spreadsheet's #N/A or #DIV/0! is a cell, not a comment
_NUMBER = re.compile(rf"({DECIMAL})(?: *+/ *+({DECIMAL}))?")
_ROW = re.compile(r"\[([^\[\]]*+)\]")


def decode(content: bytes) -> str:
    """The text in a file."""
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise InputError("This file is not UTF-8 text. Save it as UTF-8 (a table in Excel: as CSV UTF-8).") from None


def parse_table(text: str) -> Floats:
    """The numbers in a table. Messages count rows and columns from 0, and skip blank rows.

    >>> parse_table("[1 0 -1; 1/2 0 -0.5]").tolist()
    [[1.0, 0.0, -1.0], [0.5, 0.0, -0.5]]
    """
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"This table is too long: the limit is {MAX_CHARACTERS:,} characters.")
    if "\0" in text:
        raise InputError("This is not plain text. Save the table as UTF-8 (in Excel: CSV UTF-8).")
    if "\\begin" in text:
        text = from_latex(text)
    text = text.replace("\r\n", "\n")
    for marks, plain in _PLAIN.items():
        for mark in marks:
            text = text.replace(mark, plain)
    text = _COMMENT.sub("", text)
    if "..." in text or "…" in text:
        raise InputError("The '...' stands for numbers that were left out. Print the array in full with .tolist().")
    if "ones(" in text:
        return worked_out(text, None, "")
    return _bracketed(text) if "[" in text else _numbers(_delimited(text))


def _numbers(rows: list[list[str]]) -> Floats:
    if not any(rows):
        raise InputError("There are no numbers here. Type one row a line, such as 1 0 -1.")
    values = []
    for r, row in enumerate(rows):
        pause()
        values.append([_number(cell, r, c) for c, cell in enumerate(row)])
    for r, row in enumerate(rows):
        if len(row) != len(rows[0]):
            lengths = f"row {r} (counted from 0) has length {len(row)}, but row 0 has length {len(rows[0])}"
            raise InputError(f"The table is ragged: {lengths}.")
    return np.array(values)


def _bracketed(text: str) -> Floats:
    """A list, a printed array or a MATLAB matrix. Here a comma always ends a cell."""
    start, end = text.index("["), text.rfind("]") + 1
    body = text[start:end]
    if not body or body.count("[") != body.count("]"):
        raise InputError("The brackets do not match: each [ needs its ].")
    lines = _few(row[1] for row in _ROW.finditer(body))
    if not re.fullmatch(r"[\[\s]*+(?:\0[\s,;]*+)++[\]\s,]*+", _ROW.sub("\0", body)):
        raise InputError("The brackets must hold one list of rows, as in [[1, 2], [3, 4]]. Give one channel only.")
    in_python = re.search(r"\w\($", text[:start].rstrip()[-2:]) and ";" not in body
    if body.count("[") == 1 and not (in_python or is_numpys_row(body)):
        lines = _lines(lines[0].replace(";", "\n"))
    table = _numbers(_cells(line.split("," if "," in line else None, MAX_SIDE + 1) for line in lines))
    return worked_out(text[:start], table, text[end:])


def _delimited(text: str) -> list[list[str]]:
    """The cells of a table without brackets, with decimal commas turned into points."""
    stated = re.match(r'\s*+"?sep=([,;|\t ])"?[,; \t]*+\n', text)
    lines = _lines(text[stated.end() :] if stated else text)
    if not stated and len(lines) == 1 and re.search(r"\d\.? ++[-+.\d]|,[^,;]*+,|, ", lines[0]):
        lines = _lines(lines[0].replace(";", "\n"))  # MATLAB's rows, without the brackets
    separator = stated[1] if stated else _separator(lines)
    lines = [(line.lstrip() if separator == " " else line).rstrip(" \t,;") for line in lines]
    try:
        rows = _cells(csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True))
    except csv.Error:
        raise InputError("A cell has a stray quotation mark, or is far too long to be a number.") from None
    margin = min((next(c for c, cell in enumerate(row) if cell) for row in rows if row), default=0)
    return _with_points([row[margin:] for row in rows if row], grouping={";": ".", "\t": ".,"}.get(separator, ","))


def _separator(lines: list[str]) -> str:
    """What stands between cells: a semicolon, else a tab, else commas or spaces."""
    text = re.sub(r'"[^"\n]*+"', "1", "\n".join(line.strip(" \t,;") for line in lines))
    pair = r"[+-]?\d++,\d++"
    if re.fullmatch(rf"{pair}(?:(?:; ?| ){pair})++", text) or re.fullmatch(rf"{pair}(?:, {pair}(?:\n{pair})?)++", text):
        raise InputError(f"{_quote(text)} is ambiguous: is each comma a decimal mark? Write 0.5, or [[1, 2], [3, 4]].")
    if ";" in text:
        return ";"
    if "\t" in text and not re.search(r", *+\t", text):
        return "\t"
    if "," not in text or (" " in text and not re.search(r",(?:\D|\d++,)", text)):
        return " "
    if found := re.search(r"\d,0\d++", text):
        raise InputError(f"{_quote(found[0])} is ambiguous: one number or two? Write 0.05 for one, or 0, 5 for two.")
    return ","


def _with_points(rows: list[list[str]], grouping: str) -> list[list[str]]:
    """Turn decimal commas into points, unless one of the `grouping` marks may be there to group thousands."""
    marked = {mark: [cell for row in rows for cell in row if mark in cell] for mark in ".,"}
    if marked["."] and marked[","]:
        point, comma = _quote(marked["."][0]), _quote(marked[","][0])
        raise InputError(f"{point} has a point and {comma} a comma. Use one decimal mark, and none for thousands.")
    for mark in grouping:
        if marked[mark] and all(re.fullmatch(r"[+-]?[1-9]\d{0,2}[.,]\d{3}", cell) for cell in marked[mark]):
            cell = marked[mark][0]
            raise InputError(f"{cell!r} is ambiguous. Write {cell.replace(mark, '')} for thousands, else {cell}0.")
    return [[cell.replace(",", ".") if cell.count(",") == 1 else cell for cell in row] for row in rows]


def _lines(text: str) -> list[str]:
    """The lines that hold more than separators."""
    return _few(line[0] for line in re.finditer(r"(?m)^[ \t,;]*+\S.*", text))


def _few(lines: Iterable[str]) -> list[str]:
    kept = list(islice(lines, MAX_SIDE + 1))
    if len(kept) > MAX_SIDE:
        raise InputError(f"This table is too large: the limit is {MAX_SIDE:,} rows.")
    return kept


def _cells(rows: Iterable[list[str]]) -> list[list[str]]:
    """The rows, trimmed of spaces and of empty cells at the end."""
    kept, count = [], 0
    for row in rows:
        pause()
        count += len(row)
        if len(row) > MAX_SIDE or count > MAX_CELLS:
            raise InputError(f"This table is too large: the limits are {MAX_SIDE:,} columns and {MAX_CELLS:,} cells.")
        cells = [cell.strip() for cell in row]
        while cells and not cells[-1]:
            cells.pop()
        kept.append(cells)
    return kept


def _number(cell: str, row: int, column: int) -> float:
    match = _NUMBER.fullmatch(cell)
    if not match:
        raise _bad_cell(row, column, f"{_quote(cell)} is not a number" if cell else "the cell is empty")
    divisor = float(match[2] or 1)
    if divisor == 0:
        raise _bad_cell(row, column, f"{_quote(cell)} divides by zero")
    value = float(match[1]) / divisor
    if not abs(value) <= MAX_VALUE:  # also true of NaN, as from 1e999/1e999
        raise _bad_cell(row, column, f"{_quote(cell)} is too large; the limit is {MAX_VALUE:g}")
    return value


def _bad_cell(row: int, column: int, cause: str) -> InputError:
    return InputError(f"Row {row}, column {column} (counted from 0): {cause}.")


def _quote(text: str) -> str:
    text = text.strip()
    return repr(text if len(text) <= 24 else text[:24] + "…")
