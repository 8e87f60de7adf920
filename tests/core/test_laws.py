"""What holds for any layer, picture and shift."""

import numpy as np
from hypothesis import assume, given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from core.axes import Transposed, Window
from core.base import InputError
from core.field import fields
from core.geometry import lay_out
from core.layers import AvgPool, Conv, MaxPool
from core.network import Network
from core.shift import compare, shift
from data.readers.listing import read_listing
from data.samples.presets import PRESETS

small = st.integers(1, 3)
unpadded = st.builds(Window, small, st.integers(1, 2), st.integers(1, 2))
padded = st.builds(Window, small, st.integers(1, 2), st.integers(1, 2), st.integers(0, 2), st.integers(0, 2))
kinds = st.sampled_from([Conv, MaxPool, AvgPool])


def stacks(axes, kinds=kinds):
    layers = st.builds(lambda kind, rows, cols: kind(rows, cols), kinds, axes, axes)
    return st.lists(layers, min_size=1, max_size=3).map(lambda layers: Network.chain(*layers))


def noise(size):
    return np.random.default_rng(0).random((1, *size))


def fitted(network, size):
    try:
        return lay_out(network, size)
    except InputError:
        assume(False)


@given(stacks(unpadded), st.integers(-1, 1), st.integers(-1, 1), st.sampled_from(["edge", "zero", "wrap"]))
def test_without_padding_a_shift_of_whole_jumps_moves_the_map(network, down, right, fill):
    stages = fitted(network, (47, 53))
    by = down * int(stages[-1].jump[0]), right * int(stages[-1].jump[1])
    *_, last = compare(network, stages, noise((47, 53)), by, fill)
    assert last.move == (down, right)
    assert last.moved[last.has_twin(last.move)].all()
    assert last.cause is None


@given(stacks(padded, st.sampled_from([Conv, AvgPool])), st.data())
def test_exactly_the_pixels_in_the_field_can_change_a_unit(network, data):
    size = fitted(network, (7, 9))[-1].size
    unit = tuple(data.draw(st.integers(0, n - 1)) for n in size)
    *_, seen = fields(network, (7, 9))
    x = noise((7, 9))
    for pixel in np.ndindex(7, 9):
        poked = x.copy()
        poked[0][pixel] += 1000
        assert (network(poked)[0][unit] != network(x)[0][unit]) == seen.mask(unit)[pixel]


@given(stacks(padded | st.builds(Transposed, small, small, small), st.just(Conv)))
def test_r_is_the_widest_field_far_from_the_border(network):
    stage = fitted(network, (90, 90))[-1]
    *_, seen = fields(network, (90, 90))
    extents = [0]
    for row in range(max(stage.centre[0] - 14, 0), min(stage.centre[0] + 14, stage.size[0])):
        rows = np.flatnonzero(np.unpackbits(seen.products[0][0][row]))
        extents.append(np.ptp(rows) + 1 if rows.size else 0)
    assert stage.r[0] == max(extents)


@given(arrays(float, (1, 8, 16), elements=st.sampled_from([0, 0.3, 1])), st.integers(-9, 9), st.integers(-9, 9))
def test_polyphase_sampling_is_invariant_even_on_flat_pictures_full_of_ties(x, down, right):
    network = read_listing(PRESETS["polyphase"].listing)
    assert abs(network(x) - network(shift(x, (down, right), "wrap"))).item() < 1e-12


def test_small_weights_do_not_make_a_real_change_look_like_rounding():
    network = read_listing("Conv2d(1, 1, 1);" * 20).with_kernel(np.array([[0.01]]))
    *_, last = compare(network, lay_out(network, (5, 5)), noise((5, 5)), (0, 1), "wrap")
    assert last.changed.all()


def test_a_stride_is_blamed_even_after_upsampling_restores_the_jump():
    network = read_listing("MaxPool2d(2); Upsample(scale_factor=2)")
    causes = [[*compare(network, lay_out(network, (8, 8)), noise((8, 8)), (0, d), "wrap")][-1].cause for d in (1, 2)]
    assert causes == ["stride", None]
