from argparse import Namespace
from collections import Counter

from tqdm import tqdm

from core.base import InputError, Pair
from dashboard.cli.arguments import cores, read_file
from dashboard.cli.output import print_json, print_table
from data.readers.limits import MAX_PICTURE_BYTES
from data.trained import resnet
from data.trained.sweep import (
    CREDITS,
    CROP,
    CROPS,
    PAIRS,
    SHIFTS,
    Sweep,
    bundled_photo,
    centre_of,
    class_names,
    least_short_side,
    usual_short_side,
)

MAX_SHORT_SIDE = 2048


def short_side_for(crop: Pair, given: int | None) -> int:
    least, most = least_short_side(crop), max(MAX_SHORT_SIDE, usual_short_side(crop))
    if given is not None and not least <= given <= most:
        raise InputError(f"--short-side must be from {least}, which the crops need, to {most}.")
    return given or usual_short_side(crop)


def run(arguments: Namespace) -> None:
    short_side = short_side_for((CROP, CROP), arguments.short_side)
    if arguments.photo in CREDITS:
        pixels = bundled_photo(arguments.photo).pixels
    else:
        pixels = centre_of(read_file(arguments.photo, MAX_PICTURE_BYTES), (CROP, CROP), short_side)
    network, sweep = resnet.load(workers=cores()), Sweep()
    crops = sweep.run(network.model, network.head, network.model.scaled(pixels))
    for _ in tqdm(crops, "Crops", len(CROPS), leave=False, disable=None):
        pass
    results, names = sweep.results(), class_names()
    top = results.top()
    wins = Counter(top.ravel().tolist()).most_common()
    if arguments.json:
        labels = {str(i): names[i] for i, _ in wins}
        print_json({"top": top, "labels": labels, "flips": results.flips(), "pairs": PAIRS})
        return
    print_table(
        [["down \\ right", *map(str, range(SHIFTS))], *([str(down), *map(str, row)] for down, row in enumerate(top))]
    )
    print_table([["Class", "Name", "Crops"], *([str(i), names[i], str(crops)] for i, crops in wins)])
    print(f"{results.flips()} of {PAIRS} one-pixel steps between crops change the answer.")
