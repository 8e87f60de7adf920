"""The convolution lesson, against loops written out in full."""

from itertools import product

import numpy as np
import pytest

from dashboard.frame.markup import plain
from dashboard.lessons.convolution import Convolution
from tests.lessons import map_of, slot_of


def scene_of(**settings):
    state = Convolution()
    assert state.apply({name: str(value) for name, value in settings.items()}) == {}
    return state.draw("maps")


def by_hand(x, weights, stride, dilation, padding):
    x = np.pad(x, ((0, 0), (padding, padding), (padding, padding)))
    span = dilation * (weights.shape[1] - 1) + 1
    stops = range(0, x.shape[1] - span + 1, stride)
    return [[(x[:, i : i + span : dilation, j : j + span : dilation] * weights).sum() for j in stops] for i in stops]


def stamped(x, weights, stride, dilation, padding, extra):
    span, n = dilation * (weights.shape[1] - 1) + 1, x.shape[1]
    out = np.zeros([(n - 1) * stride + span + extra] * 2)
    for channel, i, j in np.ndindex(x.shape):
        top, left = i * stride, j * stride
        out[top : top + span : dilation, left : left + span : dilation] += x[channel, i, j] * weights[channel]
    return out[padding : len(out) - padding, padding : len(out) - padding]


@pytest.mark.parametrize("channels", [1, 3])
@pytest.mark.parametrize("transposed", [0, 1])
def test_the_output_its_size_and_the_formula_agree_with_the_definition(channels, transposed):
    for window, stride, dilation, padding in product((1, 2, 3, 7), (1, 2, 3), (1, 2), (0, 1, 2)):
        if dilation * (window - 1) + 1 > 9 + 2 * padding:
            continue
        extra = transposed * (stride - 1)
        scene = scene_of(
            size=9, window=window, stride=stride, dilation=dilation, padding=padding, channels=channels,
            transposed=transposed, output_padding=extra,
        )  # fmt: skip
        x = np.stack([each.values for each in scene.maps.values() if each.node == 0])
        weights, layer = scene.graph.nodes[1].operation.weights, (stride, dilation, padding)
        expected = stamped(x, weights, *layer, extra) if transposed else by_hand(x, weights, *layer)
        np.testing.assert_array_equal(scene.maps["output"].values, expected)
        assert f"{len(expected)}×{len(expected)}" in plain(scene.summary)
        assert evaluated(scene.slots["formula"].children[1].children[1]) == len(expected)


def evaluated(mathml):
    def python(tree):
        if isinstance(tree, str):
            return {"×": "*", "−": "-", "⌊": "(", "⌋": ")"}.get(tree, tree)
        parts = list(map(python, tree.children))
        return "({}) // ({})".format(*parts) if tree.tag == "mfrac" else "".join(parts)

    return eval(python(mathml))


def test_the_published_values_under_a_stride():
    rows = "2 2 3 3 3; 0 1 3 0 3; 2 3 0 1 3; 3 3 2 1 2; 3 3 0 2 3"
    scene = scene_of(numbers=rows, kernel="2 0 1; 1 0 0; 0 1 1", stride=2, padding=1)
    assert scene.maps["output"].values.tolist() == [[1, 5, 6], [7, 8, 3], [3, 10, 4]]
    assert scene.maps["original"].ring == (1, 1, 1, 1, "0")


def test_inputs_that_no_window_reaches_are_struck():
    assert np.flatnonzero(~scene_of(size=5, window=1, stride=2).maps["original"].struck[0]).tolist() == [0, 2, 4]
    assert "reaches 15 inputs" in plain(scene_of(size=8, stride=2).summary)
    assert not map_of(Convolution(), "original").struck.any()


def test_a_transposed_layer_of_ones_makes_a_checkerboard():
    output = scene_of(transposed=1, stride=2, numbers="ones", kernel="ones").maps["output"].values
    assert output[1:3, 1:3].tolist() == [[1, 2], [2, 4]]


def test_no_control_leads_to_a_layer_without_an_output():
    random, state = np.random.default_rng(0), Convolution()
    for _ in range(400):
        name = random.choice(["size", "window", "stride", "dilation", "padding", "transposed", "output_padding"])
        assert state.apply({name: random.choice([value for value, _ in state.setting(name).options])}) == {}
        assert plain(slot_of(state, "formula"))


def test_a_window_that_cannot_fit_and_a_table_that_is_not_square_are_named():
    assert Convolution().apply({"size": "3", "window": "7"}) == {"window": "window cannot be “7”. Choose from 1, 2, 3."}
    assert "is 1×2. Give a square" in Convolution().apply({"kernel": "[[1, 2]]"})["kernel"]
