"""Links, access and layout, in every lesson."""

import re

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from benchmark.server import free_port, panel_serve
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


@pytest.mark.parametrize("theme", ["light", "dark"])
@pytest.mark.parametrize("lesson", LESSONS)
def test_axe_finds_nothing_serious(visit, lesson, theme):
    lens = visit(f"lesson={lesson}&theme={theme}")
    if lesson != "classifier":
        lens.more()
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
    lens = visit(f"lesson={lesson}")
    root = lens.page.locator(".shiftlens")
    wanted = root.evaluate(
        """root => (window.left = new Set([...root.querySelectorAll("button, select, textarea, [data-pane], summary")]
            .filter(each => each.checkVisibility()))).size"""
    )
    for _ in range(wanted + 12):
        lens.page.keyboard.press("Tab")
        root.evaluate("root => left.delete(root.getRootNode().activeElement)")
    assert lens.page.evaluate("[...left].map(each => each.outerHTML)") == []
    step = lens.page.locator(".step").nth(1)
    step.press("Enter")
    expect(step).to_have_attribute("aria-current", "step")


def test_after_a_restart_the_page_says_so_points_and_comes_back_whole(visit, faults):
    port = free_port()
    with panel_serve("dashboard", port=port) as server:
        lens = visit(f"{server.url}?lesson=pooling")
        lens.more()
        lens.page.get_by_label("Your own picture, as numbers").fill("0 0 9 1 4 0\n0 0 0 0 0 7")
        lens.button("Use these numbers").click()
        lens.pick("Pooling", "Average")
        expect(lens.page).to_have_url(re.compile("image=own.*mode=average"))
        before = lens.summary.inner_text()
    expect(lens.alert).to_contain_text("connection to the server was lost")
    lens.hover("original", 1, 5)
    expect(lens.unit).to_contain_text("column 5: 7")
    with panel_serve("dashboard", port=port):
        with lens.page.expect_navigation():
            lens.button("Reconnect").click()
        expect(lens.summary).to_have_text(before)
        expect(lens.alert).not_to_contain_text("cannot be")
        lens.page.close()
