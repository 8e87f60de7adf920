"""Packs what a worker imports, compiled, since compiling would be most of its start.

Only the worker's own Python can do that, so the build runs this file in Pyodide: see `browser/engine/pack.mjs`.
"""

import gzip
import marshal
import re
from collections.abc import Iterator
from importlib.util import MAGIC_NUMBER, cache_from_source, source_hash
from io import BytesIO
from pathlib import Path
from zipfile import Path as ZipPath
from zipfile import ZipFile

Files = Iterator[tuple[str, bytes]]
OURS = [
    "core",
    "data",
    *(f"dashboard/{name}" for name in ("engine", "frame", "lessons", "questions", "report", "session", "state")),
]
"""The folders that a worker imports from."""
UNUSED = re.compile(
    r"tests?|testing|backend|f2py|_pyinstaller|polynomial|fft|__pycache__"  # of NumPy and onnx
    r"|_pyrepl|dbm|html|http|multiprocessing|sqlite3|unittest|wsgiref|xml|xmlrpc|zoneinfo|tomllib|mime"
    r"|(doctest|imaplib|mailbox|pdb|bdb|pickletools|pydoc|_pyio|_pydatetime|optparse|ftplib|smtplib|poplib|statistics)\.py"
    r"|(configparser|plistlib|profile|pstats|trace|wave|cp(?!437|1252)\d+|mac_\w+|iso\w+|koi8\w+)\.py"
)
_UNCHECKED, _CHECKED = 1, 3
"""Whether Python holds the bytecode against its source's hash."""


def pack_standard_library(source: str, target: str) -> None:
    with ZipFile(source) as archive:
        _write(target, _compiled(ZipPath(archive)))


def pack_libraries(source: str, target: str) -> None:
    _write(target, _compiled(Path(source)))


def pack_caches(root: str, target: str) -> None:
    """Of our own packages. A site carries their sources too, so an edit since the build is never missed."""
    paths = (path for package in OURS for path in _walk(Path(root) / package))
    sources = {str(Path(str(path)).relative_to(root)): path.read_bytes() for path in paths if path.suffix == ".py"}
    _write(target, ((cache_from_source(name), _bytecode(name, text, _CHECKED)) for name, text in sources.items()))


def _walk(folder: Path | ZipPath) -> Iterator[Path | ZipPath]:
    paths: list[Path | ZipPath] = list(folder.iterdir())
    for path in sorted(paths, key=str):
        if not UNUSED.fullmatch(path.name):
            yield from _walk(path) if path.is_dir() else [path]


def _compiled(folder: Path | ZipPath) -> Files:
    for path in _walk(folder):
        name = str(path).removeprefix(str(folder)).lstrip("/")
        if path.suffix == ".py":
            yield f"{name}c", _bytecode(name, path.read_bytes(), _UNCHECKED)
        elif path.suffix == ".so" or path.name == "METADATA":
            yield name, path.read_bytes()


def _bytecode(name: str, source: bytes, flags: int) -> bytes:
    code = compile(source, name, "exec", dont_inherit=True, optimize=0 if flags == _CHECKED else 2)
    return MAGIC_NUMBER + flags.to_bytes(4, "little") + source_hash(source) + marshal.dumps(code)


def _write(target: str, files: Files) -> None:
    """The zip is compressed as a whole, which packs tighter, and which a browser undoes by itself."""
    with ZipFile(content := BytesIO(), "w") as archive:
        for name, each in files:
            with archive.open(name, "w") as file:  # dated 1980, so that equal files give an equal archive
                file.write(each)
    Path(target).write_bytes(gzip.compress(content.getvalue(), 9, mtime=0))
