"""Every colour, each with one meaning."""

from typing import NamedTuple

import numpy as np

COLOURS = {  # on a light page, on a dark one
    "page": ("#fcfbf8", "#14171c"),
    "card": ("#f3f1ea", "#1e232b"),
    "raised": ("#ffffff", "#2a303a"),
    "ink": ("#1c2128", "#e8eaee"),
    "quiet": ("#565d68", "#a6aebb"),
    "rule": ("#d9d6cc", "#3a424e"),
    "unit": ("#1a6dff", "#4d94ff"),  # the traced unit, and the units that a traced cell reaches
    "unit-ink": ("#0b54cf", "#8ab8ff"),
    "field": ("#ffb01f", "#ffb01f"),  # what the traced unit reads
    "field-wash": ("#ffeec7", "#4a3a16"),
    "changed": ("#e11d2e", "#e11d2e"),
    "changed-ink": ("#b3121f", "#ff9aa2"),
    "halo": ("#ffffff", "#ffffff"),
    "shadow": ("#10141a", "#10141a"),
}


def _ramp(*stops: str) -> list[str]:
    """255 shades: an odd count, so that zero has the middle one."""
    channels = np.array([list(bytes.fromhex(stop[1:])) for stop in stops]).T
    shades = [np.interp(np.linspace(0, len(stops) - 1, 255), range(len(stops)), channel) for channel in channels]
    return ["#" + shade.tobytes().hex() for shade in np.stack(shades, axis=1).round().astype(np.uint8)]


SCALES = {
    "grey": _ramp("#000000", "#ffffff"),
    "signed": _ramp("#065a4c", "#6cc2ab", "#f6f5f1", "#dc97cd", "#77146a"),  # clear of the marks' blue, amber and red
    "amount": _ramp("#f6f5f1", "#dc97cd", "#77146a"),
    "classes": ["#1f7a6d", "#d9c3f0", "#6b3fa0", "#bfe0a8", "#7a5230", "#f2c4d5", "#3d4852", "#d0d4d9"],
    "blank": ["#c9ccd1"],
}

PENS = [("#7d8590", []), ("#c45ab3", [7, 4]), ("#139c84", [2, 4])]
"""A colour and a dash pattern for each curve of a chart. They show on a light page and on a dark one."""


class Mark(NamedTuple):
    colour: str
    width: float = 1
    """In px, as are the dashes."""
    dashes: tuple[int, ...] = ()
    halo: str | None = None


MARKS = {
    "Unit": Mark("unit", 2.5, halo="halo"),
    "Field": Mark("field", 2, halo="#10141a99"),
    "Reach": Mark("unit", 1.5, halo="halo"),
    "Ghost": Mark("field", 1.5, (2, 3)),
    "Span": Mark("shadow", 1.2, (3, 3), "halo"),
    "Winner": Mark("shadow", 1.2, halo="halo"),
    "Struck": Mark("shadow", 1.2, halo="halo"),
    "Box": Mark("shadow", 2, halo="halo"),
    "Changed": Mark("changed", 1.5, halo="#ffffffb0"),
    "Change": Mark("changed"),
    "Padding": Mark("quiet", 1, (3, 3)),
    "Cut": Mark("quiet", 1, (5, 4)),
    "Band": Mark("card"),
    "Lattice": Mark("#80808038", 0.8),
    "Edge": Mark("rule"),
}
"""By the group of a HoloViews element. `browser/styles/maps.css` gives a page's marks the same look."""


def css_variables() -> str:
    variables = "".join(f"--{name}:light-dark({light},{dark});" for name, (light, dark) in COLOURS.items())
    return f":root,.shiftlens{{{variables}}}"
