"""Short inputs that ask for vast work. Each runs under the operating system's own limits, of 5 s and 1 GB."""

import os
import subprocess
import sys

import pytest

from tests.data.test_pasted import module
from tests.server import ROOT

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="sets Linux's resource limits")
LIMITED = """
import resource, sys
resource.setrlimit(resource.RLIMIT_CPU, (5, 5))
resource.setrlimit(resource.RLIMIT_DATA, (10**9, 10**9))
from dashboard.cli import main
sys.exit(main())
"""
DILATIONS = ",".join(f"Conv2d(1,1,3,padding='same',dilation={d})" for d in range(1, 1901))
WAVENET = "".join(f"Residual(ZeroPad1d(({2**i}, 0)), Conv1d(8, 8, 2, dilation={2**i}), Tanh());" for i in range(10)) * 3
ANSWERED = {
    "a long kernel": ("shift", "Conv1d(1,1,16001,padding='same')"),
    "a long kernel on a long input": ("field", "Conv1d(1,1,16001,padding='same')", "--size", 160_000),
    "ten seconds of sound": ("field", WAVENET, "--size", 160_000),
    "values along it": ("shift", "causal", "--size", 160_000, "--json"),
    "every pixel": ("field", "InstanceNorm2d(1)", "--size", 4096, "--json"),
    "a grid for every pixel": ("shift", "Polyphase(512)", "--size", 512),
}
REFUSED = {
    "a vast dilation": (
        "field",
        "Residual(ReLU());" * 5 + "Conv2d(1,1,3,padding='same',dilation=16000000)",
        "--size",
        32,
    ),
    "half of that": ("field", "Residual(ReLU());" * 5 + "Conv2d(1,1,3,padding='same',dilation=8000000)", "--size", 32),
    "a vast map": ("shift", "Upsample(scale_factor=16);Upsample(scale_factor=32)"),
    "many paths": ("field", f"Parallel({DILATIONS})"),
    "many strides": ("field", "Conv2d(1,1,1,stride=2);" * 64, "--json"),
    "long strides": ("field", "Conv2d(1,1,1,stride=1000);" * 1500, "--json"),
    "a vast list": ("field", module("a = [0] * 10**10")),
    "a doubling list": ("field", module("a = [0]\nwhile True:\n    a += a")),
    "a doubling string": ("field", module("a = 'xx'\nwhile True:\n    a = a.replace('x', a)")),
    "a doubling number": ("field", module("a = 2\nwhile True:\n    a *= a")),
    "a branching list": ("field", module("a = [0]\nfor _ in range(38):\n    a = [a, a]\nreturn a == a[:]")),
    "a deep key": ("field", module("a = ()\nfor _ in range(60000):\n    a = (a,)\nreturn {a: x}")),
    "a branching module": ("field", "m = Sequential()\nfor _ in range(50):\n    m = Sequential(m, m)\nm"),
}


def run(tmp_path, name, listing, *arguments):
    (path := tmp_path / "listing.txt").write_text(listing)
    given = listing if listing == "causal" else path
    return subprocess.run(
        [sys.executable, "-c", LIMITED, name, given, *map(str, arguments)],
        cwd=ROOT,
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
    )


@pytest.mark.parametrize("arguments", ANSWERED.values(), ids=ANSWERED)
def test_it_is_answered(tmp_path, arguments):
    done = run(tmp_path, *arguments)
    assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.parametrize("arguments", REFUSED.values(), ids=REFUSED)
def test_it_is_refused_in_a_line(tmp_path, arguments):
    done = run(tmp_path, *arguments)
    assert (done.returncode, done.stderr[:10], done.stderr.count("\n")) == (1, "shiftlens:", 1)
