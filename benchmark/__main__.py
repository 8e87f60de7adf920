"""Prints Markdown tables. Name sections to run only those: `python -m benchmark lessons commands`."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmark.commands import audit, commands, pictures
from benchmark.crowds import classes, memory, neighbours, rushes
from benchmark.pages import engine, inputs, lessons, motion, site, snapshots

PAGES = lessons, snapshots, site, engine, motion, inputs
SECTIONS = {each.__name__: each for each in (*PAGES, commands, pictures, audit, classes, neighbours, rushes, memory)}


def _line(row: list[object]) -> str:
    cells = (format(cell, ".2g" if cell < 10 else ".0f") if isinstance(cell, float) else str(cell) for cell in row)
    return f"| {' | '.join(cells)} |"


if __name__ == "__main__":
    for title in sys.argv[1:] or SECTIONS:
        with TemporaryDirectory() as scratch:
            rows = SECTIONS[title](Path(scratch))
            header = next(rows)
            print(_line(header), "|---" * len(header) + "|", sep="\n")
            for row in rows:
                print(_line(row), flush=True)
        print()
