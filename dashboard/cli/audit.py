import re
import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from math import isfinite
from pathlib import Path

from tqdm import tqdm

from core.base import InputError
from dashboard.cli.arguments import cores, read_file
from dashboard.cli.classify import short_side_for
from dashboard.cli.output import print_json, print_table, printable, say
from dashboard.cli.writing import require_writable, write
from dashboard.report import audits as words
from dashboard.report.words import class_name
from data.readers.labels import read_labels
from data.readers.limits import MAX_PICTURE_BYTES, MAX_TEXT_BYTES
from data.readers.networks import read_size
from data.readers.tables import decode
from data.trained.audit import Audit, Verdict
from data.trained.model import Model, read_with_weights
from data.trained.scaling import SCALINGS, Scaling
from data.trained.sweep import CROPS, PAIRS, centre_of

MOST_LISTED = 30
"""Photos in the printed table. The JSON has them all."""


def run(arguments: Namespace) -> None:
    paths = [Path(each) for each in arguments.files if each.lower().endswith(".onnx")]
    photos = _photos([each for each in arguments.files if not each.lower().endswith(".onnx")])
    if not (1 <= len(paths) <= 2 and photos):
        raise InputError("Name one .onnx model, or two to compare, and then some photos or a folder that holds some.")
    scalings, least, report = _scalings(arguments, len(paths)), _share(arguments.at_least), _report(arguments.output)
    names = read_labels(decode(read_file(arguments.labels, MAX_TEXT_BYTES))) if arguments.labels else ()
    titles = [path.name if len({each.name for each in paths}) == len(paths) else str(path) for path in paths]
    audits = [_opened(*each, arguments, names) for each in zip(titles, paths, scalings, strict=True)]
    sides = [short_side_for(audit.model.size, arguments.short_side) for audit in audits]
    skipped = _measure(audits, sides, photos, with_influence=bool(report))

    if arguments.json:
        found = [_json(audit, side, names) | {"skipped": skipped} for audit, side in zip(audits, sides, strict=True)]
        print_json(found[0] if len(found) == 1 else {"models": found})
    else:
        _print_text(audits, sides, names)
    if report:
        from dashboard.publish.audits import report_page

        write(report, report_page(audits, sides, names, skipped))
        print(printable(f"Wrote {report}."), file=sys.stderr if arguments.json else sys.stdout)
    for audit in audits if least is not None else ():
        if audit.consistency is None or audit.consistency < (least or 0):
            reached = "unknown" if audit.consistency is None else f"{audit.consistency:.6g}"
            raise InputError(f"The consistency of {audit.name} is {reached}, and --at-least asks for {least:g}.")


@contextmanager
def _about(name: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{name}: {error}") from None


def _photos(arguments: list[str]) -> dict[str, Path]:
    """By name. A folder stands for all that it holds, at any depth, but for hidden files."""
    found: dict[str, Path] = {}
    for given in map(Path, arguments):
        if given.is_dir():
            inside = (path for path in sorted(given.rglob("*")) if path.is_file())
            paths = [path for path in inside if not any(part.startswith(".") for part in path.relative_to(given).parts)]
        elif given.is_file():
            paths = [given]
        else:
            raise InputError(f"There is no photo or folder {given}.")
        for path in paths:
            name = path.relative_to(given).as_posix() if given.is_dir() else path.name
            if not (name in found and found[name].samefile(path)):
                found[str(path) if name in found else name] = path
    return found


def _scalings(arguments: Namespace, models: int) -> list[Scaling]:
    if bool(arguments.input) == bool(arguments.mean or arguments.deviation) or bool(arguments.mean) != bool(
        arguments.deviation
    ):
        raise InputError(
            f"Say how the model wants its pixels, since its file does not: --input {'|'.join(SCALINGS)}, "
            "or else both --mean and --deviation."
        )
    if len(arguments.input) > models:
        raise InputError("Give --input once, or once for each model.")
    found = [SCALINGS[name] for name in arguments.input]
    if not found:
        found = [Scaling("own", _numbers("--mean", arguments.mean), _numbers("--deviation", arguments.deviation))]
        if min(found[0].deviation) <= 0:
            raise InputError("--deviation must be above 0.")
    return [replace(each, bgr=arguments.bgr) for each in (found * 2)[:models]]


def _numbers(option: str, text: str) -> tuple[float, ...]:
    try:
        values = tuple(map(float, re.findall(r"[^,\s\[\]()]+", text)))
    except ValueError:
        values = ()
    if len(values) not in (1, 3) or not all(map(isfinite, values)):
        raise InputError(f"{option} takes one number, or three as in 0.485,0.456,0.406.")
    if max(map(abs, values)) > 1:
        raise InputError(f"{option} is for levels from 0 to 1. If yours are for 0 to 255, divide both options by 255.")
    return values


def _share(text: str | None) -> float | None:
    if text is None:
        return None
    if (found := re.fullmatch(r"(\d+\.?\d*|\.\d+)(%?)", text.strip())) and (
        value := float(found[1]) / (100 if found[2] else 1)
    ) <= 1:
        return value
    raise InputError(f"--at-least takes a share such as 0.95 or 95%, not “{text[:40]}”.")


def _report(name: str | None) -> Path | None:
    """Checked now, so that a long run does not end in a refusal."""
    if name is None:
        return None
    require_writable(path := Path(name))
    if path.resolve().suffix.lower() not in (".html", ".htm") or not path.parent.is_dir():
        raise InputError(f"Cannot write {path}: a report's name ends in .html, and its folder must exist.")
    return path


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


def _print_text(audits: list[Audit], sides: list[int], names: words.Names) -> None:
    for audit, side in zip(audits, sides, strict=True):
        say(audit.name, words.setting(audit, side))
        print()
        if audit.model.measurable:
            print_table(words.layer_rows(audit, audit.model.measurable))
        if audit.verdicts:
            print_table(words.photo_rows(audit, names, MOST_LISTED))
        say(words.headline(audit), words.where_lost(audit), *words.caveats(audit))
        print()
    if len(audits) > 1:
        print_table(words.side_by_side(audits))


def _json(audit: Audit, short_side: int, names: words.Names) -> dict[str, object]:
    model = audit.model

    def photo(verdict: Verdict) -> dict[str, object]:
        answers = verdict.worst_answers and [
            {"class": best[0][0], "chance": best[0][1]} for best in verdict.worst_answers
        ]
        return {
            "name": printable(verdict.name),
            "consistency": verdict.consistency,
            "top": verdict.top,
            "flips": verdict.flips,
            "pairs": PAIRS,
            "worst": {"crops": verdict.worst, "answers": answers, "agreement": verdict.worst_share},
        }

    def layer(i: int) -> dict[str, object]:
        stage, field = model.stages[i], audit.effective.get(i)
        return {
            "name": stage.node.name,
            "alias": stage.node.alias,
            "output": stage.size,
            "jump": [int(step) if step.denominator == 1 else float(step) for step in stage.jump],
            "field_size": stage.r,
            "change": audit.change(i),
            "error": audit.error(i),
            "effective": field and field.side,
        }

    winners = {int(index) for each in audit.verdicts if each.top is not None for index in each.top.flat}
    scaling = model.scaling
    return {
        "model": printable(audit.name),
        "input": {"name": scaling.name, "mean": scaling.mean, "deviation": scaling.deviation, "bgr": scaling.bgr},
        "size": model.size,
        "short_side": short_side,
        "task": audit.head and ("segmentation" if audit.head.is_map else "classification"),
        "consistency": audit.consistency,
        "photos": list(map(photo, audit.verdicts)),
        "labels": {str(index): class_name(names, index) for index in sorted(winners)},
        "layers": list(map(layer, model.measurable)),
        "stages": [model.stages[run[-1]].node.name for run in audit.stages],
        "most_lost": words.where_lost(audit),
        "influence": audit.influence,
        "stopped": audit.stopped,
    }
