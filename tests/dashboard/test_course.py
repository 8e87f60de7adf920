"""The course's numbers, as the lessons compute them."""

import numpy as np
import pytest

from dashboard.frame.markup import plain
from dashboard.lessons.equivariance import Equivariance
from dashboard.lessons.field import Field
from dashboard.lessons.network import NetworkLesson
from dashboard.lessons.pooling import Pooling
from dashboard.lessons.pooling.modes import DIRECTIONS
from data.readers.pictures import Picture
from data.samples.drawings import FEATHERS, POND, SKY
from tests.lessons import map_of, notes_of, slot_of
from tests.networks import listed


def summary(state, figure="maps"):
    return plain(state.frame().scenes[figure].summary)


def values(state, name):
    return map_of(state, name).values


def changed(**settings):
    return map_of(Pooling(**settings), "shifted-output").changed.ravel()


@pytest.mark.parametrize(("pixels", "moved"), [(1, 870), (2, 840), (3, 810)])
@pytest.mark.parametrize("way", DIRECTIONS.values())
def test_all_but_the_new_outputs_move_along(pixels, moved, way):
    state = Equivariance(down=way[0] * pixels, right=way[1] * pixels)
    assert f"{moved} of 900" in summary(state)
    assert map_of(state, "shifted-output").struck.sum() == 900 - moved


def test_the_heads_edge_reads_1_78_moves_on_and_leaves_sky():
    state = Equivariance()
    start = state.frame().scenes["maps"].start
    row, col = start.row, start.col
    assert values(state, "original-output")[row, col] == values(state, "shifted-output")[row, col + 1] == 1.78
    assert values(state, "shifted-output")[row, col] == 0


def test_stride_and_border_are_told_apart():
    assert "0 of 225 outputs have a twin: with stride 2, an odd shift" in summary(Equivariance(stride=2))
    assert "210 of 225" in summary(Equivariance(stride=2, right=2))
    assert "Of the other 128, 64 are new, at the border, and 64 differ from their twins" in summary(
        Equivariance(padding="same", right=2)
    )
    assert set(np.nonzero(map_of(Equivariance(padding="same", right=2), "shifted-output").changed)[1]) == {2, 31}


@pytest.mark.parametrize(("right", "verdict"), [(0, "duck"), (1, "duck"), (2, "duck"), (3, "empty sky")])
def test_the_dense_layer_loses_the_duck_at_three_pixels(right, verdict):
    assert summary(Equivariance(right=right), "dense").endswith(f"says {verdict}.")


@pytest.mark.parametrize(
    ("mode", "right", "before", "after"),
    [("max", 1, [0, 9, 4], [0, 9, 4]), ("max", 2, [0, 9, 4], [0, 0, 9]), ("average", 1, [0, 5, 2], [0, 4.5, 2.5])],
)
def test_the_worked_row(mode, right, before, after):
    state = Pooling(mode=mode, right=right)
    assert values(state, "row-original-output").tolist() == [before]
    assert values(state, "row-shifted-output").tolist() == [after]


@pytest.mark.parametrize(
    ("image", "mode", "low", "high"),
    [("duck", "max", 10, 16), ("duck", "average", 35, 43), ("texture", "max", 31, 39), ("texture", "average", 59, 62)],
)
def test_one_pixel_changes_this_many_in_every_direction(image, mode, low, high):
    for down, right in DIRECTIONS.values():
        assert low <= changed(image=image, mode=mode, down=down, right=right).sum() <= high


@pytest.mark.parametrize(
    ("image", "way", "counts"),
    [("duck", "Right", (10, 40)), ("row", "Right", (0, 2)), ("row", "Left", (3, 3)), ("row", "Up", (4, 4))],
)
def test_the_counts_that_the_course_names(image, way, counts):
    down, right = DIRECTIONS[way]
    for mode, count in zip(("max", "average"), counts, strict=True):
        assert summary(Pooling(image=image, mode=mode, down=down, right=right)).startswith(f"{count} of 64")


@pytest.mark.parametrize("mode", ["max", "average"])
def test_the_ducks_changes_lie_on_its_outline_or_the_ponds_edge(mode):
    state = Pooling(mode=mode)
    pair = np.stack([values(state, "original"), values(state, "shifted")])
    windows = (pair * 100).round().reshape(2, 8, 2, 8, 2).transpose(1, 3, 0, 2, 4).reshape(64, 8)
    for window in windows[changed(mode=mode)]:
        assert not any((window == flat).all() for flat in (SKY, POND, FEATHERS))
        assert window.min() < FEATHERS


@pytest.mark.parametrize("image", ["duck", "texture"])
@pytest.mark.parametrize("way", DIRECTIONS.values())
def test_blur_changes_more_outputs_than_max_but_by_less(image, way):
    def changes(mode):
        state = Pooling(image=image, mode=mode, down=way[0], right=way[1])
        sizes = abs(values(state, "shifted-output") - values(state, "original-output"))
        return sizes[sizes > 0]

    assert len(changes("blur")) > len(changes("max"))
    assert changes("blur").mean() < changes("max").mean()


def own(rows):
    return {"own_picture": Picture("test", np.array(rows, dtype=float)), "image": "own"}


def test_rounding_is_no_change_but_one_sixteen_bit_level_is():
    cycle = np.tile([0.1, 0.2, 0.3], (3, 2))  # the same values summed in another order
    assert not changed(**own(cycle), mode="average", window=3, stride=3, fill="wrap").any()
    flat = np.full((4, 8), 0.5)
    flat[0, 3] += 1 / 65535
    assert changed(**own(flat), mode="average", window=4, stride=4).all()


@pytest.mark.parametrize(
    ("row", "mode", "reason"),
    [
        ([1, 1, 1, 1], "max", "same values"),
        ([0, 1, 9, 2], "max", "winner stayed"),
        ([0, 9, 1, 9], "max", "equal value"),
        ([0, 9, 1, 2], "max", "larger value came"),
        ([0, 1, 2, 9], "max", "winner left the"),
        ([0, 5, 1, 5], "average", "cancel"),
    ],
)
def test_each_output_says_why(row, mode, reason):
    assert reason in notes_of(map_of(Pooling(**own([row]), mode=mode), "shifted-output"))[1]


@pytest.mark.parametrize(
    ("settings", "r", "pixels", "size"),
    [
        *(({"window": k}, k, k * k, 32) for k in (1, 3, 5, 7)),
        ({"dilation": 2}, 5, 9, 32),
        ({"stride": 2}, 3, 9, 16),
        ({"layer": "max", "window": 2, "stride": 2}, 2, 4, 16),
    ],
)
def test_one_layers_field(settings, r, pixels, size):
    text = summary(Field(**settings))
    assert text.startswith(f"r = {r},")
    assert f"{size}×{size} map reads {pixels} pixel" in text


@pytest.mark.parametrize("layer", ["conv", "max", "average"])
def test_every_listing_of_the_field_lesson_is_pytorch_and_gives_the_map_shown(layer):
    state = Field()
    for window in range(1, 8):
        for dilation in (1, 3):
            for padding in ("auto", "same", 1, 3):
                state.apply({"layer": layer, "window": str(window), "dilation": str(dilation), "padding": str(padding)})
                code = plain(slot_of(state, "listing").children[0])
                assert ("dilation" in code) == (layer != "average")
                expected = listed(code)(state.picture().values[None])[0]
                np.testing.assert_allclose(values(state, "output"), expected, atol=1e-4)


def changes_at_pools(command, preset):
    layers = command("shift", preset, "--json")["layers"]
    return [layer["change"] for layer in layers if layer["name"].startswith(preset)]


def test_max_pools_grow_tolerant_and_blurpools_more_so(command):
    plain_max, blurred = changes_at_pools(command, "maxpool"), changes_at_pools(command, "blurpool")
    assert plain_max == sorted(plain_max, reverse=True)
    assert len(plain_max) == 4
    assert all(0 < less < more for less, more in zip(blurred, plain_max, strict=True))


@pytest.mark.parametrize("image", ["duck", "texture", "row"])
def test_polyphase_sampling_removes_the_change(image):
    assert not values(NetworkLesson(network="polyphase", fill="wrap", image=image), "heat").any()
    assert values(NetworkLesson(network="maxpool", fill="wrap", image=image), "heat").any()


def test_stripes_alias_under_max_and_far_less_under_blur():
    def pooled(mode, right):
        return values(Pooling(image="stripes", fill="wrap", mode=mode, right=right), "shifted-output")[0, 2:6].tolist()

    assert (pooled("max", 0), pooled("max", 1)) == ([0, 1, 0, 1], [1] * 4)
    assert (pooled("blur", 0), pooled("blur", 1)) == ([0.5, 1, 0.5, 1], [0.75] * 4)


def test_blur_is_shaded_more_faintly_than_max():
    plain_max, blurred = (map_of(Pooling(image="texture", mode=mode), "shifted-output") for mode in ("max", "blur"))
    assert blurred.change[blurred.changed].mean() < plain_max.change[plain_max.changed].mean() / 2


@pytest.mark.parametrize("mode", ["max", "average", "blur"])
@pytest.mark.parametrize("image", [{"image": "duck"}, {"image": "texture"}, own(0.5 + np.eye(8) / 65535)])
def test_two_outputs_that_are_marked_as_different_never_print_alike(mode, image):
    state = Pooling(mode=mode, **image)
    new, old = map_of(state, "shifted-output"), map_of(state, "original-output")
    printed = (np.char.mod(f"%.{each.decimals}f", each.values[new.changed]) for each in (new, old))
    assert new.changed.any()
    assert not np.equal(*printed).any()


def test_a_convolution_is_said_to_move_with_the_shift_except_at_the_border():
    assert "Yes, except at the border" in slot_of(NetworkLesson(layer="conv1"), "verdict")
