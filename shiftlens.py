"""Starts the `shiftlens` command.

Our packages have common names, and a project on `PYTHONPATH` may well have a `data` or a `core` of its own.
So ours are imported from beside this file before anything looks for them.
"""

import sys
from importlib import import_module
from pathlib import Path


def main() -> int:
    sys.path.insert(0, str(Path(__file__).parent))
    for package in ("core", "data", "dashboard"):
        import_module(package)
    del sys.path[0]

    from dashboard import cli

    return cli.main()


if __name__ == "__main__":
    sys.exit(main())
