"""Cases that other tools get wrong, and published figures."""

import numpy as np
import pytest

from core.shift import shift
from tests.networks import listed


def conv(*arguments):
    return f"Conv2d(1, 1, {', '.join(map(str, arguments))})"


def square(cells):
    return [[row, col] for row in cells for col in cells]


SAME_TWICE = "Conv2d(1, 1, 7, 2, 'same'); MaxPool2d(2, 2, 'same');" * 2
GEOMETRY = {
    "dilation moves the field": (conv(3, "dilation=2"), 9, "0,0", {"pixels": square([0, 2, 4]), "field_size": [5, 5]}),
    "dilation adds up": (
        " ".join(conv(3, f"dilation={d}") for d in (1, 2, 3)),
        100,
        "0,0",
        {"field_size": [13, 13], "output": [88, 88], "pixels": square(range(13))},
    ),
    "parallel paths do not add": (f"Parallel({conv(3, 1, 1)}, {conv(5, 1, 2)})", 32, "9,9", {"field_size": [5, 5]}),
    "transposed, two taps": ("ConvTranspose2d(1, 1, 3, 2)", 4, "2,2", {"output": [9, 9], "pixels": square([0, 1])}),
    "transposed, one tap": ("ConvTranspose2d(1, 1, 3, 2)", 4, "3,3", {"pixels": [[1, 1]], "jump": [0.5, 0.5]}),
    "same depends on n": (SAME_TWICE, 384, "0,0", {"field_size": [41, 41], "jump": [16, 16], "output": [24, 24]}),
    "same pads nothing before": (conv(3, 2, "'same'"), 6, "0,0", {"output": [3, 3], "pixels": square([0, 1, 2])}),
    "same pads the far side": (conv(3, 2, "'same'"), 6, "2,2", {"pixels": square([4, 5])}),
    "ceil_mode drops a window outside": ("MaxPool2d(1, 2, ceil_mode=True)", "6x7", "0,0", {"output": [3, 4]}),
    "padded PatchGAN": ("patchgan", 256, "0,0", {"field_size": [70, 70], "output": [30, 30]}),
    "unpadded PatchGAN": (
        " ".join(conv(4, s) for s in (2, 2, 2, 1, 1)),
        256,
        "0,0",
        {"field_size": [70, 70], "output": [24, 24]},
    ),
    "deep dilated stacks": (
        " ".join(f"Conv1d(1, 1, 8, dilation={d})" for d in (1, 2, 4, 8) * 3),
        400,
        "0,0",
        {"field_size": [1, 316]},
    ),
    "an empty field": (conv(1, 1, 1), 4, "0,0", {"pixels": []}),
    "clipped at every layer": (f"{conv(1, 2)} {conv(2, 1, 1, 2)} ZeroPad2d(1)", 6, "0,1", {"pixels": []}),
    "causal": ("causal", 32, "0,20", {"pixels": [[0, col] for col in range(5, 21)]}),
    "gridding": ("gridding", 32, "16,16", {"pixels": square(range(10, 23, 2))}),
}


@pytest.mark.parametrize(("network", "size", "unit", "expected"), GEOMETRY.values(), ids=GEOMETRY)
def test_geometry(command, network, size, unit, expected):
    result = command("field", network, "--size", size, "--unit", unit, "--json")
    assert {key: result[key] for key in expected} == expected


def test_joined_paths_read_a_cross_not_a_square(command):
    listing = "Parallel(Conv2d(1, 1, (1, 7), padding='same'), Conv2d(1, 1, (7, 1), padding='same'))"
    result = command("field", listing, "--json")
    assert (len(result["pixels"]), result["field_size"]) == (13, [7, 7])


def slim_resnet50():
    """TF-Slim puts the stride in a block's last unit."""
    strides = [s for depth in (3, 4, 6) for s in [1] * (depth - 1) + [2]] + [1] * 3
    units = (f"Parallel(Sequential({conv(1)}, {conv(3, s, 1)}, {conv(1)}), MaxPool2d(1, {s}))" for s in strides)
    return "\n".join([conv(7, 2, 3), "MaxPool2d(3, 2, 'same')", *units])


@pytest.mark.parametrize(
    ("network", "r"),
    [
        ("AlexNet", 195),
        ("VGG-16", 212),
        ("mobilenet-v1", 315),
        (slim_resnet50(), 483),
        ("resnet50", 427),
        ("resnet18", 435),
    ],
)
def test_published_networks(command, network, r):
    """The first four are from Araujo, Norris and Sim, Distill 2019."""
    result = command("field", network, "--size", 224, "--json")
    assert (result["field_size"], result["jump"]) == ([r, r], [32, 32])


def test_values_under_stride(command, tmp_path):
    for name, rows in {"image": "22333 01303 23013 33212 33023", "kernel": "201 100 011"}.items():
        (tmp_path / name).write_text("\n".join(map(",".join, rows.split())))
    result = command("shift", conv(3, 2, 1), "--image", tmp_path / "image", "--kernel", tmp_path / "kernel", "--json")
    assert result["original"] == [[1, 5, 6], [7, 8, 3], [3, 10, 4]]


@pytest.mark.parametrize(("layer", "pixel", "readers"), [(conv(3), [2, 2], 9), (conv(1, 2), [1, 1], 0)])
def test_a_pixel_feeds_many_outputs_or_none(command, layer, pixel, readers):
    fields = [
        command("field", layer, "--size", 5, "--unit", f"{r},{c}", "--json")["pixels"] for r, c in square(range(3))
    ]
    assert sum(pixel in field for field in fields) == readers


def test_a_stride_of_zero_is_refused(refusal):
    assert "stride must be a whole number of at least 1, not 0" in refusal("field", conv(3, 0))


def test_max_pooling_pads_with_minus_infinity():
    assert (listed("MaxPool2d(3, 1, 1)")(np.full((1, 3, 3), -2.0)) == -2).all()


@pytest.mark.parametrize(
    ("listing", "before", "after"),
    [
        ("MaxPool1d(2)", [0, 1, 0, 1], [1, 1, 1, 1]),
        ("CircularPad1d((0, 1)); MaxPool1d(2, 1); BlurPool(3, 2, 'circular')", [0.5, 1, 0.5, 1], [0.75] * 4),
    ],
)
def test_zhangs_example(listing, before, after):
    network, x = listed(listing), np.array([[[0.0, 0, 1, 1, 0, 0, 1, 1]]])
    assert network(x).ravel().tolist() == before
    assert network(shift(x, (0, 1), "wrap")).ravel().tolist() == after


def test_polyphase_breaks_a_tie_the_same_way_after_any_shift():
    network, x = listed("Polyphase(2); GlobalAvgPool1d()"), np.array([[[3.0, 5, 4, 0]]])
    assert len({network(shift(x, (0, d), "wrap")).item() for d in range(4)}) == 1
