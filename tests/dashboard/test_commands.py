import gzip
import socket
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

from dashboard.lessons import LESSONS
from tests.server import ROOT

MODELS = ROOT / "tests/fixtures/onnx"


def test_field_prints_a_table_and_the_recurrence(command):
    lines = command("field", "small").splitlines()
    assert lines[7].split() == ["maxpool2", "MaxPool2d", "1×8×8", "4", "10", "100", "0"]
    assert "8 + 1 × (2 − 1) × 2 = 10" in lines[9]


def test_field_reads_a_file_and_traces_a_named_layer(command, tmp_path):
    (tmp_path / "net.txt").write_text("Conv2d(1, 1, (1, 3))\r\nMaxPool2d(2)\r\n", "utf-8-sig")
    result = command("field", tmp_path / "net.txt", "--size", "4x6", "--layer", "conv1", "--unit", "3,1", "--json")
    assert (result["output"], result["pixels"]) == ([4, 4], [[3, 1], [3, 2], [3, 3]])


def test_a_global_pool_is_traced_unless_it_is_a_classifiers_head(command):
    pooled = "Conv2d(1, 1, 3); AdaptiveAvgPool2d(1)"
    assert len(command("field", pooled, "--size", 8, "--json")["pixels"]) == 64
    assert len(command("field", pooled + "; Flatten()", "--size", 8, "--json")["pixels"]) == 9


def test_a_layer_is_not_mistaken_for_the_preset_of_its_name(command):
    assert len(command("field", "BlurPool()", "--json")["layers"]) == 1


def test_field_reads_an_exported_resnet(command):
    result = command("field", next(MODELS.glob("*resnet18*.onnx")), "--json")
    assert (result["field_size"], result["jump"]) == ([435, 435], [32, 32])


def test_shift_counts_as_the_lessons_do(command):
    edges = command("shift", "Conv2d(1, 1, 3)", "--image", "duck", "--kernel", "edge", "--right", 2, "--json")
    assert (edges["outputs"], edges["moved"]) == (900, 840)
    pooled = command("shift", "MaxPool2d(2)", "--image", "duck", "--size", 16, "--right", 1, "--json")
    assert (pooled["changed"], pooled["moved"]) == (10, None)


def test_shift_reads_a_photo_as_grey_from_zero_to_one(command, tmp_path):
    Image.fromarray(np.array([[0, 51, 255], [255, 0, 0]], np.uint8)).save(tmp_path / "a.png")
    result = command("shift", "Identity()", "--image", tmp_path / "a.png", "--down", 1, "--json")
    assert result["shifted"] == [[0, 0.2, 1]] * 2


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["field", "resnet19"], "The presets are"),
        (["field", "missing.onnx"], "missing.onnx: No such file"),
        (["field", "small", "--size", "5000"], "4096"),
        (["field", "small", "--size", "big"], "N or HxW"),
        (["field", "small", "--unit", "8,0"], "8×8"),
        (["field", "small", "--layer", "conv9"], "no layer “conv9”"),
        (["shift", "small", "--image", "goose"], "goose"),
        (["shift", "small", "--kernel", "[[1,1]]"], "no convolution of that size"),
        (["shift", "small", "--fill", "mirror"], "invalid choice"),
        (["classify", "README.md"], "not a PNG"),
        (["export", "pooling", "--set", "mode=median"], "mode cannot be “median”"),
        (["export", "pooling", "--set", "theme=blue"], "theme cannot be “blue”"),
        (["export", "pooling", "--set", "unit=8,8"], "unit cannot be “8,8”"),
        (["export", "?lesson=pooling&image=README.md"], "image cannot be"),
        (["export", "pooling", "--live", "colour"], "cannot be live"),
        (
            ["export", "equivariance", "--live", "right,down,padding,kernel,fill"],
            "10,290 states, and the limit is 5,000. Drop padding",
        ),
        ([], "required"),
    ],
)
def test_bad_input_gets_a_line_or_two(refusal, arguments, message):
    assert message in refusal(*arguments)


def test_a_busy_port_gets_one_line(refusal):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "the port is busy" in refusal("serve", "--port", taken.getsockname()[1])


@pytest.mark.parametrize("arguments", [["field", "resnet50"], ["shift", "small"]])
def test_the_calculators_load_no_dashboard_library(arguments):
    script = f"import sys; from dashboard.cli import main; main({arguments}); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], cwd=ROOT, text=True).splitlines()[-1].split()
    assert "core.geometry" in loaded
    assert not {"panel", "bokeh", "holoviews", "param", "onnx", "PIL"} & set(loaded)


@pytest.mark.parametrize("lesson", LESSONS)
def test_a_default_snapshot_is_small(command, tmp_path, lesson):
    command("export", lesson, "-o", tmp_path / "a.html")
    content = (tmp_path / "a.html").read_bytes()
    assert len(content) <= 3.5e6
    assert len(gzip.compress(content)) <= 1.15e6  # 0.7 of it is Bokeh and Panel


def test_a_failed_export_leaves_the_old_file(refusal, tmp_path):
    (tmp_path / "a.html").write_text("mine")
    assert "shrinks to nothing" in refusal(
        "export", "network", "--set", "network=alexnet", "--set", "size=16", "-o", tmp_path / "a.html"
    )
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("a.html", "mine")]


def test_a_site_never_replaces_someone_elses_page(refusal, tmp_path):
    (tmp_path / "index.html").write_text("mine")
    assert "was not written by shiftlens" in refusal("export", "--site", tmp_path)
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("index.html", "mine")]


def test_without_weights_a_site_has_the_rest_and_says_so(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    script = "import sys; from dashboard.cli import main; sys.exit(main())"
    arguments = ["export", "--site", tmp_path, "--weights", tmp_path / "none"]
    done = subprocess.run(
        [sys.executable, "-c", script, *arguments], cwd=ROOT, capture_output=True, text=True, check=True
    )
    assert "Left out classifier." in done.stderr
    assert {path.stem for path in tmp_path.glob("*.html")} == {"index", *LESSONS} - {"classifier"}
    assert "classifier" not in (tmp_path / "index.html").read_text()
    assert (tmp_path / "notes.txt").read_text() == "mine"
