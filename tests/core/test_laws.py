"""What holds for any layer, picture and shift."""

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from core.axes import Transposed, Window
from core.base import InputError
from core.budget import Budget
from core.field import Unit, trace
from core.geometry import lay_out, local_sizes
from core.layers import AvgPool, Conv, MaxPool, Normalize
from core.network import Network
from core.reach import paths
from core.shift import compare, paired, shift
from data.samples.presets import PRESETS
from tests.networks import fields, listed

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
    assert last.moved[paired(last.twins)].all()
    assert last.cause is None


@given(stacks(padded, st.sampled_from([Conv, AvgPool])), st.data())
def test_exactly_the_pixels_in_the_field_can_change_a_unit(network, data):
    size = fitted(network, (7, 9))[-1].size
    unit = tuple(data.draw(st.integers(0, n - 1)) for n in size)
    seen = fields(network, (7, 9))
    x = noise((7, 9))
    for pixel in np.ndindex(7, 9):
        poked = x.copy()
        poked[0][pixel] += 1000
        assert (network(poked)[0][unit] != network(x)[0][unit]) == seen[unit].mask()[pixel]


@given(stacks(padded | st.builds(Transposed, small, small, small), st.just(Conv)))
def test_r_is_the_widest_field_far_from_the_border(network):
    network = Network.chain(*(Conv(node.layer.rows) for node in network.nodes[1:]))
    stages = fitted(network, (90, 1))
    stage, extents = stages[-1], [0]
    near = range(max(stage.centre[0] - 14, 0), min(stage.centre[0] + 14, stage.size[0]))
    for field in trace(stages, [Unit(len(stages) - 1, (row, 0)) for row in near]):
        rows = np.flatnonzero(field.mask())
        extents.append(np.ptp(rows) + 1 if rows.size else 0)
    assert stage.r[0] == max(extents)


@given(arrays(float, (1, 8, 16), elements=st.sampled_from([0, 0.3, 1])), st.integers(-9, 9), st.integers(-9, 9))
def test_polyphase_sampling_is_invariant_even_on_flat_pictures_full_of_ties(x, down, right):
    network = listed(PRESETS["polyphase"].listing, (8, 16))
    assert abs(network(x) - network(shift(x, (down, right), "wrap"))).item() < 1e-12


@given(stacks(padded, st.just(Conv)), st.integers(0, 3))
def test_a_whole_map_norm_never_narrows_r_and_leaves_the_local_field_alone(network, place):
    layers = [node.layer for node in network.nodes[1:]]
    normed = Network.chain(*layers[:place], Normalize(), *layers[place:])
    plain, stages = fitted(network, (4, 5))[-1].r, lay_out(normed, (4, 5))
    assert np.greater_equal(stages[-1].r, plain).all()
    assert local_sizes(normed, stages, Budget())[-1] == plain


@given(stacks(unpadded), st.integers(-20, 20), st.integers(-20, 20))
def test_with_wrapping_every_output_that_reads_an_old_window_is_its_twin(network, down, right):
    *_, last = compare(network, fitted(network, (23, 24)), noise((23, 24)), (down, right), "wrap")
    if last.twins is not None:
        assert (last.moved == paired(last.twins)).all()
    if not any(type(node.layer) is MaxPool for node in network.nodes):  # a maximum can recur in another window
        found = np.isclose(last.shifted[0][..., None], last.original.ravel(), rtol=1e-13, atol=0).any(axis=-1)
        assert found.sum() == (0 if last.moved is None else last.moved.sum())


LAYERS = (
    *("Conv2d(1, 1, 3, 2, 1)", "MaxPool2d(3)", "ConvTranspose2d(1, 1, 3, 2)", "AdaptiveAvgPool2d((None, 180))"),
    *("Upsample(scale_factor=(1, 1.5))", "Upsample(scale_factor=(1, 2), mode='bilinear')", "BlurPool(4)"),
    "Upsample(scale_factor=(1, 2), mode='bilinear', align_corners=True)",
)


@given(st.lists(st.sampled_from(LAYERS), min_size=1, max_size=3), st.integers(1, 12))
def test_a_shift_that_survives_moves_the_middle_of_the_map_exactly(layers, right):
    network = listed(";".join(layers), (30, 540))
    *_, last = compare(network, lay_out(network, (30, 540)), noise((30, 540)), (0, right), "edge")
    assert last.survives == (last.stage.period[1] is not None and right % last.stage.period[1] == 0)
    if last.survives:
        width = last.stage.size[1]
        assert last.moved[:, width // 3 : 2 * width // 3].all()


def test_small_weights_do_not_make_a_real_change_look_like_rounding():
    network = listed("Conv2d(1, 1, 1);" * 20).with_kernel(np.array([[0.01]]))
    *_, last = compare(network, lay_out(network, (5, 5)), noise((5, 5)), (0, 1), "wrap")
    assert last.changed.all()


def test_a_stride_is_blamed_even_after_upsampling_restores_the_jump():
    network = listed("MaxPool2d(2); Upsample(scale_factor=2)")
    causes = [[*compare(network, lay_out(network, (8, 8)), noise((8, 8)), (0, d), "wrap")][-1].cause for d in (1, 2)]
    assert causes == ["stride", None]


@given(stacks(padded, st.just(Conv)), st.data())
def test_path_counts_are_what_kernels_of_ones_make_of_one_pixel(network, data):
    try:
        stages = lay_out(network, (9, 11))
    except InputError:
        assume(False)
    pixel = data.draw(st.tuples(st.integers(0, 8), st.integers(0, 10)))
    x = np.zeros((1, 9, 11))
    x[0][pixel] = 1
    for node in network.nodes[1:]:
        x = node.layer.patches(x).sum(axis=(1, 2))
    last, cell = len(stages) - 1, stages[-1].centre
    np.testing.assert_array_equal(paths(stages, Unit(0, pixel))[last], x[0])
    assert paths(stages, Unit(last, cell))[0][pixel] == x[0][cell]


@pytest.mark.parametrize("preset", ["unet", "resnet18", "polyphase", "gridding"])
def test_a_path_leads_to_each_pixel_of_a_field_and_to_no_other(preset):
    stages = lay_out(listed(PRESETS[preset].listing, (64, 64)), (64, 64))
    units = [Unit(i, (0, stage.centre[1])) for i, stage in enumerate(stages)]
    for unit, field in zip(units, trace(stages, units), strict=True):
        np.testing.assert_array_equal(paths(stages, unit)[0] > 0, field.mask())
