"""Every lesson, a snapshot and a site, in WebKit, which is Safari's engine, and in Firefox.

Playwright drives only its own builds of those, so these go through WebDriver.
"""

import io
import sys
from contextlib import contextmanager

import numpy as np
import pytest
from PIL import Image
from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.remote.file_detector import UselessFileDetector
from selenium.webdriver.support.ui import WebDriverWait

from dashboard.frame.markup import plain
from dashboard.lessons import LESSONS
from dashboard.pages import built_in
from tests.run import find
from tests.server import ROOT, free_port, running

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="tests/run.py installs these browsers only on Linux")

# WebDriver's own selectors do not reach into shadow roots.
FIND = """
const rootsOf = root =>
    [root, ...[...root.querySelectorAll("*")].flatMap(each => each.shadowRoot ? rootsOf(each.shadowRoot) : [])]
return rootsOf(document).flatMap(root => [...root.querySelectorAll(arguments[0])])
    .find(each => each.textContent.includes(arguments[1]))
"""
LISTEN = """
window.faults = []
addEventListener("error", event => faults.push(event.message))
addEventListener("unhandledrejection", event => faults.push(String(event.reason)))
"""


@contextmanager
def started(name):
    port = free_port()
    if name == "webkit":
        command, options = (
            ["xvfb-run", "-a", "-s", "-screen 0 1400x1000x24", "WebKitWebDriver"],
            webdriver.WebKitGTKOptions(),
        )
    else:
        command, options = [find("geckodriver") or "geckodriver"], webdriver.FirefoxOptions()
        options.binary_location = find("firefox-esr", "firefox")
        options.add_argument("--headless")
    with (
        running([*command, f"--port={port}"], port, "") as driver,
        webdriver.Remote(driver.url, options=options) as browser,
    ):
        browser.file_detector = UselessFileDetector()  # or a file would be sent to the driver as to another machine
        browser.set_window_size(1280, 900)
        yield browser


class Visitor:
    def __init__(self, browser):
        self.browser = browser

    def open(self, url):
        self.browser.get(url)
        self.browser.execute_script(LISTEN)
        self.find(".picture.plot > *")

    def find(self, selector, text=""):
        wait = WebDriverWait(self.browser, 40, 0.1)
        return wait.until(lambda browser: browser.execute_script(FIND, selector, text), f"no {selector} with “{text}”")

    def click(self, selector, text=""):
        self.point(self.find(selector, text)).click().perform()

    def point(self, element, across=0.5, down=0.5):
        self.browser.execute_script("arguments[0].scrollIntoView({block: 'center'})", element)
        x, y = self.browser.execute_script(
            "const [each, across, down] = arguments, box = each.getClientRects()[0];"
            "return [box.left + across * box.width, box.top + down * box.height].map(Math.round)",
            element, across, down,
        )  # fmt: skip
        actions = ActionChains(self.browser, duration=0)
        actions.w3c_actions.pointer_action.move_to_location(x, y)
        return actions

    def reads(self, text, readout="summary"):
        self.find(f'[data-readout="{readout}"]', text)

    def sees_cells(self, pane):
        """Whether the HoloViews image is painted, with what lies over it taken away."""
        element = self.find(f'[data-pane="{pane}"]')
        self.browser.execute_script("arguments[0].scrollIntoView({block: 'center'})", element)
        cover = "for (const each of [...arguments[0].children].slice(1)) each.style.opacity = arguments[1]"
        self.browser.execute_script(cover, element, "0")

        box = self.browser.execute_script("return arguments[0].getBoundingClientRect().toJSON()", element)

        def is_painted(_):  # WebKit's screenshot of one element is black
            screen = Image.open(io.BytesIO(self.browser.get_screenshot_as_png())).convert("L")
            return np.ptp(screen.crop((box["left"] + 4, box["top"] + 4, box["right"] - 4, box["bottom"] - 4))) > 30

        WebDriverWait(self.browser, 20).until(is_painted, f"{pane} is blank")
        self.browser.execute_script(cover, element, "")


@pytest.fixture(scope="module", params=["webkit", "firefox"])
def other(request):
    with started(request.param) as browser:
        yield browser


@pytest.fixture
def visitor(other):
    yield Visitor(other)
    assert other.execute_script("sessionStorage.clear(); return faults") == []
    other.get("about:blank")


@pytest.mark.parametrize("lesson", LESSONS)
def test_a_lesson_is_painted_traced_and_stepped(visitor, live, lesson):
    scene = built_in(lesson).states[0].copy().finished_frame().scenes["maps"]
    visitor.open(f"{live}?lesson={lesson}")
    visitor.reads(plain(scene.summary))
    visitor.sees_cells(scene.start.pane)

    rows, cols = scene.maps[scene.start.pane].shape
    visitor.point(visitor.find(f'[data-pane="{scene.start.pane}"]'), 2.5 / cols, 1.5 / rows).perform()
    visitor.reads("row 1, column 2", "unit")

    visitor.click(".cue")
    visitor.find('.cue[aria-current="step"]')


def test_a_snapshot_works_from_disk(visitor, snapshot):
    visitor.open(snapshot.as_uri())
    visitor.reads("10 of 64")
    visitor.click("button", "Average")
    visitor.reads("40 of 64")
    visitor.sees_cells("shifted")
    visitor.point(visitor.find('[data-pane="shifted-output"]'), 2.5 / 8, 1.5 / 8).click().perform()
    ActionChains(visitor.browser).send_keys(Keys.ARROW_DOWN).perform()
    visitor.reads("row 2, column 2", "unit")
    visitor.click('[aria-label="Play"]')
    visitor.reads("moved 3 px right")


def test_a_site_runs_python_and_keeps_a_picture_through_a_reload(visitor, site, host):
    hosted = host(site)
    visitor.open(f"{hosted}/network.html?network=Conv2d(1,1,5,2);MaxPool2d(3)")
    visitor.reads("r = 9")
    visitor.open(f"{hosted}/pooling.html?size=64")
    visitor.reads("of 1024")
    visitor.click("button", "More")
    visitor.find('input[type="file"]').send_keys(str(ROOT / "data/samples/photos/cat.png"))
    visitor.find(".notice", "cannot carry your own picture")
    result = visitor.find('[data-readout="summary"]').get_property("textContent")
    visitor.browser.refresh()
    visitor.browser.execute_script(LISTEN)
    visitor.reads(result)
    visitor.sees_cells("original")
