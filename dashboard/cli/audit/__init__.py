"""Measuring one model or two on some photos."""

import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tqdm import tqdm

from core.base import InputError
from dashboard.cli.arguments import cores, read_file
from dashboard.cli.audit import options
from dashboard.cli.audit.results import as_json, print_text
from dashboard.cli.classify import short_side_for
from dashboard.cli.output import print_json, printable
from dashboard.cli.writing import write_page
from dashboard.report import audits as words
from data.readers.labels import read_labels
from data.readers.limits import MAX_PICTURE_BYTES, MAX_TEXT_BYTES
from data.readers.networks import read_size
from data.readers.tables import decode
from data.trained.audit import Audit
from data.trained.model import Model, read_with_weights
from data.trained.scaling import Scaling
from data.trained.sweep import CROPS, centre_of


def run(arguments: Namespace) -> None:
    paths = [Path(each) for each in arguments.files if each.lower().endswith(".onnx")]
    photos = options.photos([each for each in arguments.files if not each.lower().endswith(".onnx")])
    if not (1 <= len(paths) <= 2 and photos):
        raise InputError("Name one .onnx model, or two to compare, and then some photos or a folder that holds some.")
    scalings, least = options.scalings(arguments, len(paths)), options.least_consistency(arguments.at_least)
    report = options.report_path(arguments.output)
    names = read_labels(decode(read_file(arguments.labels, MAX_TEXT_BYTES))) if arguments.labels else ()
    titles = [path.name if len({each.name for each in paths}) == len(paths) else str(path) for path in paths]
    audits = [_opened(*each, arguments, names) for each in zip(titles, paths, scalings, strict=True)]
    sides = [short_side_for(audit.model.size, arguments.short_side) for audit in audits]
    skipped = _measure(audits, sides, photos, with_influence=bool(report))

    if arguments.json:
        found = [as_json(audit, side, names) | {"skipped": skipped} for audit, side in zip(audits, sides, strict=True)]
        print_json(found[0] if len(found) == 1 else {"models": found})
    else:
        print_text(audits, sides, names)
    if report:
        from dashboard.publish.audits import report_page

        write_page(report, report_page(audits, sides, names, skipped))
        print(printable(f"Wrote {report}."), file=sys.stderr if arguments.json else sys.stdout)
    if least is not None:
        _require_consistency(audits, least)


def _require_consistency(audits: list[Audit], least: float) -> None:
    for audit in audits:
        if audit.consistency is None or audit.consistency < least:
            reached = "unknown" if audit.consistency is None else f"{audit.consistency:.6g}"
            raise InputError(f"The consistency of {audit.name} is {reached}, and --at-least asks for {least:g}.")


@contextmanager
def _about(name: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{name}: {error}") from None


def _opened(title: str, path: Path, scaling: Scaling, arguments: Namespace, names: words.Names) -> Audit:
    sides = read_size(arguments.size) if arguments.size else None
    size = (sides[0], sides[-1]) if sides else None
    with _about(title):
        audit = Audit(title, Model(read_with_weights(path), scaling, size, cores()))
        if names and audit.head and audit.head.classes not in (None, len(names)):
            raise InputError(f"It has {audit.head.classes:,} classes, and {arguments.labels} names {len(names):,}.")
        if not (audit.head or audit.model.measurable):
            raise InputError(f"It gives no class scores, and none of its layers can be followed. {audit.stopped or ''}")
    return audit


def _measure(audits: list[Audit], sides: list[int], photos: dict[str, Path], with_influence: bool) -> dict[str, str]:
    """Returns what is wrong with each photo that was skipped."""
    skipped = {}
    shown = {"leave": False, "delay": 2, "mininterval": 0.2 if sys.stderr.isatty() else 10}
    with tqdm(desc="Crops", total=len(photos) * len(audits) * len(CROPS), unit=" crops", **shown) as bar:
        for done, (name, path) in enumerate(photos.items(), 1):
            try:
                content = read_file(str(path), MAX_PICTURE_BYTES)
                pixels = [centre_of(content, audit.model.size, side) for audit, side in zip(audits, sides, strict=True)]
            except (InputError, OSError) as error:
                skipped[name], pixels = getattr(error, "strerror", None) or str(error), []
                bar.write(printable(f"Skipped {name}: {skipped[name]}"), file=sys.stderr)
            for audit, each in zip(audits, pixels, strict=False):
                with _about(audit.name):
                    for _ in audit.add(name, each):
                        bar.update()
            bar.update(done * len(audits) * len(CROPS) - bar.n)
    if len(skipped) == len(photos):
        raise InputError("None of the photos can be read.")
    for audit in audits:
        for _ in tqdm(audit.measure_fields(with_influence), "Effective fields", unit=" runs", **shown):
            pass
    return skipped
