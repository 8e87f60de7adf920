"""Figures in someone else's page: its links, its column, its theme and its printer."""

import io
import re
import shutil
import subprocess

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from dashboard.lessons import LESSONS
from dashboard.pages import built_in
from tests.browser.conftest import Lens
from tests.server import BIN

LAPTOP = 670
"""In px: what a browser leaves of a screen that is 768 high."""


@pytest.fixture
def course(new_page, host, tmp_path):
    def open_page(body, **options):
        (tmp_path / "index.html").write_text(f"<!DOCTYPE html><link rel=icon href=data:,><body style=margin:0>{body}")
        return new_page(host(tmp_path), **options)

    return open_page


@pytest.mark.parametrize("kind", ["live", "site", "snapshot", "sandbox"])
def test_a_hosts_link_changes_one_setting_in_place_every_time(course, live, site, snapshot, host, kind):
    folder = site if kind == "site" else snapshot.parent
    src = f"{live}?lesson=pooling&embed=1" if kind == "live" else f"{host(folder)}/pooling.html?embed=1"
    fragments = {"average": "mode=average", "corner": "unit=0,7&down=2", "again": "reset", "typo": "mode=median"}
    links = "".join(f'<a href="{src}#{each}" target=figure>{name}</a> ' for name, each in fragments.items())
    sandbox = 'sandbox="allow-scripts"' if kind == "sandbox" else ""
    frame = f'<iframe {sandbox} name=figure src="{src}" width=800 height=600></iframe>'
    page = course(f'{links}<a href="{src}" target=figure>afresh</a>{frame}')
    lens = Lens(page, page.frame_locator("iframe"))
    page.frames[1].evaluate("window.loadedOnce = true")
    for right in (2, 3):
        lens.pick("Pooling", "Max")
        lens.button("Shift right").click()
        page.wait_for_timeout(300)  # for the address, which must stay as it is
        page.get_by_role("link", name="average").click()
        expect(lens.button("Average")).to_have_attribute("aria-pressed", "true")
        expect(lens.summary).to_contain_text(f"moved {right} px right.")
    page.get_by_role("link", name="corner").click()
    expect(lens.summary).to_contain_text("3 px right and 2 px down")
    expect(lens.unit).to_contain_text("row 0, column 7")
    page.get_by_role("link", name="typo").click()
    expect(lens.alert).to_contain_text("median")
    page.get_by_role("link", name="again").click()
    expect(lens.summary).to_contain_text("10 of 64")
    expect(lens.unit).not_to_contain_text("row 0, column 7")
    assert page.frames[1].evaluate("window.loadedOnce")
    lens.pick("Pooling", "Average")
    page.wait_for_timeout(300)
    page.get_by_role("link", name="afresh").click()
    expect(lens.summary).to_contain_text("10 of 64")


def test_settings_after_the_hash_apply_as_a_page_opens(visit):
    expect(visit("lesson=pooling&right=2#mode=average").summary).to_have_text(
        visit("lesson=pooling&right=2&mode=average").summary.text_content()
    )


@pytest.mark.parametrize("lesson", LESSONS)
def test_every_figure_fits_a_laptop_and_its_shared_frame_cuts_nothing(visit, course, site, host, lesson):
    lens = visit(f"{host(site)}/{lesson}.html")
    lens.button("Share").click()
    snippets, figures = [], built_in(lesson).page.placements
    for figure in figures:
        if len(figures) > 1:
            lens.pick("Figure", figure)
        snippets.append(lens.page.get_by_label("Embed code", exact=True).input_value())
    for width, touch in ((700, False), (375, True)):
        page = course(f"<div style=width:{width}px>{''.join(snippets)}</div>", has_touch=touch)
        for frame in page.locator("iframe").all():
            frame.scroll_into_view_if_needed()
            Lens(page, frame.content_frame)
            root = frame.content_frame.locator("html")
            needed, wide = root.evaluate("root => [document.body.scrollHeight, root.scrollWidth]")
            assert needed <= frame.bounding_box()["height"] and wide <= width, frame.get_attribute("name")
            if width == 700:
                assert frame.bounding_box()["height"] - 130 < needed <= LAPTOP, frame.get_attribute("name")
        page.close()


def test_the_side_view_can_stand_alone_and_a_causal_network_has_the_whole_column(visit):
    column = {"viewport": {"width": 700, "height": 720}}
    lens = visit("lesson=network&network=causal&embed=1&panes=side&controls=none", **column)
    expect(lens.figure.locator("[data-pane], [data-view=above], textarea, pre, select")).to_have_count(0)
    assert lens.figure.locator("[data-view=side]").bounding_box()["width"] > 550
    lens = visit("lesson=network&network=causal&embed=1", **column)
    assert lens.pane("original").bounding_box()["width"] > 600
    assert lens.page.evaluate("document.body.scrollHeight") <= LAPTOP + 30


def test_share_offers_a_theme_and_says_when_its_address_is_of_no_use(visit, snapshot, new_page, site):
    lens = visit("lesson=pooling", color_scheme="dark")
    lens.button("Share").click()
    code = lens.page.get_by_label("Embed code", exact=True)
    expect(code).to_have_value(re.compile("theme=light"))
    lens.pick("Theme", "Dark")
    expect(code).to_have_value(re.compile("theme=dark"))
    expect(lens.page.get_by_role("dialog")).to_contain_text("127.0.0.1 means this computer only")
    (lens := visit(snapshot.as_uri())).button("Share").click()
    expect(lens.page.get_by_role("dialog")).to_contain_text("This is a file on your computer")


def test_frames_of_two_states_have_names_of_their_own(visit):
    codes = []
    for mode in ("max", "average"):
        (lens := visit(f"lesson=pooling&mode={mode}")).button("Share").click()
        codes.append(lens.page.get_by_label("Embed code", exact=True).input_value())
    assert len({re.search(r'name="(.+?)"', code)[1] for code in codes}) == 2


def test_a_sphinx_site_holds_a_lesson_that_its_links_drive(new_page, site, host, documented, tmp_path):
    shutil.copytree(site, tmp_path / "source/_static/lessons")
    (tmp_path / "source/conf.py").write_text('html_static_path = ["_static"]\nhtml_favicon = "data:,"\n')
    (tmp_path / "source/index.rst").write_text("Pooling\n=======\n\n" + documented("docs/embedding.md", "raw:: html"))
    subprocess.run([BIN / "sphinx-build", "--quiet", "source", "built"], cwd=tmp_path, check=True)
    (tmp_path / "favicon.ico").touch()
    page = new_page(f"{host(tmp_path)}/built/")
    lens = Lens(page, page.frame_locator("iframe"))
    page.get_by_role("link", name="Take the average").click()
    expect(lens.summary).to_contain_text("40 of 64")
    lens.more()
    lens.pick("Window", "3")
    expect(lens.summary).to_contain_text("of 49")


def sheets_of(page, folder, paper):
    page.pdf(path=folder / "page.pdf", format=paper)
    subprocess.run(["pdftoppm", "-r", "192", "-png", "page.pdf", paper], cwd=folder, check=True)
    text = subprocess.run(["pdftotext", "page.pdf", "-"], cwd=folder, check=True, capture_output=True, text=True).stdout
    return [np.asarray(Image.open(path).convert("RGB")).astype(int) for path in sorted(folder.glob(f"{paper}-*"))], text


def box_of(mask):
    rows, cols = np.flatnonzero(mask.any(axis=1)), np.flatnonzero(mask.any(axis=0))
    return np.array([rows[0], cols[0], rows[-1] + 1, cols[-1] + 1])


@pytest.mark.parametrize("paper", ["A4", "Letter"])
@pytest.mark.parametrize("framed", [False, True])
def test_on_paper_the_window_lies_on_its_own_pixels(visit, course, live, tmp_path, paper, framed):
    """The input is white only under the traced window, which is the only amber."""
    numbers = ";".join(" ".join("0" if (row, col) != (4, 2) else "9" for col in range(7)) for row in range(7))
    alone = "embed=1&panes=original&controls=none&theme=light"
    link = f"{live}?lesson=convolution&window=1&unit=4,2&numbers={numbers}&{alone}"
    page = (
        course(f'<iframe src="{link}" width=100% height=600 style=border:0></iframe>') if framed else visit(link).page
    )
    Lens(page, page.frame_locator("iframe") if framed else None).drawn("original")
    (sheet,), _ = sheets_of(page, tmp_path, paper)
    red, green, blue = sheet.transpose(2, 0, 1)
    grey = (abs(red - 170) < 4) & (abs(blue - 170) < 4) & (abs(green - 170) < 4)
    top, left, bottom, right = box_of(np.outer(grey.sum(axis=1) > 100, grey.sum(axis=0) > 100))
    inside = (slice(top, bottom), slice(left, right))
    cell = (right - left) / 7
    assert abs((bottom - top) / 7 - cell) < 1
    np.testing.assert_allclose(box_of((red - blue)[inside] > 60) / cell, [4, 2, 5, 3], atol=0.15)
    under = sheet[inside][int(4.2 * cell), int(2.2 * cell)]
    assert under[0] > 245  # white under the wash, not the grey of the other cells


@pytest.mark.parametrize("lesson", LESSONS)
def test_a_whole_article_prints_every_figure_within_the_margins_and_is_the_same_afterwards(
    visit, site, tmp_path, lesson
):
    lens = visit((site / f"{lesson}.html").as_uri(), color_scheme="dark")
    lens.page.evaluate("scrollTo(0, 500)")
    lens.page.wait_for_timeout(1000)  # for the figures that have come near to get their plots
    before = lens.page.screenshot()
    lens.page.evaluate("""addEventListener("beforeprint", () => {
        const all = root => [...root.querySelectorAll("*")].flatMap(e => e.shadowRoot ? [e, ...all(e.shadowRoot)] : e)
        const panes = all(document).filter(each => each.dataset.pane)
        window.bare = panes.filter(each => !each.querySelector(".window > canvas, .marks")).length
        const root = all(document).find(each => each.matches(".shiftlens"))
        window.spill = root.scrollWidth - root.offsetWidth
    })""")
    sheets, text = sheets_of(lens.page, tmp_path, "A4")
    assert lens.page.evaluate("[bare, spill]") == [0, 0]
    assert all(np.median(sheet) > 245 for sheet in sheets)
    assert "Present" not in text and "Try it" not in text
    for summary in lens.page.locator("[data-readout=summary]").all_text_contents():
        assert "".join(summary.split()) in "".join(text.split())
    assert lens.page.evaluate("scrollY") == 500
    ours, theirs = (np.asarray(Image.open(io.BytesIO(each))) for each in (before, lens.page.screenshot()))
    assert (ours != theirs).mean() < 0.02
