"""What every lesson owes: settings, steps, frames, and a last good figure."""

import holoviews as hv
import param
import pytest

from core.base import InputError
from dashboard import frame, lesson, markup, words
from dashboard.feed import Feed
from dashboard.layout import step_settings
from dashboard.lessons import LESSONS, common
from dashboard.lessons.equivariance import Equivariance
from dashboard.lessons.field import Field
from dashboard.lessons.network import NetworkLesson
from dashboard.lessons.pooling import Pooling
from dashboard.links import open_link
from dashboard.store import Store
from dashboard.uploads import Upload
from dashboard.view import LessonView
from data.samples.presets import PRESETS


@pytest.mark.parametrize("kind", LESSONS.values())
def test_every_setting_has_a_label_and_a_doc_and_every_step_applies(kind):
    assert all(kind.param[name].label and kind.param[name].doc for name in kind.names())
    for settings in step_settings(kind):
        state = kind()
        assert state.apply(settings) == {}
        assert state.settings == settings


@pytest.mark.parametrize("kind", [Equivariance, Pooling, Field, NetworkLesson])
def test_every_choice_of_every_setting_gives_a_frame(kind):
    for name in kind.names():
        for value in kind().choices(name):
            state = kind()
            assert state.apply({name: value}) == {}
            assert frame.encode(state.draft())["summary:maps"]


@pytest.mark.parametrize("preset", PRESETS)
def test_every_preset_keeps_its_stack_legible(preset):
    assert 2 <= len(NetworkLesson(network=preset).draft()["planes"]) <= 7


def test_a_bad_value_is_named_and_the_rest_of_the_link_holds():
    state, problems = open_link(
        {"lesson": "pooling", "stride": "0", "mode": "average", "colour": "red", "image": "/etc/hosts"}
    )
    assert (state.mode, state.stride, state.image) == ("average", 2, "duck")
    assert problems.keys() == {"stride", "colour", "image"}
    assert problems["stride"].startswith("stride cannot be “0”")


def test_an_impossible_setting_is_refused_if_asked_for_and_moved_if_left_behind():
    assert "dilation" in Field().apply({"layer": "average", "dilation": 2})
    state = Field(window=1, dilation=2)
    assert state.apply({"layer": "average"}) == {}
    assert (state.window, state.dilation) == (2, 1)


def test_a_state_that_cannot_be_shown_falls_back_to_the_last_good_one():
    state, delivered = Equivariance(size=8, stride=2), []
    feed = Feed(state, lambda *news: delivered.append(news))
    feed.refresh()
    state.dilation = 4
    feed.refresh()
    assert (state.dilation, state.stride) == (1, 2)
    assert delivered[-1] == (delivered[0][0], {"state": "That window is larger than the 8×8 picture."})


def test_colour_scales_are_shared_and_hold_still_under_a_shift():
    frames = [Equivariance(right=right, fill="zero").frame() for right in (0, 5)]
    assert len({each[f"map:{side}-output"]["scale"] for each in frames for side in ("shifted", "original")}) == 1


def test_painting_leaves_the_built_in_picture_alone():
    state = Pooling()
    state.paint([(0, 1), (99, 0)], 1)
    assert (state.image, state.picture().values[0, 1], Pooling().picture().values[0, 1]) == ("own", 1, 0.38)


def test_an_upload_past_its_limit_is_refused_whatever_size_it_claims():
    for claimed in (11, 1):
        with pytest.raises(InputError, match="too large"):
            Upload({"picture": 10}).add("picture", claimed, 0, "A" * 16)


def test_a_map_follows_the_state_as_a_holoviews_image():
    view = LessonView(state := Pooling(image="row"))
    image = view.map("shifted-output")
    assert image[()][3, -4] == 9
    state.right = 2
    assert image[()][4, -4] == 9


def test_the_panes_are_holoviews_images_in_a_panel_layout():
    assert [isinstance(pane.object, hv.Image) for pane in LessonView(Pooling()).__panel__().panes] == [True] * 4


def test_geometry_alone_is_shown_for_a_network_too_large_to_run():
    shown = NetworkLesson(network="Conv2d(1, 1, 9, padding=4);" * 20, size="224").frame()
    assert shown["values:original-output"] is None
    assert "Geometry only" in shown["weights"]


def test_values_that_overflow_are_refused():
    with pytest.raises(InputError, match="too large to compare"):
        NetworkLesson(network="Conv2d(1, 1, 1);" * 20, kernel="[[1e9]]").draft()


def test_the_documented_lesson_exports(documented):
    names = {"param": param} | vars(frame) | vars(lesson) | vars(markup) | vars(words) | vars(common)
    exec(documented("docs/architecture.md", "class Brightness"), names)
    store = Store(names["Brightness"]())
    assert max(store.fill()) == store.total
    assert store.summary == "The brightest pixel is 0.95."
