"""Lessons in a teacher's own Panel app."""

import io
import re
from contextlib import ExitStack

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from dashboard.lessons.pooling import Pooling
from tests.browser.conftest import Lens
from tests.server import panel_serve

IMPORTS = """
import panel as pn
from dashboard.lessons.pooling import Pooling
from dashboard.view import LessonView
"""


@pytest.fixture
def app(new_page, tmp_path):
    with ExitStack() as servers:

        def serve(source):
            (tmp_path / "teacher.py").write_text(source, "utf-8")
            page = new_page(
                servers.enter_context(panel_serve(str(tmp_path / "teacher.py"))).url,
                viewport={"width": 1280, "height": 1500},
            )
            servers.callback(page.close)
            return page

        yield serve


def test_the_stream_works_both_ways_in_the_documented_app(app, documented):
    lens = Lens(app(documented("docs/embedding.md", "LessonView")))
    address = lens.page.url
    expect(lens.summary).to_contain_text("40 of 64")
    lens.hover("shifted-output", 2, 6)
    expect(lens.page.get_by_text("Pointing at 2, 6")).to_be_visible()
    lens.button("Trace a corner").click()
    expect(lens.unit).to_contain_text("row 0, column 7")
    assert lens.mark("shifted", "field") == [0, 14, 2, 2]
    lens.page.get_by_role("slider").press("ArrowRight")
    expect(lens.summary).to_contain_text("2 px right")
    assert lens.page.url == address


def test_the_documented_apps_own_plots_follow_every_change_and_a_reload(app, documented, capfd):
    lens = Lens(app(documented("docs/embedding.md", "LessonView")))
    plotted = """() => [...Bokeh.documents[0]?.all_models ?? []]
        .filter(model => model.type === "ColumnDataSource" && model.data.image?.[0].length === 256)
        .map(source => source.data.image[0].reduce((sum, value, at) => sum + (at % 16) * value, 0).toFixed(3))"""

    def expect_the_shifted_picture_twice(right):
        image = Pooling(right=right).frame().scenes["maps"].maps["shifted"].values
        moment = f"{(image * np.arange(16)).sum():.3f}"
        lens.page.wait_for_function(f"({plotted})().filter(each => each === '{moment}').length === 2", timeout=5000)

    expect_the_shifted_picture_twice(1)
    lens.page.get_by_role("slider").press("ArrowRight")
    expect_the_shifted_picture_twice(2)
    lens.button("Shift right").click()
    expect_the_shifted_picture_twice(3)
    lens.page.reload()
    expect_the_shifted_picture_twice(1)
    assert "Traceback" not in capfd.readouterr().err


def test_a_map_can_be_overlaid_with_a_plot_that_follows_the_pointer(app):
    lens = Lens(app(f"""{IMPORTS}
import holoviews as hv
view, said = LessonView(Pooling()), pn.pane.Str()
def marker(pane, row, col):
    said.object = f"Marked {{row}}, {{col}}"
    return hv.Points([(col, -row)] if pane == "shifted-output" else [])
pn.Column(view, said, view.map("shifted-output") * hv.DynamicMap(marker, streams=[view.pointer]), width=900).servable()
"""))  # fmt: skip
    lens.hover("shifted-output", 2, 6)
    expect(lens.page.get_by_text("Marked 2, 6")).to_be_visible()


def test_pointing_at_a_map_lights_the_figure_and_the_other_maps(app):
    page = app(f"""{IMPORTS}
view = LessonView(Pooling())
bare = dict(xaxis=None, yaxis=None, toolbar=None, border=0, width=320, height=320, show_title=False, shared_axes=False)
plots = [pn.pane.HoloViews(view.map(name).opts(**bare), css_classes=[name]) for name in ("original-output", "original")]
pn.Column(view, pn.Row(*plots), width=900).servable()
""")
    lens = Lens(page)
    page.locator(".original-output").first.hover(position={"x": 60, "y": 220})
    expect(lens.unit).to_contain_text("Original, pooled, row 5, column 1")
    for _ in range(50):
        picture = np.asarray(Image.open(io.BytesIO(page.locator(".original").first.screenshot())).convert("RGB"), int)
        amber = np.argwhere(picture[..., 0] - picture[..., 2] > 50)
        if amber.size and np.abs(amber.mean(axis=0) - (220, 60)).max() < 8:
            return
    pytest.fail("the other map's window did not light")


def test_the_page_shows_what_holoviews_is_given(app):
    lens = Lens(app(f"""{IMPORTS}
view = LessonView(Pooling())
def invert(_):
    pane = view.panes["original"]
    pane.object = pane.object.clone(1 - pane.object.data)
pn.Column(view, pn.widgets.Button(label="Invert", on_click=invert), width=900).servable()
"""))  # fmt: skip
    before = lens.drawn("original").astype(int)
    lens.button("Invert").click()
    lens.page.wait_for_timeout(500)
    np.testing.assert_allclose(lens.drawn("original"), 255 - before, atol=2)


def test_a_view_in_dynamic_tabs_comes_back_with_the_present_numbers(app):
    lens = Lens(app(f"""{IMPORTS}
state = Pooling()
away = pn.widgets.Button(label="Move", on_click=lambda _: state.param.update(right=0, image="row"))
pn.Tabs(("Lesson", LessonView(state)), ("Other", away), dynamic=True, width=900).servable()
"""))  # fmt: skip
    lens.pick("Pooling", "Average")
    expect(lens.summary).to_contain_text("40 of 64")
    for moves, summary in ((False, "40 of 64"), (True, "0 of 64")):
        lens.page.get_by_text("Other", exact=True).click()
        expect(lens.summary).to_have_count(0)
        if moves:
            lens.button("Move").click()
        lens.page.get_by_text("Lesson", exact=True).click()
        expect(lens.summary).to_contain_text(re.compile(f"^{summary}"))
    assert np.argwhere(lens.drawn("shifted")[..., 0] > 200).tolist() == [[8, 6]]
    lens.button("Shift right").click()
    expect(lens.summary).to_contain_text("1 px right")
    assert np.argwhere(lens.drawn("shifted")[..., 0] > 200).tolist() == [[8, 7]]


def test_the_documented_lesson_runs_as_printed(app, documented):
    lens = Lens(app(documented("docs/architecture.md", "class Brightness")))
    lens.page.get_by_role("slider", name="Gain").fill("0.5")
    expect(lens.summary).to_have_text("The brightest output is 0.475.")
    lens.hover("output", 0, 3)
    expect(lens.unit).to_contain_text("reads: 0.38 × weights: 0.5 = products: 0.19 sum = 0.19")
    assert lens.mark("original", "field") == [0, 3, 1, 1]
    lens.pick("Negate", "On")
    expect(lens.summary).to_contain_text("−0.09")


@pytest.mark.parametrize(
    "source", ['LessonView(Pooling(), theme="dark")', 'pn.extension(theme="dark"); LessonView(Pooling())']
)
def test_a_view_takes_a_theme_or_else_the_apps(app, source):
    page = app(f"{IMPORTS}{source}.servable()")
    expect(page.locator(".shiftlens")).to_have_css("background-color", "rgb(20, 23, 28)")
