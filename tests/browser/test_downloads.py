"""Files from the live page, and whether a single file has dead ends."""

import re

import pytest
from PIL import Image
from playwright.sync_api import expect

from dashboard.lessons import LESSONS
from dashboard.pages import built_in
from data.trained.sweep import FOLDER


def download(lens, group, button, path):
    lens.button("Share").click()
    with lens.page.expect_download(timeout=120_000) as arrival:
        lens.pick(group, button)
    arrival.value.save_as(path)
    return arrival.value.suggested_filename


def test_a_still_and_a_film_are_those_of_the_command_line(visit, command, tmp_path):
    lens = visit("lesson=pooling&mode=average")
    lens.button("Shift down").click()
    lens.pane("shifted-output").click(position=lens.place("shifted-output", 5, 1))
    link = "?lesson=pooling&mode=average&down=1&unit=5,1"
    assert download(lens, "Download a picture", "PNG", tmp_path / "live.png") == "shiftlens-pooling-maps.png"
    download(lens, "Film: Drift the picture", "GIF", tmp_path / "live.gif")
    for kind in ("png", "gif"):
        command("export", link, "-o", tmp_path / f"cli.{kind}")
        assert (tmp_path / f"live.{kind}").read_bytes() == (tmp_path / f"cli.{kind}").read_bytes()
    lens.button("Share").click()
    for pane in ("Original image", "Original, pooled"):
        lens.pick("Panes to draw", pane)
    with lens.page.expect_download() as arrival:
        lens.pick("Download a picture", "SVG")
    drawn = arrival.value.path().read_text("utf-8")
    assert "Shifted image" in drawn and "Original image" not in drawn


def test_a_film_shows_its_progress_while_the_figure_goes_on_working(visit):
    lens = visit("lesson=field")
    lens.button("Share").click()
    with lens.page.expect_download(timeout=120_000) as arrival:
        lens.pick("Film: Slide the window", "GIF")
        expect(lens.page.get_by_text(re.compile(r"Writing the film… \d+%"))).to_be_visible(timeout=60_000)
        lens.menu("Dilation").select_option("2")
        expect(lens.summary).to_contain_text("r = 5")
    assert Image.open(arrival.value.path()).n_frames == 144


def test_a_snapshot_can_be_had_of_the_furthest_shift(visit, tmp_path):
    lens = visit("right=16&down=16")
    with lens.page.expect_download(timeout=120_000) as arrival:
        lens.button("Download snapshot").click()
    arrival.value.save_as(tmp_path / "far.html")
    saved = visit((tmp_path / "far.html").as_uri())
    saved.button("Shift left").click()
    expect(saved.summary).to_contain_text("15 px right and 16 px down")


def test_a_teachers_picture_is_one_press_away_after_a_step_and_a_reload(visit, command, tmp_path):
    command("export", "equivariance", "--set", f"image={FOLDER / 'cat.png'}", "-o", tmp_path / "cat.html")
    lens = visit((tmp_path / "cat.html").as_uri())
    cat = lens.drawn("original")
    lens.page.locator(".cue").first.click()
    lens.button("Shift down").click()
    lens.page.reload()
    assert (lens.drawn("original") != cat).any()
    lens.button("Reset").click()
    assert (lens.drawn("original") == cat).all()


@pytest.mark.parametrize("lesson", LESSONS)
def test_the_main_controls_work_after_every_step_of_a_single_file(visit, site, lesson):
    lens = visit((site / f"{lesson}.html").as_uri(), reduced_motion="reduce")
    expect(lens.page.locator(".prose").filter(has_text=re.compile("paste|upload", re.IGNORECASE))).to_have_count(0)
    working = """figure => [...figure.querySelectorAll(".controls :is([role=group], select):not(.play, .play *)")]
        .filter(each => each.matches("select") || each.querySelector("button:not([aria-disabled=true])"))
        .map(each => each.ariaLabel)"""
    for number, placement in enumerate(built_in(lesson).page.placements.values()):
        figure, cues = lens.at(number).figure, lens.page.locator(".section").nth(number).locator(".cue")
        state = built_in(lesson).states[placement.exhibit].copy()
        labels = {name: parameter.label for name, parameter in state.declared().items()} | {"right": "Shift"}
        at_first = set(figure.evaluate(working))
        for cue, step in zip(cues.all(), [step for step in placement.steps if not step.question], strict=True):
            cue.dispatch_event("click")
            state.restore(step.reached)
            main = {labels[name] for name in state.live() if len(state.setting(name).options) > 1}
            assert at_first & main <= set(figure.evaluate(working)), cue.text_content()
