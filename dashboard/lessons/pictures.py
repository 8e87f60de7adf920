"""What the lessons that look at a grey picture share."""

from dataclasses import replace
from functools import partial

from core.axes import Window
from core.base import InputError, Pair
from core.geometry import Stage, lay_out
from core.layers import Layer, MaxPool, Pad
from core.network import Network
from core.shift import Comparison, Motion
from dashboard.frame.markup import Animation, Control, Editor, FileKind, Lookup, Settings, Tree, el, panes, strong
from dashboard.frame.scene import Map, Option, Ring, Scale, Setting, Twin
from dashboard.lessons.lesson import Lesson
from dashboard.report.words import extent, number
from dashboard.state import OWN, ImageState
from dashboard.state.image import SIDES, Source
from data.readers.pictures import Picture
from data.samples.kernels import KERNELS

NEAR = [str(pixels) for pixels in range(-3, 4)]
"""The shifts that a default snapshot holds."""

IMAGE_CONTROL = Control("image", "menu")
SLIDE = Animation("unit", "Slide the window")
DRIFT = Animation("right", "Drift the picture", [str(pixels) for pixels in range(9)])
OWN_KERNEL = Editor("kernel", "Your own kernel", rows=3)
SHIFT_PANES = panes("shifted", "shifted-output", "original", "original-output")
PIXEL_SUMMARY = el(
    "span", "A pixel is its own field: ", strong("r = 1"), ", 1 pixel. It reaches ", strong(Lookup("readers")), "."
)


class PictureLesson(Lesson, ImageState):
    def picture(self) -> Picture:
        return self.recall(Source.within, self.source, self.size)

    def settings_for(self, kind: FileKind, brought: Picture) -> Settings:
        """A table gets the room to keep its own numbers, as far as the page allows."""
        needed = max(self.size, *brought.size) if brought.is_table else self.size
        return {"image": OWN, "size": str(next((side for side in SIDES if side >= needed), SIDES[-1]))}


def grey(picture: Picture) -> Scale:
    return Scale("grey", picture.black, picture.white)


def lay_over(size: Pair, *layers: Layer) -> tuple[Network, list[Stage]]:
    network = Network.chain(*layers)
    try:
        return network, lay_out(network, size)
    except InputError:
        raise InputError(f"That window is larger than the {extent(size)} picture.") from None


def ring_around(stages: list[Stage], node: int) -> Ring | None:
    """The padding of the first layer that pads this map."""
    for stage in stages[node + 1 :]:
        layer, (rows, cols) = stage.node.layer, stage.node.layer.axes
        if node in stage.node.inputs and isinstance(rows, Window) and isinstance(cols, Window):
            (top, bottom), (left, right) = rows.padding(stages[node].size[0]), cols.padding(stages[node].size[1])
            if max(top, left, bottom, right) > 0:
                constant = "−∞" if isinstance(layer, MaxPool) else number(layer.value if isinstance(layer, Pad) else 0)
                sides = [max(cells, 0) for cells in (top, left, bottom, right)]
                return Ring(sides[0], sides[1], sides[2], sides[3], constant if cols.border == "zeros" else "")
    return None


def twins(motion: Motion, original: str, shifted: str) -> tuple[Twin | None, Twin | None]:
    """For the shifted map and then the original one: where each cell's twin is in the other."""
    if motion.twins is None:
        return None, None
    return Twin(original, motion.twins), Twin(shifted, motion.reversed().twins)


def picture_pair(
    pixels: Comparison, scale: Scale, ring: Ring | None, summary: Tree = None, short: str | None = None
) -> dict[str, Map]:
    to_original, to_shifted = twins(pixels, "original", "shifted")
    picture = partial(Map, scale=scale, ring=ring, summary=summary)
    return {
        "shifted": picture("Shifted image", pixels.shifted, side="shifted", twin=to_original),
        "original": picture("Original image", pixels.original, twin=to_shifted, short=short),
    }


def kernel_setting(setting: Setting, kernel: str) -> Setting:
    """The named kernels on a menu, and the present one as a table to edit."""
    options = [Option(name, each.title) for name, each in KERNELS.items()]
    if kernel in KERNELS:
        return replace(setting, options=options, text=KERNELS[kernel].table)
    return replace(setting, options=[*options, Option(kernel, "Your kernel")], own="Your kernel")
