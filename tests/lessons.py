"""Short ways into a lesson's frame."""

from dashboard.frame.markup import plain
from dashboard.lessons.network import NetworkLesson
from dashboard.pages import built_in
from dashboard.session.files import read_file
from tests.server import ROOT

REFUSED = ("imagescaler.onnx", "no-opset.onnx")
MODELS = [
    path
    for path in sorted((ROOT / "tests/fixtures").glob("*/*.onnx"))
    if path.name not in REFUSED and path.parent.name != "trained"
]


def map_of(state, name):
    frame = state.finished_frame()
    return frame.scenes[frame.figure_of(name)].maps[name]


def slot_of(state, name):
    return next(scene.slots[name] for scene in state.frame().scenes.values() if name in scene.slots)


def notes_of(shown):
    """Each cell's."""
    return [plain(shown.notes.sentences.children[i]) for i in shown.notes.chosen.ravel()]


def steps_of(lesson):
    """The state at each step of a lesson's article."""
    article = built_in(lesson)
    for placement in article.page.placements.values():
        for step in placement.steps:
            (state := article.states[placement.exhibit].copy()).restore(step.reached)
            yield state


def with_model(path, **settings):
    _, model = read_file("model", path.name, path.read_bytes())
    return NetworkLesson(own_model=model, network="own", **settings)
