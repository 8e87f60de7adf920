"""The browser's own code, run in Node.js and held equal to Python's."""

import json
import subprocess
from pathlib import Path

import numpy as np
import pytest

from dashboard.frame.scene import Cell
from dashboard.lessons import LESSONS
from dashboard.lessons.network import NetworkLesson
from dashboard.plots.lighting import Tracing
from data.samples.presets import PRESETS
from tests.lessons import MODELS, steps_of, with_model

UNIT = Path(__file__).with_name("unit")


def in_browser(*cases):
    """For each frame, figure and cells: what each cell lights, and the window that its readout shows."""
    asked = [
        {"root": frame.packed.id, "parts": frame.packed.parts, "figure": figure, "cells": list(map(vars, cells))}
        for frame, figure, cells in cases
    ]
    return json.loads(subprocess.check_output(["node", UNIT / "trace.ts"], input=json.dumps(asked).encode()))


def assert_lit_alike(frames):
    cases = [
        (frame, name, some_cells(scene)) for frame in frames for name, scene in frame.scenes.items() if scene.graph
    ]
    for (frame, figure, cells), answers in zip(cases, in_browser(*cases), strict=True):
        scene = frame.scenes[figure]
        for cell, answer in zip(cells, answers, strict=True):
            for name, lit in answer["maps"].items():
                light, counts = Tracing(scene, cell).light(scene.maps[name]), np.zeros(scene.maps[name].shape)
                assert (light and light.role) == (lit and lit["role"])
                if light:
                    for row, col, count in lit["cells"]:
                        counts[row, col] = count
                    np.testing.assert_allclose(counts, light.counts, rtol=1e-9, err_msg=f"{cell} on {name}")


def some_cells(scene):
    """A corner and an inner cell of each end of the figure."""
    ends = [name for name in scene.maps if name.endswith(("original", "output"))]
    shapes = {name: scene.maps[name].shape for name in ends}
    return [Cell(name, *at) for name, (rows, cols) in shapes.items() for at in ((0, cols - 1), (rows // 2, cols // 3))]


def test_the_unit_tests_pass():
    subprocess.run(["node", "--test", *sorted(UNIT.glob("*.test.ts"))], check=True)


@pytest.mark.parametrize("lesson", list(LESSONS)[:-1])
def test_the_overlay_equals_core_at_every_step(lesson):
    assert_lit_alike(state.frame() for state in steps_of(lesson))


def test_the_overlay_equals_core_for_every_preset():
    assert_lit_alike(
        NetworkLesson(network=name, size="72" if name != "inception3" else "80").frame() for name in PRESETS
    )


def test_the_overlay_equals_core_for_every_model():
    assert_lit_alike(with_model(path, size="auto" if "resnet" not in path.name else "64").frame() for path in MODELS)


@pytest.mark.parametrize(
    "layer",
    [
        "AvgPool2d(3, 1, 1, count_include_pad=False)",
        "AvgPool2d(3, 1, 1)",
        "AvgPool2d(3, 2, 1, ceil_mode=True)",
        "AvgPool2d(4, 3, 1, ceil_mode=True, count_include_pad=False)",
        "AvgPool2d(3, 2, 0, ceil_mode=True)",
        "AvgPool2d(3, 2, 1, ceil_mode=True, divisor_override=2)",
        "AdaptiveAvgPool2d(3)",
        "MaxPool2d(3, 2, 1, ceil_mode=True)",
        "Conv2d(1, 1, 3, 2, 2, 2)",
        "Conv2d(1, 1, 3, 1, 1, padding_mode='reflect')",
        "ConvTranspose2d(1, 1, 3, 2, 1)",
        "BlurPool(kernel_size=3)",
    ],
)
def test_the_numbers_in_the_readout_give_its_result(layer):
    frame = NetworkLesson(network=layer, size="8", image="texture").frame()
    output, operation = frame.scenes["maps"].maps["original-output"], frame.scenes["maps"].graph.nodes[-1].operation
    cells = [Cell("original-output", *at) for at in np.ndindex(output.shape)]
    for cell, answer in zip(cells, in_browser((frame, "maps", cells))[0], strict=True):
        taps = np.array(answer["window"], float)  # NaN where the readout shows a dot
        weighted = taps if operation.weights is None else taps * operation.weights.ravel()
        name, _, divisor = operation.name.partition(" ÷ ")
        result = {"sum": np.nansum, "average": np.nanmean, "max": np.nanmax}[name](weighted) / int(divisor or 1)
        assert result == pytest.approx(output.values[cell.row, cell.col], abs=1e-4)
