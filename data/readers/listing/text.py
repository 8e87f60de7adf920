"""From pasted text to a syntax tree: mending what copying does to it, and naming what is not PyTorch source."""

import ast
import keyword
import re
from dataclasses import dataclass

from core.base import InputError
from data.readers.listing.python.values import EXPORT
from data.readers.syntax import syntax_tree

MAX_CHARACTERS = 200_000
PRINTED_CONTAINERS = ("Sequential", "Conv2dNormActivation", "Residual", "Skip", "Parallel", "Concat")

_SPACING = str.maketrans("\u00a0\r\f\v", " \n  ", "\ufeff\u200b")
_TYPOGRAPHY = str.maketrans("“”‘’−", "\"\"''-")
_MARGINS = re.compile(r"^[ \t]*+(?:```.*|[!%]+[a-z].*|(?:>>>|\.\.\.)(?: |$))", re.MULTILINE)
"""Markdown's fences, a notebook's commands and a console's prompts."""
_BLOCK = re.compile(r"^[ \t]*+(?:def|class|for|if|while|with|try)\b", re.MULTILINE)
_LABEL = r"\((?P<label>[\w.-]{1,80})\):"
"""What a printed module writes before each of its children."""
_PIECES = re.compile(
    rf"""(?P<text>"[^"\n]*"|'[^'\n]*') | (?P<noise>\#.*|\\$|^[ \t]+) | {_LABEL} | (?P<word>[\w.]+) | (?P<mark>\S|\n)""",
    re.MULTILINE | re.VERBOSE,
)
_PRINTED_ALONE = re.compile(
    r"AvgPool\dd\(kernel_size=.*, stride=.*, padding=[^=]*\)|Upsample\(scale_factor=\(?\d+\..*\)"
)
_KERAS = re.compile(r"\b(?:keras|tensorflow|tf\.\w|layers\.[A-Z]|(?:Max|Average)Pooling\dD|activation=|input_shape=)")


@dataclass(frozen=True)
class Program:
    statements: list[ast.stmt]
    printed: dict[int, str]
    """The lines that PyTorch printed, each with the name that it gave there."""


def parse(text: str) -> Program:
    """
    >>> len(parse("nn.Conv2d(1, 1, 3) ReLU()  # first stage").statements)
    2
    """
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"The listing has {len(text):,} characters; the limit is {MAX_CHARACTERS:,}.")
    text = _unindented(_MARGINS.sub("", text.replace("\r\n", "\n").translate(_SPACING)))
    code = re.sub("#.*", "", text)
    _refuse_other_kinds(code)
    lines = enumerate(code.split("\n"), 1)
    printed = {number: "" for number, line in lines if len(line) < 200 and _PRINTED_ALONE.fullmatch(line.strip())}
    spellings = [text, text.translate(_TYPOGRAPHY)]
    if not _BLOCK.search(text):
        _refuse_printed_module(code)
        mended, labels = _as_python(spellings[-1])
        spellings = [mended] if labels else [*spellings, mended]
        printed |= labels
    for source in dict.fromkeys(spellings):
        try:
            return Program(syntax_tree(source).body, printed)
        except SyntaxError as error:
            last_line = text.rstrip().count("\n") + 1
            fault = f"Line {min(error.lineno or 1, last_line)}: {error.msg.rstrip('.?')}."
    raise InputError(fault)


def _unindented(text: str) -> str:
    """Less the indentation of its first line of code."""
    first = re.search(r"^([ \t]*+)[^\s#]", text, re.MULTILINE)
    return "\n".join(line.removeprefix(first[1]) for line in text.split("\n")) if first else text


def _refuse_other_kinds(code: str) -> None:
    if re.search(r"^[\s┃│|]{0,8}Layer \(type|[├└]─\w+: \d", code, re.MULTILINE):
        raise InputError(
            "This is a summary table, as torchinfo or Keras prints it. It gives no strides or connections. "
            f"Paste the model's PyTorch source, or open it as ONNX: {EXPORT}"
        )
    if _KERAS.search(code) and not re.search(r"\btorch\b|\bnn\.|[a-z][12]d\(", code):
        raise InputError(
            "This is Keras code, and listings are PyTorch, whose arguments differ. "
            'Open the model as ONNX instead: model.export("model.onnx", format="onnx")'
        )


def _refuse_printed_module(code: str) -> None:
    for parent in re.finditer(rf"\b(\w++)\(\s*+{_LABEL}", code):
        if parent[1] not in PRINTED_CONTAINERS:
            line = code.count("\n", 0, parent.start()) + 1
            raise InputError(
                f"Line {line}, {parent[1][:40]}: this is a printed module. Printing leaves out `forward`, so it hides "
                f"its skip connections and the order of its layers. Paste the class's source, or use ONNX: {EXPORT}"
            )


def _as_python(text: str) -> tuple[str, dict[int, str]]:
    """Put in the separators that a listing may leave out, line for line, and take out the printed names."""
    labels: dict[int, str] = {}
    previous, depth, line = ";", 0, 1

    def rewrite(piece: re.Match[str]) -> str:
        nonlocal previous, depth, line
        token, separator = piece[0], "," if depth else ";"
        if piece["label"]:
            labels[line] = piece["label"]
        if piece["noise"] or piece["label"]:
            return ""
        if token == "\n":
            line += 1
            previous = previous if depth else ";"
            return token
        if token in ",;" and previous in ",;":
            return ""
        if token == ";" or (token == "," and previous in ")]"):
            token = separator
        follows_a_call = previous in ")]" and piece["word"] and token[0] != "." and not keyword.iskeyword(token)
        if token in "([{":
            depth += 1
        elif token in ")]}":
            depth -= 1
        previous = token
        return separator + token if follows_a_call else token

    rewritten = _PIECES.sub(rewrite, text)
    return re.sub(r"^[ \t]+", "", rewritten, flags=re.MULTILINE), labels
