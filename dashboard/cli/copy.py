from argparse import Namespace
from pathlib import Path

from core.base import InputError
from dashboard.cli.output import say
from dashboard.cli.writing import write
from dashboard.lessons import LESSONS
from dashboard.pages import ARTICLES


def run(arguments: Namespace) -> None:
    if arguments.lesson not in LESSONS:
        raise InputError(f"lesson cannot be “{arguments.lesson[:40]}”. Choose from {', '.join(LESSONS)}.")
    path = Path(arguments.output or f"{arguments.lesson}.md")
    if path.suffix != ".md":
        raise InputError(f"Cannot write {path}: a page's name ends in .md.")
    if path.exists():
        raise InputError(f"{path} is there already, so nothing was changed. Give another name with -o.")
    write(path, (ARTICLES / f"{arguments.lesson}.md").read_text("utf-8"))
    say(f"Wrote {path}. To see it as you edit: shiftlens serve {path} --show")
