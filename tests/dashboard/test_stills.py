"""Pictures and films of a figure, from the command line."""

import json
import subprocess
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pytest
from PIL import Image

from dashboard.frame.scene import Cell
from dashboard.lessons import LESSONS
from dashboard.lessons.field import Field
from dashboard.lessons.pooling import Pooling
from dashboard.pages import built_in
from dashboard.plots.lighting import Tracing
from dashboard.stills.canvas import SETTINGS
from dashboard.stills.sheet import Layout, Sheet, Subject
from dashboard.stills.words import settings_line
from data.trained.sweep import FOLDER


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def text_of(pdf):
    return " ".join(subprocess.run(["pdftotext", pdf, "-"], check=True, capture_output=True, text=True).stdout.split())


def test_each_ending_gives_its_own_format(command):
    for name in ("f.png", "f.SVG", "f.pdf"):
        command("export", "field", "-o", name)
    assert (Image.open("f.png").format, Image.open("f.png").width) == ("PNG", 2100)
    assert ElementTree.parse("f.SVG").getroot().tag.endswith("svg")
    assert all(
        words in text_of("f.pdf")
        for words in ("r = 3", "9 pixels", "row 9, column 17: 0.8788", "span", "From the side")
    )


def test_the_window_lies_on_its_pixels_and_the_cells_have_their_shades(command):
    command("export", "pooling.html?image=texture&size=32&panes=original&unit=2,9&mode=average", "-o", "f.png")
    pixels = np.asarray(Image.open("f.png").convert("RGB")).astype(int)
    left, top, side = (round(points * 300 / 72) for points in (6, 20, 170))
    centres = ((np.arange(32) + 0.5) * side / 32).astype(int)
    cells = pixels[np.ix_(top + centres, left + centres)]
    amber = cells[..., 0] - cells[..., 2] > 40
    assert np.argwhere(amber).tolist() == [[4, 18], [4, 19], [5, 18], [5, 19]]
    values = Pooling(image="texture", size=32).draw("maps").maps["original"].values
    np.testing.assert_allclose(cells[..., 0][~amber] / 255, values[~amber] / 9, atol=0.01)


def test_the_sentences_are_about_the_traced_cell(command):
    command("export", "field.html?dilation=2&unit=0,0", "-o", "corner.pdf")
    assert "reads 4 pixels" in text_of("corner.pdf")
    command("export", "field.html#unit=0,9&pane=original", "-o", "pixel.pdf")
    assert "It reaches 6 units" in text_of("pixel.pdf")


def test_the_marks_beside_the_field():
    scene = Field(dilation=2).draw("maps")
    corner, picture = Tracing(scene, Cell("output", 0, 1)), scene.maps["original"]
    assert corner.span(picture) == (-1, -2, 4, 3)
    assert sorted(corner.padding(picture)) == [(-2, -1), (-2, 1), (-2, 3), (0, -1), (2, -1)]
    scene = Pooling().draw("row")
    assert Tracing(scene, None).winner(scene.maps["row-shifted"]) == (0, 3)
    scene = LESSONS["equivariance"](stride=2).draw("maps")
    ghost = Tracing(scene, Cell("original-output", 1, 1)).ghost(scene.maps["shifted"])
    assert np.argwhere(ghost)[[0, -1]].tolist() == [[2, 3], [4, 5]]


@pytest.mark.parametrize("lesson", LESSONS)
def test_every_figure_at_every_step_stays_on_its_sheet(lesson):
    article = built_in(lesson)
    for placement in article.page.placements.values():
        state = article.states[placement.exhibit].showing((placement.figure,))
        for step in [None, *placement.steps[::2]]:
            state.restore(step.reached if step else {})
            state.finished_frame()
            sheet = Sheet(Subject(state, placement.figure, placement.panes, step and step.cell))
            (layout := Layout([sheet], "light")).draw(sheet)
            figure = layout.canvas.figure
            with matplotlib.rc_context(SETTINGS):
                drawn = figure.get_tightbbox()
            page = figure.bbox_inches.padded(0.02)
            assert page.contains(*drawn.min) and page.contains(*drawn.max), (placement.id, step and step.changes)


def test_users_text_stays_text(command):
    listing = "Sequential(OrderedDict([('$x^{2$<b>&', Conv2d(1, 1, 3))]))"
    for name in ("f.svg", "f.pdf"):
        command("export", "network", "--set", f"network={listing}", "-o", name)
    assert not [each for each in ElementTree.parse("f.svg").iter() if each.tag.endswith("}b")]
    assert "r = 3" in text_of("f.pdf")


def test_a_film_has_a_frame_for_each_place_and_fills_in(command):
    command("export", "convolution", "--set", "size=5", "-o", "f.gif", "--play", "unit")
    film, plum = Image.open("f.gif"), []
    for frame in range(film.n_frames):
        film.seek(frame)
        red, green, _ = np.asarray(film.convert("RGB")).astype(int).transpose(2, 0, 1)
        plum.append(((red - green > 15) & (_ > green)).sum())
    assert (film.n_frames, film.convert("RGB").getpixel((0, 0))) == (9, (255, 255, 255))
    assert plum[0] < plum[4] < plum[8]


def test_an_mp4_is_one_that_slides_play(command):
    for _ in range(2):  # ours may be written over
        command("export", "depth", "-o", "f.mp4", "--play", "layers")
    probe = subprocess.run(["ffprobe", "-show_streams", "-of", "json", "f.mp4"], check=True, capture_output=True)
    (stream,) = json.loads(probe.stdout)["streams"]
    assert (stream["codec_name"], stream["pix_fmt"]) == ("h264", "yuv420p")
    assert float(stream["duration"]) == pytest.approx(8 * 0.55, abs=0.2)


@pytest.mark.parametrize("kind", ["png", "svg", "pdf", "gif"])
def test_only_our_own_pictures_are_written_over(command, refusal, tmp_path, kind):
    (tmp_path / f"cat.{kind}").write_bytes(cat := (FOLDER / "cat.png").read_bytes())
    assert "not written by shiftlens" in refusal("export", "pooling", "-o", f"cat.{kind}")
    assert (tmp_path / f"cat.{kind}").read_bytes() == cat
    for _ in range(2):
        command("export", "pooling", "-o", f"ours.{kind}")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("field -o f.jpg", "must end in .html, .svg"),
        ("field -o f.png --play unit", "ends in .gif or .mp4"),
        ("field -o f.gif --play right", "This figure plays unit"),
        ("network -o f.gif", "Try figure=stack"),
        ("field -o f.png --live stride", "has no controls"),
        ("field -o f.png --set panes=outptu", "Choose from original, output, above, side"),
        ("field -o f.png --set panes=none", "nothing to draw"),
        ("field -o f.png --set unit=40,0", "unit cannot be"),
    ],
)
def test_a_bad_request_is_named_and_writes_nothing(refusal, tmp_path, arguments, message):
    assert message in refusal("export", *arguments.split())
    assert not list(tmp_path.iterdir())


def test_without_ffmpeg_an_mp4_says_so(refusal, monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert "needs the program ffmpeg" in refusal("export", "pooling", "-o", "f.mp4")


def test_the_settings_line_has_the_shift_and_the_listings_numbers():
    assert settings_line(LESSONS["equivariance"](), "maps") == "Right: 1; Down: 0; Kernel: Vertical edges; Stride: 1"
    assert "Kernel size: 3; Stride: 1" in settings_line(LESSONS["field"](), "maps")


def test_a_worksheet_is_not_taken_for_its_figure(refusal, tmp_path):
    assert "print that" in refusal("export", "pooling", "--set", "sheet=worksheet", "-o", tmp_path / "a.pdf")
