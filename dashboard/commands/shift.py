from argparse import Namespace
from math import prod

from core.base import InputError
from core.geometry import MAX_SIDE, lay_out, table_sizes
from core.layers import Conv
from core.shift import compare
from dashboard.commands.terminal import (
    MAX_TEXT_BYTES,
    find_layer,
    is_file,
    print_table,
    read_design,
    read_file,
)
from dashboard.frame import dumps
from dashboard.report import SHIFT_HEADS, shift_cells
from dashboard.words import direction, extent
from data.readers.networks import Design
from data.readers.pictures import Picture, drawing, read_picture
from data.readers.tables import decode
from data.samples.drawings import DRAWINGS
from data.samples.kernels import KERNELS, read_kernel

MAX_LAYER_TAPS, MAX_TAPS = 2**28, 2**32


def run(arguments: Namespace) -> None:
    design = read_design(arguments.network)
    if design.listing is None:
        raise InputError("An ONNX model gives geometry, not values: use `shiftlens field`.")
    picture = _picture(arguments.image, arguments.size, design)
    network, _ = design.build(picture.size)
    stages = lay_out(network, picture.size)
    taps = list(map(prod, table_sizes(stages)))
    if max(taps) > MAX_LAYER_TAPS or sum(taps) > MAX_TAPS:
        raise InputError(f"At {extent(picture.size)} this network is too large to run. Give a smaller --size.")
    if (name := arguments.kernel) is not None:
        text = decode(read_file(name, MAX_TEXT_BYTES)) if name not in KERNELS and is_file(name) else name
        weights = read_kernel(text, MAX_SIDE).weights
        network = network.with_kernel(weights)
        if not any(isinstance(node.layer, Conv) and node.layer.weights is weights for node in network.nodes):
            raise InputError(f"The kernel is {extent(weights.shape)}, and the network has no convolution of that size.")
    by = arguments.down or 0, int(arguments.down is None) if arguments.right is None else arguments.right
    if max(map(abs, by)) > MAX_SIDE:
        raise InputError(f"A shift may be at most {MAX_SIDE} px.")

    index, rows, layers = find_layer(network, arguments.layer), [], []
    for i, each in enumerate(compare(network, stages, picture.values[None], by, arguments.fill)):
        name = each.stage.node.name
        rows.append([name, extent(each.stage.size), *shift_cells(each)])
        layers.append(
            {"name": name, "output": each.stage.size, "change": each.change, "error": each.error, "cause": each.cause}
        )
        if i == index:
            last = each
    total, changed, moved = (
        last.changed.size,
        int(last.changed.sum()),
        None if last.moved is None else int(last.moved.sum()),
    )
    if arguments.json:
        maps = {"original": last.original[0], "shifted": last.shifted[0]}
        print(
            dumps(
                {
                    **maps,
                    "outputs": total,
                    "changed": changed,
                    "moved": moved,
                    "change": last.change,
                    "layers": layers[1:],
                }
            )
        )
        return
    print_table([["Layer", "Map", *SHIFT_HEADS], *rows])
    along = (
        "The shift is no multiple of its jump."
        if moved is None
        else f"{moved} of {total} are the old ones moved along."
    )
    print(f"\nMoved {direction(by)}, {changed} of {total} outputs of {last.stage.node.name} change in place. {along}")
    print("Values are on one channel, with no bias, and binomial weights wherever --kernel gives none.")


def _picture(name: str, given_size: str | None, design: Design) -> Picture:
    size = design.input_size(given_size, 32)
    if not 1 <= min(size) <= max(size) <= MAX_SIDE:
        raise InputError(f"--size must be from 1 to {MAX_SIDE} px a side.")
    if name in DRAWINGS:
        return drawing(name, size)
    if not is_file(name):
        raise InputError(f"--image “{name}” is no file, and none of {', '.join(DRAWINGS)}.")
    from data.readers.photos import MAX_BYTES

    picture = read_picture(name, read_file(name, MAX_BYTES), max(size))
    if not picture.is_table and design.line_shaped:
        return picture.resized((1, picture.size[1]))
    return picture
