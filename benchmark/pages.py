"""Pages in a browser: live, as single files, and on a static host."""

import gzip
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlencode

from playwright.sync_api import Page

from benchmark import paint
from benchmark.cases import CASES, FILMS, LARGE, PANES, PASTED, Rows, big_photo
from benchmark.commands import shiftlens
from data.samples.presets import PRESETS
from tests.server import ROOT, free_port, panel_serve, running


def lessons(folder: Path) -> Rows:
    yield ["Live, ms", "Hover", "Control", "Control, unaimed", "New visitor", "First load"]
    with paint.chromium() as browser:

        def times(url: str, pane: str) -> list[float]:
            visitor = paint.visitor(url)
            with paint.opened(browser, url) as page:
                load, unaimed = page.evaluate("paintedAt"), paint.control(page, aimed=False)
                return [paint.hover(page, pane), paint.control(page), unaimed, visitor, load]

        with panel_serve(str(ROOT / "benchmark/baseline.py")) as server:
            yield ["baseline", *times(server.url, ".bk-events >> nth=1")]
        with panel_serve("dashboard") as server:
            for name, settings in CASES.items():
                yield [name, *times(f"{server.url}?{urlencode(settings)}", _pane(settings))]


def snapshots(folder: Path) -> Rows:
    yield ["Snapshot", "Write, s", "MB", "Gzipped, MB", "Text and picture, ms", "Hover, ms", "Control, ms"]
    with paint.chromium() as browser:
        for name, settings in CASES.items():
            seconds = shiftlens("export", f"?{urlencode(settings)}", "-o", path := folder / "lesson.html")
            sizes = path.stat().st_size / 1e6, len(gzip.compress(path.read_bytes())) / 1e6
            preview = paint.preview(browser, path.as_uri())
            with paint.opened(browser, path.as_uri()) as page:
                hover = paint.hover(page, _pane(settings))
                control = "–" if name in LARGE and "network" in name else paint.control(page)  # it stores no shifts
                yield [name, seconds, *sizes, preview, hover, control]


def site(folder: Path) -> Rows:
    yield ["Site, ms", "Text and picture", "The same, on slow 4G", "First load"]
    with paint.chromium() as browser, _hosted(folder) as host:
        for name in PANES:
            url = f"{host}{name}.html"
            previews = paint.preview(browser, url), paint.preview(browser, url, paint.SLOW_4G)
            with paint.opened(browser, url) as page:
                yield [name, *previews, page.evaluate("paintedAt")]


def engine(folder: Path) -> Rows:
    yield ["Site, running Python", "Ready, s", "Hover, ms", "Control, ms", "Control, unaimed, ms"]
    unstored: dict[str, dict[str, object]] = {
        name: {"lesson": name, "size": 9 if name == "convolution" else 64} for name in PANES if name != "classifier"
    }
    with paint.chromium() as browser, _hosted(folder) as host:
        for name, settings in (*unstored.items(), *LARGE.items()):
            with paint.opened(browser, f"{host}{settings['lesson']}.html") as page:
                ready, hover = paint.engine_start(page, urlencode(settings)), paint.hover(page, _pane(settings))
                yield [name, ready, hover, paint.control(page), paint.control(page, aimed=False)]


def motion(folder: Path) -> Rows:
    yield ["Frames a second", "Live", "Snapshot", "Site"]
    with paint.chromium() as browser, panel_serve("dashboard") as server, _hosted(folder) as host:

        def pages(lesson: str, settings: str) -> Iterator[Page]:
            shiftlens("export", link := f"?lesson={lesson}&{settings}", "-o", path := folder / "snapshot.html")
            for url in (server.url + link, path.as_uri(), f"{host}{lesson}.html?{settings}"):
                with paint.opened(browser, url) as page:
                    yield page

        for name, (lesson, settings, moved) in FILMS.items():
            yield [f"Playing {name}", *(paint.playing(page, moved) for page in pages(lesson, settings))]
        yield ["Turning one layer", *map(paint.turning, pages("field", ""))]
        yield ["Turning ResNet-50", *map(paint.turning, pages("network", "network=resnet50"))]


def inputs(folder: Path) -> Rows:
    yield ["A visitor's own input, ms", "Live", "Site"]
    (photo := folder / "photo.jpg").write_bytes(big_photo())
    listings = {
        "An MNIST classifier's class": (PASTED / "mnist_view.txt").read_text("utf-8"),
        "A U-Net's classes": (PASTED / "unet_pad.txt").read_text("utf-8"),
        "DenseNet's classes": (PASTED / "densenet.txt").read_text("utf-8"),
        "ResNet-50's listing": PRESETS["resnet50"].listing,
        "500 layers": "Conv2d(1, 1, 3, padding=1)\n" * 500,
    }
    with paint.chromium() as browser, panel_serve("dashboard") as server, _hosted(folder) as host:

        def pages(lesson: str, unstored: str) -> Iterator[Page]:
            for url in (f"{server.url}?lesson={lesson}&{unstored}", f"{host}{lesson}.html?{unstored}"):
                with paint.opened(browser, url) as page:
                    yield page

        for name, listing in listings.items():
            yield [name, *(paint.applying(page, listing) for page in pages("network", "right=5"))]
        yield ["A 12-megapixel photo", *(paint.uploading(page, photo) for page in pages("pooling", "size=64"))]


def _pane(settings: dict[str, object]) -> str:
    return f'[data-pane="{PANES[str(settings["lesson"])]}"]'


@contextmanager
def _hosted(folder: Path) -> Iterator[str]:
    """The address of a new site, on a host that compresses nothing."""
    shiftlens("export", "--site", folder)
    port = free_port()
    host = [sys.executable, "-m", "http.server", "--bind", "127.0.0.1", "--directory", str(folder), str(port)]
    with running(host, port, quiet=True) as server:
        yield server.url
