"""`shiftlens audit` on small models. The measurements are PyTorch's: see `fixtures/make_trained.py`."""

import json
import shutil
import tracemalloc

import numpy as np
import onnx
import pytest
from onnx import helper, numpy_helper
from PIL import Image

from core.base import InputError
from dashboard.cli import main
from data.readers.labels import read_labels
from data.trained import resnet
from data.trained.graphs import classifier_graph
from data.trained.sweep import FOLDER
from tests.server import ROOT

MODELS = ROOT / "tests/fixtures/trained"
TORCH = json.loads((MODELS / "torch.json").read_text())
PLAIN, ROCKET = MODELS / "plain.onnx", FOLDER / "rocket.png"
USUAL = ("--input", "imagenet")


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def layer_of(found, module):
    return [each for each in found["layers"] if each["name"].split(".")[0] == module][-1]


def saved(nodes, shape, outputs=("y",), kind=onnx.TensorProto.FLOAT, **constants):
    graph = helper.make_graph(
        nodes, "g", [helper.make_tensor_value_info("x", kind, shape)],
        [onnx.ValueInfoProto(name=name) for name in outputs],
        [numpy_helper.from_array(np.asarray(values), name) for name, values in constants.items()],
    )  # fmt: skip
    onnx.save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8), "made.onnx")
    return "made.onnx"


@pytest.mark.parametrize("name", TORCH)
def test_it_finds_what_pytorch_does(command, name):
    torch = TORCH[name]
    found = command(
        "audit", MODELS / f"{name}.onnx", FOLDER, "--input", torch["input"], "--size", torch["size"], "--json"
    )
    photos = {each["name"]: each for each in found["photos"]}
    assert {name: each["consistency"] for name, each in photos.items()} == pytest.approx(torch["consistency"], abs=1e-4)
    assert found["consistency"] == pytest.approx(np.mean(list(torch["consistency"].values())), abs=1e-4)
    assert found["consistency"] < 0.99
    assert {name: each["top"] for name, each in photos.items() if each["top"]} == torch["top"]
    assert {module: layer_of(found, module)["change"] for module in torch["change"]} == pytest.approx(
        torch["change"], abs=1e-4
    )
    assert {module: layer_of(found, module)["effective"] for module in torch["effective"]} == pytest.approx(
        torch["effective"], rel=0.15, abs=2
    )


def test_resnet18_on_the_rocket(command):
    network = resnet.load().network
    onnx.save(classifier_graph(network, (224, 224), np.eye(512, dtype="f"), np.zeros(512, "f")), "resnet.onnx")
    found = command("audit", "resnet.onnx", ROCKET, *USUAL, "--short-side", 231, "--json")
    stages = [layer_of(found, name) for name in found["stages"][1:]]
    assert [each["change"] for each in stages] == pytest.approx([0.1741, 0.2158, 0.1975, 0.2984], abs=1e-4)
    assert [each["effective"] for each in stages] == pytest.approx([17, 41, 91, 153], rel=0.15)


def test_a_map_moves_exactly_until_the_first_stride_and_that_is_where_most_is_lost(command):
    found = command("audit", MODELS / "segmenter.onnx", ROCKET, "--input", "centred", "--size", 48, "--json")
    assert (found["task"], found["photos"][0]["flips"]) == ("segmentation", None)
    model = saved(
        [helper.make_node("Conv", ["x", "w"], ["a"], "smooth"),
         helper.make_node("MaxPool", ["a"], ["y"], "halve", kernel_shape=[2, 2], strides=[2, 2])],
        [1, 3, 32, 32], w=np.random.default_rng(0).random((2, 3, 3, 3), "f"),
    )  # fmt: skip
    found = command("audit", model, ROCKET, "--input", "0-1", "--json")
    (smooth, halve) = found["layers"]
    assert smooth["error"] == 0 < smooth["change"] and halve["error"] > 0
    assert found["most_lost"].startswith("Most is lost at halve, at jump 2")


def test_the_border_is_not_blamed_on_a_layer(command, tmp_path):
    model = saved(
        [helper.make_node("Conv", ["x", "w"], ["y"], "/0/Conv", pads=[1] * 4)],
        [1, 3, 32, 32], w=np.random.default_rng(0).random((2, 3, 3, 3), "f"),
    )  # fmt: skip
    found = command("audit", model, ROCKET, "--input", "0-1", "--json")
    assert found["layers"][0]["error"] > 0
    assert found["most_lost"].startswith("Up to layer 0 the shift survives, and only the crop's border")


def test_a_model_without_strides_keeps_every_pixels_class(command):
    """Channels last, whole numbers in and out, a fixed batch of two, and a smaller map than its input."""
    nodes = [
        helper.make_node("Cast", ["x"], ["f"], to=1), helper.make_node("Transpose", ["f"], ["t"], perm=[0, 3, 1, 2]),
        helper.make_node("Conv", ["t", "w"], ["a"]), helper.make_node("ArgMax", ["a"], ["y"], axis=1, keepdims=0),
    ]  # fmt: skip
    weights = np.random.default_rng(0).integers(-3, 4, (4, 3, 5, 5)).astype("f")
    model = saved(nodes, [2, 40, 56, 3], kind=onnx.TensorProto.UINT8, w=weights - weights[..., ::-1])
    found = command("audit", model, FOLDER, "--input", "0-255", "--json")
    assert (found["task"], found["size"], found["consistency"]) == ("segmentation", [40, 56], 1)


def test_one_logit_is_two_classes_and_the_worst_pair_is_one_that_flips(command):
    nodes = [helper.make_node("Flatten", ["x"], ["f"]), helper.make_node("MatMul", ["f", "w"], ["y"])]
    weights = np.zeros((16, 16), "f")
    weights[8, 7:9] = 1, -1
    found = command(
        "audit", saved(nodes, [1, 1, 16, 16], w=weights.reshape(-1, 1)), FOLDER / "cat.png", "--input", "0-1", "--json"
    )
    (photo,) = found["photos"]
    ours, theirs = (photo["top"][down][right] for down, right in photo["worst"]["crops"])
    assert {ours, theirs} == {0, 1} and np.abs(np.subtract(*photo["worst"]["crops"])).sum() == 1


def test_a_transformer_gets_its_consistency_and_its_first_layer(command):
    printed = command("audit", MODELS / "transformer.onnx", ROCKET, *USUAL)
    assert all(
        words in printed for words in ("patches", "get the same answer", "only as far as", "The input is imagenet")
    )


def test_a_mean_and_a_deviation_are_the_same_as_their_name(command):
    own = command("audit", PLAIN, ROCKET, "--mean", "0.485,0.456,0.406", "--std", "[0.229, 0.224, 0.225]", "--json")
    named = command("audit", PLAIN, ROCKET, *USUAL, "--json")
    assert (own["photos"], own["layers"]) == (named["photos"], named["layers"])
    assert command("audit", PLAIN, ROCKET, *USUAL, "--bgr", "--json")["layers"] != named["layers"]


def test_an_unreadable_photo_is_named_and_skipped(capsys, tmp_path):
    (tmp_path / "photos/deep").mkdir(parents=True)
    shutil.copy(ROCKET, "photos/deep/a.png")
    (tmp_path / "photos/cut.png").write_bytes(ROCKET.read_bytes()[:500])
    (tmp_path / "photos/.DS_Store").write_bytes(b"x")
    assert main(["audit", str(PLAIN), "photos", *USUAL, "--json"]) == 0
    printed, said = capsys.readouterr()
    found = json.loads(printed)
    assert ([each["name"] for each in found["photos"]], list(found["skipped"])) == (["deep/a.png"], ["cut.png"])
    assert "Skipped cut.png: This picture is cut short" in said


def test_at_least_sets_the_status_after_the_results(command, capsys):
    command("audit", PLAIN, ROCKET, *USUAL, "--at-least", "1%")
    assert main(["audit", str(PLAIN), str(ROCKET), *USUAL, "--at-least", "0.99", "--json"]) == 1
    printed, said = capsys.readouterr()
    assert json.loads(printed)["consistency"] < 0.99 and "--at-least asks for 0.99" in said


def test_two_models_are_compared_by_jump(command):
    printed = command("audit", PLAIN, MODELS / "blurred.onnx", FOLDER, *USUAL)
    plain, blurred = map(
        float, next(line for line in printed.splitlines() if line.startswith("Jump 4, off by")).split()[-2:]
    )
    assert blurred < plain


@pytest.mark.parametrize("place", ["beside", "above", "absolute", "linked", "missing"])
@pytest.mark.posix
def test_weights_are_read_only_from_the_models_own_folder(command, refusal, tmp_path, place):
    (folder := tmp_path / "model").mkdir()
    onnx.save(onnx.load(PLAIN), folder / "m.onnx", save_as_external_data=True, location="w.data", size_threshold=0)
    if place == "beside":
        assert (
            command("audit", folder / "m.onnx", ROCKET, *USUAL, "--json")["photos"][0]["top"]
            == TORCH["plain"]["top"]["rocket.png"]
        )
        return
    (folder / "w.data").rename(tmp_path / "w.data")
    if place == "linked":
        (folder / "w.data").symlink_to(tmp_path / "w.data")
    model = onnx.load(folder / "m.onnx", load_external_data=False)
    for tensor in model.graph.initializer:
        tensor.external_data[0].value = {"above": "../w.data", "absolute": str(tmp_path / "w.data")}.get(
            place, "w.data"
        )
    (folder / "m.onnx").write_bytes(model.SerializeToString())
    assert "in the model's own folder" in refusal("audit", folder / "m.onnx", ROCKET, *USUAL)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([PLAIN, ROCKET], "--input imagenet|0-1|0-255|centred"),
        ([PLAIN, ROCKET, "--mean", "0.5"], "both --mean and --deviation"),
        ([PLAIN, ROCKET, "--mean", "123,117,104", "--std", "58"], "divide both options by 255"),
        ([PLAIN, ROCKET, "--mean", "0", "--std", "0"], "above 0"),
        ([PLAIN, *USUAL], "some photos"),
        ([PLAIN, "nowhere", *USUAL], "no photo or folder nowhere"),
        ([PLAIN, ROCKET, *USUAL, "--size", "32"], "exported for 64×64"),
        ([PLAIN, ROCKET, *USUAL, "--short-side", "70"], "from 71"),
        ([PLAIN, ROCKET, *USUAL, "--at-least", "95"], "0.95 or 95%"),
        ([PLAIN, ROCKET, *USUAL, "-o", "photo.png"], "ends in .html"),
        ([PLAIN, ROCKET, *USUAL, "--labels", ROOT / "data/trained/classes.txt"], "6 classes"),
        ([ROOT / "tests/fixtures/onnx/script_line.onnx", ROCKET, *USUAL], "A batch of photos has 4"),
    ],
)
def test_a_bad_request_is_named(refusal, arguments, message):
    assert message in refusal("audit", *arguments)


def test_a_damaged_model_is_named(refusal, tmp_path):
    for content in (b"", PLAIN.read_bytes()[:900], ROCKET.read_bytes()):
        (tmp_path / "bad.onnx").write_bytes(content)
        assert "bad.onnx: This is not an ONNX model" in refusal("audit", "bad.onnx", ROCKET, *USUAL)


def test_memory_does_not_grow_with_the_photos(command, tmp_path):
    peaks, random = [], np.random.default_rng(0)
    for count in (12, 12, 48):
        for i in range(count):
            Image.fromarray(random.integers(0, 255, (80, 80, 3), np.uint8)).save(f"{i}.png")
        tracemalloc.start()
        command("audit", MODELS / "segmenter.onnx", ".", "--input", "centred", "--size", 64)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] - peaks[1] < 36 * 5000  # a photo's own pixels alone are 15,000 bytes


@pytest.mark.parametrize(
    "text",
    [
        "a b\r\nc\r\n\r\n",
        "0 a b\n1 c",
        "0,a b\n1,c",
        "1: c\n0: a b",
        '```csv\n"0","a b",\n"1","c",\n,\n```',
        '["a b", "c"]',
        '{"1": ["n2", "c"], "0": ["n1", "a b"]}',
        '{"c": 1, "a b": 0}',
    ],
)
def test_labels_as_people_keep_them(text):
    assert read_labels(text) == ("a b", "c")


@pytest.mark.parametrize("text", ["", '{"1": "a"}', '["a", ', '["a", 2]', '{"a": 0, "b": 0}'])
def test_labels_that_are_not_whole_are_refused(text):
    with pytest.raises(InputError, match="labels"):
        read_labels(text)
