"""A figure's motion as GIF or MP4."""

import shutil
import subprocess
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

import matplotlib
import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from PIL import Image, ImageColor

from core.base import InputError
from core.pause import pause
from dashboard.frame.markup import BEAT_MS, SWEEP_MS, Animation
from dashboard.frame.scene import Cell
from dashboard.publish.signature import SIGNATURE
from dashboard.stills.canvas import SETTINGS
from dashboard.stills.sheet import Layout, Sheet, Subject

MOST_FRAMES = 144
"""A longer motion skips places evenly."""
DOTS_AN_INCH = 144
Report = Callable[[float], None]
"""Is told the share that is done."""


def film(subject: Subject, play: str | None, kind: str, report: Report) -> bytes:
    """`play` names one of the figure's motions; by default, the first."""
    animation = _animation(subject, play)
    ffmpeg = shutil.which("ffmpeg")
    if kind == "mp4" and not ffmpeg:
        raise InputError(
            "An MP4 needs the program ffmpeg, which is not installed where shiftlens runs. A GIF does not."
        )
    sheets = list(_sweep(subject) if animation.name == "unit" else _run(subject, animation))
    camera = _Camera(sheets, subject.theme, report)
    interval = min(SWEEP_MS / len(sheets), BEAT_MS) if animation.name == "unit" else BEAT_MS
    return _mp4(camera, interval, ffmpeg) if kind == "mp4" and ffmpeg else _gif(camera, interval)


def _animation(subject: Subject, play: str | None) -> Animation:
    animations = subject.state.figures[subject.figure].animations
    for each in animations:
        if play in (None, each.name):
            return each
    if not animations:
        moving = [name for name, figure in subject.state.figures.items() if figure.animations]
        raise InputError(f"The figure {subject.figure} does not move. Try figure={' or '.join(moving)}.")
    raise InputError(
        f"--play cannot be “{str(play)[:40]}”. This figure plays {' or '.join(a.name for a in animations)}."
    )


def _places(count: int) -> list[int]:
    return [round(place) for place in np.linspace(0, count - 1, min(count, MOST_FRAMES))]


def _sweep(subject: Subject) -> Iterator[Sheet]:
    scene = subject.state.draw(subject.figure)
    pane = scene.start.pane if scene.start else next(iter(scene.maps))
    rows, cols = scene.maps[pane].shape
    for place in _places(rows * cols):
        pause()
        yield Sheet(replace(subject, cell=Cell(pane, *divmod(place, cols))), sweeping=True)


def _run(subject: Subject, animation: Animation) -> Iterator[Sheet]:
    """Values that this state cannot take are passed over."""
    options = [option.value for option in subject.state.setting(animation.name).options]
    values, state = [value for value in animation.values or options if value], subject.state.copy()
    for place in _places(len(values)):
        pause()
        with suppress(InputError):
            if not state.apply({animation.name: values[place]}):
                state.finished_frame()
                yield Sheet(replace(subject, state=state.copy()))


class _Camera:
    def __init__(self, sheets: list[Sheet], theme: str, report: Report) -> None:
        self.sheets, self._report, self._layout = sheets, report, Layout(sheets, theme)
        self.paper = ImageColor.getrgb(self._layout.canvas.paper)
        self._layout.canvas.figure.set_dpi(DOTS_AN_INCH)
        self._screen = FigureCanvasAgg(self._layout.canvas.figure)

    def shoot(self, sheet: Sheet) -> Image.Image:
        pause()
        self._layout.draw(sheet)
        with matplotlib.rc_context(SETTINGS):
            self._screen.draw()  # type: ignore[no-untyped-call]
        return Image.fromarray(np.asarray(self._screen.buffer_rgba())).convert("RGB")  # type: ignore[no-untyped-call]

    def frames(self) -> Iterator[Image.Image]:
        for done, sheet in enumerate(self.sheets, 1):
            yield self.shoot(sheet)
            self._report(done / len(self.sheets))


def _gif(camera: _Camera, interval: float) -> bytes:
    """All frames share one palette, so that no colour flickers."""
    samples = np.vstack([np.asarray(camera.shoot(camera.sheets[place])) for place in (0, len(camera.sheets) // 2, -1)])
    colours = np.unique(samples[::2, ::2].reshape(-1, 3).astype(np.uint32) @ np.array([1, 2**8, 2**16], np.uint32))
    distinct = colours.astype("<u4").view(np.uint8).reshape(1, -1, 4)[..., :3]
    weighted = np.concatenate([distinct, samples[::12, ::12].reshape(1, -1, 3)], axis=1)
    greys = np.repeat(np.arange(0, 256, 4), 3).tolist()  # or a picture's greys would take on the tints near them
    palette = Image.fromarray(weighted).quantize(256 - len(greys) // 3)
    palette.putpalette([*greys, *(palette.getpalette() or ())][: 3 * 256])
    frames = [frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in camera.frames()]
    entries, paper = list(palette.getpalette() or ()), int(np.asarray(frames[0])[0, 0])
    entries[3 * paper : 3 * paper + 3] = camera.paper  # exactly, or the film would show as a box on a slide
    for frame in frames:
        frame.putpalette(entries)
    lengths = [round(interval, -1)] * (len(frames) - 1) + [3 * BEAT_MS]
    frames[0].save(
        file := BytesIO(), "GIF", save_all=True, append_images=frames[1:], duration=lengths, loop=0, comment=SIGNATURE,
        optimize=True,
    )  # fmt: skip
    return file.getvalue()


def _mp4(camera: _Camera, interval: float, ffmpeg: str) -> bytes:
    """H.264 where ffmpeg has it, in the form that slide programs and phones play."""
    width, height = camera.shoot(camera.sheets[0]).size
    source = f"-f rawvideo -pix_fmt rgb24 -s {width}x{height} -framerate {1000 / interval:.4f} -i -"
    filters = "crop=trunc(iw/2)*2:trunc(ih/2)*2,scale=out_color_matrix=bt709,format=yuv420p,fps=12"
    with TemporaryDirectory() as scratch:
        path = Path(scratch) / "film.mp4"
        target = f"-vf {filters} -colorspace bt709 -movflags +faststart -metadata".split()
        command = [ffmpeg, "-loglevel", "fatal", *source.split(), *target, f"comment={SIGNATURE}", str(path)]
        with suppress(BrokenPipeError), subprocess.Popen(command, stdin=subprocess.PIPE) as encoder:
            assert encoder.stdin
            for frame in camera.frames():
                encoder.stdin.write(frame.tobytes())
        if encoder.returncode:
            raise InputError(f"ffmpeg failed, with status {encoder.returncode}. A GIF does not need it.")
        return path.read_bytes()
