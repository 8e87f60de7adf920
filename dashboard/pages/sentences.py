"""The words that go with each link of a paragraph, to be shown beside the figure."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from dashboard.frame.markup import Cue, Element, Tree, el, walk

_AFTER_A_SENTENCE = re.compile(r"(?<=[.!?؟।])(?<!\b[a-z]\.[a-z]\.)(?=\s)|(?<=[。！？])")  # noqa: RUF001


def spoken(paragraph: Sequence[Tree]) -> Iterator[tuple[int, Tree]]:
    """For each link's step: its sentence, and those that follow up to the next link, which usually give its result.

    The first link also gets the sentence before it, which usually says what it is about.
    """
    sentences: list[list[Tree]] = [[]]
    for tree in paragraph:
        first, *others = _AFTER_A_SENTENCE.split(tree) if isinstance(tree, str) else [tree]
        sentences[-1].append(first)
        sentences += [[each] for each in others]
    passages: list[list[Tree]] = []
    for earlier, sentence in pairwise([[], *sentences]):
        if _steps_in(sentence):
            passages.append(sentence if passages else earlier + sentence)
        elif passages:
            passages[-1] += sentence
    for passage in passages:
        for step in _steps_in(passage):
            yield step, unlinked(passage, step)


def _steps_in(trees: Sequence[Tree]) -> list[int]:
    return [tree.step for tree in walk(*trees) if isinstance(tree, Cue)]


def unlinked(trees: Sequence[Tree], marked: int | None = None) -> Element:
    """With the words of one step's link marked, and the other links as plain words."""

    def without_links(tree: Tree) -> Tree:
        if isinstance(tree, Cue):
            return el("mark" if tree.step == marked else "span", *tree.children)
        return tree._replace(children=tuple(map(without_links, tree.children))) if isinstance(tree, Element) else tree

    return el("span", *map(without_links, trees))
