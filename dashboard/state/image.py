from dataclasses import dataclass
from typing import Any

import param

from core.base import Pair
from dashboard.state.base import OWN, State
from data.readers.painting import Stroke, painted
from data.readers.pictures import Picture, drawing

SIDES = (8, 16, 32, 64, 128)


@dataclass(frozen=True)
class Source:
    """A picture before it has a size: an upload or a drawing's name, and any paint on it."""

    under: Picture | str
    strokes: tuple[Stroke, ...] = ()

    def within(self, side: int) -> Picture:
        """Whole, with no side longer than this."""
        return self.at((side, side) if isinstance(self.under, str) else self.under.size_within(side))

    def at(self, size: Pair) -> Picture:
        """Its centre, at exactly this size."""
        if isinstance(self.under, str):
            return painted(drawing(self.under, size), self.strokes, (1, 1))
        return painted(self.under.resized(size), self.strokes, self.under.size)


class _DrawingOrFile(param.Selector):  # type: ignore[misc]
    def _validate(self, value: object) -> None:
        if "." not in str(value):
            super()._validate(value)


class ImageState(State):
    image = _DrawingOrFile(
        objects={"Duck": "duck", "Texture": "texture", "Row": "row", "Stripes": "stripes", "Your picture": OWN},
        label="Picture",
        doc="What the layer looks at.",
    )
    size = param.Selector(default=32, objects=list(SIDES), label="Size", doc="The picture's longer side, in pixels.")
    own_picture = param.ClassSelector(class_=(Picture, str), precedence=-1, doc="What lies under the visitor's paint.")
    strokes = param.Parameter((), precedence=-1, doc="The visitor's paint.")
    shelf = param.Dict({}, instantiate=False, precedence=-1, doc="The pictures of a teacher's page, by file name.")

    @property
    def source(self) -> Source:
        return (
            Source(self.own_picture, self.strokes)
            if self.image == OWN
            else Source(self.shelf.get(self.image, self.image))
        )

    def value_of(self, name: str, text: str) -> object:
        return text if name == "image" and text in self.shelf else super().value_of(name, text)

    def choices(self, name: str) -> dict[Any, str]:
        choices = super().choices(name)
        if name != "image":
            return choices
        if not self.own_picture:
            del choices[OWN]
        return choices | {file: picture.name for file, picture in self.shelf.items()}
