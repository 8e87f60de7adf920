"""Links, access and layout, in every lesson."""

import re

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from dashboard.lessons import LESSONS

HOSTILE = "<img src=x onerror=console.error(1)>"


def test_the_address_follows_the_state_without_filling_the_history(visit):
    lens = visit("lesson=pooling")
    history = lens.page.evaluate("history.length")
    lens.pick("Pooling", "Average")
    lens.button("Shift up").click()
    lens.pane("original").click(position=lens.place("original", 9, 2))
    expect(lens.page).to_have_url(re.compile(r"\?lesson=pooling&down=-1&mode=average&unit=9,2&pane=original$"))
    assert lens.page.evaluate("history.length") == history
    again = visit(lens.page.url)
    assert (again.summary.inner_text(), again.unit.inner_text()) == (lens.summary.inner_text(), lens.unit.inner_text())


@pytest.mark.parametrize(
    "bad",
    ["stride=0", "unit=30,0", "unit=x", "theme=blue", "figure=row", "lesson=physics", "image=own", f"kernel={HOSTILE}"],
)
def test_a_bad_value_is_named_and_the_lesson_still_opens(visit, bad):
    lens = visit(f"right=2&{bad}")
    name, value = bad.split("=", 1)
    expect(lens.alert).to_contain_text(f"{name} cannot be “{value}”")
    expect(lens.summary).to_contain_text("840 of 900")


def test_names_that_other_sites_add_to_a_link_are_ignored_and_a_misspelt_one_is_not(visit, command, tmp_path):
    added = "utm_source=mail&fbclid=Iw&gclid=1&_ga=2&module_item_id=3&courseId=4&ref=x"
    lens = visit(f"right=2&{added}&strde=2")
    expect(lens.alert).to_have_text("This lesson has no setting “strde”.")
    expect(lens.summary).to_contain_text("840 of 900")
    assert "Wrote" in command("export", f"?lesson=field&{added}", "--live", "", "-o", tmp_path / "a.html")


@pytest.mark.parametrize("theme", ["light", "dark"])
@pytest.mark.parametrize("lesson", LESSONS)
def test_axe_finds_nothing_serious(visit, lesson, theme):
    lens = visit(f"lesson={lesson}&theme={theme}")
    if lesson != "classifier":
        lens.more()
    if LESSONS[lesson].drills:
        lens.page.get_by_role("button", name="Try it").last.click()
        lens.page.get_by_role("button", name="Check").click()
    found = Axe().run(lens.page).response["violations"]
    assert [(v["id"], v["nodes"][0]["html"]) for v in found if v["impact"] in ("serious", "critical")] == []


@pytest.mark.parametrize("lesson", LESSONS)
def test_the_result_fits_a_laptop_and_nothing_overflows_a_phone(visit, lesson):
    lens = visit(f"lesson={lesson}")
    assert lens.unit.locator("> div").evaluate("text => text.getBoundingClientRect().bottom") <= 720
    lens.page.set_viewport_size({"width": 375, "height": 667})
    if lesson != "classifier":
        lens.more()
    assert lens.page.evaluate("document.documentElement.scrollWidth") == 375


@pytest.mark.parametrize("lesson", LESSONS)
def test_the_keyboard_alone_reaches_every_control_map_and_step(visit, lesson):
    lens = visit(f"lesson={lesson}&seed=1")
    root = lens.page.locator(".shiftlens")
    expect(root.get_by_text("Making the questions")).to_have_count(0)
    wanted = root.evaluate(
        """root => (window.left = new Set(
            [...root.querySelectorAll("a, button, input, select, textarea, [data-pane], summary")]
            .filter(each => each.checkVisibility()))).size"""
    )
    for _ in range(wanted + 12):
        lens.page.keyboard.press("Tab")
        root.evaluate("root => left.delete(root.getRootNode().activeElement)")
    assert lens.page.evaluate("[...left].map(each => each.outerHTML)") == []
    step = lens.page.locator(".cue").nth(1)
    step.press("Enter")
    expect(step).to_have_attribute("aria-current", "step")
