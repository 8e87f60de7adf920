"""TeX as MathML, which browsers set by themselves."""

import re
from html import unescape
from xml.etree.ElementTree import Element as Node

from latex2mathml.converter import convert_to_element

from core.base import InputError
from dashboard.frame.markup import Element

MAX_CHARACTERS = 5000
_ATTRIBUTES = re.compile(
    r"display(style)?|math\w+|(row|column)\w+|[lr]space|line(thickness|break)|scriptlevel|stretchy|fence|separator"
    r"|form|accent\w*|m(in|ax)size|movablelimits|largeop|width|height|depth|notation|voffset"
)
"""Those that only set type. TeX can also give links and styles, which could ask for outside files."""
_ARGUMENTS = {"mfrac": 2, "mroot": 2, "msub": 2, "msup": 2, "msubsup": 3}


def mathml(tex: str, displayed: bool) -> Element:
    """
    >>> mathml("r^2", False).children[0].children[0].tag
    'msup'
    """
    tex = tex.strip()
    if len(tex) > MAX_CHARACTERS:
        raise InputError(f"A formula may have {MAX_CHARACTERS:,} characters.")
    bare = re.sub(r"\\.", "", tex)
    if bare.count("{") != bare.count("}"):
        raise InputError(f"The braces do not pair up in the formula “{tex[:40]}”.")
    try:
        root = convert_to_element(tex.replace("{aligned}", "{align*}"), display="block" if displayed else "inline")
    except Exception:  # the library's errors share no base, and have no message
        raise InputError(f"The formula “{tex[:40]}” is incomplete or malformed.") from None
    return _tree(root, tex)


def _tree(node: Node, tex: str) -> Element:
    text = unescape(node.text or "")
    if node.tag == "mi" and re.fullmatch(r"\\[a-zA-Z]+", text):
        raise InputError(f"The command {text} is not known, in the formula “{tex[:40]}”.")
    if len(node) < _ARGUMENTS.get(node.tag, 0):
        raise InputError(f"Something is missing from the formula “{tex[:40]}”.")
    attributes = {name: value for name, value in node.attrib.items() if _ATTRIBUTES.fullmatch(name)}
    return Element(node.tag, attributes, tuple(_tree(child, tex) for child in node) or (text,))
