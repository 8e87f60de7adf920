"""Predict, then check."""

import re

import pytest
from playwright.sync_api import expect

from dashboard.lessons.pooling import Pooling
from dashboard.questions import practice_set


def started(lens, words):
    (card := lens.page.locator(".after [data-question]").filter(has_text=words).first).get_by_role("button").click()
    return card


@pytest.mark.parametrize("exported", [False, True])
def test_a_size_is_hidden_until_it_is_checked_even_across_a_reload_and_the_slip_is_named(visit, site, exported):
    lens = visit((site / "convolution.html").as_uri() if exported else "lesson=convolution")
    card = started(lens, "How wide")
    lens.page.keyboard.type("3")
    lens.page.reload()
    expect(lens.pane("original")).to_have_accessible_name(re.compile("8 by 8"))
    lens.pane("original").hover()
    expect(lens.pane("output")).to_be_hidden()
    assert not re.search("4×4|= 4|row", lens.figure.inner_text())
    card.get_by_role("textbox").press("Enter")
    expect(card).to_contain_text(re.compile("Not quite. You said 3. It is 4.*left out the padding.*10 cells"))
    expect(lens.summary).to_contain_text("4×4")
    card.get_by_role("button", name="Try again").click()
    for typed, said in (("four", "Type one number"), ("4 x 4", "Right.")):
        card.get_by_role("textbox").fill(typed)
        card.get_by_role("button", name="Check").click()
        expect(card).to_contain_text(said)


def test_cells_are_picked_by_click_and_by_key_and_marked_on_the_figure(visit):
    lens = visit("lesson=field")
    card = started(lens, "Which pixels does the output in row 1, column 4")
    expect(lens.pane("original")).to_have_accessible_name(re.compile("8 by 8"))
    expect(lens.figure.locator('[data-mark="field"]:visible, [data-view]:visible')).to_have_count(0)
    assert lens.mark("output", "unit") == [1, 4, 1, 1]
    for row, col in [(0, 0), (0, 0), *((row, col) for row in range(4) for col in range(2, 7))][:-1]:
        lens.pane("original").click(position=lens.place("original", row, col))
    lens.pane("output").focus()
    for key in ["ArrowDown"] * 3 + ["ArrowRight"] * 6 + ["Enter"]:
        lens.pane("original").press(key)
    card.get_by_role("button", name="Check").click()
    expect(card).to_contain_text(re.compile("found 6 of 6, and marked 14 others.*whole span"))
    expect(lens.pane("original")).to_be_in_viewport(ratio=1)
    expect(card.get_by_text("Not quite")).to_be_in_viewport()
    assert lens.mark("original", "field") == [1, 2, 3, 5]
    assert lens.pane("original").locator('[data-mark="wrong"]').get_attribute("d").count("M") == 14


def test_a_control_puts_a_question_aside_and_what_was_typed_is_kept(visit):
    lens = visit("lesson=pooling")
    card = started(lens, "What does the output hold")
    lens.page.keyboard.type("5")
    expect(lens.figure.locator(".cells.hidden")).to_have_count(2)
    lens.pick("Pooling", "Max")
    expect(lens.summary).to_contain_text("of 16")
    started(lens, "What does the output hold")
    lens.page.keyboard.press("Enter")
    expect(card).to_contain_text("Right.")


def test_a_link_after_a_question_gives_the_numbers_that_its_text_has(visit, command, tmp_path):
    blocks = "```shiftlens\nlesson: pooling\n```\n```question\nask: size\nsize: 8\n```\n"
    (tmp_path / "a.md").write_text(blocks + "[Average](#mode=average): {{changed}}.")
    command("export", tmp_path / "a.md", "-o", tmp_path / "a.html")
    started(lens := visit((tmp_path / "a.html").as_uri()), "How wide")
    lens.follow("Average")
    expect(lens.page.get_by_text("Average: 40.")).to_be_visible()
    expect(lens.summary).to_contain_text("40 of 64")


def test_a_reload_comes_back_to_the_practice_question_that_was_open(visit):
    lens = visit("lesson=pooling&seed=17")
    cards = lens.page.locator(".practice [data-question]")
    for card in (cards.first, cards.last):
        card.get_by_role("button", name="Try it").click()
    cards.last.scroll_into_view_if_needed()
    lens.page.wait_for_timeout(800)
    lens.page.reload()
    expect(cards.last.get_by_role("button", name="Check")).to_be_in_viewport()


def test_a_phone_answers_beside_the_figure(visit):
    lens = visit("lesson=equivariance", viewport={"width": 375, "height": 667}, has_touch=True)
    started(lens, "3 px right")
    guide = lens.figure.locator("[data-guide]")
    guide.get_by_role("textbox").fill("900")
    lens.button("Check").tap()
    expect(guide).to_contain_text("forgot the border")
    expect(lens.pane("shifted-output")).to_be_in_viewport(ratio=1)


def test_a_seed_gives_one_set_live_exported_and_on_paper(visit, new_page, site, live):
    questions = practice_set(Pooling, 17)
    for address in (f"{live}?lesson=pooling&seed=17", f"{(site / 'pooling.html').as_uri()}?seed=17"):
        page = visit(address).page
        expect(page.locator(".practice [data-question] > p")).to_have_text([each.prompt for each in questions])
        page.get_by_role("link", name="this set as a worksheet").click()
        expect(page.locator("li > p")).to_have_text([each.prompt for each in questions])
        assert not any(each.right.remark in page.locator(".worksheet").inner_text() for each in questions)
        assert len(re.findall(rb"/Type\s*/Page\b", page.pdf(format="A4"))) <= 2
        page.go_back()
        page.get_by_role("link", name="its key").click()
        expect(page.locator("li > p:last-child")).to_have_text([each.right.remark for each in questions])


def test_a_visitor_keeps_their_set_and_can_go_on_for_ever_where_there_is_a_server(visit, site):
    lens = visit("lesson=depth")
    seed, prompts = lens.page.get_by_role("textbox", name="Set"), lens.page.locator(".practice [data-question] > p")
    seed.scroll_into_view_if_needed()
    expect(prompts).to_have_count(5)
    first, texts = seed.input_value(), prompts.all_text_contents()
    lens.page.reload()
    expect(prompts).to_have_text(texts)
    lens.page.locator(".practice").get_by_role("button", name="Try it").first.click()
    lens.page.get_by_role("button", name="Another set").click()
    expect(lens.page).to_have_url(re.compile(f"seed={int(first) + 1}"))
    expect(prompts).to_have_count(5)
    assert prompts.all_text_contents() != texts
    expect(lens.page.locator(".veiled")).to_have_count(0)
    expect(visit(f"{(site / 'depth.html').as_uri()}?seed=31").page.locator(".practice")).to_contain_text("sets 1 to 30")
