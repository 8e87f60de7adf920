"""What every lesson owes: settings, steps, and frames that depend on nothing but its state."""

import gc
import runpy
import weakref

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.base import InputError
from core.budget import Budget
from dashboard.frame.markup import plain
from dashboard.lessons import LESSONS
from dashboard.lessons import lesson as lesson_module
from dashboard.lessons.equivariance import Equivariance
from dashboard.lessons.network import NetworkLesson
from dashboard.pages.article import Article
from dashboard.publish.plan import Plan
from dashboard.publish.store import Store
from dashboard.report.survey import Survey
from data.readers.networks import from_onnx
from data.readers.painting import Stroke
from data.readers.pictures import Picture, drawing
from data.samples.presets import PRESETS
from tests.lessons import MODELS, map_of, slot_of, with_model

QUICK = [kind for name, kind in LESSONS.items() if name != "classifier"]


@pytest.mark.parametrize("kind", LESSONS.values())
def test_every_setting_has_a_label_and_a_doc(kind):
    assert all(parameter.label and parameter.doc for parameter in kind.declared().values())


@pytest.mark.parametrize("kind", QUICK)
def test_every_choice_of_every_setting_gives_a_frame(kind):
    for name, setting in kind().frame().controls.of.items():
        for value, _ in setting.options:
            state = kind()
            assert state.apply({name: value}) == {}
            assert plain(state.frame().scenes["maps"].summary)


def outcome(state):
    try:
        return state.finished_frame().packed.id
    except InputError as error:
        return str(error)


FREE_TEXT = {
    "kernel": ["[[1, -1]]", "[[1, 2, 1], [0, 0, 0], [1, 0, 3]]", "blur", "edge", "ones", "1 2; 3 4"],
    "network": ["small", "gridding", "Conv2d(1, 1, 3); MaxPool2d(2)", "Conv2d(1, 4, 3); ReLU()"],
    "numbers": ["ones", "1 2 3; 4 5 6; 7 8 9"],
    "layer": ["", "conv1"],
    "size": ["auto", "12", "10x14"],
}
OWN_THINGS = {
    "own_picture": ["duck", *(Picture(name, drawing(name, (12, 9)).values, white=9) for name in ("texture", "row"))],
    "strokes": [(), (Stroke((8, 8), (9, 10), 1),), (Stroke((16, 16), (40,), 0.5),)],
}


@settings(max_examples=12)
@given(st.data())
@pytest.mark.parametrize("kind", QUICK)
def test_after_any_changes_the_frame_equals_a_fresh_lessons(kind, data):
    own_things = OWN_THINGS if "image" in kind.declared() else {}
    state = kind(own_picture="duck") if own_things else kind()
    for _ in range(8):
        name = data.draw(st.sampled_from([*kind.declared(), *own_things]))
        if name in OWN_THINGS:
            state.param.update({name: data.draw(st.sampled_from(OWN_THINGS[name])), "image": "own"})
        else:
            few = [value for value in map(str, state.choices(name)) if value != "128"]
            state.apply({name: data.draw(st.sampled_from(few or FREE_TEXT[name]))})
        seasoned = outcome(state)
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(lesson_module, "_results", weakref.WeakValueDictionary())
            assert seasoned == outcome(state.copy())


def test_equal_states_share_their_results_and_none_outlives_its_last_user():
    first, second = (NetworkLesson(network="MaxPool2d(3)") for _ in range(2))
    scene = weakref.ref(first.frame().scenes["maps"])
    assert second.frame().scenes["maps"] is scene()
    del first, second
    gc.collect()
    assert scene() is None


@pytest.mark.parametrize("preset", PRESETS)
def test_every_preset_keeps_its_stack_legible(preset):
    assert 2 <= len(NetworkLesson(network=preset).frame().scenes["maps"].planes) <= 7


def test_colour_scales_are_shared_and_hold_still_under_a_shift():
    states = [Equivariance(right=right, fill="zero") for right in (0, 5)]
    assert len({map_of(state, f"{side}-output").scale for state in states for side in ("shifted", "original")}) == 1


def test_geometry_alone_is_shown_for_a_network_too_large_to_run():
    state = NetworkLesson(network="Conv2d(1, 1, 9, padding=4);" * 20, size="224")
    assert (map_of(state, "original-output").values, "Geometry only" in slot_of(state, "weights")) == (None, True)


def test_values_that_overflow_are_refused():
    with pytest.raises(InputError, match="too large to compare"):
        NetworkLesson(network="Conv2d(1, 1, 1);" * 20, kernel="[[1e9]]").frame()


@pytest.mark.parametrize("path", MODELS, ids=lambda path: path.stem)
def test_a_model_without_its_weights_has_the_same_layers(path):
    def layers(survey):
        return [(s.node.name, s.size, s.r, s.node.parameters) for s in survey.stages], survey.reading.stopped

    state, whole = with_model(path), from_onnx(path.read_bytes())
    size = state.size_for(whole)
    assert layers(Survey.of(state.own_model.design, size, Budget())) == layers(Survey.of(whole, size, Budget()))


@pytest.fixture
def documented_lesson(documented, tmp_path):
    def run(old="", new=""):
        source = documented("docs/architecture.md", "class Brightness")
        assert old in source
        (tmp_path / "brightness.py").write_text(source.replace(old, new, 1), "utf-8")
        return runpy.run_path(tmp_path / "brightness.py")["Brightness"]

    return run


def test_the_documented_lesson_exports(documented_lesson):
    state = documented_lesson()()
    store = Store(Plan.of(Article.bare(state), 0, state))
    assert max(store.fill()) == store.total
    assert store.frames().summary == "The brightest output is 0.95."


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('panes("original", "output")', 'panes("original", "outptu")'),
        ('Control("gain")', 'Control("gian")'),
        ('Control("gain")', 'Control("gain", "meun")'),
        ("Summary()", "Sumary()"),
        ("UnitReadout()", "UnitReadOut()"),
        ('Cell("output"', 'Cell("ouput"'),
        ('{"gain": [', '{"gian": ['),
        ('"maps": Figure', '"map": Figure'),
    ],
)
def test_a_misspelt_name_fails_at_import(documented_lesson, old, new):
    with pytest.raises((NameError, ValueError), match=r"outptu|gian|meun|Sumary|ReadOut|ouput|'maps'"):
        documented_lesson(old, new)
