import re

import numpy as np
import pytest
from playwright.sync_api import expect

from dashboard.lessons import LESSONS
from dashboard.pages import built_in
from tests.browser.conftest import Lens


@pytest.mark.parametrize("lesson", LESSONS)
def test_every_step_looks_the_same_live_and_exported(visit, site, lesson):
    links = (f"lesson={lesson}", (site / f"{lesson}.html").as_uri())
    pair = live, saved = [visit(link, reduced_motion="reduce") for link in links]

    def compare(figure):
        ours, theirs = live.at(figure), saved.at(figure)
        expect(ours.figure.locator("[data-readout]")).to_have_text(
            theirs.figure.locator("[data-readout]").all_text_contents()
        )
        return ours, theirs

    for figure, placement in enumerate(built_in(lesson).page.placements.values()):
        cues = [lens.page.locator(".section").nth(figure).locator(".cue") for lens in pair]
        for number in range(sum(not step.question for step in placement.steps)):
            for each in cues:
                each.nth(number).dispatch_event("click")
                expect(each.nth(number)).to_have_attribute("aria-current", "step")
            compare(figure)
        ours, theirs = compare(figure)
        for name in theirs.figure.locator("[data-pane]").evaluate_all("all => all.map(each => each.dataset.pane)")[-1:]:
            np.testing.assert_array_equal(ours.drawn(name), theirs.drawn(name))
    for lens in pair:
        lens.page.locator(".cue").nth(1).dispatch_event("click")
        if lesson == "field":
            lens.menu("Layer").select_option("max")
            expect(lens.menu("Kernel size")).to_have_value("3")
            lens.menu("Dilation").select_option("3")
        else:
            lens.button(
                {"convolution": "Increase Stride s", "depth": "Increase Layers"}.get(lesson, "Shift down")
            ).press("Enter")
    compare(0)


def test_a_snapshot_works_in_a_sandboxed_frame(new_page, snapshot, host):
    (snapshot.parent / "host.html").write_text(
        '<link rel=icon href=data:,><iframe sandbox="allow-scripts" src="pooling.html" width=1200 height=700></iframe>'
    )
    page = new_page(f"{host(snapshot.parent)}/host.html")
    lens = Lens(page, page.frame_locator("iframe"))
    lens.pick("Pooling", "Average")
    expect(lens.summary).to_contain_text("40 of 64")
    lens.hover("shifted-output", 3, 5)
    assert lens.mark("original", "field") == [6, 10, 2, 2]


def test_a_live_control_stops_at_its_end_and_the_others_are_plain(visit, snapshot):
    lens = visit(f"{snapshot.as_uri()}?right=2&mode=blur&window=3", offline=True)
    expect(lens.alert).to_have_text("This snapshot does not hold window=3.")
    lens.button("Shift right").click()
    expect(lens.button("Shift right")).to_be_disabled()
    expect(lens.summary).to_contain_text("3 px right")
    expect(lens.button("Blur")).to_have_attribute("aria-pressed", "true")
    lens.more()
    expect(lens.figure.get_by_role("group", name="Window")).to_have_text("Window2")
    expect(lens.page.locator(".drawer:visible").locator("button, input, textarea")).to_have_count(0)


def test_export_takes_a_link_settings_and_other_live_controls(visit, command, tmp_path):
    link = "http://localhost:5006/dashboard?lesson=pooling&image=row&right=5&unit=4,5"
    command("export", link, "--set", "theme=dark", "--live", "window,right", "-o", tmp_path / "a.html")
    lens = visit((tmp_path / "a.html").as_uri())
    expect(lens.unit).to_contain_text("row 4, column 5")
    expect(lens.page.locator("html")).to_have_css("color-scheme", "dark")
    lens.more()
    lens.pick("Window", "4")
    lens.button("Shift left").click()
    expect(lens.summary).to_contain_text(re.compile("of 49 .* 4 px right"))
    expect(lens.button("Shift up")).to_have_count(0)


def test_a_listing_stays_text_in_a_snapshot(visit, command, tmp_path):
    listing = "Conv2d(1, 1, 3)  # </script><script>console.error(1)</script> {{ 7 * 7 }}"
    command("export", "network", "--set", f"network={listing}", "--live", "layer", "-o", tmp_path / "a.html")
    expect(visit((tmp_path / "a.html").as_uri()).page.get_by_role("region", name="Listing")).to_have_text(listing)


def test_without_scripts_the_file_gives_its_title_and_result(new_page, snapshot):
    text = new_page(snapshot.as_uri(), java_script_enabled=False).locator("body").inner_text()
    assert re.match(r"Pooling forgives.*10 of 64.*needs JavaScript", text, re.DOTALL)


@pytest.mark.parametrize(
    ("link", "pictured", "with_text"),
    [("", True, True), ("?embed=1&mode=max", True, False), ("?mode=blur", False, True), ("#right=2", False, True),
     ("?embed=1&figure=row", False, False), ("?sheet=key", False, False)],
)  # fmt: skip
def test_before_its_scripts_a_page_shows_its_text_and_no_picture_of_another_state(
    browser, site, host, link, pictured, with_text
):
    with browser.new_context() as context:
        page = context.new_page()
        page.route("**/shiftlens-*.js", lambda _: None)  # never answered
        page.goto(f"{host(site)}/pooling.html{link}", wait_until="commit")
        text = page.get_by_text("A duck that drifts")
        text.wait_for(state="attached")
        assert (page.locator("#waiting img").is_visible(), text.is_visible()) == (pictured, with_text)
        assert page.get_by_text("10 of 64 outputs changed").is_visible() == pictured
        assert page.evaluate("window.Bokeh") is None


def test_a_site_works_under_a_sub_path(new_page, site, host):
    page = new_page(f"{host(site.parent)}/lessons/")
    page.get_by_role("link", name="What one unit can see").click()
    Lens(page).go_to("pooling")
    expect(Lens(page).summary).to_contain_text("10 of 64")
    assert len(list(site.glob("*.js"))) == 1
