"""An audit's report, and the effective field in the lesson."""

import shutil

import numpy as np
from playwright.sync_api import expect

from data.trained.sweep import FOLDER
from tests.browser.conftest import Lens
from tests.dashboard.test_audit import MODELS, PLAIN, TORCH, USUAL

HOSTILE = "<img src=x onerror=console.error(1)>"


def test_a_report_opens_offline_on_the_worst_pair_and_keeps_text_as_text(visit, command, tmp_path):
    shutil.copy(FOLDER / "rocket.png", tmp_path / f"{HOSTILE}.png")
    shutil.copy(FOLDER / "cat.png", tmp_path)
    (tmp_path / ".labels").write_text("\n".join(f"{HOSTILE} {i}" for i in range(6)))
    found = command(
        "audit", PLAIN, tmp_path, *USUAL, "--labels", tmp_path / ".labels", "-o", tmp_path / "r.html", "--json"
    )
    rocket, cat = found["photos"]
    lens = visit((tmp_path / "r.html").as_uri(), offline=True)
    expect(lens.page.locator(".prose").nth(1)).to_contain_text("The input is imagenet")
    expect(lens.summary).to_contain_text(f"{rocket['flips']} of 112")
    expect(lens.figure.locator(".bar.best").first).to_contain_text(
        f"{HOSTILE} {rocket['worst']['answers'][0]['class']}"
    )
    lens.menu("Photo").select_option(label="cat.png")
    expect(lens.summary).to_contain_text(f"{cat['flips']} of 112")
    fields = lens.at("fields")
    assert fields.drawn("influence").shape[:2] == np.shape(found["influence"])
    for layer in (each for each in found["layers"] if each["name"] in found["stages"]):
        fields.menu("Stage").select_option(label=layer["name"])
        expect(fields.summary).to_contain_text(
            f"r = {layer['field_size'][0]}, but a square {layer['effective']} pixels"
        )
        assert fields.mark("seen", "box")[2:] == [layer["effective"]] * 2


def test_two_models_stand_side_by_side(new_page, command, tmp_path):
    command("audit", PLAIN, MODELS / "blurred.onnx", FOLDER, *USUAL, "-o", tmp_path / "r.html")
    lens = Lens(new_page((tmp_path / "r.html").as_uri()))
    expect(lens.figure.locator("thead")).to_have_text("Measureplain.onnxblurred.onnx")
    expect(lens.figure.locator("[data-readout=chart] > span")).to_have_count(2)
    expect(lens.page.locator("[data-figure=fields]")).to_have_count(2)


def test_a_segmentation_report_shows_where_pixels_change_class(visit, command, tmp_path):
    command(
        "audit",
        MODELS / "segmenter.onnx",
        FOLDER / "rocket.png",
        "--input",
        "centred",
        "--size",
        48,
        "-o",
        tmp_path / "r.html",
    )
    lens = visit((tmp_path / "r.html").as_uri())
    expect(lens.summary).to_contain_text(f"{TORCH['segmenter']['consistency']['rocket.png']:.1%} of the pixels")
    assert lens.shape("unsteady") == (41, 41)


def test_the_lesson_draws_the_effective_field_on_the_photo(visit):
    lens = visit("lesson=classifier").at("fields")
    expect(lens.summary).to_contain_text("r = 435", timeout=120_000)
    assert lens.drawn("seen").shape[:2] == (224, 224)
    top, left, height, width = lens.mark("seen", "box")
    assert height == width and abs(width / 153 - 1) < 0.15 and (top + height // 2, left + width // 2) == (96, 96)
    lens.follow("By stage 2")
    expect(lens.summary).to_contain_text("r = 99")
    assert abs(lens.mark("seen", "box")[3] / 41 - 1) < 0.15
