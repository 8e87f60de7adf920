"""The HoloViews images, their highlights and their streams, with no browser."""

import holoviews as hv
import numpy as np
import panel as pn
import pytest
from bokeh.document import Document

from dashboard.frame.scene import Cell
from dashboard.lessons import LESSONS
from dashboard.lessons.field import Field
from dashboard.lessons.network import NetworkLesson
from dashboard.lessons.pooling import Pooling
from dashboard.plots.elements import figure
from dashboard.view import LessonView
from data.readers.pictures import drawing
from tests.lessons import map_of, steps_of


def lit(overlay):
    """The cells under the rectangles."""
    boxes = overlay.Rectangles.I.array([0, 1, 2, 3]).reshape(-1, 4)
    return {
        (row, col)
        for x0, y0, x1, y1 in boxes
        for row in range(int(0.5 - y1), int(0.5 - y0))
        for col in range(int(x0 + 0.5), int(x1 + 0.5))
    }


def block(rows, cols):
    return {(row, col) for row in rows for col in cols}


def test_the_panes_hold_the_pictures_and_their_pooled_values():
    view, texture = LessonView(state := Pooling(right=0)), drawing("texture", (16, 16)).values
    state.param.update(image="texture", down=2, fill="wrap")
    expected = {"original": texture, "shifted": np.roll(texture, 2, axis=0)}
    for side, picture in expected.items():
        np.testing.assert_array_equal(view.panes[side].object.data, picture)
        np.testing.assert_array_equal(
            view.panes[f"{side}-output"].object.data, picture.reshape(8, 2, 8, 2).max(axis=(1, 3))
        )
    assert view.panes["original"].object[5, -3] == texture[3, 5]


@pytest.mark.parametrize("lesson", list(LESSONS)[:-1])
def test_every_pane_and_its_bokeh_plot_follow_every_step(lesson):
    view = LessonView(state := LESSONS[lesson](), None)
    plots = view.__panel__().get_root(Document()).data.panes
    assert all(isinstance(pane, pn.pane.HoloViews) for pane in view.__panel__().panes)
    for step in steps_of(lesson):
        state.restore(step.settings)
        frame = state.frame()
        for (name, pane), plot in zip(view.panes.items(), plots, strict=True):
            (drawn,) = plot.renderers
            if isinstance(pane.object, hv.NdOverlay):
                assert {type(curve) for curve in pane.object} == {hv.Curve}
                np.testing.assert_array_equal(drawn.data_source.data["ys"], [curve["y"] for curve in pane.object])
                assert (plot.y_range.start, plot.y_range.end) == pane.object.last.vdims[0].range
                continue
            assert type(pane.object) is hv.Image
            if name != "heat" and frame.figure_of(name):  # the heat map is filled in only for a browser
                shown = frame.scenes[frame.figure_of(name)].maps[name]
                np.testing.assert_array_equal(pane.object.data, shown.values)
                assert (drawn.glyph.color_mapper.low, drawn.glyph.color_mapper.high) == shown.scale[1:]
            np.testing.assert_array_equal(drawn.data_source.data["image"][0], pane.object.data)


def test_a_charts_curves_follow_the_pointer_and_the_state():
    view = LessonView(state := Pooling(image="stripes", fill="wrap"), "curves")
    view.pointer.event(pane="curves-output", row=3, col=3)
    plotted = {name: curve["y"][4:8].tolist() for name, curve in view.panes["curves"].object.items()}
    assert plotted == {"Max": [1, 1, 0, 1], "Average": [1, 0.5, 0, 0.5], "Blur": [1, 0.75, 0.5, 0.75]}
    state.image = "row"
    assert not view.panes["curves"].object["Max"]["y"].any()
    assert len(hv.render(view.elements("curves")["curves"]).renderers) == 3


def test_a_map_follows_the_state_and_shows_the_window_that_the_stream_points_at():
    view = LessonView(state := Pooling(image="row"))
    output, picture = view.map("shifted-output"), view.map("original")
    view.pointer.event(pane="shifted-output", row=3, col=5)
    assert [type(layer) for layer in output[()]] == [hv.Image, hv.Rectangles]
    assert (output[()].Image.I[3, -4], lit(output[()]), lit(picture[()])) == (9, {(3, 5)}, block((6, 7), (10, 11)))
    state.param.update(right=2, window=3)
    assert (output[()].Image.I[4, -4], lit(picture[()])) == (9, block((6, 7, 8), (10, 11, 12)))


def test_a_views_elements_are_its_figure_as_it_is_now():
    (view := LessonView(Field(stride=2))).pointer.event(pane="output", row=0, col=1)
    assert {name: lit(each) for name, each in view.elements().items()} == {
        "output": {(0, 1)},
        "original": block((0, 1), (1, 2, 3)),
    }


def test_a_pointer_that_the_map_has_lost_falls_back_to_the_opening_cell():
    view = LessonView(state := Field())
    view.pointer.event(pane="output", row=31, col=31)
    state.stride = 2
    assert lit(view.map("output")[()]) == {(4, 8)}


def test_a_pixel_lights_its_readers_and_a_field_keeps_its_holes():
    scene = Field(dilation=2).frame().scenes["maps"]
    assert lit(figure(scene, Cell("original", 0, 9))["output"]) == block((0, 2), (7, 9, 11))
    assert lit(figure(scene, Cell("output", 5, 5))["original"]) == block((3, 5, 7), (3, 5, 7))


def test_a_whole_figure_renders_with_its_centre_the_strongest():
    state = NetworkLesson(network="Conv2d(1, 1, 3); Conv2d(1, 1, 3)", size="5")
    overlays = figure(state.frame().scenes["maps"])
    strongest = overlays["original"].Rectangles.I.sort("strength").array()[-1]
    assert (lit(overlays["original"]), strongest[0] < 2 < strongest[2]) == (block(range(5), range(5)), True)
    assert len(hv.render(hv.Layout(list(overlays.values()))).children) == len(overlays)
    np.testing.assert_array_equal(overlays["shifted"].Image.I.data, map_of(state, "shifted").values)


def test_an_unknown_map_or_figure_is_named():
    with pytest.raises(ValueError, match="no map 'outptu'; there are shifted"):
        LessonView(Pooling()).map("outptu")
    with pytest.raises(ValueError, match="no figure 'rows'"):
        LessonView(Pooling(), "rows")
