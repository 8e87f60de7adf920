"""A Markdown file as a page: its text, cut into sections that each stay beside one figure."""

import re
from dataclasses import replace
from pathlib import Path

from markdown_it.tree import SyntaxTreeNode

from core.base import InputError
from dashboard.frame.markup import Cue, Element, Practice, Quiz, Tree, el, plain, walk
from dashboard.frame.page import Page, Section
from dashboard.pages.article import Article, exhibit_of
from dashboard.pages.blocks import Mistake, at_line, read_entries
from dashboard.pages.figures import Placed, place
from dashboard.pages.folder import Folder
from dashboard.pages.prose import MARKDOWN, Prose, fence_kind, slug
from dashboard.pages.sentences import lead_of

MOST_FIGURES, MOST_STEPS = 24, 500
_AFTER_A_MARKER = re.compile(r"^( *(?:#{1,6}|[-*+]|\d+\.))\N{NO-BREAK SPACE}", re.MULTILINE)
"""Many keyboards type # with Alt, and a space with Alt still down is not one that Markdown accepts."""


class Unreadable(InputError):
    def __init__(self, message: str, files: list[Path]) -> None:
        super().__init__(message)
        self.files = files
        """A change to any of these may mend it."""


def read_page(path: Path) -> Article:
    folder = Folder(path)
    try:
        if not path.is_file():
            raise InputError("There is no such file.")
        text = _AFTER_A_MARKER.sub(r"\1 ", folder.text(path.name))
        return _article(path.stem, SyntaxTreeNode(MARKDOWN.parse(text)).children, folder)
    except InputError as error:
        where = f"{path}, line {error.line}" if isinstance(error, Mistake) else path
        raise Unreadable(f"{where}: {error}", folder.used) from None


def _article(name: str, nodes: list[SyntaxTreeNode], folder: Folder) -> Article:
    title, language = _front_matter(nodes.pop(0)) if nodes and nodes[0].type == "front_matter" else (None, "en")
    _check_size(nodes)
    figures: list[Placed] = []
    for node in nodes:
        if fence_kind(node) == "shiftlens":
            with at_line(_line_of(node)):
                figures.append(place(read_entries(node.content, _line_of(node)), figures, folder))

    headings = {slug(node.children[0].content) for top in nodes for node in top.walk() if node.type == "heading"}
    prose, upcoming = Prose(folder, headings), iter(figures)
    prose.figure = figures[0] if figures else None
    runs: list[list[Tree]] = [[]]  # the text before the first figure, and after each
    for node in nodes:
        if fence_kind(node) == "shiftlens":
            prose.figure = next(upcoming)
            runs.append([])
        else:
            runs[-1].append(prose.tree(node))

    has_heading = runs[0] and _tag_of(runs[0][0]) == "h1"
    heading = runs[0].pop(0) if has_heading else el("h1", title or name)
    sections = _sections(heading, runs, figures)
    states = list({each.showing.number: each.showing.opening for each in figures}.values())
    page = Page(name, title or plain(heading), language, sections, list(map(exhibit_of, states)))
    return Article(page, states, plain(lead_of(sections[0].after)), folder.used)


def _line_of(node: SyntaxTreeNode) -> int:
    return node.map[0] + 1 if node.map else 1


def _tag_of(tree: Tree) -> str | None:
    return tree.tag if isinstance(tree, Element) else None


def _front_matter(node: SyntaxTreeNode) -> tuple[str | None, str]:
    """The title and the language. Whatever else it holds is for other tools."""
    ours = [line if re.match(r"(title|lang)\s*:", line) else "" for line in node.content.split("\n")]
    entries = read_entries("\n".join(ours), 1)
    language = (entries.take("lang") or "en").replace("_", "-")
    if not re.fullmatch(r"[a-zA-Z]{2,3}(-[a-zA-Z0-9]{1,8})*", language):
        raise Mistake(entries.line_of("lang"), f"lang cannot be “{language[:40]}”. Give a tag such as de or zh-Hans.")
    return entries.take("title"), language


def _check_size(nodes: list[SyntaxTreeNode]) -> None:
    """Before any figure is drawn."""
    figures = steps = 0
    for top in nodes:
        for node in top.walk():
            if fence_kind(node) == "shiftlens":
                figures += 1
            elif fence_kind(node) == "question" or (node.type == "link" and "=" in str(node.attrs["href"])):
                steps += 1
            if figures > MOST_FIGURES or steps > MOST_STEPS:
                raise Mistake(_line_of(top), f"A page may have {MOST_FIGURES} figures and {MOST_STEPS} links.")


def _sections(heading: Tree, runs: list[list[Tree]], figures: list[Placed]) -> list[Section]:
    if not figures:
        return [Section([heading], None, runs[0])]
    befores = [[heading], *map(_take_lead_in, runs[1:-1])]
    afters = [runs[0] + runs[1], *runs[2:]]
    return [
        Section(before, replace(each.placement, steps=each.steps, opening=lead_of([*before, *after])), after)
        for before, each, after in zip(befores, figures, afters, strict=True)
    ]


def _take_lead_in(run: list[Tree]) -> list[Tree]:
    """A last heading and the text under it go with the next figure, unless they drive the one above."""
    start = max((i for i, tree in enumerate(run) if _tag_of(tree) in ("h1", "h2", "h3", "h4")), default=len(run))
    if any(isinstance(tree, Cue | Quiz | Practice) for tree in walk(*run[start:])):
        return []
    lead_in, run[start:] = run[start:], []
    return lead_in
