"""Text that drives figures: on a laptop, on a phone, on a projector, and in a teacher's own file."""

import re
import shutil

import pytest
from playwright.sync_api import expect

from dashboard.lessons import LESSONS
from data.trained.sweep import FOLDER
from tests.browser.conftest import Lens
from tests.server import BIN, free_port, running

PHONE = {"viewport": {"width": 375, "height": 667}, "has_touch": True}
PROJECTOR = {"viewport": {"width": 1920, "height": 1080}}
PAGE = """---
lang: ar
---
# التجميع

```shiftlens
lesson: pooling
image: cat.png
controls: mode
panes: shifted, shifted-output
```
هذا <b>نص</b> $\\frac{a}{b}$ [wide](#window=4) [dense](#stride=1) [duck](#image=duck) [below](#الحقل)

## الحقل

```shiftlens
lesson: field
```
[five](#window=5)
"""


@pytest.fixture
def written(tmp_path):
    shutil.copy(FOLDER / "cat.png", tmp_path)
    (path := tmp_path / "درس.md").write_text(PAGE, "utf-8")
    return path


@pytest.fixture
def served(written):
    port = free_port()
    with running([str(BIN / "shiftlens"), "serve", str(written), "--port", str(port)], port) as server:
        yield server.url


def use_the_page(lens):
    expect(lens.menu("Picture")).to_have_count(0)
    expect(lens.figure.locator("[data-pane]")).to_have_count(2)
    expect(lens.page.locator(".after").first).to_contain_text("<b>نص</b>")
    expect(lens.page.locator(".after").first).to_have_css("direction", "rtl")
    assert lens.page.locator(".after mfrac").evaluate("each => each instanceof MathMLElement")
    assert lens.page.evaluate("document.documentElement.lang") == "ar"
    lens.follow("dense")
    lens.pick("Pooling", "Average")
    lens.follow("wide")
    expect(lens.summary).to_contain_text("of 169")
    expect(lens.button("Average")).to_have_attribute("aria-pressed", "true")
    cat = lens.drawn("shifted")
    lens.follow("duck")
    expect(lens.unit).to_contain_text("0.38")
    assert (lens.drawn("shifted") != cat).any()
    lens.page.get_by_role("link", name="below").click()
    expect(lens.page.get_by_role("heading", name="الحقل")).to_be_in_viewport()
    lens.follow("five")
    lens.page.reload()
    expect(lens.at(1).summary).to_contain_text("r = 5")
    expect(lens.summary).to_contain_text("of 169")
    expect(lens.alert).to_be_empty()


def test_a_teachers_page_works_live_and_as_a_downloaded_file(visit, served, tmp_path):
    use_the_page(lens := visit(served))
    with lens.page.expect_download() as download:
        lens.button("Download snapshot").click()
    download.value.save_as(tmp_path / "saved.html")
    saved = visit((tmp_path / "saved.html").as_uri())
    assert [saved.at(i).summary.inner_text() for i in (0, 1)] == [lens.at(i).summary.inner_text() for i in (0, 1)]
    lens.page.close()


def test_a_teachers_page_works_as_one_file(visit, written, command, tmp_path):
    command("export", written, "-o", tmp_path / "one.html")
    use_the_page(visit((tmp_path / "one.html").as_uri(), offline=True))


def test_a_saved_page_reloads_in_place_and_a_mistake_keeps_the_last_good_one(visit, served, written):
    lens = visit(served)
    lens.follow("five")
    written.write_text(PAGE.replace("window=5", "window=6"), "utf-8")
    expect(lens.alert).to_contain_text("درس.md, line 19: window cannot be “6”")
    expect(lens.at(1).summary).to_contain_text("r = 5")
    expect((second := visit(served)).alert).to_contain_text("line 19")
    second.page.close()
    written.write_text(PAGE.replace("[five](#window=5)", "[seven](#window=7)"), "utf-8")
    expect(lens.page.get_by_role("link", name="seven")).to_be_in_viewport()
    expect(lens.alert).to_be_empty()
    before = lens.drawn("shifted")
    with lens.page.expect_navigation():
        shutil.copy(FOLDER / "rocket.png", written.with_name("cat.png"))
    assert (Lens(lens.page).drawn("shifted") != before).any()
    lens.page.close()


def test_a_page_without_a_figure_reloads_too(new_page, served, written):
    written.write_text("# Eins", "utf-8")
    expect((page := new_page(served)).locator(".prose h1")).to_have_text("Eins")
    written.write_text(PAGE, "utf-8")
    expect(Lens(page).summary).to_contain_text("of 64")
    page.close()


@pytest.mark.parametrize("lesson", LESSONS)
def test_each_link_has_its_result_in_view_beside_it_and_no_label_is_cut_off(visit, site, lesson):
    lens = visit((site / f"{lesson}.html").as_uri(), reduced_motion="reduce")
    for section in lens.page.locator(".section").all():
        for cue in section.locator(".cue").all():
            cue.click()
            expect(cue).to_be_in_viewport()
            expect(section.locator('[data-readout="summary"]')).to_be_in_viewport(ratio=0.95)
    cut = "all => all.filter(each => each.scrollWidth > each.clientWidth + 1).map(each => each.textContent)"
    for size in ({"width": 1280, "height": 720}, PHONE["viewport"]):
        lens.page.set_viewport_size(size)
        assert lens.page.locator(".caption, .name, .bar > span, .legend, nav").evaluate_all(cut) == []


@pytest.mark.parametrize("lesson", LESSONS)
def test_a_phones_first_screen_has_a_figure_and_next_keeps_the_words_by_it(visit, site, lesson):
    lens = visit((site / f"{lesson}.html").as_uri(), **PHONE)
    picture, guide = lens.figure.locator("[data-pane], [data-view]").first, lens.figure.locator("[data-guide]")
    expect(picture).to_be_in_viewport(ratio=1)
    for cue in lens.page.locator(".section").first.locator(".cue").all()[:2]:
        lens.button("Next").tap()
        expect(guide.locator("mark")).to_have_text(cue.text_content())
        expect(guide).to_be_in_viewport(ratio=0.95)
        expect(picture).to_be_in_viewport(ratio=1)


def test_a_link_is_marked_only_while_the_figure_shows_what_it_says(visit):
    lens = visit("lesson=pooling")
    lens.follow("Switch to it")
    lens.pick("Pooling", "Blur")
    expect(lens.page.locator(".cue[aria-current]")).to_have_count(0)


def test_a_finger_nudges_the_trace(visit):
    lens = visit("", **PHONE)
    for way in ("right", "right", "up"):
        lens.button(f"Trace {way}").tap()
    expect(lens.unit).to_contain_text("Original output, row 6, column 16")


def test_a_link_trims_a_figure_and_names_what_it_lacks(visit):
    lens = visit("lesson=pooling&embed=1&controls=mode,size&panes=shifted-output")
    assert lens.figure.get_by_role("group").evaluate_all("all => all.map(each => each.ariaLabel)") == [
        "Pooling",
        "Size",
    ]
    expect(lens.figure.locator("[data-pane]")).to_have_count(1)
    expect(visit("lesson=field&embed=1&controls=none").figure.get_by_role("combobox")).to_have_count(0)
    expect(visit("lesson=pooling&panes=left").alert).to_contain_text("panes cannot be “left”")


def test_a_clicker_runs_the_steps_reveals_a_question_and_goes_on_to_the_next_figure(visit):
    lens = visit("lesson=pooling&present=1", **PROJECTOR)
    expect(lens.page.locator(".figure")).to_have_count(1)
    assert lens.page.evaluate("document.documentElement.scrollHeight") == 1080
    assert lens.summary.evaluate("each => parseFloat(getComputedStyle(each).fontSize)") >= 28
    for key, result in [("PageDown", "10"), ("ArrowRight", "10"), (" ", "40"), ("PageDown", "32"), ("PageUp", "40")]:
        lens.page.keyboard.press(key)
        expect(lens.summary).to_contain_text(f"{result} of 64")
    for result in ("32 of 64", "hidden until", "of 16", "The row pools to"):
        lens.page.keyboard.press("PageDown")
        expect(lens.summary).to_contain_text(result)
    lens.page.keyboard.press("PageUp")
    expect(lens.figure.locator("[data-guide]")).to_contain_text("5 of 5")


def test_an_embedded_figure_leaves_the_clickers_keys_to_the_deck(new_page, site, host, tmp_path):
    lessons = host(site).replace("localhost", "127.0.0.1")
    (tmp_path / "index.html").write_text(
        "<link rel=icon href=data:,><script>slide = 0; onkeydown = () => slide++</script>"
        f'<iframe src="{lessons}/pooling.html?embed=1" width=900 height=600></iframe>'
    )
    page = new_page(host(tmp_path))
    lens = Lens(page, page.frame_locator("iframe"))
    page.keyboard.press("PageDown")
    lens.pick("Pooling", "Blur")
    page.keyboard.press("PageDown")
    page.wait_for_function("document.activeElement === document.body")
    page.keyboard.press("PageDown")
    assert page.evaluate("slide") == 2
    expect(lens.summary).to_contain_text("51 of 64")


def test_a_chart_follows_the_traced_output_and_a_click_on_it_moves_the_picture(visit):
    lens = visit("lesson=pooling&embed=1&figure=curves")
    chart = lens.figure.locator("[data-chart]")
    expect(chart).to_contain_text("Max 0 Average 0 Blur 0.5")
    before = chart.locator(".area").screenshot(style=".dot, .marker { display: none }")
    lens.hover("curves-output", 2, 3)
    expect(chart).to_contain_text("Max 1 Average 1 Blur 1")
    assert chart.locator(".area").screenshot(style=".dot, .marker { display: none }") != before
    lens.button("Shift to the right, in pixels: −1").click()
    expect(lens.summary).to_contain_text("1 px left")
    expect(chart).to_contain_text(re.compile("Max 1 Average 0.5 Blur 0.75"))


def test_padding_is_drawn_and_a_corners_taps_land_on_it(visit):
    lens = visit("lesson=convolution&padding=2&unit=0,0")
    assert (lens.mark("original", "ring"), lens.mark("original", "padding")) == ([-2, -2, 11, 11], [-2, -2, 3, 3])
    lens.more()
    lens.pick("Channels", "3")
    expect(lens.unit).to_contain_text(re.compile("Red: .*Green: .*Blue: .*sum ="))
    assert lens.drawn("blue").std() > 10
    for lesson in ("equivariance&padding=1", "field", "depth", "network"):
        assert visit(f"lesson={lesson}").mark("original", "ring")[:2] == [-1, -1]


def test_the_traced_outline_does_not_hide_a_red_one(visit):
    lens = visit("lesson=equivariance&padding=1&right=2&unit=10,2&pane=shifted-output")
    order = lens.pane("shifted-output").locator("[data-mark]").evaluate_all("all => all.map(each => each.dataset.mark)")
    assert order.index("changed") > order.index("unit")


def test_back_from_the_first_step_gives_the_opening_figure(visit, snapshot):
    for link in ("lesson=pooling&present=1&mode=average", f"{snapshot.as_uri()}?present=1&mode=average"):
        lens = visit(link)
        for key, result in [("PageDown", "10"), ("PageUp", "40"), ("PageUp", "40"), ("PageDown", "10")]:
            lens.page.keyboard.press(key)
            expect(lens.summary).to_contain_text(f"{result} of 64")
        expect(lens.figure.locator("[data-guide]")).to_contain_text("1 of 5")


def test_a_link_from_elsewhere_lands_on_its_heading(new_page, visit, command, host, tmp_path):
    (tmp_path / "a.md").write_text("[go](b.md#Größe)", "utf-8")
    (tmp_path / "b.md").write_text("Words.\n\n" * 60 + "## Größe\n\n" + "Words.\n\n" * 60, "utf-8")
    command("export", "--site", tmp_path / "site", tmp_path / "a.md", tmp_path / "b.md")
    page = new_page(f"{host(tmp_path / 'site')}/a.html")
    page.get_by_role("link", name="go").click()
    expect(page.locator(".shiftlens").get_by_role("heading", name="Größe")).to_be_in_viewport()
    lens = visit("lesson=pooling#aliasing")
    expect(lens.page.get_by_role("heading", name="Aliasing")).to_be_in_viewport()
    lens.page.evaluate("location.hash = 'in-every-direction'")
    expect(lens.page.get_by_role("heading", name="In every direction")).to_be_in_viewport()


def test_settings_go_to_the_projector_and_come_back(visit):
    lens = visit("lesson=pooling&mode=average")
    expect(lens.summary).to_contain_text("40 of 64")
    for way, right in (("Present", 2), ("Exit", 3)):
        lens.button("Shift right").click()
        expect(lens.summary).to_contain_text(f"{right} px right")
        with lens.page.expect_navigation():
            lens.page.get_by_role("link", name=way).click()
        expect(lens.summary).to_contain_text(f"{right} px right")
        expect(lens.button("Average")).to_have_attribute("aria-pressed", "true")
