"""The words that go with each link of a paragraph, to be shown beside the figure."""

import re
from collections.abc import Iterator, Sequence

from dashboard.frame.markup import Cue, Element, Tree, el, walk

_AFTER_A_SENTENCE = re.compile(r"(?<=[.!?؟।])(?<!\b[a-z]\.[a-z]\.)(?=\s)|(?<=[。！？])")  # noqa: RUF001


def _passages(paragraph: Sequence[Tree]) -> list[list[Tree]]:
    """The sentences before any link, and then each sentence that has one, with those that follow up to the next."""
    sentences: list[list[Tree]] = [[]]
    for tree in paragraph:
        first, *others = _AFTER_A_SENTENCE.split(tree) if isinstance(tree, str) else [tree]
        sentences[-1].append(first)
        sentences += [[each] for each in others]
    passages: list[list[Tree]] = [[]]
    for sentence in sentences:
        if _steps_in(sentence):
            passages.append([])
        passages[-1] += sentence
    return passages


def spoken(paragraph: Sequence[Tree]) -> Iterator[tuple[int, Tree]]:
    """The words for each link's step. The first also gets the paragraph's lead, which says what it is about."""
    lead, *passages = _passages(paragraph)
    for passage in passages:
        for step in _steps_in(passage):
            yield step, _unlinked(lead + passage, step)
        lead = []


def lead_of(trees: Sequence[Tree]) -> Tree:
    """The first paragraph, as far as its words are true before any link is taken."""
    paragraphs = (tree.children for tree in trees if isinstance(tree, Element) and tree.tag == "p")
    lead = _passages(next(paragraphs, ()))[0]
    return el("span", *lead) if lead else None


def _steps_in(trees: Sequence[Tree]) -> list[int]:
    return [tree.step for tree in walk(*trees) if isinstance(tree, Cue)]


def _unlinked(trees: Sequence[Tree], marked: int) -> Element:
    """With the words of one step's link marked, and the other links as plain words."""

    def without_links(tree: Tree) -> Tree:
        if isinstance(tree, Cue):
            return el("mark" if tree.step == marked else "span", *tree.children)
        return tree._replace(children=tuple(map(without_links, tree.children))) if isinstance(tree, Element) else tree

    return el("span", *map(without_links, trees))
