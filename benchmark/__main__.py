"""Prints Markdown tables. Name sections to run only those: `python -m benchmark lessons commands`."""

import asyncio
import gzip
import os
import subprocess
import sys
import time
from collections.abc import Awaitable, Callable, Iterator, Sequence
from pathlib import Path
from statistics import median, quantiles
from tempfile import TemporaryDirectory
from urllib.parse import urlencode

from huggingface_hub import hf_hub_download
from PIL import Image

from benchmark import classroom, paint
from data.samples.presets import PRESETS
from data.trained import resnet
from data.trained.sweep import FOLDER
from tests.server import BIN, ROOT, free_port, panel_serve, running
from tests.student import Student

Rows = Iterator[list[object]]
PASTED = ROOT / "tests/fixtures/pasted"
PANES = {
    "convolution": "output",
    "equivariance": "shifted-output",
    "pooling": "shifted-output",
    "field": "output",
    "depth": "output",
    "network": "original-output",
    "classifier": "answers",
}
LARGE: dict[str, dict[str, object]] = {
    "equivariance, 128 px, 7×7 dilated": {
        "lesson": "equivariance",
        "size": 128,
        "dilation": 3,
        "kernel": [[i - 3 for i in range(7)]] * 7,
    },
    "pooling, 128 px, blur": {"lesson": "pooling", "size": 128, "mode": "blur", "image": "texture"},
    "field, 128 px, 7×7 dilated": {"lesson": "field", "size": 128, "window": 7, "dilation": 3},
    "convolution, 12 px, 7×7, 3 channels": {"lesson": "convolution", "size": 12, "window": 7, "channels": 3},
    "depth, 128 px, 8 layers": {"lesson": "depth", "size": 128, "layers": 8, "window1": 7, "dilation5": 4},
    "network, ResNet-50, 224 px": {"lesson": "network", "network": "resnet50"},
    "network, 60 layers, 320 px": {
        "lesson": "network",
        "size": 320,
        "network": "Conv2d(1,1,3,1,1);ReLU();" * 28 + "MaxPool2d(2);" * 4,
    },
}
FILMS = {
    "the window over 5×5 outputs": ("lesson=convolution", None),
    "the window over 126×126 outputs": ("lesson=equivariance&size=128", "unit"),
    "the window under the stack": ("lesson=field", None),
    "the drifting picture": ("lesson=pooling", "right"),
    "the drifting picture, 128 px, on a projector": ("lesson=equivariance&size=128&present=1", "right"),
    "the growing field": ("lesson=depth&layers=1", None),
}


def _command(*arguments: object) -> float:
    start = time.perf_counter()
    subprocess.run([BIN / "shiftlens", *map(str, arguments)], check=True, capture_output=True)
    return time.perf_counter() - start


def lessons(folder: Path) -> Rows:
    yield ["Live, ms", "Hover", "Control", "Control, unaimed", "New visitor", "First load"]
    with paint.chromium() as browser:
        with panel_serve(str(ROOT / "benchmark/baseline.py")) as server:
            visitor = paint.visitor(server.url)
            with paint.opened(browser, server.url) as page:
                load = page.evaluate("paintedAt")
                yield [
                    "baseline",
                    paint.hover(page, ".bk-events >> nth=1"),
                    paint.control(page),
                    paint.control(page, False),
                    visitor,
                    load,
                ]
        with panel_serve("dashboard") as server:
            for name, settings in ({name: {"lesson": name} for name in PANES} | LARGE).items():
                url, pane = f"{server.url}?{urlencode(settings)}", f'[data-pane="{PANES[str(settings["lesson"])]}"]'
                visitor = paint.visitor(url)
                with paint.opened(browser, url) as page:
                    load, unaimed = page.evaluate("paintedAt"), paint.control(page, False)
                    yield [name, paint.hover(page, pane), paint.control(page), unaimed, visitor, load]


def snapshots(folder: Path) -> Rows:
    yield ["Snapshot", "Write, s", "MB", "Gzipped, MB", "Hover, ms", "Control, ms"]
    with paint.chromium() as browser:
        for name, settings in ({name: {"lesson": name} for name in PANES} | LARGE).items():
            seconds = _command("export", f"?{urlencode(settings)}", "-o", path := folder / "lesson.html")
            sizes = path.stat().st_size / 1e6, len(gzip.compress(path.read_bytes())) / 1e6
            with paint.opened(browser, path.as_uri()) as page:
                hover = paint.hover(page, f'[data-pane="{PANES[str(settings["lesson"])]}"]')
                yield [
                    name,
                    seconds,
                    *sizes,
                    hover,
                    "–" if name in LARGE and "network" in name else paint.control(page),
                ]


def site(folder: Path) -> Rows:
    yield ["Static site", "First paint, ms", "Engine ready, s", "Hover, ms", "Control, ms", "Control, unaimed, ms"]
    _command("export", "--site", folder)
    cases = {name: {"lesson": name, "size": 9 if name == "convolution" else 64} for name in list(PANES)[:-1]} | LARGE
    port = free_port()
    host = [sys.executable, "-m", "http.server", "--bind", "127.0.0.1", "--directory", str(folder), str(port)]
    with paint.chromium() as browser, running(host, port) as server:
        for name, settings in cases.items():
            url, pane = f"{server.url}{settings['lesson']}.html", f'[data-pane="{PANES[str(settings["lesson"])]}"]'
            with paint.opened(browser, url) as page:
                load, ready = page.evaluate("paintedAt"), paint.engine_start(page, urlencode(settings))
                yield [name, load, ready, paint.hover(page, pane), paint.control(page), paint.control(page, False)]


def pictures(folder: Path) -> Rows:
    yield ["Figure, seconds with start-up", "SVG", "PDF", "PNG", "GIF", "MP4"]
    cases = {
        "convolution, 64 frames": ("lesson=convolution&size=10", "unit"),
        "pooling, 64 frames": ("lesson=pooling", "unit"),
        "field, 64 frames": ("lesson=field&size=8", "unit"),
        "equivariance, 128 px, 144 frames": ("lesson=equivariance&size=128", "unit"),
        "depth, 128 px, 8 frames": ("lesson=depth&size=128&layers=8", "layers"),
        "network, ResNet-18's stack, every layer": ("lesson=network&network=resnet18&figure=stack", "layer"),
    }
    for name, (link, motion) in cases.items():
        stills = [_command("export", link, "-o", folder / f"f.{kind}") for kind in ("svg", "pdf", "png")]
        films = [_command("export", link, "-o", folder / f"f.{kind}", "--play", motion) for kind in ("gif", "mp4")]
        yield [name, *stills, *films]


def actions(folder: Path) -> Rows:
    yield ["Live action", "Result"]
    (photo := folder / "photo.jpg").write_bytes(classroom.big_photo())
    with paint.chromium() as browser, panel_serve("dashboard") as server:
        for query in ("lesson=field", "lesson=network&network=resnet50"):
            with paint.opened(browser, f"{server.url}?{query}") as page:
                yield [f"Turning the stack ({query.split('=')[-1]}), frames a second", paint.turning(page)]
        for name, (query, motion) in FILMS.items():
            with paint.opened(browser, f"{server.url}?{query}") as page:
                yield [f"Playing {name}, frames a second", paint.playing(page, motion)]
        with paint.opened(browser, f"{server.url}?lesson=network&network=resnet50") as page:
            times = []
            for size in (3, 5, 9):  # timed to the first repaint; the heat map fills in afterwards
                page.get_by_label("Listing").fill(PRESETS["resnet50"].listing.replace("64, 7,", f"64, {size},"))
                page.get_by_role("button", name="Apply").first.click()
                page.get_by_text(f"r = {420 + size}").first.wait_for()
                times.append(page.evaluate("paintedAt - inputAt"))
                paint.settle(page, 3000)
            yield ["Editing ResNet-50's listing, ms", median(times)]
        with paint.opened(browser, f"{server.url}?lesson=pooling") as page:
            page.get_by_role("button", name="More").click()
            upload = page.get_by_label("Upload a picture")
            yield [
                f"Uploading 12 megapixels ({photo.stat().st_size / 1e6:.0f} MB), ms",
                paint.latency(page, lambda: upload.set_input_files(photo), 1000),
            ]


def commands(folder: Path) -> Rows:
    yield ["Command, start-up included", "Seconds"]
    (photo := folder / "photo.jpg").write_bytes(classroom.big_photo())
    for layers in (50, 500):
        (folder / f"{layers}-layers").write_text("Conv2d(1, 1, 3, padding=1)\n" * layers)
    model = next((ROOT / "tests/fixtures/onnx").glob("*resnet18*.onnx"))
    runs: list[Sequence[object]] = [
        ["--help"],
        *([name, "resnet50", "--json", *size] for name in ("field", "shift") for size in ([], ["--size", 2240])),
        *([name, folder / f"{layers}-layers", "--size", 224] for name in ("field", "shift") for layers in (50, 500)),
        ["field", folder / "500-layers", "--size", 4096],
        ["field", model],
        *(["field", PASTED / f"{name}.txt"] for name in ("mnist_view", "resnet_bottleneck", "densenet")),
        *(["field", PASTED / "wavenet.txt", "--size", length] for length in (16_000, 160_000)),
        ["shift", "causal", "--size", 160_000],
        ["shift", "resnet50", "--kernel", "blur", "--json"],
        ["shift", "small", "--image", photo, "--size", 128],
        *(["tile", network] for network in ("unet", "resnet50", folder / "500-layers", PASTED / "wavenet.txt", model)),
        ["classify", photo],
        ["export", "--site", folder / "site"],
    ]
    for run in runs:
        shown = " ".join(word.name if isinstance(word, Path) else str(word) for word in run)
        yield [f"`{shown}`", median(_command(*run) for _ in range(3))]


def audit(folder: Path) -> Rows:
    """It needs PyTorch and onnxscript, in this Python or in the one that TORCH_PYTHON names."""
    yield ["ResNet-18, seconds with start-up", "`audit`", "`audit -o`", "PyTorch", "Peak MB of `audit`"]
    weights = hf_hub_download(resnet.REPOSITORY, resnet.FILE, revision=resnet.REVISION)
    script = [os.environ.get("TORCH_PYTHON", sys.executable), str(ROOT / "benchmark/audit_in_torch.py"), weights]
    subprocess.run([*script, "--export", model := folder / "model.onnx"], check=True, capture_output=True)
    for count in (1, 10, 100):
        photos = [folder / f"{i}.jpg" for i in range(count)]
        for i, path in enumerate(photos):
            Image.open(FOLDER / ("cat.png", "rocket.png")[i % 2]).rotate(7 * i).resize((640, 480)).save(path)
        ours: list[str | Path] = [BIN / "shiftlens", "audit", model, *photos, "--input", "imagenet", "--json"]
        runs: list[list[str | Path]] = [ours, [*ours, "-o", folder / "report.html"], [*script, *photos]]
        del runs[3 if count < 100 else 1 :]
        rounds = [
            [_run(each) for each in runs] for _ in range(3 if count == 10 else 1)
        ]  # in turn, as the machine varies
        seconds = [median(each for each, _ in times) for times in zip(*rounds, strict=True)]
        yield [f"{count} photos", *seconds, *["–"] * (3 - len(runs)), rounds[0][0][1]]


def _run(command: Sequence[str | Path]) -> tuple[float, float]:
    """Its seconds, and its peak memory in MB."""
    start = time.perf_counter()
    _, status, usage = os.wait4(subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL).pid, 0)
    if status:
        raise RuntimeError(f"{command[:3]} failed")
    return time.perf_counter() - start, usage.ru_maxrss / 1000


def classes(folder: Path) -> Rows:
    yield ["A class", "Result"]
    links: dict[str, Callable[[int], str]] = {
        "equivariance and pooling": lambda number: f"lesson={classroom.QUICK_LESSONS[number % 2]}",
        "network": lambda _: "lesson=network",
        "a different ResNet-50 listing each": classroom.own_resnet50,
    }
    for name, link_of in links.items():
        with panel_serve("dashboard") as server:
            paint.visitor(server.url)
            times = asyncio.run(classroom.full_class(server, link_of))
            yield [
                f"100 students on {name}: 95% of {len(times):,} changes answered within, ms",
                quantiles(times, n=20)[-1],
            ]


def neighbours(folder: Path) -> Rows:
    yield ["While two visitors each send", "Another's slowest answer, ms"]
    with panel_serve("dashboard") as server:
        yield from map(list, asyncio.run(classroom.bystander(server)).items())


def rushes(folder: Path) -> Rows:
    yield ["All at once", "First served, s", "Last served, s", "Server's peak, MB"]
    model = classroom.big_model()
    crowds: dict[str, tuple[list[str], Callable[[Student], Awaitable[object]]]] = {
        "30 snapshots of one state": (["lesson=equivariance"] * 30, Student.export),
        "30 snapshots of 30 states": ([f"padding={i % 10}&dilation={1 + i // 10}" for i in range(30)], Student.export),
        "10 models of 98 MB": (["lesson=network"] * 10, lambda student: student.upload("model", model)),
    }
    for name, (links, act) in crowds.items():
        with panel_serve("dashboard") as server:
            yield [name, *asyncio.run(classroom.rush(server, links, act))]


def memory(folder: Path) -> Rows:
    yield ["Server memory, MB", "After one visit", "Warm, after 200", "After 500 more"]
    with panel_serve("dashboard") as server:
        yield ["Resident", *asyncio.run(classroom.memory(server))]


SECTIONS = {
    section.__name__: section
    for section in (lessons, snapshots, site, pictures, actions, commands, audit, classes, neighbours, rushes, memory)
}

if __name__ == "__main__":
    for title in sys.argv[1:] or SECTIONS:
        with TemporaryDirectory() as scratch:
            for number, row in enumerate(SECTIONS[title](Path(scratch))):
                cells = (
                    format(cell, ".2g" if cell < 10 else ".0f") if isinstance(cell, float) else cell for cell in row
                )
                print(
                    "|", " | ".join(map(str, cells)), "|" + ("\n" + "|---" * len(row) + "|") * (not number), flush=True
                )
        print()
