"""The syntax tree of pasted Python, for listings and for kernels."""

import ast
import warnings

_PASTED = "<pasted>"
warnings.filterwarnings("ignore", module=_PASTED)  # Python's remarks on the style of pasted text


def syntax_tree(text: str) -> ast.Module:
    """Parsed, never run. Raises `SyntaxError`."""
    try:
        return ast.parse(text, _PASTED)
    except RecursionError, MemoryError:
        raise SyntaxError("it is nested too deeply") from None
    except ValueError:
        raise SyntaxError("it holds characters that are not text") from None
