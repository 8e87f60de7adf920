"""A session with no transport at all."""

import asyncio
import gc
import json
import subprocess
import sys
import weakref
from threading import Event
from time import sleep
from types import SimpleNamespace

import numpy as np
import pytest

from core.base import InputError
from core.pause import pause
from dashboard.frame.wire import Malformed, dumps, read
from dashboard.lessons.equivariance import Equivariance
from dashboard.lessons.lesson import Progress
from dashboard.lessons.network import NetworkLesson
from dashboard.lessons.pooling import Pooling
from dashboard.lessons.queue import Queue
from dashboard.live.turns import in_turn
from dashboard.session import uploads
from dashboard.session.messages import Change, File, Foresee, Hello, Offer, Own, Piece, Request
from dashboard.session.running import Rank, directly
from dashboard.session.session import Session
from data.readers.painting import Stroke
from tests.server import ROOT, on_a_loop


class Browser:
    def __init__(self, lesson, run=directly):
        self.inbox = asyncio.Queue()
        self.session = Session(lesson, self.inbox.put_nowait, run)
        self.session.receive(Hello((Change("hello", {}),)))

    def say(self, message):
        self.session.receive(read(Request, json.loads(dumps(message))))

    async def hear(self, *kinds):
        while type(message := await self.inbox.get()).__name__ not in kinds:
            pass
        return message

    async def answer_to(self, name):
        while name not in (shown := await self.hear("Shown")).answers:
            pass
        return shown


def test_a_session_and_every_lesson_need_only_numpy_and_param():
    script = """
import sys
before = set(sys.modules)
from dashboard.lessons import LESSONS
from dashboard.session.files import read_file
from dashboard.session.session import Session
for lesson in LESSONS.values():
    Session(lesson(), print).frame.packed
print(*{name.partition(".")[0] for name in sys.modules.keys() - before} - sys.stdlib_module_names)
"""
    loaded = subprocess.check_output([sys.executable, "-c", script], cwd=ROOT, text=True).split()
    assert {name for name in loaded if "cython" not in name} == {"core", "data", "dashboard", "numpy", "param"}


@on_a_loop
async def test_changes_that_pile_up_are_drawn_once_and_only_what_is_new_is_sent():
    browser = Browser(state := Pooling())
    first = await browser.answer_to("hello")
    for right in "234":
        browser.say(Change(right, {"right": right}))
    shown = await browser.hear("Shown")
    assert (shown.answers, state.right, shown.frame.root) == (tuple("234"), 4, Pooling(right=4).frame().packed.id)
    assert all(first.frame.parts.values())
    assert {
        name for name, text in shown.frame.parts.items() if not text
    } == shown.frame.parts.keys() & first.frame.parts.keys()


@on_a_loop
async def test_a_refused_change_takes_no_other_with_it():
    browser = Browser(state := Equivariance(size=8))
    for name, value in {"stride": "2", "dilation": "4", "right": "3"}.items():
        browser.say(Change(name, {name: value}))
    refusal = await browser.answer_to("dilation")
    assert (refusal.refused, refusal.problems) == (True, {"state": "That window is larger than the 8×8 picture."})
    assert not (await browser.answer_to("right")).refused
    assert (state.stride, state.dilation, state.right) == (2, 1, 3)


@on_a_loop
async def test_a_state_that_python_spoils_falls_back_and_says_why():
    state = Equivariance(size=8, stride=2)
    browser = Browser(state)
    await browser.answer_to("hello")
    state.dilation = 4
    assert "larger than" in (await browser.hear("Shown")).problems["state"]
    assert (state.dilation, state.stride) == (1, 2)


@on_a_loop
async def test_a_fault_of_ours_is_answered_too(monkeypatch, caplog):
    browser = Browser(Pooling())
    await browser.answer_to("hello")
    monkeypatch.setattr(Pooling, "draw", lambda *_: 1 / 0)
    browser.say(Change("a", {"right": "2"}))
    assert "ZeroDivisionError" in (await browser.answer_to("a")).problems["state"]
    assert "division by zero" in caplog.text


@on_a_loop
async def test_a_foreseen_frame_is_the_one_that_the_press_gives():
    browser = Browser(Pooling())
    await browser.answer_to("hello")
    browser.say(Foresee({"guess": {"mode": "blur"}}))
    guess = await browser.hear("Foreseen")
    browser.say(Change("press", {"mode": "blur"}, foreseen=True))
    shown = await browser.answer_to("press")
    assert (shown.frame, shown.foreseen) == (guess.frame, True)


@on_a_loop
async def test_slow_work_follows_the_frame_and_carries_on_through_a_shift():
    browser = Browser(NetworkLesson(size="20"), in_turn)
    await browser.answer_to("hello")
    work = browser.session.drawn.work()
    browser.say(Change("a", {"right": "2"}))
    while "Working" in str(browser.session.frame.scenes["heat"].summary) or browser.session.lesson.right != 2:
        await browser.hear("Shown")
    assert browser.session.drawn.work() is work
    assert browser.session.frame.packed.id == NetworkLesson(size="20", right=2).finished_frame().packed.id


@pytest.mark.parametrize("leaves", [False, True])
@on_a_loop
async def test_work_stops_when_its_visitor_moves_on_or_leaves(monkeypatch, leaves):
    begun, ended, draw = [], [], Pooling.draw

    def endless_blur(state, figure):
        try:
            while state.mode == "blur":
                begun.append(pause())
                sleep(0.001)
        finally:
            ended.append(state.mode)
        return draw(state, figure)

    browser = Browser(Pooling(), in_turn)
    await browser.answer_to("hello")
    monkeypatch.setattr(Pooling, "draw", endless_blur)
    browser.say(Change("slow", {"mode": "blur"}))
    while not begun:
        await asyncio.sleep(0.01)
    if leaves:
        browser.session.close()
    else:
        browser.say(Change("next", {"mode": "average"}))
        assert (await browser.answer_to("next")).answers == ("slow", "next")
    while "blur" not in ended:
        await asyncio.sleep(0.01)


@on_a_loop
async def test_long_jobs_hold_up_no_other_and_fetching_ahead_goes_last():
    done = []

    def job(name, steps):
        for _ in range(steps):
            pause()
            sleep(0.002)
        done.append(name)

    hogs = [asyncio.ensure_future(in_turn(Rank.ANSWER, lambda: job("long", 300))) for _ in range(2)]
    await asyncio.sleep(0.1)
    ahead = asyncio.ensure_future(in_turn(Rank.AHEAD, lambda: job("ahead", 1)))
    others = in_turn(Rank.BACKGROUND, lambda: job("background", 10)), in_turn(Rank.ANSWER, lambda: job("short", 10))
    await asyncio.gather(*hogs, ahead, *others)
    assert done[:2] == ["short", "background"]
    assert done.index("ahead") > done.index("long")


def test_a_queue_lets_in_what_fits_and_the_rest_in_order():
    queue = Queue(10)
    with queue.ticket(6) as first, queue.ticket(6) as second, queue.ticket(6) as third, queue.ticket(4) as small:
        assert [ticket.place() for ticket in (first, second, third, small)] == [0, 1, 2, 0]
    with queue.ticket(10) as whole:
        assert whole.place() == 0


@on_a_loop
async def test_what_the_browser_keeps_of_a_table_rebuilds_it_in_a_new_session():
    browser, table = Browser(Pooling()), b"0.1 -2\n" * 20
    browser.say(Offer("up", "picture", "t.csv", len(table)))
    await browser.hear("Wanted")
    browser.say(Piece("up", table))
    received = await browser.hear("Received")
    assert received.settings == {"image": "own", "size": "32"}
    again = Browser(state := Pooling())
    again.say(Change("a", received.settings, Own(received.file, (Stroke((20, 2), (0,), 1),))))
    await again.answer_to("a")
    np.testing.assert_array_equal(state.picture().values, [[1, -2]] + [[0.1, -2]] * 19)


@pytest.mark.parametrize(
    ("kind", "size", "piece", "problem"),
    [
        ("picture", 10**9, None, "limit is 40 MB"),
        ("model", 1, None, "takes no model"),
        ("picture", 3, b"1 2 3 4", "interrupted"),
        ("picture", 3, None, "interrupted"),
    ],
)
@on_a_loop
async def test_a_bad_upload_is_named(monkeypatch, kind, size, piece, problem):
    monkeypatch.setattr(uploads, "PIECE_SECONDS", 0.1)
    browser = Browser(Pooling())
    browser.say(Offer("up", kind, "f", size))
    if piece:
        await browser.hear("Wanted")
        browser.say(Piece("up", piece))
    assert problem in (await browser.hear("Failed")).problem


@on_a_loop
async def test_a_damaged_copy_of_a_picture_is_refused():
    browser = Browser(Pooling())
    browser.say(Change("a", {"image": "own"}, Own(File("p.png", b"short"))))
    assert "p.png is damaged" in (await browser.answer_to("a")).problems["state"]


@pytest.mark.parametrize(
    "message",
    [
        {"type": "Chnage"},
        {"type": "Change", "id": "a", "settings": {"right": 2}, "foreseen": False},
        {"type": "Point", "figure": "maps", "cell": {"pane": "original", "row": True, "col": 0}},
        {"type": "Offer", "id": "a", "kind": "script", "name": "", "size": 1},
    ],
)
def test_a_malformed_message_is_refused(message):
    with pytest.raises(Malformed):
        read(Request, message)


def test_a_stroke_off_its_picture_is_refused():
    with pytest.raises(InputError):
        Stroke((8, 8), (64,), 1)


@pytest.mark.parametrize("progress", [Progress.QUIET, Progress.WAITING], ids=["within a step", "between steps"])
@on_a_loop
async def test_work_gives_up_its_place_when_its_visitor_leaves_without_waiting_for_the_collector(progress, monkeypatch):
    line, begun = Queue(1), Event()

    def steps():
        with line.ticket() as ticket:
            while not ticket.place():
                begun.set()
                sleep(0.2 if progress is Progress.QUIET else 0)
                yield progress

    kept = steps()
    work = SimpleNamespace(steps=lambda: kept)
    monkeypatch.setattr(Pooling, "work", lambda _: work)
    browser = Browser(Pooling(), in_turn)
    await asyncio.to_thread(begun.wait)
    await asyncio.sleep(0.05)
    with line.ticket() as ticket:
        assert ticket.place() == 1
        browser.session.close()
        async with asyncio.timeout(5):
            while ticket.place():
                await asyncio.sleep(0.01)


@on_a_loop
async def test_a_finished_job_lets_go_of_what_it_was_given_without_waiting_for_the_collector():
    given = np.zeros(3)
    seen = weakref.ref(given)
    gc.disable()
    try:
        assert await in_turn(Rank.ANSWER, given.sum) == 0
        del given
        await asyncio.sleep(0.2)
        assert seen() is None
    finally:
        gc.enable()
