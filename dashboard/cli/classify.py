from argparse import Namespace
from collections import Counter

from tqdm import tqdm

from core.base import InputError
from dashboard.cli.arguments import read_file
from dashboard.cli.output import print_json, print_table
from data.readers.limits import MAX_PICTURE_BYTES
from data.trained import resnet
from data.trained.sweep import CREDITS, PAIRS, SHIFTS, SIDE, Photo, Sweep, bundled_photo, class_names

MAX_SHORT_SIDE = 2048


def run(arguments: Namespace) -> None:
    if not SIDE <= arguments.short_side <= MAX_SHORT_SIDE:
        raise InputError(f"--short-side must be from {SIDE}, which the crops need, to {MAX_SHORT_SIDE}.")
    if arguments.photo in CREDITS:
        sweep = Sweep(bundled_photo(arguments.photo))
    else:
        sweep = Sweep(Photo.read(read_file(arguments.photo, MAX_PICTURE_BYTES), arguments.short_side))
    for _ in tqdm(sweep.run(resnet.load(), probes=False), "Crops", SHIFTS**2, leave=False, disable=None):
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
