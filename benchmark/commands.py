"""The command line, start-up included."""

import os
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from statistics import median

import psutil
from huggingface_hub import hf_hub_download
from PIL import Image

from benchmark.cases import PASTED, Rows, big_photo
from data.trained import resnet
from data.trained.sweep import FOLDER
from tests.server import BIN, ROOT


def shiftlens(*arguments: object) -> float:
    """Runs it, and returns the seconds that it took."""
    start = time.perf_counter()
    subprocess.run([BIN / "shiftlens", *map(str, arguments)], check=True, capture_output=True)
    return time.perf_counter() - start


def commands(folder: Path) -> Rows:
    yield ["Command, start-up included", "Seconds"]
    (photo := folder / "photo.jpg").write_bytes(big_photo())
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
        yield [f"`{shown}`", median(shiftlens(*run) for _ in range(3))]


def audit(folder: Path) -> Rows:
    """It needs PyTorch and onnxscript, in this Python or in the one that TORCH_PYTHON names."""
    yield ["ResNet-18, s", "`audit`", "`audit -o`", "PyTorch", "PyTorch, fields of 5 layers", "Peak MB of `audit`"]
    weights = hf_hub_download(resnet.REPOSITORY, resnet.FILE, revision=resnet.REVISION)
    script = [os.environ.get("TORCH_PYTHON", sys.executable), str(ROOT / "benchmark/audit_in_torch.py"), weights]
    subprocess.run([*script, "--export", model := folder / "model.onnx"], check=True, capture_output=True)
    for count in (1, 10, 100):
        photos = [folder / f"{i}.jpg" for i in range(count)]
        for i, path in enumerate(photos):
            Image.open(FOLDER / ("cat.png", "rocket.png")[i % 2]).rotate(7 * i).resize((640, 480)).save(path)
        ours: list[str | Path] = [BIN / "shiftlens", "audit", model, *photos, "--input", "imagenet", "--json"]
        theirs: list[str | Path] = [*script, *photos]
        others: list[list[str | Path]] = [[*ours, "-o", folder / "report.html"], theirs, [*theirs, "--stages"]]
        seconds, peak = _run(ours)
        yield [f"Photos: {count}", seconds, *(_run(each)[0] if count < 100 else "–" for each in others), peak]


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
        stills = [shiftlens("export", link, "-o", folder / f"f.{kind}") for kind in ("svg", "pdf", "png")]
        films = [shiftlens("export", link, "-o", folder / f"f.{kind}", "--play", motion) for kind in ("gif", "mp4")]
        yield [name, *stills, *films]


def _run(command: Sequence[str | Path]) -> tuple[float, float]:
    """Its seconds, and the most megabytes that it was seen to hold."""
    start, peak = time.perf_counter(), 0
    process = psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.NoSuchProcess):
            peak = max(peak, process.memory_info().rss)
        time.sleep(0.02)
    if process.returncode:
        raise RuntimeError(f"{command[:3]} failed")
    return time.perf_counter() - start, peak / 2**20
