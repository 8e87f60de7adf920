"""State and frame parts that several lessons share."""

from dataclasses import replace
from typing import Any

import param

from core.base import InputError, Pair
from core.geometry import Stage, lay_out
from core.layers import Layer
from core.network import Network
from core.shift import Comparison, Motion
from dashboard.frame import Frame, Scale, map_parts, twin
from dashboard.lesson import OWN, Lesson, remembered
from dashboard.markup import control, el, pane, slot, strong
from dashboard.words import extent
from data.readers.limits import MAX_PICTURE_BYTES
from data.readers.pictures import Picture, drawing, read_picture
from data.samples.kernels import KERNELS, read_kernel

SIDES = (8, 16, 32, 64, 128)
MAX_KERNEL_CHARACTERS = 5000
KEPT_SIDE = 256
"""An upload is reduced to this at once, and to the lesson's size as needed."""
NEAR = [str(pixels) for pixels in range(-3, 4)]
"""The shifts that a default snapshot holds."""

IMAGE_CONTROL = control("image", "menu")
SHIFT_CONTROL = el("shift")
OWN_KERNEL = control("kernel", "editor", label="Your own kernel", text="kernel-table", rows=3)
OWN_PICTURE = el("own-picture")
SHIFT_PANES = el("div.panes", *map(pane, ("shifted", "shifted-output", "original", "original-output")))
PIXEL_SUMMARY = el(
    "span", "A pixel is its own field: ", strong("r = 1"), ", 1 pixel. It reaches ", el("strong", slot("readers")), "."
)


class PictureLesson(Lesson):
    image = param.Selector(
        objects={"Duck": "duck", "Texture": "texture", "Row": "row", "Your picture": OWN},
        label="Picture",
        doc="What the layer looks at.",
    )
    size = param.Selector(default=32, objects=list(SIDES), label="Size", doc="The picture's longer side, in pixels.")
    own = param.ClassSelector(class_=Picture, precedence=-1, doc="The visitor's own picture, shown if `image` is own.")
    upload_limits = {"picture": MAX_PICTURE_BYTES}

    @remembered("image", "size", "own")
    def picture(self) -> Picture:
        picture: Picture = self.own.within(self.size) if self.image == OWN else drawing(self.image, (self.size,) * 2)
        return picture

    def grey(self) -> Scale:
        return "grey", self.picture().black, self.picture().white

    def read_upload(self, kind: str, name: str, content: bytes) -> dict[str, object]:
        picture = read_picture(name, content, KEPT_SIDE).within(KEPT_SIDE)
        return {"own": picture, "image": OWN, **(self.room_for(picture) if picture.is_table else {})}

    def room_for(self, table: Picture) -> dict[str, object]:
        """The settings under which a table keeps its own numbers, as far as the page allows."""
        return {"size": next((side for side in SIDES if side >= max(self.size, *table.size)), SIDES[-1])}

    def paint(self, cells: list[Pair], shade: float) -> None:
        """Give these pixels a shade from 0 for black to 1 for white. The picture becomes the visitor's own."""
        picture = self.picture()
        values = picture.values.copy()
        for row, col in cells:
            if 0 <= row < picture.size[0] and 0 <= col < picture.size[1]:
                values[row, col] = picture.black + min(max(shade, 0), 1) * (picture.white - picture.black)
        self.param.update(own=replace(picture, values=values), image=OWN)

    def draft(self) -> Frame:
        """With the visitor's picture as a table, which their tab keeps so that a reload loses nothing."""
        return super().draft() | {"own": self.own.values if self.image == OWN else None}

    def lay_over_picture(self, *layers: Layer) -> tuple[Network, list[Stage]]:
        network, size = Network.chain(*layers), self.picture().size
        try:
            return network, lay_out(network, size)
        except InputError:
            raise InputError(f"That window is larger than the {extent(size)} picture.") from None


class ShiftLesson(PictureLesson):
    right = param.Integer(1, bounds=(-16, 16), label="Right", doc="Pixels to move right; negative is left.")
    down = param.Integer(0, bounds=(-16, 16), label="Down", doc="Pixels to move down; negative is up.")
    fill = param.Selector(
        objects={"Edge": "edge", "Zero": "zero", "Wrap": "wrap"},
        label="Fill the gap",
        doc="What enters where the picture has left: its repeated edge, zeros, or its other side.",
    )

    @property
    def by(self) -> Pair:
        return self.down, self.right

    def picture_pair(self, pixels: Comparison, **details: object) -> Frame:
        """The `shifted` and `original` panes."""
        to_original, to_shifted = twin_tables(pixels, "original", "shifted")
        return {
            **map_parts(
                "shifted", "Shifted image", pixels.shifted, self.grey(), side="shifted", twin=to_original, **details
            ),
            **map_parts("original", "Original image", pixels.original, self.grey(), twin=to_shifted, **details),
        }


class KernelLesson(ShiftLesson):
    kernel = param.String("edge", label="Kernel", doc="The weights that every window is multiplied by.")

    def choices(self, name: str) -> dict[Any, str]:
        if name == "kernel":
            return {text: read_kernel(text).title for text in (*KERNELS, self.kernel)}
        return super().choices(name)

    def parse(self, name: str, text: str) -> object:
        if name == "kernel":
            if len(text) > MAX_KERNEL_CHARACTERS:
                raise InputError(f"A kernel may have {MAX_KERNEL_CHARACTERS:,} characters.")
            read_kernel(text)
        return super().parse(name, text)

    def draft(self) -> Frame:
        return super().draft() | {"kernel-table": self.kernel_table()}

    def kernel_table(self) -> str:
        return str(KERNELS[self.kernel].table if self.kernel in KERNELS else self.kernel)


def twin_tables(motion: Motion, original: str, shifted: str) -> tuple[object, object]:
    """For the shifted map and then the original one: where each cell's twin is in the other."""
    if motion.twins is None:
        return None, None
    return twin(original, motion.twins), twin(shifted, motion.reversed().twins)
