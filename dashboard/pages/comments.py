"""HTML's comments, in which teachers keep answers and notes. They are left out, though other HTML is shown as text."""

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline

from core.base import InputError

OPEN, CLOSE = "<!--", "-->"


def comments_plugin(markdown: MarkdownIt) -> None:
    markdown.block.ruler.before("html_block", "comment", _whole_lines, {"alt": ["paragraph", "blockquote"]})
    markdown.inline.ruler.before("html_inline", "comment", _within_a_line)


def _whole_lines(state: StateBlock, line: int, _last_line: int, silent: bool) -> bool:
    start = state.bMarks[line] + state.tShift[line]
    if state.is_code_block(line) or not state.src.startswith(OPEN, start):
        return False
    end = _end_of(state.src, start)
    closing_line = line + state.src.count("\n", start, end)
    if state.src[end : state.eMarks[closing_line]].strip():
        return False
    if not silent:
        state.line = closing_line + 1
    return True


def _within_a_line(state: StateInline, _silent: bool) -> bool:
    if not state.src.startswith(OPEN, state.pos):
        return False
    state.pos = _end_of(state.src, state.pos)
    return True


def _end_of(text: str, start: int) -> int:
    if (close := text.find(CLOSE, start)) < 0:
        opening = text[start : start + 40].partition("\n")[0]
        raise InputError(f"End “{opening}” with {CLOSE}. A comment of several paragraphs needs lines of its own.")
    return close + len(CLOSE)
