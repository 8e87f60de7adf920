"""The files that let a site's pages run our Python, and the notices that go with them."""

import gzip
import zlib
from collections.abc import Iterable
from functools import cache
from importlib.metadata import distribution
from io import BytesIO
from pathlib import Path
from zipfile import ZipFile

from dashboard.bundle import BUILT, ENGINE
from dashboard.engine.opening import Opening
from dashboard.engine.precompile import OURS
from dashboard.frame.page import Archive, EngineFiles
from dashboard.frame.wire import dumps
from dashboard.pages.article import Article

FOLDER = "shiftlens-engine"
_ROOT = Path(__file__).parents[2]


def named_by_content(stem: str, suffix: str, content: bytes) -> str:
    """So that no browser keeps a stale copy, and the pages of an earlier export keep what they were made for."""
    return f"{stem}-{zlib.crc32(content):08x}{suffix}"


def engine_for(article: Article) -> tuple[EngineFiles, dict[str, bytes]]:
    """What the page is told, and the files by their paths in the site. All pages share all but the `openings`."""
    openings = dumps([Opening.of(state) for state in article.states])
    contents = _runtime() | {"openings": gzip.compress(openings.encode(), mtime=0)}
    # A host would unpack a file that ends in .gz on the way, or not, as it likes.
    archives = {name: Archive(named_by_content(name, ".bin", each), len(each)) for name, each in contents.items()}
    script = (BUILT / "worker.js").read_bytes()
    worker = f"{FOLDER}/{named_by_content('worker', '.js', script)}"
    files = {f"{FOLDER}/{archives[name].address}": content for name, content in contents.items()}
    return EngineFiles(worker, archives), files | {worker: script, f"{FOLDER}/NOTICES.txt": _notices()}


@cache
def _runtime() -> dict[str, bytes]:
    packed = {path.stem: path.read_bytes() for path in sorted(ENGINE.glob("*.bin"))}
    paths = [_ROOT / "dashboard/__init__.py", *(path for folder in OURS for path in (_ROOT / folder).rglob("*"))]
    return packed | {"sources": _zipped(path for path in paths if path.suffix in (".py", ".txt", ".png"))}


def _zipped(paths: Iterable[Path]) -> bytes:
    with ZipFile(content := BytesIO(), "w") as archive:
        for path in sorted(paths):
            with archive.open(path.relative_to(_ROOT).as_posix(), "w") as file:
                file.write(path.read_bytes())
    return gzip.compress(content.getvalue(), mtime=0)


@cache
def _notices() -> bytes:
    texts = [path.read_text("utf-8") for path in (_ROOT / "dashboard/engine/notices.txt", ENGINE / "notices.txt")]
    for package in map(distribution, ("bokeh", "panel")):
        licences = [path for path in package.files or () if path.name.startswith("LICENSE")]
        texts += [f"==== {package.name} {package.version} ====\n\n{path.read_text('utf-8')}" for path in licences]
    return "\n\n".join(texts).encode()
