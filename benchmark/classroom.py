"""Many visitors at once, on real websockets. Every loop is bounded."""

import asyncio
import json
import subprocess
import time
from collections.abc import Awaitable, Callable
from io import BytesIO
from urllib.parse import quote

import numpy as np
from PIL import Image

from benchmark.server import Server
from benchmark.student import Student

QUICK_LESSONS = ("equivariance", "pooling")


def big_photo() -> bytes:
    """12 megapixels of noise, which is as hard to decode as a JPEG gets."""
    Image.fromarray(np.random.default_rng(0).integers(0, 255, (3000, 4000, 3), np.uint8)).save(
        file := BytesIO(), "JPEG"
    )
    return file.getvalue()


async def _timed_shift(student: Student, right: int, down: int) -> float:
    start = time.perf_counter()
    problems = await student.set(right=str(right), down=str(down))
    if problems or (student.settings["right"], student.settings["down"]) != (str(right), str(down)):
        raise RuntimeError(f"a visitor got another state: {student.settings} {problems}")
    return 1000 * (time.perf_counter() - start)


async def full_class(server: Server, lessons: tuple[str, ...]) -> list[float]:
    """100 students join within 30 s, and each changes a control every 2 s until 45 s have passed."""

    async def attend(number: int) -> list[float]:
        await asyncio.sleep(arrival := np.random.default_rng(number).uniform(0, 30))
        student, times = await Student.join(server.url, f"lesson={lessons[number % len(lessons)]}"), []
        for turn in range(int((45 - arrival) / 2)):
            await asyncio.sleep(2)
            right, down = turn % 8, number % 13 - 6
            times.append(await _timed_shift(student, right, down))
            # As the page does while the pointer rests on the shift buttons.
            near = [{"right": str(right + d)} for d in (-1, 1)] + [{"down": str(down + d)} for d in (-1, 1)]
            await student.send(foresee={json.dumps(change): change for change in near})
        student.leave()
        return times

    return [ms for times in await asyncio.gather(*map(attend, range(100))) for ms in times]


def resident(server: Server) -> float:
    return int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(server.process.pid)])) / 1024


async def memory(server: Server) -> list[float]:
    """Megabytes after one visit, after 200 at a class's pace have ended, and after 500 more."""

    async def visit(number: int) -> None:
        student = await Student.join(server.url, f"lesson={(*QUICK_LESSONS, 'network')[number % 3]}")
        await _timed_shift(student, 2, number % 5)
        student.leave()

    levels = []
    for visits in (1, 200, 500):
        for number in range(visits):
            await asyncio.gather(visit(number), asyncio.sleep(0.3))
        await asyncio.sleep(min(visits, 45))  # Bokeh ends a session up to 32 s after its visitor leaves
        levels.append(resident(server))
    return levels


async def bystander(server: Server) -> dict[str, float]:
    """One visitor's slowest answer while another does something extreme."""
    deep, photo = "Conv2d(1,1,3,1,1);" * 1900, big_photo()

    async def on(lesson: str, act: Callable[[Student], Awaitable[object]]) -> None:
        student = await Student.join(server.url, lesson)
        await act(student)
        await asyncio.sleep(1)
        student.leave()

    extremes = {
        "a 12-megapixel upload": on("lesson=pooling", lambda s: s.upload("picture", photo)),
        "a 60 MB upload that claims to be 39": on(
            "lesson=pooling", lambda s: s.upload("picture", bytes(60_000_000), 39_000_000)
        ),
        "a table of a million numbers": on(
            "lesson=pooling", lambda s: s.upload("picture", (b"0.5 " * 1000 + b"\n") * 1000)
        ),
        "a listing of 1,900 layers": on("lesson=network", lambda s: s.set(network=deep, size="128")),
        "a listing of 5 MB": on("lesson=network", lambda s: s.set(network=deep * 150)),
        "a link with 900 layers at 224 px": on(
            f"lesson=network&size=224&network={quote(deep[: 18 * 900])}", lambda s: s.set(right="2")
        ),
        "a link with a 128 px picture and an 11×11 kernel": on(
            f"size=128&kernel={[[1] * 11] * 11}".replace(" ", ""), lambda s: s.set(right="2")
        ),
        "a sweep of a new photo": on("lesson=classifier", lambda s: s.upload("photo", photo)),
    }
    student, worst = await Student.join(server.url, "lesson=pooling"), {}
    for name, extreme in extremes.items():
        task, times = asyncio.ensure_future(extreme), []
        for turn in range(1000):
            times.append(await _timed_shift(student, turn % 2, 0))
            if (await asyncio.wait([task], timeout=0.02))[0]:
                break
        await task
        worst[name] = max(times)
    student.leave()
    return worst
