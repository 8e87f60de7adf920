"""Listings, models, pictures, kernels and photos that visitors bring."""

import re
from urllib.parse import quote

import numpy as np
import onnx
import pytest
from PIL import Image
from playwright.sync_api import expect

from data.trained.sweep import FOLDER
from tests.core.test_against_torch import CASES
from tests.lessons import MODELS as EVERY_MODEL
from tests.server import ROOT, panel_serve

MODELS = ROOT / "tests/fixtures/onnx"
HOSTILE = "<img src=x onerror=console.error(1)>"


def apply(lens, listing, size=None):
    lens.page.get_by_label("Listing").fill(listing)
    if size:
        lens.page.get_by_label("Input size").fill(size)
    lens.page.get_by_label("Listing").press("Control+Enter")


def amber(lens):
    """The opacity of the shading over each pixel."""
    read = "canvas => [...canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height).data]"
    wash = lens.pane("original").locator(".wash")
    return np.array(wash.evaluate(read))[3::4] * wash.is_visible()


def test_the_browser_lights_the_fields_that_pytorch_measured(visit):
    lens = visit("lesson=network")
    cases = [case for case in CASES["stacks"][:400] if case["listing"].count("\n") > 2][:20]
    for case in cases:
        (height, width), (rows, cols) = np.shape(case["input"]), np.shape(case["output"])
        apply(lens, case["listing"], f"{height}x{width}")
        lens.page.wait_for_function(
            "text => new URLSearchParams(location.search).get('network') === text", arg=case["listing"]
        )
        for row, col in {(0, cols - 1), (rows // 2, cols // 3)}:
            lens.hover("original-output", row, col)
            assert np.packbits(amber(lens) > 0).tobytes().hex() == case["fields"][row * cols + col], case["listing"]


def test_the_centre_of_a_field_counts_for_more(visit):
    lens = visit(f"lesson=network&size=5&network={quote('Conv2d(1,1,3);Conv2d(1,1,3)')}")
    shade = amber(lens).reshape(5, 5)
    assert 0 < shade[0, 0] < shade[0, 1] < shade[1, 1] < shade[2, 2]


def test_a_bad_listing_stays_in_the_editor_over_the_last_good_figure(visit):
    lens = visit("lesson=network&network=resnet50", viewport={"width": 800, "height": 600})
    expect(lens.summary).to_contain_text("r = 427")
    apply(lens, text := f"ReLU()  # {HOSTILE}\nConv2d(1, 1, 3, stride=0)")
    expect(lens.alert).to_contain_text("Line 2, Conv2d: stride must be")
    expect(lens.alert).to_be_in_viewport()
    expect(lens.page.get_by_label("Listing")).to_have_value(text)
    expect(lens.figure.locator("mark[data-line]")).to_have_attribute("data-line", "2")
    lens.button("Shift right").click()
    expect(lens.page.locator(".verdict")).to_contain_text("2 px right")
    expect(lens.page.get_by_label("Listing")).to_have_value(text)
    expect(lens.summary).to_contain_text("r = 427")


def test_a_links_bad_listing_is_put_in_the_editor(visit):
    lens = visit(f"lesson=network&network={quote('Conv3d(1, 1, 3)')}")
    expect(lens.alert).to_contain_text("Conv3d: this is a 3-D layer")
    expect(lens.page.get_by_label("Listing")).to_have_value("Conv3d(1, 1, 3)")


def test_the_table_picks_a_layer_and_the_heat_map_a_shift(visit):
    lens = visit("lesson=network")
    lens.at("table").button("conv2").click()
    expect(lens.summary).to_contain_text("r = 8 in conv2")
    expect(lens.at("table").summary).to_contain_text("4 + 1 × (3 − 1) × 2 = 8")
    (heat := lens.at("heat")).pane("heat").click(position=heat.place("heat", 6, 0))
    expect(lens.page.locator(".verdict")).to_contain_text(re.compile("4 px left and 2 px down.*border"))


def test_an_onnx_model_gives_geometry_and_no_values(visit):
    lens = visit("lesson=network")
    lens.page.get_by_label("Open ONNX").set_input_files(next(MODELS.glob("*resnet18*.onnx")))
    expect(lens.summary).to_contain_text(re.compile("r = 435 .* jump 32"))
    expect(lens.at("heat").summary).to_contain_text("multiples of 32 px")
    expect(lens.unit).to_contain_text(re.compile(r"row 3, column 3\.\s*$"))
    lens.page.get_by_label("Input size").fill("64")
    lens.button("Apply").click()
    expect(lens.summary).to_contain_text("4,096 pixels")
    lens.page.get_by_label("Open ONNX").set_input_files(FOLDER / "cat.png")
    expect(lens.alert).to_contain_text(re.compile("cat.png: .*ONNX"))


def test_every_layer_of_every_model_can_be_traced(visit):
    lens = visit("lesson=network")
    # In the page, since a round trip for each of some 900 layers would take minutes.
    trace_each = """async menu => {
        const root = menu.getRootNode(), said = []
        const summary = () => root.querySelector("[data-readout=summary]").textContent
        for (const {value} of [...menu.options].slice(1)) {
            menu.value = value
            menu.dispatchEvent(new Event("change"))
            for (let tries = 0; !summary().includes(` in ${value},`) && tries < 2000; tries++) {
                await new Promise(done => setTimeout(done, 2))
            }
            said.push([value, root.querySelector("[data-readout=unit]").textContent])
        }
        return said
    }"""
    for path in EVERY_MODEL:
        lens.page.get_by_label("Open ONNX").set_input_files(path)
        expect(lens.menu("Network").locator("option:checked")).to_have_text(f"Your model: {path.name}")
        said = lens.menu("Layer").evaluate(trace_each)
        assert said
        assert [unit.partition(",")[0] for _, unit in said] == [f"Original {name}" for name, _ in said], path


def test_padding_that_does_not_count_is_not_shown_as_zeros(visit):
    lens = visit(f"lesson=network&unit=0,0&network={quote('AvgPool2d(3,1,1,count_include_pad=False)')}")
    expect(lens.unit).to_contain_text("reads: · · · · 0.38 0.38 · 0.38 0.38 average = 0.38")


def test_an_unknown_operator_is_named_over_the_layers_before_it(visit, tmp_path, refusal):
    model = onnx.load(next(MODELS.glob("*resnet18*.onnx")), load_external_data=False)
    next(node for node in model.graph.node if node.op_type == "MaxPool").op_type = "Mystery"
    (path := tmp_path / "odd.onnx").write_bytes(model.SerializeToString())
    assert "Mystery" in refusal("field", path)
    lens = visit("lesson=network")
    lens.page.get_by_label("Open ONNX").set_input_files(path)
    expect(lens.alert).to_contain_text("Mystery")
    expect(lens.summary).to_contain_text("r = 7")


def test_a_large_photo_goes_up_in_pieces_and_into_the_snapshot(visit, tmp_path):
    levels = np.random.default_rng(0).integers(0, 60, (2400, 4800, 3), np.uint8)
    levels[:1200, :1200] = 255
    Image.fromarray(levels).save(tmp_path / "wide.bmp")
    lens = visit("lesson=pooling")
    lens.more()
    lens.page.get_by_label("Upload a picture").set_input_files(tmp_path / "wide.bmp")
    expect(lens.summary).to_contain_text("of 32")
    expect(lens.page.get_by_text("The link cannot carry your own picture")).to_be_visible()
    lens.button("Share").click()
    with lens.page.expect_download() as download:
        lens.page.get_by_role("dialog").get_by_role("button", name="Download snapshot").click()
    download.value.save_as(tmp_path / "mine.html")
    saved = visit((tmp_path / "mine.html").as_uri())
    assert np.argwhere(saved.drawn("original")[..., 0] > 200).max(axis=0).tolist() == [3, 3]
    saved.button("Shift right").click()
    expect(saved.summary).to_contain_text(re.compile("of 32 .* 2 px right"))


@pytest.mark.parametrize(
    ("content", "message"), [(b"1 2\n3", "[Rr]ow 1"), (bytes(41_000_000), "limit is 40 MB")], ids=["ragged", "large"]
)
def test_a_refused_file_is_named_as_text_and_the_page_lives_on(visit, tmp_path, content, message):
    lens = visit("lesson=pooling")
    lens.more()
    (tmp_path / HOSTILE).write_bytes(content)
    lens.page.get_by_label("Upload a picture").set_input_files(tmp_path / HOSTILE)
    expect(lens.alert).to_contain_text(re.compile(f"{re.escape(HOSTILE)}: .*{message}"))
    lens.pick("Pooling", "Average")
    expect(lens.summary).to_contain_text("40 of 64")


def test_painting_and_a_typed_kernel(visit):
    lens = visit("")
    lens.more()
    lens.pick("Paint on the original", "White")
    lens.pane("original").drag_to(
        lens.pane("original"),
        source_position=lens.place("original", 3, 1),
        target_position=lens.place("original", 1, 3),
    )
    lens.pick("Paint on the original", "Off")
    lens.hover("original", 1, 3)
    expect(lens.unit).to_contain_text("row 1, column 3: 1.")
    lens.hover("original", 2, 2)
    expect(lens.unit).to_contain_text("row 2, column 2: 1.")
    lens.page.get_by_label("Your own kernel").fill("1/2; −0,5\n0; 0")
    lens.button("Apply").click()
    expect(lens.summary).to_contain_text("of 961")
    lens.hover("original-output", 1, 3)
    expect(lens.unit).to_contain_text("+0.31")
    lens.page.get_by_label("Your own kernel").clear()
    lens.page.keyboard.type("1 2\n3")
    lens.button("Apply").click()
    expect(lens.alert).to_contain_text("kernel cannot be")
    expect(lens.page.get_by_label("Your own kernel")).to_have_value("1 2\n3")


def test_the_classifier_opens_on_a_flip_and_follows_the_pointer(visit):
    lens = visit("lesson=classifier")
    expect(lens.summary).to_contain_text("37 of 112", timeout=120_000)
    winners = lens.page.locator(".crops .bar.best")
    expect(winners).to_have_text(["missile0.48", "drilling platform0.48"])
    crop = lens.page.locator(".photo i").bounding_box()
    lens.hover("answers", 0, 1)
    expect(winners.first).to_contain_text("drilling platform")
    assert lens.page.locator(".photo i").bounding_box()["x"] < crop["x"] - 3
    lens.page.get_by_label("Upload a photo").set_input_files(FOLDER / "cat.png")
    expect(lens.summary).to_contain_text("so far")
    expect(lens.summary).to_contain_text("of 112", timeout=60_000)
    expect(winners.first).to_contain_text(re.compile("cat|tabby"))


def test_without_weights_the_classifier_says_what_to_do(visit, tmp_path, monkeypatch):
    monkeypatch.setenv("SHIFTLENS_WEIGHTS", str(tmp_path))
    with panel_serve("dashboard") as server:
        lens = visit(f"{server.url}?lesson=classifier")
        expect(lens.alert).to_contain_text("Get model.safetensors from")
        lens.go_to("pooling")
        expect(lens.summary).to_contain_text("10 of 64")
        lens.page.close()


def test_a_pasted_class_shows_its_problem_until_it_is_mended_and_outlives_a_reload(visit):
    lens, source = visit("lesson=network"), (ROOT / "tests/fixtures/cases/class.txt").read_text()
    remarks, table = lens.page.locator('[data-readout="remarks"]'), lens.page.locator("table.layers")
    apply(lens, source)
    expect(remarks).to_contain_text("Linear expects 72 inputs and gets 288")
    expect(lens.summary).to_contain_text("r = 10 in pool_2")
    apply(lens, source, "20")
    expect(remarks).to_be_empty()
    expect(lens.figure.locator("mark[data-line]")).to_have_count(0)
    lens.at("table").button("b").click()
    expect(table).to_contain_text("8×7×7")
    expect(lens.page.locator(".verdict")).to_contain_text("multiples of 2 px survive to b")
    lens.page.wait_for_url(re.compile("layer=b"))
    lens.page.reload()
    expect(lens.summary).to_contain_text("r = 8 in b")
    lens.more()
    lens.menu("Kernel").select_option("blur")
    expect(lens.page.locator(".verdict")).to_contain_text("Change in place")
    lens.menu("Kernel").select_option("none")
    lens.menu("Layer").select_option("a")
    expect(lens.summary).to_contain_text("r = 3 in a")
    lens.hover("original-output", 1, 2)
    expect(lens.unit).to_contain_text(re.compile(r"row 1, column 2\.\s*$"))
    lens.menu("Layer").select_option(label="The last map")
    expect(lens.summary).to_contain_text("r = 10 in pool_2")


def test_each_head_of_a_model_can_be_traced(visit):
    lens = visit("lesson=network")
    lens.page.get_by_label("Open ONNX").set_input_files(ROOT / "tests/fixtures/cases/two-heads.onnx")
    expect(lens.summary).to_contain_text(re.compile("r = 7 in b.* 49 pixels"))
    lens.menu("Layer").select_option(label="a (conv_1), a head")
    expect(lens.summary).to_contain_text(re.compile("r = 3 in a.* 9 pixels"))
    apply(lens, "", "24")
    expect(lens.page.locator("table.layers")).to_contain_text("2×12×12")
    expect(lens.summary).to_contain_text("r = 3 in a")


def test_a_wrapped_output_is_traced_to_its_twin(visit):
    lens = visit("lesson=equivariance&fill=wrap&right=12")
    expect(lens.summary).to_contain_text("840 of 900")
    lens.hover("shifted-output", 7, 3)
    expect(lens.unit).to_contain_text("twin at row 7, column 23 has the same value")
    lens.hover("shifted-output", 7, 10)
    expect(lens.unit).to_contain_text("reads wrapped pixels")


def test_an_untouched_size_gives_way_to_the_pastes_own_and_a_typed_one_stays(visit):
    lens, pool = visit("lesson=network&network=resnet18"), "model = nn.Sequential(nn.MaxPool2d({}))\n"
    size = lens.page.get_by_label("Input size")
    for window, ending, typed, expected in [
        (2, "", None, "224"),
        (3, "model(torch.randn(1, 1, 28, 28))", None, "28"),
        (4, "model(torch.randn(1, 1, 28, 28))", "40", "40"),
        (5, "model(torch.randn(1, 1, 20, 20))", None, "40"),
    ]:
        apply(lens, pool.format(window) + ending, typed)
        expect(lens.summary).to_contain_text(f"r = {window} ")
        expect(size).to_have_value(expected)
