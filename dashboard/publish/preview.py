"""What a saved page shows until its scripts have run, or if they never do: its text, and a picture of one figure."""

from base64 import b64encode
from typing import NamedTuple

from markupsafe import Markup

from core.base import InputError
from dashboard.frame.markup import Cue, Element, PageLink, Tree
from dashboard.frame.page import Placement
from dashboard.lessons.lesson import Lesson


class Poster(NamedTuple):
    """Each is an address that holds the picture itself."""

    light: str
    dark: str


def poster_of(state: Lesson, placement: Placement) -> Poster | None:
    """None if the figure has nothing to draw."""
    from dashboard.stills.files import thumbnail  # Matplotlib is slow to import, and most servers never need it
    from dashboard.stills.sheet import Subject

    try:
        subjects = [Subject(state, placement.figure, placement.panes, placement.cell, each) for each in Poster._fields]
        return Poster(*(f"data:image/webp;base64,{b64encode(thumbnail(each)).decode()}" for each in subjects))
    except InputError:
        return None


def html_of(*trees: Tree) -> Markup:
    """Without questions, which need scripts, and illustrations, which the file would then hold twice.

    >>> print(html_of(Element("p", {"title": '"'}, ("<b>", Cue(0, "#a=1", ["go"])))))
    <p title="&#34;">&lt;b&gt;<strong>go</strong></p>
    """
    return Markup().join(map(_html, trees))


def _html(tree: Tree) -> str:
    match tree:
        case str():
            return tree
        case Element("img", attributes):
            return attributes["alt"]
        case Element("br" | "hr" as tag):
            return Markup("<{}>").format(tag)
        case Element(tag, attributes, children):
            written = Markup().join(Markup(' {}="{}"').format(*each) for each in attributes.items())
            return Markup("<{0}{1}>{2}</{0}>").format(tag, written, html_of(*children))
        case Cue():
            return Markup("<strong>{}</strong>").format(html_of(*tree.children))
        case PageLink():
            return html_of(*tree.children)
    return ""
