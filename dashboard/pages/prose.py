"""Markdown's syntax tree as the page's own trees."""

import re
from dataclasses import replace
from difflib import get_close_matches
from urllib.parse import parse_qsl, unquote

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode
from mdit_py_plugins.dollarmath import dollarmath_plugin
from mdit_py_plugins.front_matter import front_matter_plugin
from mdit_py_plugins.texmath import texmath_plugin

from core.base import InputError
from dashboard.frame.markup import Cue, Element, PageLink, Practice, Quiz, Tree, el, plain
from dashboard.pages.blocks import Entries, at_line, read_entries
from dashboard.pages.comments import comments_plugin
from dashboard.pages.figures import Placed
from dashboard.pages.folder import Folder
from dashboard.pages.maths import mathml
from dashboard.pages.sentences import spoken

MARKDOWN = (
    MarkdownIt("commonmark", {"html": False})
    .enable(["table", "strikethrough"])
    .use(dollarmath_plugin, allow_space=False, allow_digits=False, double_inline=True)  # so that $5 stays money
    .use(texmath_plugin, delimiters="brackets")
    .use(front_matter_plugin)
    .use(comments_plugin)
)
_FACT = re.compile(r"\{\{\s*([a-z][a-z_0-9]*)\s*\}\}")
_NO_LINK = re.compile(r"\](\((?:#[\w-]+\s*=[^()]*|[^()]*\.(?:md|png|jpe?g|gif|webp|svg)(?:#[^()]*)?)\))", re.IGNORECASE)


def slug(heading: str) -> str:
    """
    >>> slug("Größe, again?")
    'größe-again'
    """
    return re.sub(r"[^\w-]", "", re.sub(r"\s", "-", heading.strip().lower()))


def fence_kind(node: SyntaxTreeNode) -> str | None:
    """MyST's and Quarto's braces around it are allowed."""
    return node.info.strip(" {}.").lower() if node.type == "fence" else None


class Prose:
    def __init__(self, folder: Folder, headings: set[str]) -> None:
        self.figure: Placed | None = None
        """The one that links, questions and numbers refer to."""
        self._folder, self._headings = folder, headings
        self._line = 1

    def tree(self, node: SyntaxTreeNode) -> Tree:
        if node.map:
            self._line = node.map[0] + 1
        with at_line(self._line):
            return self._converted(node)

    def _converted(self, node: SyntaxTreeNode) -> Tree:
        match node.type:
            case "text":
                if broken := _NO_LINK.search(node.content):
                    raise InputError(f"Markdown does not read {broken[1][:60]} as a link. Write each space as %20.")
                return _FACT.sub(lambda found: self._fact(found[1]), node.content)
            case "softbreak" | "hardbreak":
                self._line += 1
                return "\n" if node.type == "softbreak" else el("br")
            case "code_inline":
                return el("code", node.content)
            case "fence" | "code_block":
                return self._fenced(node)
            case "math_inline" | "math_inline_double" | "math_block" | "math_block_label" | "math_block_eqno":
                tex = _FACT.sub(self._fact_in_maths, node.content)
                self._line += node.content.count("\n")
                return mathml(tex, displayed=node.type != "math_inline")
            case "image":
                alt = "".join(each.content for each in node.walk() if each.type == "text")
                return el("img", src=self._folder.illustration(unquote(str(node.attrs["src"]))), alt=alt)
            case "link":
                return self._link(node)
        children = self._children(node)
        if node.type == "heading":
            return el(node.tag, *children, data_anchor=slug(plain(el("p", *children))))
        if node.type == "paragraph" and node.hidden:  # in a tight list
            return el("span", *children)
        return Element(node.tag, {name: str(value) for name, value in node.attrs.items()}, tuple(children))

    def _children(self, node: SyntaxTreeNode) -> list[Tree]:
        if [child.type for child in node.children] != ["inline"]:
            return list(map(self.tree, node.children))
        trees = list(map(self.tree, node.children[0].children))
        if self.figure:
            for step, sentence in spoken(trees):
                self.figure.steps[step] = replace(self.figure.steps[step], sentence=sentence)
        return trees

    def _above(self) -> Placed:
        if self.figure is None:
            raise InputError("This needs a figure, and the page has no shiftlens block.")
        return self.figure

    def _fact(self, name: str) -> str:
        facts = self._above().facts()
        if name not in facts:
            raise InputError(f"The figure has no number “{name}”. It has {', '.join(facts)}.")
        return str(facts[name])

    def _fact_in_maths(self, found: re.Match[str]) -> str:
        """In braces, so that it is one argument. TeX has double braces of its own, around a letter or two."""
        is_fact = self.figure and (len(found[1]) > 2 or found[1] in self.figure.facts())
        return f"{{{self._fact(found[1])}}}" if is_fact else found[0]

    def _question(self, entries: Entries) -> Tree:
        (wording,) = SyntaxTreeNode(MARKDOWN.parseInline(entries.take("text") or "")).children
        prompt = el("span", *map(self.tree, wording.children)) if wording.children else None
        return Quiz(self._above().question(entries, prompt))

    def _fenced(self, node: SyntaxTreeNode) -> Tree:
        match fence_kind(node):
            case "question":
                return self._question(read_entries(node.content, self._line))
            case "practice":
                figure = self._above()
                if node.content.strip():
                    raise InputError("A practice block holds nothing. Its seed comes from the link.")
                if figure.placement.figure != "maps" or not figure.showing.opening.drills:
                    raise InputError("Practice needs the maps figure of a lesson that has questions.")
                if figure.placement.practice:
                    raise InputError("This figure has its practice already.")
                figure.placement = replace(figure.placement, practice=True)
                return Practice()
            case "shiftlens":
                raise InputError("A figure cannot stand inside a list or a quotation. Move it to the left margin.")
            case str(kind) if meant := get_close_matches(kind, ["shiftlens", "question", "practice"], 1, 0.85):
                raise InputError(f"There is no block called “{kind}”. Did you mean {meant[0]}?")
        return el("pre", el("code", node.content), tabindex="0")

    def _link(self, node: SyntaxTreeNode) -> Tree:
        href = str(node.attrs["href"])
        if href.startswith("#") and ("=" in href or href == "#reset"):
            settings = dict(parse_qsl(href[1:], keep_blank_values=True))
            step = self._above().link(Entries(self._line, settings, {}))
            return Cue(step, href, self._children(node))
        if href.startswith("#") and slug(unquote(href[1:])) not in self._headings:
            raise InputError(f"“{unquote(href)[:40]}” is no heading of this page, nor a setting such as #mode=average.")
        if self._lacks_its_hash(href):
            raise InputError(f"A link that changes the figure starts with #. Write #{href.removeprefix('?')[:60]}.")
        if page := re.fullmatch(r"(?:[^:?#]*/)?([^/:?#]+)\.md(?:#(.*))?", href):
            return PageLink(unquote(page[1]), self._children(node), slug(unquote(page[2])) if page[2] else None)
        return el("a", *self._children(node), href=f"#{slug(unquote(href[1:]))}" if href.startswith("#") else href)

    def _lacks_its_hash(self, href: str) -> bool:
        """After a ?, a name that is no setting of the figure's, such as `seed`, makes an ordinary link."""
        if not (found := re.match(r"(\?)?(\w+)=", href)):
            return False
        return not found[1] or (self.figure is not None and found[2] in self.figure.facts())
