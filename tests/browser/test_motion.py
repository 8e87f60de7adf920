import pytest
from playwright.sync_api import expect

MOVING = "figure => figure.getAnimations({subtree: true}).length"


def test_the_window_steps_plays_and_pauses_while_the_output_fills_in(visit):
    lens = visit("lesson=convolution&size=4")
    for _ in range(3):
        lens.button("Step forward").click()
    expect(lens.unit).to_contain_text("row 1, column 0")
    assert (lens.mark("original", "field"), lens.mark("output", "unfilled")) == ([1, 0, 3, 3], [1, 0, 1, 2])
    for _ in range(2):
        lens.button("Step back").click()
    lens.button("Play").click()
    lens.page.wait_for_function(MOVING, arg=lens.figure.element_handle())
    lens.button("Pause").click()
    paused = lens.unit.inner_text()
    lens.page.wait_for_timeout(1200)
    assert lens.unit.inner_text() == paused
    lens.button("Play").click()
    expect(lens.pane("output").locator('[data-mark="unfilled"]')).to_have_count(0)
    expect(lens.button("Play")).to_be_visible()


@pytest.mark.parametrize("exported", [False, True])
def test_the_picture_drifts_until_the_visitor_takes_over(visit, site, exported):
    lens = visit((site / "equivariance.html").as_uri() if exported else "")
    lens.follow("Let it drift")
    expect(lens.summary).to_contain_text("840 of 900")
    lens.button("Shift left").click()
    expect(lens.button("Play")).to_be_visible()
    stopped = lens.figure.get_by_role("group", name="Shift").inner_text()
    lens.page.wait_for_timeout(1200)
    assert lens.figure.get_by_role("group", name="Shift").inner_text() == stopped


def test_a_field_grows_to_the_last_layer(visit):
    lens = visit("lesson=depth&layers=6")
    lens.button("Play").click()
    expect(lens.summary).to_contain_text("r = 17")


def test_with_reduced_motion_a_link_only_gets_ready_and_nothing_glides(visit):
    lens = visit("lesson=convolution", reduced_motion="reduce")
    lens.follow("Slide it across the input")
    lens.page.wait_for_timeout(900)
    expect(lens.unit).to_contain_text("row 0, column 0")
    lens.button("Play").click()
    expect(lens.unit).to_contain_text("row 0, column 1")
    assert lens.figure.evaluate(MOVING) == 0


@pytest.mark.parametrize(("exported", "reached"), [(False, "5 px right and 2 px up"), (True, "3 px right and 2 px up")])
def test_a_dragged_picture_moves_over_its_ghost_and_pins_nothing(visit, site, exported, reached):
    lens = visit((site / "pooling.html").as_uri() if exported else "lesson=pooling")
    box, mouse, ghost = (
        lens.pane("shifted").bounding_box(),
        lens.page.mouse,
        lens.figure.locator('[data-mark="before"]'),
    )
    mouse.move(x := box["x"] + 60, y := box["y"] + 100)
    mouse.down()
    mouse.move(x + box["width"] * 4 / 16, y - box["width"] * 2 / 16, steps=6)
    expect(lens.summary).to_contain_text(reached)
    expect(ghost).to_be_visible()
    mouse.up()
    expect(ghost).to_have_count(0)
    expect(lens.button("Unpin")).to_have_count(0)
    lens.pane("shifted").click()
    expect(lens.button("Unpin")).to_be_visible()
