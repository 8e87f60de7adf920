import re

import numpy as np
import pytest
from playwright.sync_api import expect

from data.readers.pictures import drawing

TEXTURE = drawing("texture", (16, 16)).values


def test_the_panes_draw_their_maps_the_right_way_up_and_follow_a_control(visit):
    lens = visit("lesson=pooling&image=texture&right=0")
    np.testing.assert_allclose(lens.drawn("original")[..., 0], TEXTURE * 255 / 9, atol=2)
    lens.button("Shift down").click()
    expect(lens.summary).to_contain_text("1 px down")
    np.testing.assert_allclose(lens.drawn("shifted")[1:, :, 0], TEXTURE[:-1] * 255 / 9, atol=2)


def test_a_pane_is_redrawn_at_its_new_size_though_the_pages_size_barely_changes(visit):
    lens = visit("lesson=pooling&image=texture&right=0")
    lens.drawn("original")
    lens.pane("original").evaluate("""pane => {
        const page = pane.getRootNode().host
        const height = page.offsetHeight + 0.2
        pane.style.width = pane.style.height = "96px"
        page.style.height = `${height}px`
    }""")
    np.testing.assert_allclose(lens.drawn("original")[..., 0], TEXTURE * 255 / 9, atol=2)


def test_an_output_lights_its_window_and_winner_in_both_pictures(visit):
    lens = visit("lesson=pooling&image=texture")
    lens.hover("shifted-output", 3, 5)
    for side, window in (("original", TEXTURE[6:8, 10:12]), ("shifted", TEXTURE[6:8, 9:11])):
        assert lens.mark(side, "field") == [6, 10, 2, 2]
        assert lens.mark(f"{side}-output", "unit") == [3, 5, 1, 1]
        row, col = divmod(window.argmax(), 2)
        assert lens.mark(side, "winner") == [6 + row, 10 + col, 1, 1]
        expect(lens.unit).to_contain_text(" ".join(f"{v:g}" for v in window.ravel()) + f" max = {window.max():g}")


def test_the_opening_unit_shows_its_twin_and_nine_products(visit):
    lens = visit("")
    expect(lens.summary).to_contain_text("870 of 900")
    expect(lens.unit).to_contain_text("row 7, column 14: +1.78. Its twin at row 7, column 15 has the same value.")
    expect(lens.unit).to_contain_text("this same place reads 0.")
    expect(lens.unit).to_contain_text("products: −0.38 0 0.88 −0.76 0 1.68 −0.38 0 0.74 sum = +1.78")
    assert (lens.mark("original", "field"), lens.mark("shifted", "field")) == ([7, 14, 3, 3], [7, 15, 3, 3])
    red, green, _ = lens.drawn("original-output")[7, 14].astype(int)
    assert red > green + 60


def test_with_no_twin_the_window_is_shown_between_the_stops(visit):
    lens = visit("stride=2&unit=2,5")
    expect(lens.unit).to_contain_text("It has no twin")
    assert lens.mark("shifted", "ghost") == [4, 11, 3, 3]


def test_a_pixel_lights_every_output_that_reads_it(visit):
    lens = visit("dilation=2")
    lens.hover("original", 10, 20)
    expect(lens.unit).to_contain_text("It reaches 9 units")
    assert lens.mark("original-output", "reach") == [6, 16, 5, 5]


def test_a_tap_pins_and_a_hover_does_not(visit):
    lens = visit("lesson=pooling", has_touch=True, viewport={"width": 375, "height": 667})
    lens.pane("shifted-output").tap(position=lens.place("shifted-output", 6, 1))
    lens.hover("original-output", 0, 3)
    lens.page.mouse.move(0, 0)
    expect(lens.unit).to_contain_text("Shifted, pooled, row 6, column 1")


@pytest.mark.parametrize(
    ("path", "scrolls", "moved"),
    [
        ([(0, -6 * step) for step in range(18)], True, "1 px right."),
        ([(0, 0), (6, 0), *((6, -6 * step) for step in range(1, 18))], True, "1 px right."),
        ([(7 * step, 0) for step in range(4)], False, "3 px right."),
    ],
)
def test_a_finger_scrolls_or_drags_and_never_both(visit, path, scrolls, moved):
    lens = visit("lesson=pooling", has_touch=True, viewport={"width": 375, "height": 667})
    box, session = lens.pane("shifted").bounding_box(), lens.page.context.new_cdp_session(lens.page)
    for step, (right, down) in enumerate(path):
        finger = [{"x": box["x"] + 50 + right, "y": box["y"] + 120 + down}]
        session.send("Input.dispatchTouchEvent", {"type": "touchMove" if step else "touchStart", "touchPoints": finger})
    session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    lens.page.wait_for_timeout(500)
    assert (lens.page.evaluate("scrollY") > 0) == scrolls
    expect(lens.summary).to_contain_text(f"moved {moved}")


def test_arrow_keys_move_the_trace_and_stop_at_the_edge(visit):
    lens = visit("lesson=pooling&unit=1,5")
    for key in ("ArrowUp", "ArrowUp", "ArrowLeft"):
        lens.pane("shifted-output").press(key)
    expect(lens.unit).to_contain_text("row 0, column 4")


def test_quick_presses_add_up(visit):
    lens = visit("lesson=pooling")
    lens.button("Shift up").evaluate("button => { for (let i = 0; i < 5; i++) button.click() }")
    expect(lens.summary).to_contain_text("1 px right and 5 px up")


def test_an_aimed_at_button_paints_without_waiting_for_the_server(visit):
    lens = visit("lesson=pooling")
    lens.button("Average").hover()
    lens.page.wait_for_timeout(1000)
    press = "button => (button.click(), button.getRootNode().querySelector('[data-readout=summary]').textContent)"
    assert lens.button("Average").evaluate(press).startswith("40 of 64")


def on_plane(lens, plane, row, col, side=32):
    """Where the browser itself puts a cell of the turned stack."""
    return lens.figure.locator(f'[data-plane="{plane}"]').evaluate(
        """(sheet, [y, x]) => {
            const dot = sheet.appendChild(document.createElement("i"))
            dot.style = `inset: ${100 * y}% auto auto ${100 * x}%; width: 0; height: 0`
            const box = dot.getBoundingClientRect()
            dot.remove()
            return [box.x, box.y]
        }""",
        [(row + 0.5) / side, (col + 0.5) / side],
    )


@pytest.mark.parametrize("drag", [(90, 20), (-260, 120), (420, -30)])
def test_a_click_finds_its_square_at_any_angle(visit, drag):
    lens = visit("lesson=field&image=texture")
    mouse, before = lens.page.mouse, on_plane(lens, "output", 3, 27)
    mouse.move(500, 400)
    mouse.down()
    mouse.move(500 + drag[0], 400 + drag[1], steps=5)
    mouse.up()
    assert np.hypot(*np.subtract(on_plane(lens, "output", 3, 27), before)) > 20
    expect(lens.page).not_to_have_url(re.compile("unit"))
    mouse.click(*on_plane(lens, "output", 3, 27))
    expect(lens.unit).to_contain_text("Layer 1, row 3, column 27")
    mouse.click(*on_plane(lens, "original", 25, 4))
    expect(lens.unit).to_contain_text("Image, row 25, column 4")
    expect(lens.summary).to_contain_text("r = 1, 1 pixel. It reaches 9 units")


def test_a_corner_reads_four_pixels_and_the_side_view_shows_its_padding(visit):
    lens = visit("lesson=field&unit=0,0")
    expect(lens.summary).to_contain_text(re.compile("r = 3.* 4 pixels"))
    assert (lens.mark("original", "field"), lens.mark("original", "span")[2:]) == ([0, 0, 2, 2], [4, 4])
    side = lens.figure.locator('[data-view="side"]')
    assert [side.locator(f'[data-mark="{kind}"]').get_attribute("d").count("M") for kind in ("tap", "padding")] == [
        3,
        1,
    ]


def test_the_listing_is_the_controls_and_can_be_copied(visit):
    lens = visit("lesson=field", permissions=["clipboard-read"])
    lens.menu("Dilation").select_option("2")
    expect(lens.summary).to_contain_text(re.compile("r = 5.* 9 pixels"))
    lens.button("Copy the code").click()
    assert (
        lens.page.evaluate("navigator.clipboard.readText()")
        == "nn.Conv2d(1, 1, kernel_size=3, stride=1, padding=2, dilation=2)"
    )
    lens.menu("Layer").select_option("average")
    expect(lens.menu("Dilation")).to_have_count(0)
