"""These use the real weights, which are downloaded on first use."""

import errno
import json
import os
import time
from contextlib import ExitStack, closing
from pathlib import Path
from threading import Event

import huggingface_hub
import numpy as np
import pytest

from core.base import InputError
from dashboard.lessons.classifier import Classifier, classification
from dashboard.lessons.lesson import Progress, Unavailable
from data.trained import resnet
from data.trained.study import Study
from data.trained.sweep import FOLDER, Photo, bundled_photo, crop_of
from tests.server import ROOT

TORCH = json.loads((ROOT / "tests/fixtures/resnet18.json").read_text())


@pytest.fixture(scope="module")
def network():
    return resnet.load()


def logits_of(network):
    return network.model.outputs(crop_of(network.model.scaled(bundled_photo("rocket").pixels), (1, 6)))["logits"]


def test_logits_match_pytorch(network):
    np.testing.assert_allclose(logits_of(network), TORCH["logits_1_6"], atol=1e-4, rtol=0)


def test_the_rocket_flips_where_pytorch_does(command):
    result = command("classify", FOLDER / "rocket.png", "--short-side", 231, "--json")
    assert (result["top"], result["flips"], result["pairs"]) == (TORCH["top"], 37, 112)
    assert [result["labels"][str(i)] for i in result["top"][1][6:]] == ["missile", "drilling platform"]


def test_the_cat_never_flips(command):
    assert "0 of 112" in command("classify", "cat")


def test_a_shift_is_lost_at_the_first_stride_that_it_does_not_survive():
    (state := Classifier()).finished_frame()
    losses = state.work().study.losses
    assert [loss > 0 for loss in losses["stride, 4 px"]] == [False] * 3 + [True] * 3
    assert min(losses["stride, 1 px"] + losses["border, 32 px"]) > 0


def test_a_bundled_sweep_is_kept_on_disk(network):
    Classifier().finished_frame()
    again = Study(bundled_photo("rocket"))
    assert list(again.run(network)) == []
    assert again.sweep.results().top().tolist() == TORCH["top"]


def test_a_fifth_photo_is_told_its_place_and_starts_by_itself():
    def started():
        state = Classifier(own_photo=Photo(bundled_photo("cat").png), photo="own")
        steps = state.work().steps()
        while next(steps) is Progress.WAITING and "weights" in summary(state):
            time.sleep(0.05)
        return state, sweeps.enter_context(closing(steps))

    def summary(state):
        return state.frame().scenes["maps"].summary

    with ExitStack() as sweeps:
        (_, first), *_, (fifth, waiting), (sixth, behind) = [started() for _ in range(6)]
        assert ("number 1 in the queue" in summary(fifth), "number 2 in the queue" in summary(sixth)) == (True, True)
        first.close()
        next(behind), next(waiting)
        assert (summary(fifth), "number 1 in the queue" in summary(sixth)) == ("Classified 1 of 64 crops so far.", True)


def test_a_download_that_hangs_is_shown_as_one_and_then_given_up(monkeypatch):
    hang = Event()
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", lambda *_, **__: hang.wait())
    monkeypatch.setattr(resnet, "STALL_SECONDS", 0.3)
    monkeypatch.setattr(classification, "_weights", classification._Weights())
    state = Classifier(own_photo=Photo(bundled_photo("cat").png), photo="own")
    next(working := state.working())
    assert "Fetching the network's weights" in state.frame().scenes["maps"].summary
    with pytest.raises(Unavailable, match=r"got nothing.*huggingface.co"):
        list(working)
    hang.set()


@pytest.mark.parametrize(("content", "message"), [(None, "missing"), (b"not weights", "damaged")])
def test_a_folder_without_good_weights_says_what_to_do(tmp_path, monkeypatch, content, message):
    monkeypatch.setenv(resnet.FOLDER_VARIABLE, str(tmp_path))
    if content:
        (tmp_path / resnet.FILE).write_bytes(content)
    with pytest.raises(InputError, match=f"{message}.*huggingface.co"):
        resnet.load()


@pytest.fixture
def spoilt(tmp_path):
    """The real weights, and a copy with 4 MB zeroed."""
    good = huggingface_hub.hf_hub_download(resnet.REPOSITORY, resnet.FILE, revision=resnet.REVISION)
    content = bytearray(Path(good).read_bytes())
    content[20_000_000:24_000_000] = bytes(4_000_000)
    (tmp_path / resnet.FILE).write_bytes(content)
    return good, tmp_path / resnet.FILE


def test_spoilt_weights_in_a_folder_are_refused(spoilt, monkeypatch):
    monkeypatch.setenv(resnet.FOLDER_VARIABLE, str(spoilt[1].parent))
    with pytest.raises(InputError, match="damaged"):
        resnet.load()


def test_spoilt_weights_in_the_cache_are_fetched_again(spoilt, monkeypatch):
    good, cached = spoilt
    monkeypatch.setattr(
        huggingface_hub, "hf_hub_download", lambda *_, force_download, **__: good if force_download else cached
    )
    np.testing.assert_allclose(logits_of(resnet.load()), TORCH["logits_1_6"], atol=1e-4, rtol=0)


def test_a_cache_that_cannot_be_written_is_not_called_a_failed_download(monkeypatch):
    def download(*_, **__):
        raise OSError(errno.EROFS, os.strerror(errno.EROFS))

    monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)
    with pytest.raises(InputError, match=r"cache cannot be written to.*HF_HOME"):
        resnet.load()
