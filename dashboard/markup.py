"""Page content as plain data. The browser builds elements from it, so text can never turn into markup."""

from typing import Any

Tree = Any
"""Text, or [tag, attributes, *children]. A tag may carry classes: `p.note`."""


def el(tag: str, *children: Tree, **attributes: object) -> Tree:
    """
    >>> el("p.note", "Hello", aria_live="polite")
    ['p.note', {'aria-live': 'polite'}, 'Hello']
    """
    return [tag, {name.replace("_", "-"): value for name, value in attributes.items()}, *children]


def plain(tree: Tree) -> str:
    return "".join(map(plain, tree[2:])) if isinstance(tree, list) else str(tree or "")


def strong(text: str) -> Tree:
    return el("strong", text)


def table(caption: str, head: list[Tree], rows: list[Tree], style: str = "") -> Tree:
    header = el("thead", el("tr", *(el("th", cell, scope="col") for cell in head)))
    return el(f"table{style}", el("caption.unseen", caption), header, el("tbody", *rows))


def bar(name: str, value: str, start: float, end: float, best: bool = False, **attributes: object) -> Tree:
    """A labelled bar between two shares of its track."""
    fill = el("i", style=f"left:{min(start, end):.1%};width:{abs(end - start):.1%}")
    cells = el("span", name), el("span.track", fill), el("span.figures", value)
    return el("div.bar.best" if best else "div.bar", *cells, **attributes)


def legend(**meanings: str) -> Tree:
    return el("p.legend", *(el("span", el(f"i.key-{kind}"), text) for kind, text in meanings.items()))


# The browser fills in the tags below.


def pane(name: str) -> Tree:
    """The frame's map of this name, as a HoloViews image."""
    return el("pane", name=name)


def part(name: str) -> Tree:
    """The frame's tree of this name."""
    return el("part", name=name)


def card(name: str) -> Tree:
    """The tree of this name that the pointed-at cell carries."""
    return el("card", name=name)


def control(name: str, look: str = "segments", **options: object) -> Tree:
    """A setting as `segments`, a `menu`, an `inline` menu in code, or an `editor`."""
    return el("control", name=name, look=look, **options)


def choose(settings: dict[str, object], *children: Tree) -> Tree:
    """A button that applies some settings."""
    return el("choose", *children, settings={name: str(value) for name, value in settings.items()})


def slot(name: str, opening: str = "") -> Tree:
    """Something looked up for the traced cell: `pixels`, `readers`, `twin`, `product`, or a map's value there."""
    return el("slot", opening, name=name)


def more(*controls: Tree) -> Tree:
    """Rare controls, folded away."""
    return el("more", *controls)


def readout(kind: str) -> Tree:
    """The figure's `summary` or `unit` readout."""
    return el("readout", kind=kind)
