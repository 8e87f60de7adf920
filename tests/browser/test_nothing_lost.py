"""Sequences of actions that a visitor's work must survive."""

import re
import signal
from urllib.parse import quote

import numpy as np
import onnx
import pytest
from PIL import Image
from playwright.sync_api import expect

from data.trained.sweep import FOLDER
from tests.browser.conftest import Lens
from tests.browser.test_own_work import MODELS, apply
from tests.server import free_port, panel_serve

LISTING = "Conv2d(1, 1, 5)\nMaxPool2d(3)"


def chosen(lens, menu):
    return lens.menu(menu).locator("option:checked")


def reload_twice(lens):
    lens.page.reload(wait_until="domcontentloaded")
    lens.page.wait_for_timeout(400)
    lens.page.reload()


def paste(lens, table):
    lens.more()
    lens.root.get_by_label("Your own picture, as numbers").fill(table)
    lens.button("Use these numbers").click()
    expect(chosen(lens, "Picture")).to_have_text("Your picture")


def reads(lens, row, col, value):
    lens.hover("original", row, col)
    expect(lens.unit).to_contain_text(f"row {row}, column {col}: {value}.")


@pytest.fixture
def portrait(tmp_path):
    levels = np.random.default_rng(0).integers(0, 2, (128, 96), np.uint8) * 255
    Image.fromarray(levels).save(path := tmp_path / "portrait.png")
    return path, levels


@pytest.fixture
def restarting(tolerated):
    """Starts servers on one port. A page that asks a stopped or stopping server is bound to log that."""
    port = free_port()
    tolerated += ["ERR_CONNECTION_", "ERR_EMPTY", "Unhandled ERROR reply"]
    return lambda: panel_serve("dashboard", port=port)


def test_a_listing_and_a_kernel_stay_on_their_menus(visit):
    lens = visit("lesson=network")
    apply(lens, LISTING, "48")
    lens.more()
    lens.page.get_by_label("Your own kernel").fill("1 -1")
    lens.page.get_by_label("Your own kernel").press("Control+Enter")
    expect(chosen(lens, "Kernel")).to_have_text("Your kernel")
    lens.follow("Repeat one dilation")
    lens.menu("Network").select_option("unet")
    lens.go_to("equivariance")
    lens.menu("Kernel").select_option(label="Your kernel")
    expect(lens.summary).to_contain_text("of 992")
    lens.go_to("network")
    expect(chosen(lens, "Network")).to_contain_text("U-Net")
    reload_twice(lens)
    lens.menu("Network").select_option(label="Your listing")
    expect(lens.summary).to_contain_text("r = 7")
    expect(lens.page.get_by_label("Listing")).to_have_value(LISTING)
    expect(lens.page.get_by_label("Input size")).to_have_value("48")


def test_a_change_outlives_a_reload_that_follows_at_once(visit):
    lens = visit("lesson=pooling")
    with lens.page.expect_navigation():
        lens.button("Average").evaluate("button => { button.click(); location.reload() }")
    expect(lens.summary).to_contain_text("40 of 64")
    lens.page.goto(lens.page.url.split("&")[0])
    expect(lens.summary).to_contain_text("10 of 64")


def test_a_photo_its_paint_and_its_pin_survive_steps_lessons_and_reloads(visit, portrait):
    path, levels = portrait
    lens = visit("lesson=pooling")
    lens.more()
    lens.page.get_by_label("Upload a picture").set_input_files(path)
    expect(lens.pane("original")).to_have_accessible_name(re.compile("16 by 12"))
    lens.pane("original").click(position=lens.place("original", 10, 11))
    lens.pick("Paint on the original", "Grey")
    lens.pane("original").click(position=lens.place("original", 0, 0))
    expect(lens.button("Undo")).to_be_enabled()
    expect(lens.unit).to_contain_text("row 10, column 11")
    reload_twice(lens)
    expect(lens.unit).to_contain_text("Original image, row 10, column 11")
    lens.follow("this texture")
    reload_twice(lens)
    lens.menu("Picture").select_option(label="Your picture")
    expect(lens.unit).to_contain_text("Original image, row 10, column 11")
    lens.go_to("field")
    lens.more()
    lens.menu("Picture").select_option(label="Your picture")
    lens.pick("Size", "128")
    expect(lens.pane("original")).to_have_accessible_name(re.compile("128 by 96"))
    reads(lens, 5, 5, 0.5)
    for row in (20, 21, 22, 23):
        reads(lens, row, 50, levels[row, 50] // 255)
    expect(lens.alert).to_be_empty()


def test_a_brush_ends_with_its_drawer_replaces_nothing_and_can_be_undone(visit):
    lens = visit("lesson=pooling")
    paste(lens, "7 7\n7 7")
    lens.pick("Paint on the original", "White")
    lens.more()
    lens.menu("Picture").select_option("duck")
    expect(lens.summary).to_contain_text("10 of 64")
    lens.pane("original").click(position=lens.place("original", 1, 1))
    expect(lens.unit).to_contain_text("row 1, column 1: 0.38")
    lens.more()
    lens.pick("Paint on the original", "White")
    for col in (1, 3):
        lens.pane("original").click(position=lens.place("original", 1, col))
    expect(lens.unit).to_contain_text("row 1, column 1: 1.")
    lens.menu("Picture").select_option(label="Earlier: Pasted table")
    expect(lens.summary).to_contain_text("of 1 ")
    lens.menu("Picture").select_option(label="Earlier: duck, painted")
    lens.page.reload()
    lens.more()
    lens.button("Undo").click()
    reads(lens, 1, 3, 0.38)
    reads(lens, 1, 1, 1)
    lens.button("Undo").click()
    expect(chosen(lens, "Picture")).to_have_text("Duck")
    lens.menu("Picture").select_option(label="Your picture")
    expect(lens.summary).to_contain_text("of 1 ")
    reads(lens, 1, 1, 7)


def test_typed_text_and_the_turn_of_the_stack_survive(visit):
    lens = visit("lesson=network")
    editor, plane = lens.page.get_by_label("Listing"), lens.page.locator('[data-plane="original"]')
    editor.fill("Conv2d(1, 1, ")
    lens.page.get_by_label("Input size").fill("48")
    level = plane.evaluate("plane => plane.style.transform")
    lens.page.locator('[data-view="above"]').press("ArrowLeft")
    expect(plane).not_to_have_attribute("style", re.compile(re.escape(level)))
    turned = plane.get_attribute("style")
    lens.follow("Repeat one dilation")
    lens.menu("Network").select_option("small")
    lens.go_to("field")
    lens.go_to("network")
    lens.page.reload()
    expect(editor).to_have_value("Conv2d(1, 1, ")
    expect(lens.page.get_by_label("Input size")).to_have_value("48")
    expect(plane).to_have_attribute("style", turned)
    lens.button("Discard").click()
    expect(editor).to_have_value(re.compile("^Conv2d.*ReLU"))


def test_a_long_listing_survives_a_reload_and_only_a_stranger_is_told_to_ask(visit):
    lens = visit("lesson=network")
    apply(lens, listing := f"Conv2d(1, 1, 3, padding=1)  # {'-=' * 30}\n" * 170)
    lens.page.wait_for_url(re.compile("network=own"))
    lens.page.reload()
    expect(lens.summary).to_contain_text("r = 341")
    expect(lens.page.get_by_label("Listing")).to_have_value(listing)
    expect(lens.alert).to_be_empty()
    expect(visit(lens.page.url).alert).to_contain_text("ask its sender")


def test_after_a_restart_each_page_retries_in_place_and_comes_back_whole(visit, restarting):
    with restarting() as server:
        network, photo = (visit(f"{server.url}?lesson={name}") for name in ("network", "classifier"))
        network.more()
        network.page.get_by_label("Open ONNX").set_input_files(MODELS / "dynamo_resnet18.onnx")
        photo.page.get_by_label("Upload a photo").set_input_files(FOLDER / "cat.png")
        expect(network.summary).to_contain_text("r = 435")
        expect(photo.button("Your photo")).to_have_attribute("aria-pressed", "true")
        network.page.get_by_label("Listing").press_sequentially("MaxPool")
        network.page.evaluate("window.samePage = true")
    expect(network.alert).to_contain_text("connection to the server was lost")
    network.button("Reconnect").click()
    network.hover("original-output", 1, 5)
    network.menu("Picture").select_option("row")
    network.page.get_by_label("Listing").press("End")
    with restarting():
        expect(network.alert).to_be_empty(timeout=30_000)
        network.page.keyboard.type("2d")
        expect(network.page.get_by_label("Listing")).to_have_value("MaxPool2d")
        expect(network.page).to_have_url(re.compile("image=row"))
        expect(chosen(network, "Network")).to_have_text("Your model: dynamo_resnet18.onnx")
        network.menu("Picture").select_option("duck")
        expect(network.page).not_to_have_url(re.compile("image=row"))
        assert (network.drawn("original")[150, 100, 0] > 230, network.page.evaluate("window.samePage")) == (True, True)
        expect(photo.alert).to_be_empty(timeout=30_000)
        expect(photo.page.locator(".crops .bar.best").first).to_contain_text(re.compile("cat|tabby"), timeout=60_000)
        expect(photo.button("Your photo")).to_have_attribute("aria-pressed", "true")


def test_a_file_chosen_while_the_server_is_down_outlives_the_page(visit, restarting):
    with restarting() as server:
        lens = visit(f"{server.url}?lesson=network")
    expect(lens.alert).to_contain_text("lost")
    lens.page.get_by_label("Open ONNX").set_input_files(MODELS / "dynamo_resnet18.onnx")
    lens.menu("Network").select_option("gridding")
    expect(lens.figure).to_have_attribute("aria-busy", "true")
    lens.page.wait_for_timeout(500)
    address = lens.page.url
    lens.page.goto("about:blank")
    with restarting():
        lens.page.goto(address)
        expect(lens.menu("Network")).to_contain_text("Your model: dynamo_resnet18.onnx")
        expect(lens.page).to_have_url(re.compile("network=gridding"))  # the later choice holds
        lens.menu("Network").select_option("own")
        expect(lens.summary).to_contain_text("r = 435")


def test_a_later_figure_gets_its_images_again_after_a_restart(visit, restarting):
    with restarting() as server:
        lens = visit(f"{server.url}?lesson=depth")
        border = lens.at("border")
        lens.follow("After five")
        expect(border.summary).to_contain_text("220 of 256")
    expect(lens.alert).to_contain_text("lost")
    with restarting():
        expect(lens.alert).to_be_empty(timeout=30_000)
        border.button("Decrease Layers").dispatch_event("click")
        border.menu("Layers").select_option("1")
        expect(border.summary).to_contain_text("60 of 256")
        assert (border.drawn("leaked")[8, :2, 0] > 250).tolist() == [False, True]


def test_back_shows_the_picture_that_was_left(visit):
    paste(lens := visit("lesson=pooling"), "3 0\n0 0")
    lens.page.wait_for_url(re.compile("image=own"))
    lens.go_to("field")
    paste(lens, "8 0\n0 0")
    reads(lens, 0, 0, 8)
    lens.page.go_back()
    expect(lens.summary).to_contain_text("of 1 ")
    reads(lens, 0, 0, 3)


@pytest.mark.posix
def test_a_slow_server_is_said_to_be_slow(visit):
    with panel_serve("dashboard") as server:
        lens = visit(f"{server.url}?lesson=pooling")
        server.process.send_signal(signal.SIGSTOP)
        try:
            lens.button("Blur").click()
            expect(lens.page.get_by_text("The server is slow to answer")).to_be_visible()
        finally:
            server.process.send_signal(signal.SIGCONT)
        expect(lens.summary).to_contain_text("51 of 64")
        expect(lens.page.get_by_text("The server is slow to answer")).to_have_count(0)
        lens.page.close()


@pytest.mark.parametrize("site", ["127.0.0.1", "localhost"], ids=["same site", "other site, with no storage"])
def test_frames_on_one_page_keep_their_own(new_page, host, restarting, tmp_path, site):
    def check():
        for lens, value in zip(lenses, (3, 8), strict=True):
            expect(chosen(lens, "Picture")).to_have_text("Your picture")
            reads(lens, 0, 0, value)

    with restarting() as server:
        frame = f'<iframe src="{server.url}?lesson=pooling&embed=1" width=620 height=900></iframe>'
        (tmp_path / "index.html").write_text(f"<link rel=icon href=data:,>{frame * 2}")
        page = new_page(host(tmp_path).replace("localhost", site))
        lenses = [Lens(page, page.locator("iframe").nth(i).content_frame) for i in range(2)]
        for lens, value in zip(lenses, (3, 8), strict=True):
            paste(lens, f"{value} 0\n0 0")
    expect(lenses[0].alert).to_contain_text("lost")
    with restarting():
        for lens in lenses:
            expect(lens.alert).to_be_empty(timeout=30_000)
        check()
        if site == "localhost":
            return
        page.reload()
        check()
        page.locator("iframe").first.evaluate("frame => frame.contentWindow.location = frame.src")
        expect(lenses[0].summary).to_contain_text("10 of 64")  # a link means what it says


def test_where_storage_is_refused_the_page_still_works(new_page, live):
    page = new_page("about:blank")
    page.add_init_script(
        """for (const name of ["sessionStorage", "indexedDB"])
            Object.defineProperty(window, name, {get() { throw new DOMException("No", "SecurityError") }})"""
    )
    page.goto(f"{live}?lesson=pooling")
    paste(lens := Lens(page), "5 0\n0 0")
    lens.follow("this texture")
    lens.menu("Picture").select_option(label="Your picture")
    expect(lens.summary).to_contain_text("of 1 ")


def resized(path, side, folder):
    model = onnx.load(path, load_external_data=False)
    for dim in model.graph.input[0].type.tensor_type.shape.dim[2:]:
        dim.dim_value = side
    (copy := folder / f"{side}px.onnx").write_bytes(model.SerializeToString())
    return copy


def test_a_model_opens_at_640_px_and_a_larger_one_at_the_size_that_is_then_given(visit, tmp_path):
    lens = visit("lesson=network")
    size, opener = lens.page.get_by_label("Input size"), lens.page.get_by_label("Open ONNX")
    opener.set_input_files(resized(MODELS / "dynamo_ceil.onnx", 640, tmp_path))
    expect(size).to_have_value("640")
    opener.set_input_files(resized(MODELS / "dynamo_resnet18.onnx", 1280, tmp_path))
    expect(lens.alert).to_contain_text("1280px.onnx: size cannot be 1280×1280")
    expect(chosen(lens, "Network")).to_have_text("Your model: 640px.onnx")
    lens.page.reload()
    size.fill("320")
    size.press("Enter")
    expect(chosen(lens, "Network")).to_have_text("Your model: 1280px.onnx")
    lens.menu("Network").select_option("small")
    expect(size).to_have_value("32")
    lens.menu("Network").select_option("own")
    expect(lens.summary).to_contain_text("r = 435")
    expect(size).to_have_value("320")


def test_a_model_of_symbolic_size_can_be_reopened(visit):
    lens = visit("lesson=network")
    lens.page.get_by_label("Open ONNX").set_input_files(MODELS / "dynamo_dynamic.onnx")
    for network, size in (("own", "224"), ("small", "32"), ("own", "224")):
        lens.menu("Network").select_option(network)
        expect(lens.page.get_by_label("Input size")).to_have_value(size)
    expect(lens.alert).to_be_empty()


def test_a_pin_does_not_drift_and_lies_under_a_steps_cell(visit):
    lens = visit("lesson=field&unit=0,0")
    for stride in "21":
        lens.menu("Stride").select_option(stride)
        expect(lens.pane("output")).to_have_accessible_name(re.compile(f"{32 // int(stride)} by"))
        expect(lens.unit).to_contain_text("row 0, column 0")
    lens.pane("output").click(position=lens.place("output", 7, 21))
    lens.page.mouse.move(0, 0)
    for words, traced in {
        "At stride 2": "Layer 1, row 3, column 10",
        "Trace a pixel": "Image, row 9, column 17",
        "a 7×7 kernel": "row 7, column 21",
    }.items():
        lens.follow(words)
        expect(lens.unit).to_contain_text(traced)
    lens.button("Unpin").click()
    expect(lens.unit).to_contain_text("row 9, column 17")


def test_a_second_file_takes_the_place_of_one_that_is_on_its_way(visit, tmp_path):
    Image.new("RGB", (3600, 3600)).save(tmp_path / "large.bmp")
    (tmp_path / "small.csv").write_text("4,0\n0,0")
    lens = visit("lesson=pooling")
    lens.more()
    lens.page.get_by_label("Upload a picture").set_input_files(tmp_path / "large.bmp")
    expect(lens.page.get_by_text("Reading large.bmp")).to_be_visible()
    lens.page.get_by_label("Upload a picture").set_input_files(tmp_path / "small.csv")
    expect(lens.summary).to_contain_text("of 1 ")
    expect(lens.page.get_by_text("Reading")).to_have_count(0)
    reads(lens, 0, 0, 4)


@pytest.mark.parametrize("lesson", ["equivariance", "pooling", "field", "depth", "network"])
def test_the_paste_boxs_own_example_is_taken(visit, lesson):
    lens = visit(f"lesson={lesson}")
    paste(lens, lens.page.get_by_label("Your own picture, as numbers").get_attribute("placeholder"))
    expect(lens.page).to_have_url(re.compile("image=own"))
    expect(lens.alert).to_be_empty()


def test_a_snapshots_pin_belongs_to_its_own_figure_and_state(visit, tmp_path):
    lens = visit(f"lesson=equivariance&unit=20,29&pane=shifted-output&kernel={quote('[[1,0,0],[0,0,0],[0,0,-1]]')}")
    with lens.page.expect_download() as download:
        lens.button("Download snapshot").click()
    download.value.save_as(path := tmp_path / "pinned.html")
    for query, traced in {
        "": "Shifted output, row 20, column 29",
        "stride=2&fbclid=x": "Shifted output, row 10, column 14",
        "embed=1&figure=dense": "Weights for “duck”, row 4, column 8",
        "unit=3,4": "Original output, row 3, column 4",
    }.items():
        saved = visit(f"{path.as_uri()}?{query}")
        expect(saved.unit).to_contain_text(traced)
        expect(saved.alert).to_be_empty()
    saved.pane("shifted").click(position=saved.place("shifted", 2, 2))
    saved.page.reload()
    expect(saved.unit).to_contain_text("Shifted image, row 2, column 2")
