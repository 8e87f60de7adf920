from functools import reduce

import numpy as np
import pytest

from dashboard.frame.markup import plain
from dashboard.lessons.depth import Depth


def test_two_3x3s_make_a_5x5_and_the_chart_has_every_depth():
    assert plain(Depth(layers=2).draw("maps").summary).startswith("r = 5 in layer 2, since 1 + 2 + 2 = 5. ")
    chart = Depth(stride1=2, window2=5, dilation3=2).draw("growth").charts["growth"]
    assert chart.curves["Field size r"].tolist() == [3, 11, 19, 23, 27, 31, 35, 39]


def test_the_table_works_the_recurrence_through():
    table = Depth(layers=3, stride1=2, dilation3=2).draw("growth").slots["layers"]
    assert table.columns[4].children == ("1 + 1 × 2 × 1 = 3", "3 + 1 × 2 × 2 = 7", "7 + 2 × 2 × 2 = 15")


@pytest.mark.parametrize(
    ("settings", "combs"),
    [
        ({"layers": 8}, [[1, 1, 1]] * 8),
        ({"layers": 3, "stride1": 2, "window3": 2}, [[1, 1, 1], [1, 0, 1, 0, 1], [1, 0, 1]]),
        ({"layers": 2, "dilation1": 3, "window2": 4}, [[1, 0, 0, 1, 0, 0, 1], [1, 1, 1, 1]]),
    ],
)
def test_paths_are_the_convolution_of_the_layers_taps_and_the_width_is_the_least_that_holds_nine_tenths(
    settings, combs
):
    scene, line = Depth(**settings).draw("paths"), reduce(np.convolve, combs)
    counts, (left, _, right, _) = scene.maps["paths"].values, scene.maps["paths"].box
    np.testing.assert_array_equal(counts, np.outer(line, line))
    inside, within = (counts[left + cut : right - cut, left + cut : right - cut].sum() for cut in (0, 1))
    assert within < 0.9 * counts.sum() <= inside
    assert scene.facts["width"] == right - left


def test_the_widest_chain_shows_the_middle_of_its_paths():
    state = Depth(layers=8, **{f"{name}{i}": 4 for name in ("stride", "dilation") for i in range(1, 9)})
    assert state.draw("paths").maps["paths"].shape == (127, 127)


@pytest.mark.parametrize("layers", [1, 3, 7])
def test_the_border_leaks_one_cell_a_layer_and_no_darkened_unit_shows_1(layers):
    leaked = Depth(layers=layers).draw("border").maps["leaked"]
    assert (~leaked.changed).sum() == (16 - 2 * layers) ** 2
    assert leaked.values[leaked.changed].round(leaked.decimals).max() < 1
    assert not Depth(layers=layers, padding=0).draw("border").maps["leaked"].changed.any()
