"""Inputs that are easy to misread, through the command line and the page's frames."""

import os
import subprocess
import sys
from urllib.parse import urlencode

import numpy as np
import pytest
from PIL import Image

from dashboard.frame.markup import plain
from dashboard.lessons.equivariance import Equivariance
from dashboard.lessons.network import NetworkLesson
from data.samples.presets import PRESETS
from tests.lessons import map_of, notes_of, slot_of
from tests.networks import listed
from tests.server import BIN, ROOT

CASES = ROOT / "tests/fixtures/cases"


def pair(n):
    return [n, n]


@pytest.mark.parametrize(
    ("file", "size", "output", "r", "jump"),
    [
        ("class.txt", 20, pair(3), pair(10), pair(4)),
        ("named-channels.txt", 32, pair(8), pair(9), pair(4)),
        ("blurpool-channels.txt", 32, pair(16), pair(6), pair(2)),
        ("blurpool-filt-size.txt", 32, pair(16), pair(5), pair(2)),
        ("lazy.txt", 32, pair(7), pair(7), pair(4)),
        ("pixelshuffle.txt", 8, pair(16), pair(3), pair(0.5)),
        ("audio.txt", 8000, [1, 119], [1, 424], [1, 64]),
        ("audio.txt", 160_000, [1, 2494], [1, 424], [1, 64]),
        ("waveform.onnx", 200, [1, 24], [1, 16], [1, 8]),
        ("imagescaler.onnx", 8, pair(6), pair(3), pair(1)),
    ],
)
def test_what_people_paste(command, file, size, output, r, jump):
    result = command("field", CASES / file, "--size", size, "--json")
    assert [result[key] for key in ("output", "field_size", "jump", "problems", "notes")] == [output, r, jump, [], []]


@pytest.mark.parametrize(
    ("file", "message"),
    [
        ("init-lines.txt", "without `forward` their order is unknown"),
        ("printed-module.txt", "this is a printed module"),
        ("keras.txt", "This is Keras code"),
        ("no-opset.onnx", "too old"),
        ("audio.txt", "The smallest input that works is 1×424"),
    ],
)
def test_what_cannot_be_read_is_named(refusal, file, message):
    assert message in refusal("field", CASES / file)


@pytest.mark.parametrize(("file", "divisor"), [("latex-kernel.txt", 1), ("scaled-kernel.txt", 8)])
def test_kernels_as_people_copy_them(command, tmp_path, file, divisor):
    np.savetxt(tmp_path / "dot.txt", np.pad([[1]], 2))
    result = command("shift", "Conv2d(1,1,3)", "--image", tmp_path / "dot.txt", "--kernel", CASES / file, "--json")
    assert (np.flip(result["original"]) * divisor).tolist() == [[1, 2, 0], [0, 3, -1], [2, 0, 1]]


@pytest.mark.parametrize(
    ("blur", "r"),
    [
        ("BlurPool(64, stride=2)", 6),
        ("BlurPool(channels=64)", 6),
        ("BlurPool(width, stride=2)", 6),
        ("BlurPool(64, filt_size=5)", 7),
        ("timm.layers.BlurPool2d(64)", 5),
        ("BlurPool(5)", 7),
        ("BlurPool(kernel_size=9)", 11),
    ],
)
def test_blurpools_first_argument_means_what_its_spelling_says(command, blur, r):
    assert command("field", f"Conv2d(3,64,3,padding=1), {blur}", "--json")["field_size"] == pair(r)


@pytest.mark.parametrize("listing", ["Conv2d(3,4,3), BlurPool(4, stride=2)", "BlurPool(3), Conv2d(3,8,3)"])
def test_blurpool_asks_where_its_first_argument_could_be_either(refusal, listing):
    assert "Write kernel_size=" in refusal("field", listing)


@pytest.mark.parametrize(
    ("listing", "shape", "total"),
    [
        ("antialiased_cnns.BlurPool(1)", (4, 4), 8.2234),
        ("antialiased_cnns.BlurPool(1, 'zero', 3, 2, 1)", (5, 5), 7.3419),
        ("BlurPool(channels=1, pad_type='repl', filt_size=2, stride=3)", (3, 3), 4.565),
        ("BlurPool2d(1, 4)", (4, 5), 10.4581),
        ("BlurPool2d(filt_size=5, stride=3, pad_mode='constant')", (3, 4), 3.1382),
    ],
)
def test_blurpools_values_are_those_of_antialiased_cnns_and_timm(listing, shape, total):
    values = listed(listing, (7, 8))(np.random.RandomState(0).rand(1, 7, 8))[0]
    assert (values.shape, values.sum()) == (shape, pytest.approx(total, abs=1e-3))


def test_several_channels_get_the_verdict_of_geometry_and_no_sizes_of_change(command):
    result = command("shift", "resnet18", "--right", 4, "--json")
    assert [result[key] for key in ("original", "changed", "moved", "change")] == [None] * 4
    assert (result["period"], result["survives"], result["lost_at"]) == (pair(32), False, "conv6")
    assert {(layer["change"], layer["error"]) for layer in result["layers"]} == {(None, None)}
    assert [layer["survives"] for layer in result["layers"][:3]] == [True] * 3
    assert "multiples of 32 px survive to relu17. This one, 1 px right, is lost at conv1" in command(
        "shift", "resnet18"
    )
    assert command("shift", "resnet18", "--kernel", "blur", "--json")["change"] > 0


def test_the_page_shows_values_for_several_channels_only_once_a_kernel_is_chosen():
    state = NetworkLesson(network="resnet18")
    assert (map_of(state, "original-output").values, "is lost at conv1" in slot_of(state, "verdict")) == (None, True)
    assert state.apply({"kernel": "blur"}) == {}
    assert map_of(state, "original-output").values is not None
    assert state.apply({"kernel": "[[1, 2]]"}) == {}
    assert map_of(state, "original-output").values is None


@pytest.mark.parametrize("preset", ["small", "maxpool", "blurpool", "polyphase", "gridding", "causal", "unet"])
def test_a_teaching_preset_has_the_same_values_on_the_page_and_the_command_line(command, preset):
    state, printed = NetworkLesson(network=preset), command("shift", preset, "--json")
    for side in ("original", "shifted"):
        np.testing.assert_allclose(map_of(state, f"{side}-output").values, printed[side], atol=1e-4)


@pytest.mark.parametrize("preset", PRESETS)
def test_no_preset_has_a_problem(command, preset):
    assert command("field", preset, "--json")["problems"] == []


def test_a_model_gets_the_verdict_of_geometry(command, refusal):
    assert command("shift", CASES / "two-heads.onnx", "--right", 2, "--json")["lost_at"] == "b"
    assert "weights are not read" in refusal("shift", CASES / "two-heads.onnx", "--kernel", "edge")


PRINTED_POOL = "Sequential(\n  (0): ReLU()\n  (1): AvgPool2d(kernel_size=3, stride=2, padding=0{})\n)"


@pytest.mark.parametrize(
    ("listing", "size", "note"),
    [
        (PRINTED_POOL.format(""), 16, "Line 3, AvgPool2d: printing hides ceil_mode. The map is 7×7 if"),
        (PRINTED_POOL.format(""), 17, None),
        (PRINTED_POOL.format(", ceil_mode=False"), 16, None),
        ("AvgPool2d(kernel_size=3, stride=2, padding=0)", 16, "8×8 if it was True"),
        ("AvgPool2d(3, 2)", 16, None),
        ("(0): AvgPool2d(kernel_size=3, stride=1, padding=1)", 16, "count_include_pad"),
        ("(0): Upsample(scale_factor=2.0, mode='bilinear')", 16, "align_corners"),
        ("(0): UpsamplingBilinear2d(scale_factor=2.0, mode='bilinear')", 16, None),
        ("(0): Upsample(scale_factor=2.0, mode='nearest')", 16, None),
        ("(0): LazyConv2d(0, 8, kernel_size=(5, 5), stride=(2, 2))", 16, None),
        ("(0): BlurPool2d()", 16, "filt_size"),
    ],
)
def test_an_argument_that_printing_hides_is_named_where_it_could_matter(command, listing, size, note):
    notes = command("field", listing, "--size", size, "--json")["notes"]
    assert [note in each for each in notes] == ([True] if note else [])
    assert all(each in command(name, listing, "--size", size) for each in notes for name in ("field", "shift"))


@pytest.mark.parametrize(
    ("stride", "right", "moved"), [(1, 12, "840 of 900"), (3, 14, "40 of 100"), (3, 2, "0 of 100")]
)
def test_an_output_whose_pixels_wrapped_has_a_twin(command, stride, right, moved):
    scene = Equivariance(fill="wrap", right=right, stride=stride).frame().scenes["maps"]
    assert moved in plain(scene.summary)
    for side in ("shifted", "original"):
        assert sum("has the same value" in note for note in notes_of(scene.maps[f"{side}-output"])) == int(
            moved.split()[0]
        )
    arguments = f"Conv2d(1, 1, 3, {stride})", "--kernel", "edge", "--fill", "wrap", "--right", right, "--json"
    assert (command("shift", *arguments)["moved"] or 0) == int(moved.split()[0])


def test_a_norm_does_not_narrow_r(command):
    result = command("field", "InstanceNorm2d(1); Conv2d(1,1,31,padding=15)", "--size", 8, "--json")
    assert [result[key] for key in ("field_size", "local_field_size")] == [pair(31)] * 2
    assert result["global_from"] == "instancenorm1"


def test_the_local_field_leaves_squeeze_excite_out_at_any_size(command):
    text = ROOT / "tests/fixtures/pasted/squeeze_excite.txt"
    small, large = (command("field", text, "--size", size, "--json") for size in (64, 128))
    assert small["local_field_size"] == large["local_field_size"] < small["field_size"] < large["field_size"]
    assert f"From {small['global_from']} on, the field is global" in command("field", text)
    assert command("field", "small", "--json")["global_from"] is None


@pytest.mark.parametrize(
    ("resize", "size", "cause", "period"),
    [
        ("scale_factor=2, mode='bilinear', align_corners=True", 32, "grid", None),
        ("scale_factor=2, mode='bilinear'", 32, "border", 1),
        ("size=65, mode='bilinear', align_corners=True", 33, None, 1),
    ],
)
def test_a_grid_pinned_to_the_corners_is_blamed_and_not_the_border(command, resize, size, cause, period):
    (layer,) = command("shift", f"Upsample({resize})", "--image", "texture", "--size", size, "--json")["layers"]
    assert (layer["cause"], layer["period"]) == (cause, pair(period))


def test_no_shift_survives_a_dense_layer(command):
    result = command("shift", ROOT / "tests/fixtures/pasted/vae.txt", "--size", 28, "--right", 16, "--json")
    assert (result["period"], result["layers"][-1]["cause"]) == (pair(None), "weights")


def test_a_layer_labelled_last_is_that_layer(command):
    listing = "(last): Conv2d(1, 1, 3)\n(pool): MaxPool2d(2)"
    for network, layer, shown in ((listing, "last", "last"), (listing, None, "pool"), ("small", "last", "maxpool2")):
        problems = (state := NetworkLesson()).apply({"network": network} | ({"layer": layer} if layer else {}))
        assert (problems, f" in {shown}," in plain(state.frame().scenes["maps"].summary)) == ({}, True)
        assert state.layer in state.range_of("layer")
        assert command("field", network, *(["--layer", layer] if layer else []), "--json")["layer"] == shown


@pytest.mark.parametrize(
    ("listing", "problem"),
    [
        (
            "Conv2d(1,16,3); MaxPool2d(2); Flatten()\nLinear(1050, 10)",
            "Line 2: Linear expects 1,050 inputs and gets 2,704.",
        ),
        ("Conv2d(1,16,3)\nConv2d(8,4,3)", "Line 2: Conv2d expects 8 channels and gets 16."),
        ("Conv2d(1,16,3); BatchNorm2d(8)", "Line 1: BatchNorm2d expects 8 channels and gets 16."),
        ("Conv2d(1,4,3); Residual(Conv2d(4,8,1))", "Line 1: Residual joins tensors of 4 and 8 channels."),
        ("Conv2d(1,4,3); Linear(2704, 2)", "flatten the map first"),
        ("Conv2d(1,6,3); PixelShuffle(2)", "needs a multiple of 4 channels and gets 6"),
        ("Conv2d(1,1,3,2,'same')", "only at stride 1"),
        ("ReflectionPad2d(28)", "reflect padding of 28 is too wide"),
    ],
)
def test_what_pytorch_would_refuse_stands_beside_the_geometry(command, listing, problem):
    (found,) = command("field", listing, "--size", 28, "--json")["problems"]
    assert problem in found
    assert found in command("field", listing, "--size", 28)
    assert found in NetworkLesson(network=listing, size="28").setting("network").remarks


def test_tables_give_channels_and_parameters(command):
    result = command("field", "alexnet", "--json")
    assert [(layer["channels"], layer["parameters"]) for layer in result["layers"][:2]] == [(64, 23_296), (64, 0)]
    assert sum(layer["parameters"] for layer in result["layers"] + result["flat_layers"]) == 61_100_840
    assert "64×55×55" in plain(slot_of(NetworkLesson(network="alexnet"), "table"))


@pytest.mark.parametrize(
    ("listing", "smallest"),
    [
        ("Conv2d(1, 1, (1, 7))", [1, 7]),
        ("unet", pair(4)),
        ("lenet5", pair(32)),
        ("Conv2d(1, 2, 3); Flatten(); Linear(7, 1)", None),
    ],
)
def test_the_smallest_input(command, listing, smallest):
    assert command("field", listing, "--json")["smallest_input"] == smallest


@pytest.mark.posix
def test_a_snapshot_never_replaces_a_file_that_it_should_not(refusal, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Image.new("L", (8, 8)).save("cat.jpg")
    for name in ("table.html", "pooling.html", "kept.html"):
        (tmp_path / name).write_text("1 2\n3 4")
    (tmp_path / "kept.html").chmod(0o444)
    (tmp_path / "link.html").symlink_to("cat.jpg")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    assert "cat.jpg" in refusal("export", "pooling", "--set", "image=cat.jpg", "-o", "cat.jpg")
    assert "link.html" in refusal("export", "pooling", "-o", "link.html")
    assert "files that were given" in refusal("export", "pooling", "--set", "image=table.html", "-o", "table.html")
    assert "not written by shiftlens" in refusal("export", "pooling")
    assert "read-only" in refusal("export", "pooling", "-o", "kept.html")
    for typo in ("typo.txt", "./typo.txt", "notes/typo", "https://example.org/typo.html?right=2"):
        assert "lesson cannot be" in refusal("export", typo, "-o", "x.html")
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


@pytest.mark.parametrize(
    "link",
    ["pooling.html?mode=max", "http://localhost:5006/dashboard?lesson=pooling", "lesson=pooling", "?lesson=pooling"],
)
@pytest.mark.posix
def test_a_replaced_snapshot_keeps_its_permissions(command, tmp_path, link):
    (path := tmp_path / "a.html").write_text("old")
    path.chmod(0o600)
    command("export", link, "--live", "", "-o", path)
    assert (path.stat().st_mode & 0o777, "10 of 64" in path.read_text("utf-8")) == (0o600, True)


@pytest.mark.parametrize(
    "arguments",
    [
        ["export", "http://[bad/?lesson=pooling"],
        ["export", "?" + urlencode({"lesson": "\x1b[2J\nx"})],
        ["export", "pooling", "--set", "image=\udcff.png"],
        ["export", "pooling", "-o", "\udcff/\x1b.html"],
        ["export", "network", "--set", "network=\udcff("],
        ["export", "network", "--set", "layer=\udcff"],
        ["field", "\udcff\x07.onnx"],
        ["field", "small", "--layer", "\x1b]0;title\x07"],
        ["field", "small", "\x1b[2J"],
        ["serve", "--origin", "http://[bad", "--address", "\udcff"],
    ],
)
def test_odd_bytes_get_a_message_that_is_plain_text(refusal, arguments):
    assert refusal(*arguments).removesuffix("\n").isprintable()


def test_a_file_whose_name_is_not_utf8_is_read_and_written(command, tmp_path):
    Image.new("L", (8, 8)).save(photo := tmp_path / "\udcff.png")
    assert "\\udcff.html" in command(
        "export", "pooling", "--set", f"image={photo}", "--live", "", "-o", tmp_path / "\udcff.html"
    )


def test_the_command_runs_in_a_project_with_packages_of_the_same_names(tmp_path):
    for package in ("core", "data", "dashboard"):
        (tmp_path / package).mkdir()
        (tmp_path / package / "__init__.py").touch()
    environment = os.environ | {"PYTHONPATH": "."}
    for start in ([BIN / "shiftlens"], [sys.executable, "-m", "shiftlens"]):
        assert b"maxpool2" in subprocess.check_output([*start, "field", "small"], cwd=tmp_path, env=environment)
