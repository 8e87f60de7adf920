"""The browser's code, bundled, and the Python that a site's pages run. The package's build makes both.

Neither is committed. This file imports nothing of ours, since the build runs it.
To rebuild by hand: `python -m dashboard.bundle`.
"""

import hashlib
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

SOURCES = Path(__file__).with_name("browser")
BUILT = Path(__file__).with_name("built")
ENGINE = BUILT / "engine"
WHEELS = {
    "numpy": ["numpy==2.6.0", "param==2.6.0"],
    "onnx": ["onnx==1.24.0", "protobuf==7.37.1", "typing_extensions==4.16.0"],
}
"""By archive. They must suit the Pyodide in `browser/package.json`, as must the next."""
PLATFORM = ["--platform", "pyemscripten_2026_0_wasm32", "--python-version", "3.14", "--ignore-requires-python"]


class NotBuilt(RuntimeError):
    pass


class Bundle(NamedTuple):
    script: str
    styles: str
    digest: str


def built() -> Bundle:
    """An installed copy has no sources, so only a checkout can be out of date."""
    advice = f"Run `pip install .` in {SOURCES.parents[1]}, and start again."
    try:
        bundle = Bundle(*((BUILT / name).read_text("utf-8") for name in ("main.js", "main.css", "digest")))
    except FileNotFoundError:
        raise NotBuilt(f"The browser's code has not been built. {advice}") from None
    if SOURCES.exists() and bundle.digest != _digest():
        raise NotBuilt(f"The browser's code has changed since it was built. {advice}")
    return bundle


def build() -> None:
    options = ["--no-package-lock", "--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error"]
    _run("npm", "install", "--engine-strict", *options)
    _run("node", "build.mjs", BUILT)
    _build_engine()
    (BUILT / "digest").write_text(_digest(), "utf-8")


def _build_engine() -> None:
    """The libraries are packed again only when the way to pack them has changed."""
    recipe = [Path(__file__), Path(__file__).parent / "engine/precompile.py", SOURCES / "package.json"]
    stamp, wanted = ENGINE / "digest", _hashed([*recipe, SOURCES / "engine/pack.mjs"])
    ENGINE.mkdir(exist_ok=True)
    if stamp.exists() and stamp.read_text("utf-8") == wanted:
        _run("node", "engine/pack.mjs", ENGINE)
        return
    with TemporaryDirectory() as scratch:
        install = [sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--no-compile", "--only-binary=:all:"]
        for archive, wheels in WHEELS.items():
            subprocess.run([*install, *PLATFORM, "--target", Path(scratch) / archive, *wheels], check=True)
        _run("node", "engine/pack.mjs", ENGINE, Path(scratch))
        (ENGINE / "notices.txt").write_text(_notices(Path(scratch)), "utf-8")
    stamp.write_text(wanted, "utf-8")


def _notices(libraries: Path) -> str:
    found = sorted(libraries.glob("*/*.dist-info/**/*"))
    paths = [path for path in found if path.is_file() and ("licenses" in path.parts or path.name == "LICENSE")]
    named = {"/".join(path.relative_to(libraries).parts[1:]): path.read_text("utf-8") for path in paths}
    return "\n\n".join(f"==== {name} ====\n\n{text}" for name, text in named.items())


def _run(program: str, *arguments: str | Path) -> None:
    found = shutil.which(program)  # on Windows, npm is npm.cmd
    if found is None:
        raise NotBuilt(f"Building the browser's code needs Node.js 26 or later, and `{program}` is not on the PATH.")
    subprocess.run([found, *arguments], cwd=SOURCES, check=True)


def _digest() -> str:
    folders = [path for path in SOURCES.iterdir() if path.is_dir() and path.name != "node_modules"]
    paths = [*SOURCES.iterdir(), *(path for folder in folders for path in folder.rglob("*"))]
    code = sorted(path for path in paths if path.suffix in (".ts", ".tsx", ".css", ".mjs", ".json"))
    return _hashed([path for path in code if path.name != "types.d.ts"])


def _hashed(paths: list[Path]) -> str:
    return hashlib.sha256(b"".join(path.read_bytes() for path in paths)).hexdigest()[:16]


if __name__ == "__main__":
    build()
