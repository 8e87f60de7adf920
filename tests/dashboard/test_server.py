"""Visitors on real websockets."""

import asyncio
import json
from concurrent.futures import ThreadPoolExecutor

from benchmark.student import Student
from data.trained.sweep import FOLDER


def run(coroutine):
    """In a thread of its own, since Playwright keeps an event loop running in this one."""
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(asyncio.run, asyncio.wait_for(coroutine, 60)).result()


def test_visitors_never_see_each_others_state_or_picture(live):
    async def visit(number):
        student = await Student.join(live, "lesson=pooling")
        assert await student.upload("picture", f"{number} 0\n0 0".encode()) is None
        await student.set(right=str(number))
        student.leave()
        return student.settings["right"], json.loads(student.frame["values:original"])[0]

    async def everyone():
        return await asyncio.gather(*map(visit, range(8)))

    assert run(everyone()) == [(str(number), number) for number in range(8)]


def test_the_session_lives_on_after_an_oversized_upload_and_a_huge_listing(live):
    async def visit():
        student = await Student.join(live, "lesson=network")
        assert "too large" in await student.upload("picture", b"x", claimed=10**9)
        assert "limit" in (await student.set(network="ReLU();" * 100_000))["state"]
        assert await student.set(right="2") == {}
        student.leave()
        return student.settings

    assert run(visit()).items() >= {"network": "small", "right": "2"}.items()


def test_a_sweep_lets_others_through_and_stops_when_its_visitor_leaves(live):
    photo = (FOLDER / "cat.png").read_bytes()

    async def sweeping():
        student = await Student.join(live, "lesson=classifier")
        await student.upload("photo", photo)
        while "so far" not in student.frame["summary:maps"] or "Classified 0" in student.frame["summary:maps"]:
            assert (await student.hear("answers"))["problems"] == {}
        return student

    async def visits():
        for _ in range(6):  # more than there are places
            student = await sweeping()
            other = await Student.join(live, "lesson=pooling")
            assert await other.set(mode="blur") == {}
            await student.hear("answers")
            assert "so far" in student.frame["summary:maps"]
            student.leave()
            other.leave()

    run(visits())
