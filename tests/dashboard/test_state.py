"""Settings, as param declares them and as links spell them."""

import datetime
import re

import param
import pytest

from dashboard.lessons.equivariance import Equivariance
from dashboard.lessons.field import Field
from dashboard.lessons.pooling import Pooling
from dashboard.state import State, WindowState
from data.readers.painting import Stroke
from data.readers.pictures import Picture
from tests.server import ROOT


class Assorted(State):
    gain = param.Number(1, bounds=(0, 4))
    offset = param.Number(0)
    flip = param.Boolean()
    seed = param.Integer(0, bounds=(0, None))
    colour = param.Color("#000000")
    band = param.Range((0, 1), bounds=(0, 9))
    picks = param.ListSelector(["a"], objects=["a", "b"])
    shape = param.Selector(objects={"Round": round, "Absolute": abs})
    case = param.Selector(objects=["Upper", "lower"])
    day = param.CalendarDate(datetime.date(2020, 1, 1))


@pytest.mark.parametrize(
    ("name", "text", "value", "bad"),
    [
        ("gain", "2.5", 2.5, "4.5"),
        ("offset", "−1e-3", -0.001, "nan"),
        ("flip", "True", True, "maybe"),
        ("seed", "+123456", 123456, "-1"),
        ("colour", "#ff8800", "#ff8800", "#gg"),
        ("band", "[2, 3.5]", (2, 3.5), "[2, 30]"),
        ("picks", '["b", "a"]', ["b", "a"], '["c"]'),
        ("shape", "Absolute", abs, "Square"),
        ("case", "LOWER", "lower", "1"),
        ("day", '"2027-01-04"', datetime.date(2027, 1, 4), "soon"),
    ],
)
def test_any_ordinary_parameter_is_a_setting(name, text, value, bad):
    state, again = Assorted(), Assorted()
    assert (state.apply({name: text}), getattr(state, name)) == ({}, value)
    assert (again.apply(state.settings), again.values()) == ({}, state.values())
    assert state.apply({name: bad})[name].startswith(f"{name} cannot be “{bad}”. ")
    assert getattr(state, name) == value


def test_each_shared_setting_is_declared_once():
    source = "".join(path.read_text("utf-8") for path in (ROOT / "dashboard").rglob("*.py"))
    for name in ("image", "right", "down", "fill", "kernel", "window", "stride", "dilation", "padding", "mode"):
        assert len(re.findall(rf"\b{name} = (?:param\.|_Drawing)", source)) == 1


def test_one_lessons_default_is_not_anothers():
    assert [kind().stride for kind in (Pooling, Field, Equivariance, WindowState)] == [2, 1, 1, 1]
    assert (Pooling().param.window.bounds, Field().param.window.bounds) == ((1, 4), (1, 7))


def test_a_bad_value_is_named_and_the_rest_hold():
    problems = (state := Pooling()).apply({"stride": "0", "mode": "average", "dilation": "2", "image": "/etc/hosts"})
    assert (state.mode, state.stride, state.image) == ("average", 2, "duck")
    assert problems.keys() == {"stride", "dilation", "image"}
    assert problems["stride"] == "stride cannot be “0”. Choose from 1, 2, 3, 4."


def test_an_impossible_setting_is_refused_if_asked_for_and_moved_if_left_behind():
    assert "dilation" in Field().apply({"layer": "average", "dilation": "2"})
    state = Field(window=1, dilation=2)
    assert (state.apply({"layer": "average"}), state.window, state.dilation) == ({}, 2, 1)
    assert (state.apply({"layer": "conv"}), state.window) == ({}, 3)


@pytest.mark.parametrize("layer", ["conv", "max"])
@pytest.mark.parametrize("stride", [1, 2])
def test_padding_is_called_same_just_where_it_keeps_the_size(layer, stride):
    for window in Field(layer=layer).choices("window"):
        state = Field(layer=layer, window=window, stride=stride, padding="same")
        assert ("same" in state.choices("padding")["same"]) == (
            state.frame().scenes["maps"].maps["output"].shape == (32, 32)
        )
    state = Equivariance(stride=stride, padding="same", kernel="edge" if layer == "conv" else "[[1, -1]]")
    assert ("same" in state.choices("padding")["same"]) == (
        state.frame().scenes["maps"].maps["original-output"].shape == (32, 32)
    )


def test_paint_lies_over_a_photo_that_keeps_its_detail():
    photo = Picture("photo", Pooling(image="texture", size=128).picture().values[:, :64] / 9)
    state = Pooling(image="own", own_picture=photo, strokes=(Stroke((16, 8), (9,), 1),), size=16)
    assert state.picture().values[1, 1] == 1
    state.size, expected = 128, photo.values.copy()
    expected[8:16, 8:16] = 1
    assert (state.picture().values == expected).all()
    assert (state.source.at((32, 32)).values == photo.resized((32, 32)).values).all()  # the centre leaves it out


def test_paint_leaves_the_drawing_alone():
    state = Pooling(image="own", own_picture="duck", strokes=(Stroke((16, 16), (1,), 1),))
    assert (state.picture().values[0, :2].tolist(), Pooling().picture().values[0, 1]) == ([0.38, 1], 0.38)
