"""The law: tiles with this halo equal the whole picture, and with one step less they do not."""

from dataclasses import replace
from math import ceil

import numpy as np
import pytest
from hypothesis import HealthCheck, assume, example, given, settings
from hypothesis import strategies as st

from core.base import InputError
from core.budget import Budget
from core.layers import Conv
from dashboard.lessons.network import NetworkLesson
from dashboard.report.survey import Survey
from dashboard.report.tiling import Tiler
from data.readers.networks import from_text
from tests.server import ROOT

DOUBLE = "Conv2d(1, 1, 3, padding=1), ReLU(), Conv2d(1, 1, 3, padding=1), ReLU()"
FIXTURES = ROOT / "tests/fixtures"


def unet(levels):
    inner = f"{unet(levels - 1)}, " if levels > 1 else ""
    up = f"Skip(MaxPool2d(2), {DOUBLE}, {inner}ConvTranspose2d(1, 1, 2, stride=2))"
    return f"{up}, {DOUBLE.replace('(1, 1', '(2, 1', 1)}"


def run(design, picture):
    """With positive weights of no symmetry, so that nothing cancels."""
    network, random = design.read(picture.shape, Budget()).network, np.random.default_rng(0)

    def weighted(node):
        if type(node.layer) is not Conv:
            return node
        return replace(
            node, layer=replace(node.layer, weights=0.5 + random.random([each.taps(1) for each in node.layer.axes]))
        )

    return replace(network, nodes=tuple(map(weighted, network.nodes)))(picture[None])[0]


def seams(listing):
    """Whether some tile in a row of three differs from the whole: with the halo, and with a step less."""
    design = from_text(listing, Budget())
    tiler = Tiler.of(Survey.of(design, design.input_size("256", 0), Budget()), Budget())
    tiling = tiler.whole(Budget())
    (down, across), jump = tiling.cuts, tiler.survey.stages[tiling.ends[0]].jump[1]
    core, edge = across.align * ceil(24 / across.align), across.halo + across.align
    height = 1 if design.line_shaped else 2 * down.halo + down.align * ceil(24 / down.align)
    found = []
    for halo in (across.halo, across.halo - across.align):
        differs = False
        for slope in (-1, 1):  # so that a maximum is won from either side
            width = 3 * core + 2 * edge
            picture = 5 + slope * np.linspace(-4, 4, width) + 1e-3 * np.random.default_rng(1).random((height, width))
            whole, drop = run(design, picture), across.drop - int((across.halo - halo) / jump)
            for left in range(edge, edge + 3 * core, core):
                tile = run(design, picture[:, left - halo : left + core + halo])[
                    :, max(drop, 0) : drop + int(core / jump)
                ]
                start = drop + int((left - halo) / jump)
                wanted = whole[:, start : start + int(core / jump)]
                differs |= tile.shape != wanted.shape or not np.allclose(tile, wanted, rtol=1e-12, atol=0)
        found.append(differs)
        if not across.halo:
            return differs, True
    return tuple(found)


LAYERS = st.one_of(
    st.builds("Conv2d(1, 1, {}, {}, {}, {})".format, *map(st.integers, (1, 1, 0, 1), (5, 3, 2, 2), strict=True)),
    st.builds("ConvTranspose2d(1, 1, {}, stride=2, padding={})".format, st.integers(3, 4), st.integers(0, 1)),
    st.sampled_from([
        "AvgPool2d(2)", "AvgPool2d(3, 2, 1)", "AvgPool2d(3, 2, ceil_mode=True)", "ReLU()", "Upsample(scale_factor=2)",
        "Upsample(scale_factor=2, mode='bilinear')", "Residual(Conv2d(1, 1, 3, padding=1))", "ZeroPad2d((2, 0, 0, 1))",
        "Conv2d(1, 1, 3, padding=1, padding_mode='reflect')", "BlurPool(3, stride=2)",
    ]),
)  # fmt: skip


@settings(max_examples=120)
@given(st.lists(LAYERS, min_size=1, max_size=4))
def test_the_law_holds_for_any_stack(layers):
    try:
        found = seams("\n".join(layers))
    except InputError:
        assume(False)
    assert found == (False, True)


@pytest.mark.parametrize("listing", ["unet", "causal", "small", "blurpool", f"{DOUBLE}, {unet(3)}"])
def test_the_law_holds_for_whole_networks(listing):
    assert seams(listing) == (False, True)


VALID = "Conv2d(1, 1, 3); Conv2d(1, 1, 3); MaxPool2d(2); Conv2d(1, 1, 3); ConvTranspose2d(1, 1, 2, 2); Conv2d(1, 1, 3)"


@settings(max_examples=60, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(LAYERS, min_size=1, max_size=3).map("\n".join))
@example(VALID)
@example("unet")
def test_the_manuals_recipe_gives_the_whole_picture_up_to_its_edges(command, documented, listing):
    exec(documented("docs/trained.md", "def cuts"), recipe := {})
    found, design = command("tile", listing, "--json"), from_text(listing, Budget())
    for tile in found["tiles"][:2]:
        picture = np.random.default_rng(0).random(np.add(tile["size"], np.multiply(found["align"], (3, 7))))
        numbers = picture.shape, tile["size"], tile["core"], found["halo"], found["jump"], found["inset"]
        rows, cols = (list(recipe["cuts"](*each)) for each in zip(*numbers, strict=True))
        joined = np.block([[run(design, picture[y, x])[down, across] for x, across in cols] for y, down in rows])
        np.testing.assert_allclose(joined, run(design, picture), rtol=1e-12)


def test_an_output_that_is_smaller_than_the_picture_is_said_to_be(command):
    assert "its inset is 5. So the first tile" in command("tile", VALID)
    assert "inset" not in command("tile", "unet")


def test_a_usual_unet_needs_96_where_half_of_r_is_102(command):
    found = command("tile", listing := f"{DOUBLE}, {unet(4)}", "--json")
    assert (found["align"], found["halo"], found["blocked_by"]) == ([16, 16], [96, 96], None)
    assert {"size": [512, 512], "core": [320, 320], "waste": 1 - (320 / 512) ** 2} in found["tiles"]
    assert "align the tiles to 16 px and add a halo of 96 px" in command("tile", listing)


@pytest.mark.parametrize(
    ("network", "layer", "reason"),
    [
        ("resnet18", "adaptiveavgpool1", "pools a whole map"),
        ("vgg16", "linear1", "a weight for each place"),
        ("Conv2d(1, 2, 3); InstanceNorm2d(2); ReLU()", "instancenorm1", "whole map"),
        (
            "Conv2d(1, 1, 3); Upsample(scale_factor=2, mode='bilinear', align_corners=True)",
            "upsample1",
            "align_corners",
        ),
        ("Conv2d(1, 1, 3, padding=1); AdaptiveAvgPool2d(8)", "adaptiveavgpool1", "does not keep in step"),
        ("Conv2d(1, 1, 3, padding=1); Upsample(size=64)", "upsample1", "does not keep in step"),
        ("Conv2d(1, 1, 3, padding=1, padding_mode='circular')", "conv1", "far side"),
        (FIXTURES / "onnx/dynamo_corners.onnx", "resize_1", "align_corners"),
        (FIXTURES / "onnx/dynamo_excite.onnx", "reducemean_1", "pools a whole map"),
    ],
)
def test_the_layer_that_makes_it_impossible_is_named(command, network, layer, reason):
    found = command("tile", network, "--json")
    assert (found["blocked_by"], found["halo"], found["tiles"]) == (layer, None, [])
    assert reason in found["reason"]


def test_the_layers_before_it_can_still_be_tiled(command):
    before = command("tile", "resnet18", "--json")["before"]
    assert (before["layers"], before["align"], before["halo"]) == (["relu17"], [32, 32], [224, 224])
    assert command("tile", "resnet18", "--layer", "relu17", "--json")["halo"] == [224, 224]


def test_classes_and_models_need_no_size_and_give_the_same_at_any(command):
    for network, halo in ((FIXTURES / "pasted/unet_module_list.txt", 24), (FIXTURES / "trained/segmenter.onnx", 6)):
        for size in ([], ["--size", 64], ["--size", "100x36"]):
            assert command("tile", network, *size, "--json")["halo"] == [halo, halo]


def test_a_model_that_is_not_read_to_its_end_gets_no_halo(refusal):
    assert "add --layer patches" in refusal("tile", FIXTURES / "trained/transformer.onnx")


def test_a_misspelt_file_is_said_to_be_missing(refusal):
    assert "There is no file myunt.py" in refusal("tile", "myunt.py")


def test_the_lesson_states_both_numbers():
    assert "align the tiles to 4 px and add a halo of 12 px" in NetworkLesson(network="unet").draw("table").summary
    assert "No tiles are seamless: conv1 pads" in NetworkLesson(network="polyphase").draw("table").summary
