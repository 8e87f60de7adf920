"""A static site, with our Python running in its pages."""

import json
import re
import shutil

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from dashboard.frame.markup import plain
from dashboard.frame.wire import dumps
from dashboard.lessons import LESSONS
from dashboard.pages import built_in
from dashboard.publish.engine import engine_for
from dashboard.questions import practice_set
from dashboard.session.files import read_file
from data.samples.presets import PRESETS
from data.trained.sweep import FOLDER
from tests.browser.conftest import Lens
from tests.browser.test_own_work import MODELS, apply
from tests.lessons import MODELS as EVERY_MODEL
from tests.lessons import steps_of
from tests.server import ROOT, on_a_loop
from tests.student import Student

WORKER = """async files => {
    const worker = new Worker(files.worker, {type: "module"}), parts = {}
    let last, wake = () => {}, answered = {}
    worker.onmessage = ({data}) => {
        if (data.failed) wake(window.failed = data.failed)
        const [, message] = typeof data === "string" ? JSON.parse(data) : []
        if (message?.type !== "Shown") return
        for (const [id, text] of Object.entries(message.frame.parts)) parts[id] ||= text
        for (const id of message.answers) answered[id] = message.problems
        last = message.frame.root
        wake()
    }
    worker.postMessage(files)
    worker.postMessage(JSON.stringify([0, {type: "Hello", changes: []}]))
    window.frameAfter = async change => {
        worker.postMessage(JSON.stringify([0, change]))
        if (window.failed) throw failed
        const part = id => JSON.parse(parts[id], (_, value) => value?.$part ? part(value.$part) : value)
        while (!answered[change.id] || JSON.stringify(part(last)).includes("Working through")) {
            if (await new Promise(done => wake = done)) throw failed
        }
        return JSON.stringify([part(last), answered[change.id]])
    }
}"""
TOO_DEEP = [
    f"{'Sequential(' * 150}ReLU(){')' * 150}",
    "class Net(nn.Module):\n    def forward(self, x):\n        return self(x)",
    "def f(n):\n    return [f(n + 1) for _ in range(1)]\nmodel = Conv2d(1, 1, f(0))",
]
"""A browser gives Python less stack than a server has."""


@pytest.fixture
def hosted(site, host):
    return f"{host(site.parent)}/lessons"


def changes_for(lesson):
    """Each is some settings, and the visitor's own things."""
    random = np.random.default_rng(0)
    state, defaults = LESSONS[lesson](), LESSONS[lesson].default.settings
    for step in steps_of(lesson):
        yield step.settings | ({"network": step.network} if lesson == "network" else {}), None
    for _ in range(15):
        yield defaults | {n: str(random.choice(v)) for n in defaults if (v := state.range_of(n)) and n != "layer"}, None
    if "image" in defaults:
        file, _ = read_file("picture", "cat.png", (FOLDER / "cat.png").read_bytes())
        strokes = [{"grid": [16, 16], "cells": [3, 40, 41], "shade": 0.5}]
        yield defaults | {"image": "own"}, json.loads(dumps({"picture": file, "strokes": strokes}))
    if lesson == "network":
        listings = [path.read_text("utf-8") for path in sorted((ROOT / "tests/fixtures/pasted").iterdir())]
        wide = (
            "Conv2d(1, 1, 7, stride=4, padding=3, dilation=1)\n" * 24
        )  # r is past 2³², and integers there have 32 bits
        for network in [*PRESETS, *listings, wide, "Conv2d(1, 1, 3, 1, 1)\n" * 60, "(" * 190 + "1" + ")" * 190]:
            yield defaults | {"network": network}, None
        for network in TOO_DEEP:
            yield defaults | {"network": network}, None
        for path in EVERY_MODEL[::3]:
            file, _ = read_file("model", path.name, path.read_bytes())
            yield defaults | {"network": "own"}, json.loads(dumps({"model": file}))


def differences(ours, theirs, *path):
    if isinstance(ours, list) and isinstance(theirs, list):
        ours, theirs = dict(enumerate(ours)), dict(enumerate(theirs))
    if isinstance(ours, dict) and isinstance(theirs, dict) and list(ours) == list(theirs):
        return [each for key in ours for each in differences(ours[key], theirs[key], *path, key)]
    if "scale" in path and isinstance(theirs, float):  # the end of a colour scale is not rounded for show
        theirs = pytest.approx(theirs, rel=1e-10)
    return [] if ours == theirs else [f"{path}: {str(ours)[:150]} != {str(theirs)[:150]}"]


@pytest.mark.parametrize("lesson", [name for name, lesson in LESSONS.items() if not lesson.needs_server])
def test_the_worker_and_the_server_give_the_same_frames(new_page, hosted, live, lesson):
    changes, served, found = list(changes_for(lesson)), [], []

    @on_a_loop
    async def walk():
        student = await Student.join(live, f"lesson={lesson}")
        for settings, own in changes:
            problems = await student.set(own, **settings)
            while "Working through" in json.dumps(student.whole()):
                await student.hear("Shown")
            served.append([student.whole(), problems])
        student.leave()

    walk()
    page = new_page(f"{hosted}/")
    page.evaluate(WORKER, json.loads(dumps(engine_for(built_in(lesson))[0])))
    for number, ((settings, own), expected) in enumerate(zip(changes, served, strict=True)):
        change = {"type": "Change", "id": str(number), "settings": settings, "own": own, "foreseen": False}
        found += differences(json.loads(page.evaluate("change => frameAfter(change)", change)), expected, number)
    assert not found, "\n".join(found[:30])
    assert len({json.dumps(each) for each in served}) > 10


def test_stored_states_start_no_engine_and_others_queue_until_it_is_there(visit, hosted):
    lens = visit(f"{hosted}/pooling.html")
    lens.pick("Pooling", "Average")
    lens.hover("shifted-output", 3, 5)
    expect(lens.summary).to_contain_text("40 of 64")
    assert lens.page.workers == []
    held = []
    lens.page.context.route("**/numpy-*.bin", lambda route: held.append(route))
    lens.more()
    lens.pick("Window", "3")
    for _ in range(4):
        lens.button("Shift right").click()
    expect(lens.page.get_by_text(re.compile("Loading Python… \\d+%"))).to_be_visible()
    expect(lens.figure).to_have_attribute("aria-busy", "true")
    held[0].continue_()
    expect(lens.summary).to_contain_text(re.compile("of 49 .* 5 px right"))
    expect(lens.figure).to_have_attribute("aria-busy", "false")
    served = visit("lesson=pooling&mode=average&window=3&right=5")
    np.testing.assert_array_equal(lens.drawn("shifted-output"), served.drawn("shifted-output"))
    assert len(lens.page.workers) == 1


def test_listings_models_pictures_and_paint_outlast_a_reload_and_a_change_of_lesson(visit, hosted):
    lens = visit(f"{hosted}/network.html")
    apply(lens, (ROOT / "tests/fixtures/pasted/resnet_basic.txt").read_text("utf-8"))
    expect(lens.menu("Network").locator("option:checked")).to_have_text("Your listing")
    lens.page.get_by_label("Open ONNX").set_input_files(next(MODELS.glob("*resnet18*.onnx")))
    expect(lens.summary).to_contain_text("r = 435")
    lens.page.reload()
    expect(lens.summary).to_contain_text("r = 435")
    lens.go_to("pooling")
    lens.more()
    lens.page.get_by_label("Upload a picture").set_input_files(FOLDER / "cat.png")
    expect(lens.menu("Picture")).to_have_value("own")
    lens.pick("Paint on the original", "White")
    lens.pane("original").click(position=lens.place("original", 2, 3))
    lens.page.reload()
    expect(lens.figure).to_have_attribute("aria-busy", "false")
    lens.go_to("field")
    lens.more()
    lens.menu("Picture").select_option("own")
    expect(lens.figure).to_have_attribute("aria-busy", "false")
    lens.hover("original", 4, 6)
    expect(lens.unit).to_contain_text("row 4, column 6: 1.")
    lens.go_to("network")
    expect(lens.summary).to_contain_text("r = 435")
    expect(lens.menu("Network").locator("option", has_text="Your listing")).to_have_count(1)


@pytest.mark.parametrize("kind", ["png", "jpg", "webp", "clear.png", "turned.jpg"])
def test_the_browser_reads_a_picture_as_the_server_does(visit, hosted, tmp_path, kind):
    photo, path = Image.open(FOLDER / "cat.png").crop((0, 0, 200, 100)), tmp_path / f"cat.{kind}"
    if "clear" in kind:
        photo.putalpha(Image.linear_gradient("L").resize(photo.size))
    (exif := Image.Exif())[0x0112] = 6 if "turned" in kind else 1
    photo.save(path, exif=exif)
    lens = visit(f"{hosted}/pooling.html")
    lens.more()
    lens.page.get_by_label("Upload a picture").set_input_files(path)
    expect(lens.summary).to_contain_text("of 32")
    picture = read_file("picture", path.name, path.read_bytes())[1]
    expected = picture.resized(picture.size_within(16)).values
    np.testing.assert_allclose(lens.drawn("original")[..., 0] / 255, expected, atol=0.01)


def test_tables_are_read_and_what_the_browser_cannot_read_is_named(visit, hosted):
    lens = visit(f"{hosted}/pooling.html")
    lens.more()
    lens.page.get_by_label("Upload a picture").set_input_files(ROOT / "tests/fixtures/heic/noise.heic")
    expect(lens.alert).to_contain_text("noise.heic: This browser cannot read this as a picture")
    lens.page.get_by_label("Your own picture, as numbers").fill("1 2\n3 7")
    lens.button("Use these numbers").click()
    expect(lens.unit).to_contain_text("max = 7")


def test_a_link_and_a_seed_that_are_not_stored_open_as_they_say(visit, hosted):
    lens = visit(f"{hosted}/field.html?window=7&dilation=4&unit=0,0&seed=123456")
    expect(lens.summary).to_contain_text(re.compile("r = 25.* 16 pixels"))
    expect(lens.alert).to_have_text("")
    prompts = [plain(question.prompt) for question in practice_set(LESSONS["field"], 123456)]
    expect(lens.page.locator(".practice [data-question] > p")).to_have_text(prompts)
    expect(visit(f"{hosted}/field.html?window=9").alert).to_contain_text("window cannot be “9”")


def test_a_teachers_pictures_and_model_are_there_in_the_worker(visit, command, host, tmp_path):
    shutil.copy(FOLDER / "cat.png", tmp_path)
    shutil.copy(next(MODELS.glob("*resnet18*.onnx")), tmp_path / "net.onnx")
    blocks = ("lesson: pooling\nimage: cat.png", "lesson: network\nnetwork: net.onnx")
    (tmp_path / "week.md").write_text("# Week\n\n" + "\n\n".join(f"```shiftlens\n{each}\n```" for each in blocks))
    command("export", "--site", tmp_path / "out", tmp_path / "week.md")
    lens = visit(f"{host(tmp_path)}/out/week.html")
    before = lens.drawn("original")
    lens.more()
    lens.pick("Window", "4")
    expect(lens.summary).to_contain_text("of 49")
    np.testing.assert_array_equal(lens.drawn("original"), before)
    lens.page.get_by_label("Input size").fill("64")
    lens.at(1).button("Apply").click()
    expect(lens.at(1).summary).to_contain_text(re.compile("r = 435.*4,096 pixels"))
    assert len(lens.page.workers) == 1


def test_six_frames_start_only_the_engines_that_are_wanted_and_in_view(new_page, hosted, host, tmp_path):
    links = ["mode=average", "right=2", *["window=3"] * 4]
    frames = "".join(
        f'<iframe src="{hosted}/pooling.html?embed=1&{each}" width=700 height=600></iframe>' for each in links
    )
    (tmp_path / "index.html").write_text(f"<link rel=icon href=data:,>{frames}")
    page = new_page(host(tmp_path), viewport={"width": 800, "height": 700})
    lenses = [Lens(page, frame.content_frame) for frame in page.locator("iframe").all()]
    page.wait_for_timeout(500)
    assert page.workers == []
    page.set_viewport_size({"width": 800, "height": 500})
    page.evaluate("scrollTo(0, 1e6)")
    expect(lenses[-1].summary).to_contain_text("of 49")
    assert len(page.workers) == 1


def test_a_failed_download_leaves_the_stored_frames_and_loses_nothing(visit, hosted, faults):
    lens = visit(f"{hosted}/network.html")
    lens.page.context.route("**/stdlib-*.bin", lambda route: route.abort())
    apply(lens, "Conv2d(1, 1, 9)")
    expect(lens.alert).to_contain_text("Python could not be started")
    lens.menu("Layer").select_option("conv1")
    expect(lens.summary).to_contain_text("r = 3")
    lens.page.context.unroute_all()
    lens.button("Try again").click()
    expect(lens.summary).to_contain_text("r = 9")
    expect(lens.alert).to_have_text("")
    faults[:] = [fault for fault in faults if "ERR_FAILED" not in fault]


def test_text_that_stops_python_is_kept_and_the_page_goes_on(visit, hosted, faults):
    lens = visit(f"{hosted}/network.html")
    apply(lens, "Conv2d(1, 1, 9)")
    expect(lens.summary).to_contain_text("r = 9")
    apply(lens, text := f"Conv2d(1, 1, {'-' * 5000}1)")
    expect(lens.alert).to_contain_text("Python stopped on this")
    expect(lens.page.get_by_label("Listing")).to_have_value(text)
    lens.button("Shift right").click()
    expect(lens.page.locator(".verdict")).to_contain_text("2 px right")
    expect(lens.summary).to_contain_text("r = 9")
    assert "fatal error" in faults[0]
    faults.clear()


def test_from_disk_and_in_a_sandbox_the_stored_frames_work_and_say_what_does_not(
    visit, new_page, site, hosted, host, tmp_path
):
    frame = f'<iframe sandbox="allow-scripts" src="{hosted}/network.html" width=1200 height=700></iframe>'
    (tmp_path / "index.html").write_text(f"<link rel=icon href=data:,>{frame}")
    page = new_page(host(tmp_path))
    for lens in (visit((site / "network.html").as_uri()), Lens(page, page.frame_locator("iframe"))):
        lens.menu("Layer").select_option("conv1")
        expect(lens.summary).to_contain_text("r = 3")
        expect(lens.figure).to_contain_text("Editing needs Python, which runs in this page only from a web host")
        assert lens.page.workers == []


def test_the_classifier_says_that_a_new_photo_needs_a_server(visit, hosted):
    expect(visit(f"{hosted}/classifier.html").figure).to_contain_text("your own photo needs a shiftlens server")


def test_the_engine_is_small_and_has_its_notices(site):
    assert sum(path.stat().st_size for path in (site / "shiftlens-engine").iterdir()) < 13e6
    notices = (site / "shiftlens-engine/NOTICES.txt").read_text("utf-8")
    assert set(re.findall(r"^==== (\w+)", notices, re.MULTILINE)) >= {
        *("Pyodide", "Python", "Emscripten", "numpy", "param", "onnx", "protobuf", "bokeh", "panel")
    }


def test_the_index_has_a_picture_of_each_lesson(new_page, hosted):
    pictures = new_page(f"{hosted}/").locator(".cards img")
    assert (
        len(set(pictures.evaluate_all("all => all.filter(each => each.naturalWidth > 300).map(each => each.src)"))) == 7
    )
