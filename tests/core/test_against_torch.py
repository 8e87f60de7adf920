"""Sizes, values and fields, against what PyTorch gave by experiment."""

import gzip
import json
from pathlib import Path

import numpy as np
import pytest

from core.axes import Window
from core.geometry import lay_out
from core.layers import Conv
from tests.networks import fields, listed

CASES = json.loads(gzip.decompress((Path(__file__).parents[1] / "fixtures/torch.json.gz").read_bytes()))


@pytest.mark.parametrize("case", CASES["stacks"] + CASES["pointwise"])
def test_a_listing_gives_pytorchs_size_and_values(case):
    x, expected = np.array([case["input"]]), np.array(case["output"])
    network = listed(case["listing"], x.shape[1:])
    assert lay_out(network, x.shape[1:])[-1].size == expected.shape, case["listing"]
    np.testing.assert_allclose(network(x)[0], expected, atol=1e-9, err_msg=case["listing"])


@pytest.mark.parametrize("case", CASES["stacks"])
def test_every_field_is_the_measured_one(case):
    size = np.shape(case["input"])
    seen = fields(listed(case["listing"], size), size)
    for unit, measured in zip(np.ndindex(np.shape(case["output"])), case["fields"], strict=True):
        mask = seen[unit].mask()
        assert np.packbits(mask).tobytes().hex() == measured, (case["listing"], unit)
        assert seen[unit].count() == mask.sum()


def test_a_convolution_over_channels_matches():
    case = {name: np.array(value) for name, value in CASES["channels"].items()}
    layer = Conv(Window(2, 2, 1, 1, 1), Window(3, 1, 2, 2, 2), case["weights"], case["bias"])
    np.testing.assert_allclose(layer(case["input"]), case["output"], atol=1e-12)
