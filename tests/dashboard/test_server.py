"""Visitors on real websockets."""

import asyncio
import signal
from base64 import b64decode

import pytest

from data.trained.sweep import FOLDER
from tests.server import BIN, free_port, on_a_loop, panel_serve, running
from tests.student import Student

PHOTO = (FOLDER / "cat.png").read_bytes()


@on_a_loop
async def test_visitors_never_see_each_others_state_or_picture(live):
    async def visit(number):
        student = await Student.join(live, "lesson=pooling")
        assert await student.upload("picture", f"{number} 0\n0 0".encode()) is None
        await student.set(right=str(number))
        student.leave()
        values = student.part("scenes", "maps", "maps", "original", "values")
        return student.part("settings")["right"], b64decode(values["bytes"])[0]

    assert await asyncio.gather(*map(visit, range(8))) == [(str(number), number) for number in range(8)]


@on_a_loop
async def test_the_session_lives_on_after_an_oversized_upload_and_a_huge_listing(live):
    student = await Student.join(live, "lesson=network")
    assert "too large" in await student.upload("picture", b"x", claimed=10**9)
    assert "limit" in (await student.set(network="ReLU();" * 100_000))["state"]
    assert await student.set(right="2") == {}
    student.leave()
    assert student.part("settings").items() >= {"network": "small", "right": "2"}.items()


async def until(student, text):
    while text not in str(student.part("scenes", "maps")["summary"]):
        assert (await student.hear("Shown"))["problems"] == {}


@on_a_loop
async def test_sweeps_let_others_through_and_a_queued_one_starts_when_a_visitor_leaves(live):
    students = [await Student.join(live, "lesson=classifier") for _ in range(5)]

    async def upload(student, text):
        await student.upload("photo", PHOTO)
        await student.hear("Shown")
        await until(student, text)

    await asyncio.gather(*(upload(student, "so far") for student in students[:4]))
    await upload(students[4], "number 1 in the queue")
    other = await Student.join(live, "lesson=pooling")
    assert await other.set(mode="blur") == {}
    students[0].leave()
    await until(students[4], "so far")
    await students[1].set(right="0")
    assert "so far" in students[1].part("scenes", "maps")["summary"]  # so no place came free by finishing
    for student in (other, *students):
        student.leave()


@on_a_loop
async def test_snapshots_are_made_in_turn_and_once_for_equal_states(live):
    students = [await Student.join(live, f"lesson=field&size={size}&image=texture") for size in (8, 8, 8, 16)]
    pages = await asyncio.gather(*(student.export() for student in students))
    for student in students:
        student.leave()
    assert pages[0] == pages[1] == pages[2] != pages[3]
    made = ["Exporting" in student.heard for student in students]  # whoever's request arrives first makes it
    assert (sum(made[:3]), made[3]) == (1, True)
    assert any("Queued" in student.heard for student in students)


@pytest.fixture
def ctrl_c_heard():
    """A shell's background job ignores Ctrl-C, and so would the servers that it starts."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


@pytest.mark.posix
@pytest.mark.parametrize("command", ["panel", "shiftlens"])
@on_a_loop
async def test_ctrl_c_ends_the_server_though_work_is_under_way(command, ctrl_c_heard):
    port = free_port()
    own = running([str(BIN / "shiftlens"), "serve", "--port", str(port)], port)
    with panel_serve("dashboard") if command == "panel" else own as server:
        sweeper, exporter = [await Student.join(server.url, link) for link in ("lesson=classifier", "size=128")]
        await sweeper.upload("photo", PHOTO)
        await exporter.send("Export", id="a", view={})
        await exporter.hear("Exporting")
        server.process.send_signal(signal.SIGINT)
        assert server.process.wait(15) in (0, 130)
