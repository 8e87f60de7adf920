"""Records the film on the README's first screen, from the live app: `python -m docs.tour`."""

from io import BytesIO
from pathlib import Path

from PIL import Image, ImageDraw
from playwright.sync_api import Locator, Page

from benchmark.paint import chromium
from tests.server import panel_serve

ARROW = [(0, 0), (0, 18), (4, 14), (7, 21), (10, 20), (7, 13), (13, 13)]


class Camera:
    """A screenshot has no pointer, so one is drawn."""

    def __init__(self, page: Page) -> None:
        self._page, self._x, self._y = page, 0.0, 0.0
        self._frames: list[Image.Image] = []
        self._durations: list[int] = []

    def point(self, target: Locator, across: float = 0.5, down: float = 0.5) -> None:
        box = target.first.evaluate("target => target.getClientRects()[0].toJSON()")
        self._x, self._y = box["x"] + across * box["width"], box["y"] + down * box["height"]
        self._page.mouse.move(self._x, self._y)

    def press(self, target: Locator) -> None:
        self.point(target)
        self.shoot(500)
        self._page.mouse.click(self._x, self._y)

    def shoot(self, milliseconds: int) -> None:
        self._page.wait_for_timeout(400)
        frame = Image.open(BytesIO(self._page.screenshot())).convert("RGB")
        ImageDraw.Draw(frame).polygon([(self._x + x, self._y + y) for x, y in ARROW], "black", "white")
        self._frames.append(frame)
        self._durations.append(milliseconds)

    def save(self, path: Path) -> None:
        first, *rest = self._frames
        first.save(path, save_all=True, append_images=rest, duration=self._durations, lossless=True)


def tour(page: Page) -> Camera:
    camera = Camera(page)
    for row, col in [(2, 3), (2, 4), (2, 5), (2, 6), (3, 6), (4, 6), (5, 5), (5, 4)]:
        camera.point(page.locator('[data-pane="shifted-output"]'), (col + 0.5) / 8, (row + 0.5) / 8)
        camera.shoot(450)
    for _ in range(2):
        camera.press(page.get_by_role("button", name="Shift right"))
        camera.shoot(700)
    for words in ("Switch to it", "this texture"):
        camera.press(page.get_by_role("link", name=words))
        camera.shoot(1800)
    return camera


if __name__ == "__main__":
    with chromium() as browser, panel_serve("dashboard") as server:
        page = browser.new_page(viewport={"width": 1280, "height": 720})
        page.goto(f"{server.url}?lesson=pooling", wait_until="networkidle")
        tour(page).save(Path(__file__).with_name("tour.webp"))
