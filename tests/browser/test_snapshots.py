import re

import numpy as np
import pytest
from playwright.sync_api import expect

from dashboard.lessons import LESSONS
from tests.browser.conftest import Lens

PANES = {"field": "output", "classifier": "answers"}


@pytest.mark.parametrize("lesson", LESSONS)
def test_every_step_looks_the_same_live_and_exported(visit, site, lesson):
    pair = live, saved = visit(f"lesson={lesson}"), visit((site / f"{lesson}.html").as_uri())
    pane = PANES.get(lesson, "shifted-output")

    def compare():
        for readout in saved.page.locator("[data-readout]").all():
            name = readout.get_attribute("data-readout")
            expect(live.page.locator(f'[data-readout="{name}"]')).to_have_text(readout.text_content())
        np.testing.assert_array_equal(live.drawn(pane), saved.drawn(pane))

    for number in range(len(LESSONS[lesson].steps)):
        for lens in pair:
            (step := lens.page.locator("button.step").nth(number)).evaluate("button => button.click()")
            expect(step).to_have_attribute("aria-current", "step")
        compare()
    for lens in pair:
        lens.page.locator("button.step").nth(-1 if lesson == "network" else 0).evaluate("button => button.click()")
        if lesson == "field":
            lens.menu("Layer").select_option("max")
            expect(lens.menu("Kernel size")).to_have_value("2")
            lens.menu("Dilation").select_option("3")
        else:
            lens.button("Shift down").press("Enter")
    compare()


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
    expect(lens.page.get_by_role("group", name="Window")).to_have_text("Window2")
    lens.more()
    expect(lens.page.locator(".drawer:visible").locator("button, input, textarea")).to_have_count(0)


def test_export_takes_a_link_settings_and_other_live_controls(visit, command, tmp_path):
    link = "http://localhost:5006/dashboard?lesson=pooling&image=row&right=5&unit=4,5"
    command("export", link, "--set", "theme=dark", "--live", "window,right", "-o", tmp_path / "a.html")
    lens = visit((tmp_path / "a.html").as_uri())
    expect(lens.unit).to_contain_text("row 4, column 5")
    expect(lens.page.locator("html")).to_have_css("color-scheme", "dark")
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


def test_a_site_works_under_a_sub_path(new_page, site, host):
    page = new_page(f"{host(site.parent)}/lessons/")
    page.get_by_role("link", name="What one unit can see").click()
    page.get_by_role("link", name="pooling").click()
    expect(Lens(page).summary).to_contain_text("10 of 64")
    assert len(list(site.glob("*.js"))) == 1
