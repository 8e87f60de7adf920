"""Reading what `audit` is given, before anything slow is done."""

import re
from argparse import Namespace
from dataclasses import replace
from math import isfinite
from pathlib import Path

from core.base import InputError
from dashboard.cli.writing import require_writable
from data.trained.scaling import SCALINGS, Scaling


def photos(arguments: list[str]) -> dict[str, Path]:
    """By name. A folder stands for all that it holds, at any depth, but for hidden files."""
    found: dict[str, Path] = {}
    for given in map(Path, arguments):
        if given.is_dir():
            inside = (path for path in sorted(given.rglob("*")) if path.is_file())
            paths = [path for path in inside if not any(part.startswith(".") for part in path.relative_to(given).parts)]
            if not paths:
                raise InputError(f"The folder {given} holds no photos.")
        elif given.is_file():
            paths = [given]
        else:
            raise InputError(f"There is no photo or folder {given}.")
        for path in paths:
            name = path.relative_to(given).as_posix() if given.is_dir() else path.name
            if not (name in found and found[name].samefile(path)):
                found[str(path) if name in found else name] = path
    return found


def scalings(arguments: Namespace, models: int) -> list[Scaling]:
    given = {name for name in ("input", "mean", "deviation") if getattr(arguments, name)}
    if given not in ({"input"}, {"mean", "deviation"}):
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
    if len(found) == 1:
        found *= models
    return [replace(each, bgr=arguments.bgr) for each in found]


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


def least_consistency(text: str | None) -> float | None:
    if text is None:
        return None
    found = re.fullmatch(r"(\d+\.?\d*|\.\d+)(%?)", text.strip())
    share = float(found[1]) / (100 if found[2] else 1) if found else None
    if share is None or share > 1:
        raise InputError(f"--at-least takes a share such as 0.95 or 95%, not “{text[:40]}”.")
    return share


def report_path(name: str | None) -> Path | None:
    """Checked now, so that a long run does not end in a refusal."""
    if name is None:
        return None
    require_writable(path := Path(name))
    if path.resolve().suffix.lower() not in (".html", ".htm") or not path.parent.is_dir():
        raise InputError(f"Cannot write {path}: a report's name ends in .html, and its folder must exist.")
    return path
