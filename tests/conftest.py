import json
import re
import sys

import pytest
from hypothesis import settings

from dashboard.cli import main
from tests.server import ROOT, panel_serve

settings.register_profile("seeded", derandomize=True, database=None, deadline=None)
settings.load_profile("seeded")


def pytest_runtest_setup(item):
    if item.get_closest_marker("posix") and sys.platform == "win32":
        pytest.skip("Windows lacks what this tests")


@pytest.fixture(scope="session")
def live():
    """The address of the literal `panel serve dashboard`."""
    with panel_serve("dashboard") as server:
        yield server.url


@pytest.fixture
def command(capsys):
    """Runs `shiftlens` and returns what it prints, parsed if that is JSON."""

    def run(*arguments):
        assert main(list(map(str, arguments))) == 0
        printed = capsys.readouterr().out
        return json.loads(printed) if "--json" in arguments else printed

    return run


@pytest.fixture
def refusal(capsys):
    """Runs a `shiftlens` command that must fail, and returns its short message."""

    def run(*arguments):
        try:
            status = main(list(map(str, arguments)))
        except SystemExit as stop:
            status = stop.code
        message = capsys.readouterr().err
        assert status != 0
        assert 1 <= len(message.splitlines()) <= 2
        return message

    return run


@pytest.fixture(scope="session")
def documented():
    """The first code block of a docs page that holds some text."""

    def find(page, text):
        blocks = re.findall(r"```\w*\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)
        return next(block for block in blocks if text in block)

    return find
