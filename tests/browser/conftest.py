import io
import re
from contextlib import ExitStack
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from urllib.parse import urlsplit

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect, sync_playwright

from dashboard.cli import main
from tests.run import CHROMIUMS, find

expect.set_options(timeout=20_000)


class Lens:
    """One figure of a page or a frame, as a visitor handles it."""

    def __init__(self, page, root=None, figure=".figure"):
        self.page, self.root = page, root or page
        self.figure = self.root.locator(figure).first
        self.summary = self.figure.locator('[data-readout="summary"]')
        self.unit = self.figure.locator('[data-readout="unit"]')
        self.alert = self.root.locator('.notices[role="alert"]')
        expect(self.summary).not_to_be_empty()

    def at(self, figure):
        """Another of the page's figures, by its name or its number."""
        return Lens(
            self.page, self.root, f'[data-figure="{figure}"]' if isinstance(figure, str) else f".figure >> nth={figure}"
        )

    def pane(self, name):
        return self.figure.locator(f'[data-pane="{name}"]')

    def button(self, name):
        """The figure's own, or one that belongs to no figure."""
        outside = self.root.locator("button:not(.section *)")
        return self.root.get_by_role("button", name=name, exact=True).and_(self.figure.locator("button").or_(outside))

    def pick(self, group, choice):
        self.figure.or_(self.root.get_by_role("dialog")).get_by_role("group", name=group, exact=True).get_by_role(
            "button", name=choice, exact=True
        ).click()

    def menu(self, name):
        return self.figure.get_by_role("combobox", name=name, exact=True)

    def more(self):
        self.button("More").click()

    def follow(self, words):
        """Clicks a link in the text."""
        (link := self.root.get_by_role("link", name=words, exact=True)).click()
        expect(link).to_have_attribute("aria-current", "step")

    def go_to(self, page):
        with self.page.expect_navigation():
            self.page.get_by_role("navigation").get_by_role("link", name=page).click()

    def shape(self, name):
        return tuple(map(int, re.search(r"(\d+) by (\d+)", self.pane(name).get_attribute("aria-label")).groups()))

    def place(self, name, row, col):
        (rows, cols), box = self.shape(name), self.pane(name).bounding_box()
        return {"x": box["width"] * (col + 0.5) / cols, "y": box["height"] * (row + 0.5) / rows}

    def hover(self, name, row, col):
        self.pane(name).hover(position=self.place(name, row, col))
        expect(self.unit).to_contain_text(f"row {row}, column {col}")

    def mark(self, name, kind):
        """A highlight's top, left, height and width, in cells."""
        return (
            self.pane(name)
            .locator(f'[data-mark="{kind}"]')
            .evaluate("path => ['y', 'x', 'height', 'width'].map(key => Math.round(path.getBBox()[key]))")
        )

    def drawn(self, name):
        """The colour at the centre of each cell of the HoloViews image alone."""
        self.pane(name).scroll_into_view_if_needed()
        self.pane(name).locator(".picture canvas").first.wait_for(state="attached")
        self.page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
        picture = self.pane(name).screenshot(style=".cells > :not(.window) { display: none }")
        pixels = np.asarray(Image.open(io.BytesIO(picture)).convert("RGB"))
        centres = (
            ((np.arange(n) + 0.5) * side / n).astype(int)
            for n, side in zip(self.shape(name), pixels.shape, strict=False)
        )
        return pixels[np.ix_(*centres)]


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=find(*CHROMIUMS), args=["--disable-background-networking"])


@pytest.fixture
def tolerated():
    """Words of the faults that a test is bound to cause."""
    return []


@pytest.fixture
def faults(tolerated):
    """Console errors and outside requests. Any that are left fail the test."""
    found = []
    yield found
    assert [fault for fault in found if not any(words in fault for words in tolerated)] == []


@pytest.fixture
def new_page(browser, faults):
    def outside(request):
        if urlsplit(request.url).hostname not in (None, "127.0.0.1", "localhost"):
            faults.append(f"request to {request.url}")

    with ExitStack() as contexts:

        def open_page(url, **options):
            context = contexts.enter_context(
                browser.new_context(**{"viewport": {"width": 1280, "height": 720}} | options)
            )
            page = context.new_page()
            page.on("console", lambda message: message.type == "error" and faults.append(message.text))
            page.on("pageerror", lambda error: faults.append(str(error)))
            page.on("request", outside)
            page.goto(url)
            return page

        yield open_page


@pytest.fixture
def visit(new_page, live):
    """Opens a link's settings on the live app, or any whole address."""
    return lambda link, **options: Lens(new_page(link if "://" in link else f"{live}?{link}", **options))


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("course") / "lessons"
    assert main(["export", "--site", str(folder)]) == 0
    return folder


@pytest.fixture(scope="session")
def snapshot(tmp_path_factory):
    path = tmp_path_factory.mktemp("alone") / "pooling.html"
    assert main(["export", "pooling", "-o", str(path)]) == 0
    return path


@pytest.fixture
def host():
    """Serves a folder as a static site on another origin."""

    class Handler(SimpleHTTPRequestHandler):
        def log_message(self, *_):
            pass

    with ExitStack() as servers:

        def serve(folder):
            server = servers.enter_context(ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=folder)))
            Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
            servers.callback(server.shutdown)
            return f"http://localhost:{server.server_port}"

        yield serve
