import subprocess
import sys

import numpy as np
import pytest

from core.base import InputError
from dashboard.frame.scene import Cell
from dashboard.frame.wire import dumps
from dashboard.lessons import LESSONS
from dashboard.lessons.convolution import Convolution
from dashboard.lessons.depth import Depth
from dashboard.lessons.equivariance import Equivariance
from dashboard.lessons.field import Field
from dashboard.lessons.pooling import Pooling
from dashboard.pages import built_in
from dashboard.plots.lighting import Tracing, twin_of
from dashboard.questions import pose, practice_set
from tests.server import ROOT

TEACHING = [name for name, lesson in LESSONS.items() if lesson.drills]


@pytest.mark.parametrize(
    ("state", "kind", "cell", "right", "slips"),
    [
        (Convolution(size=9, stride=2, padding=1), "size", None, 5, {4: "left out the padding", 9: "stride"}),
        (Convolution(size=8, stride=2), "size", None, 3, {4: "rounded up", 2: "where the window starts"}),
        (Convolution(size=4, stride=2, transposed=True), "size", None, 9, {8: "Multiplying by the stride"}),
        (Field(dilation=2), "r", None, 5, {3: "dilation", 9: "number of pixels", 6: "not d × k"}),
        (Field(dilation=2), "pixels", None, 9, {25: "whole 5×5 span", 5: "That is r"}),
        (Field(), "pixels", Cell("output", 0, 0), 4, {9: "Padding is no pixel"}),
        (Depth(layers=2), "r", None, 5, {6: "added the kernel sizes", 9: "multiplied"}),
        (Depth(layers=2, stride1=2), "r", None, 7, {5: "stride"}),
        (
            Pooling(image="row", mode="average", right=0),
            "value",
            Cell("shifted-output", 4, 3),
            2.5,
            {9: "averages", 10: "sum"},
        ),
        (Equivariance(right=3), "twins", None, 810, {900: "forgot the border"}),
        (Equivariance(right=3, stride=2), "twins", None, 0, {}),
    ],
)
def test_a_typed_answer_and_its_usual_mistakes(state, kind, cell, right, slips):
    question = pose(state, kind, cell)
    assert question.right.values == [right]
    assert f"{right}" in question.right.remark
    for value, words in slips.items():
        assert any(each.values == [value] and words in each.remark for each in question.mistakes), value


def test_clicked_cells_and_their_usual_mistakes():
    question = pose(Field(size=8, dilation=2), "reads", Cell("output", 4, 4))
    assert question.right.values == [8 * row + col for row in (2, 4, 6) for col in (2, 4, 6)]
    assert (len(question.mistakes[0].values), "whole span" in question.mistakes[0].remark) == (25, True)
    assert pose(Pooling(image="row", right=-1), "changed").right.values == [34, 35, 36]


def shown_by_the_figure(scene, question):
    cell, top = question.cell, scene.maps[scene.start.pane]
    stage = scene.graph.stages[top.node]
    if "How wide" in question.prompt:
        return [top.shape[1]]
    if "field size" in question.prompt:
        return [stage.r[1]]
    if "What does" in question.prompt:
        return [top.values[cell.row, cell.col]]
    if "have a twin" in question.prompt:
        return [int(scene.summary.children[0].children[0].split()[0])]
    if "outputs change" in question.prompt:
        return np.flatnonzero(top.values != scene.maps["original-output"].values).tolist()
    if "twin" in question.prompt:
        return [twin_of(scene, cell).row * top.shape[1] + twin_of(scene, cell).col]
    lit = np.flatnonzero(Tracing(scene, cell).light(scene.maps["original"]).counts).tolist()
    return lit if question.pane else [len(lit)]


@pytest.mark.parametrize("lesson", TEACHING)
def test_every_practice_answer_is_what_the_figure_then_shows_and_no_mistake_is(lesson):
    sets = [practice_set(LESSONS[lesson], seed) for seed in range(60)]
    assert len({dumps(questions) for questions in sets}) == 60
    for question in (question for questions in sets for question in questions):
        (state := LESSONS[lesson]()).restore(question.settings)
        assert question.right.values == pytest.approx(shown_by_the_figure(state.draw("maps"), question))
        assert question.right.values not in [each.values for each in question.mistakes]


def test_a_seed_gives_the_same_set_in_another_process():
    script = "from dashboard.frame.wire import dumps; from dashboard.lessons import Pooling as P\n"
    script += "from dashboard.questions import practice_set; print(dumps(practice_set(P, 17)))"
    assert subprocess.check_output([sys.executable, "-c", script], cwd=ROOT, text=True).strip() == dumps(
        practice_set(Pooling, 17)
    )


@pytest.mark.parametrize("lesson", TEACHING)
def test_each_teaching_lesson_has_practice_and_questions_that_its_figures_do_not_give_away(lesson):
    page = built_in(lesson).page
    asked = [(each, step) for each in page.placements.values() for step in each.steps if step.question]
    assert len(asked) >= 3
    assert sum(each.practice for each in page.placements.values()) == 1
    resting = next(page.exhibits[each.exhibit].defaults for each in page.placements.values() if each.practice)
    assert resting == LESSONS[lesson].default.settings
    assert all(each.settings != resting for seed in range(60) for each in practice_set(LESSONS[lesson], seed))
    for placement, step in asked:
        shown = [
            page.exhibits[placement.exhibit].defaults,
            *(each.reached for each in placement.steps if not each.question),
        ]
        assert step.reached not in shown


@pytest.mark.parametrize(
    ("state", "kind", "cell", "words"),
    [
        (Pooling(), "r", None, "cannot ask “r”. Choose from value"),
        (Pooling(size=32), "changed", None, "size of 16 or less"),
        (Pooling(mode="blur"), "value", None, "not for blur"),
        (Pooling(right=0), "changed", None, "needs a shift"),
        (Field(), "pixels", Cell("original", 0, 0), "is an input"),
        (Equivariance(padding=1), "twins", None, "without padding"),
    ],
)
def test_a_question_that_cannot_be_asked_says_why(state, kind, cell, words):
    with pytest.raises(InputError, match=words):
        pose(state, kind, cell)
