"""Latencies in a real browser: from an input event to the end of the last frame that changed anything."""

import re
import shutil
import time
import urllib.request
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from statistics import median

from playwright.sync_api import Browser, Page, sync_playwright

SLOW_4G = {"offline": False, "latency": 150, "downloadThroughput": 1.6e6 / 8, "uploadThroughput": 7.5e5 / 8}
"""As Lighthouse throttles a phone: milliseconds, and bytes a second."""


@contextmanager
def chromium() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--disable-background-networking"]
        )
        browser.new_page().set_content("<p>So that no page pays for the browser's start.")
        yield browser


@contextmanager
def _blank(browser: Browser) -> Iterator[Page]:
    """With nothing cached."""
    with browser.new_context(viewport={"width": 1280, "height": 720}) as context:
        page = context.new_page()
        page.add_init_script(path=Path(__file__).with_name("probe.js"))
        yield page


@contextmanager
def opened(browser: Browser, url: str) -> Iterator[Page]:
    with _blank(browser) as page:
        page.goto(url)
        page.locator("canvas").last.wait_for(state="attached")
        page.locator('.figure[aria-busy="true"]').first.wait_for(state="detached")
        settle(page, 1200)
        yield page


def preview(browser: Browser, url: str, network: Mapping[str, object] | None = None) -> float:
    """When a saved page's title and the picture of its figure have both been painted."""
    times = []
    for _ in range(3):
        with _blank(browser) as page:
            if network:
                session = page.context.new_cdp_session(page)
                session.send("Network.enable")
                session.send("Network.emulateNetworkConditions", dict(network))
            page.goto(url, wait_until="commit")
            page.wait_for_function("window.previewed?.length === 2", polling=200)
            times.append(float(max(page.evaluate("previewed"))))
    return median(times)


def settle(page: Page, quiet: int) -> None:
    page.wait_for_function(f"performance.now() - Math.max(paintedAt, inputAt) > {quiet}", polling=50, timeout=120_000)


def latency(page: Page, act: Callable[[], object], quiet: int = 400) -> float:
    act()
    settle(page, quiet)
    elapsed = float(page.evaluate("paintedAt - inputAt"))
    if elapsed <= 0:
        raise RuntimeError("the page did not react")
    return elapsed


def hover(page: Page, selector: str) -> float:
    if not (box := page.locator(selector).first.bounding_box()):
        raise RuntimeError(f"{selector} is not on the page")
    places = [
        (box["x"] + box["width"] * (0.6 + i % 4) / 4.2, box["y"] + box["height"] * (0.6 + i // 4) / 4.2)
        for i in range(15)
    ]
    page.mouse.move(*places[-1])  # the first place may be the cell that the page opens on
    settle(page, 400)
    return median(latency(page, partial(page.mouse.move, x, y)) for x, y in places)


def control(page: Page, aimed: bool = True) -> float:
    """A shift button, a stepper or else a menu. Unless `aimed`, no pointer or focus comes before the press."""
    figure = page.locator(".figure").first if page.locator(".figure").count() else page.locator("body")
    buttons = [
        figure.get_by_role("button", name=name).first
        for name in (re.compile("Shift left|Decrease"), re.compile("Shift right|Increase"))
    ]
    menu = figure.get_by_role("combobox", name="Stride")
    times = []
    for i in range(8):  # an even number, so that it ends where it began
        target = buttons[i % 2] if buttons[0].count() else menu
        if aimed:
            target.hover()
            settle(page, 300)
        act: Callable[[], object] = target.click if aimed else partial(target.dispatch_event, "click")
        if target is menu:
            act = partial(menu.select_option, "2" if menu.input_value() == "1" else "1")
        times.append(latency(page, act))
    return median(times)


def engine_start(page: Page, settings: str) -> float:
    """Seconds from asking a site's page for a state that it does not hold, with nothing cached, to showing it."""
    start = time.perf_counter()
    page.evaluate("settings => { location.hash = settings }", settings)
    figure = page.locator(".figure").first.element_handle()
    for busy in ("true", "false"):
        page.wait_for_function("([figure, busy]) => figure.ariaBusy === busy", arg=[figure, busy])
    seconds = time.perf_counter() - start
    settle(page, 1500)
    return seconds


def applying(page: Page, listing: str) -> float:
    """To the first paint of a pasted listing's result; the heat map fills in afterwards."""
    summary, times = page.locator('[data-readout="summary"]').first, []
    for number in range(3):
        for text in ("MaxPool2d(1)", f"{listing}\n# {number}"):  # new text each time, so that none is remembered
            page.get_by_label("Listing").fill(text)
            summary.evaluate("summary => { window.answered = whenChanged(summary) }")
            page.get_by_role("button", name="Apply").first.click()
            elapsed = float(page.evaluate("answered"))
            settle(page, 1500)
        times.append(elapsed)
    return median(times)


def uploading(page: Page, picture: Path) -> float:
    page.get_by_role("button", name="More").first.click()
    return latency(page, lambda: page.get_by_label("Upload a picture").set_input_files(picture), 1500)


def visitor(url: str) -> float:
    """The server's time to answer a new visitor."""
    times = []
    for _ in range(7):
        start = time.perf_counter()
        urllib.request.urlopen(url).read()
        times.append(1000 * (time.perf_counter() - start))
    return median(times)


def turning(page: Page) -> float:
    """Frames a second while the stack is dragged."""
    (stack := page.locator('[data-view="above"]').first).scroll_into_view_if_needed()
    box = stack.bounding_box() or {"x": 0, "y": 0}
    page.mouse.move(box["x"] + 20, box["y"] + 200)
    page.mouse.down()
    rate = _frame_rate(page, lambda: page.mouse.move(box["x"] + 400, box["y"] + 260, steps=120))
    page.mouse.up()
    return rate


def playing(page: Page, motion: str | None) -> float:
    """Frames a second over the first three seconds of a motion."""
    if motion:
        page.get_by_role("combobox", name="What moves").first.select_option(motion)
    page.get_by_role("button", name="Play").first.click()
    return _frame_rate(page, lambda: page.wait_for_timeout(3000))


def _frame_rate(page: Page, act: Callable[[], object]) -> float:
    page.evaluate(
        "ticks = []; (function tick(t) { ticks.push(t); if (ticks.length < 300) requestAnimationFrame(tick) })(0)"
    )
    act()
    return float(page.evaluate("1000 * (ticks.length - 2) / (ticks.at(-1) - ticks[1])"))
