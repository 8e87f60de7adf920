"""Many visitors at once, on real websockets. Every loop is bounded."""

import asyncio
import json
import time
from collections.abc import Awaitable, Callable
from urllib.parse import parse_qs, quote, urlencode

import numpy as np
import psutil

from benchmark.cases import PANES, big_model, big_photo
from data.samples.presets import PRESETS
from tests.server import Server
from tests.student import Student

_SHIFTS = {"right": range(8), "down": range(-6, 7)}
CONTROLS = {
    "convolution": {"padding": range(8), "size": range(3, 13)},
    "equivariance": _SHIFTS,
    "pooling": _SHIFTS,
    "field": {"padding": range(8), "stride": range(1, 5)},
    "depth": {"layers": range(1, 9), "window1": range(1, 8)},
    "network": _SHIFTS,
    "classifier": {"right": range(8), "down": range(8)},
}
"""By lesson: a setting that a student steps through, and one in which students differ."""


def own_resnet50(number: int) -> str:
    listing = PRESETS["resnet50"].listing.replace("1000", str(2000 + number))
    return urlencode({"lesson": "network", "size": 224, "network": f"{listing}\n# student {number}"})


def _settings(lesson: str, turn: int, number: int) -> dict[str, str]:
    pairs = zip(CONTROLS[lesson].items(), (turn, number), strict=True)
    return {name: str(values[index % len(values)]) for (name, values), index in pairs}


async def _timed(student: Student, settings: dict[str, str]) -> float:
    start = time.perf_counter()
    problems = await student.set(None, True, **settings)
    elapsed, shown = time.perf_counter() - start, student.part("settings")
    if problems or not settings.items() <= shown.items():
        raise RuntimeError(f"a visitor got another state: {shown} {problems}")
    return 1000 * elapsed


async def full_class(server: Server, links: list[str]) -> list[float]:
    """The students join within 30 s, and each changes a control every 2 s until 45 s have passed."""

    async def attend(number: int, link: str) -> list[float]:
        await asyncio.sleep(arrival := np.random.default_rng(number).uniform(0, 30))
        student, times, (lesson,) = await Student.join(server.url, link), [], parse_qs(link)["lesson"]
        for turn in range(int((45 - arrival) / 2)):
            await asyncio.sleep(2)
            times.append(await _timed(student, _settings(lesson, turn, number)))
            # As the page does while the pointer rests on the controls.
            near = [_settings(lesson, turn + a, number + b) for a, b in ((-1, 0), (1, 0), (0, -1), (0, 1))]
            await student.send("Foresee", options={json.dumps(change): change for change in near})
        student.leave()
        return times

    return [ms for times in await asyncio.gather(*map(attend, range(len(links)), links, strict=True)) for ms in times]


def resident(server: Server) -> float:
    return float(psutil.Process(server.process.pid).memory_info().rss / 2**20)


async def memory(server: Server) -> list[float]:
    """Megabytes after a visit to each lesson, after 200 at a class's pace have ended, and after 500 more."""

    async def visit(number: int) -> None:
        lesson = list(PANES)[number % len(PANES)]
        student = await Student.join(server.url, f"lesson={lesson}")
        await _timed(student, _settings(lesson, 2, number % 5))
        student.leave()

    levels = []
    for visits in (len(PANES), 200, 500):
        for number in range(visits):
            await asyncio.gather(visit(number), asyncio.sleep(0.3))
        await asyncio.sleep(min(visits, 45))  # Bokeh ends a session up to 32 s after its visitor leaves
        levels.append(resident(server))
    return levels


async def bystander(server: Server) -> dict[str, float]:
    """One visitor's slowest answer while two others each do something extreme."""
    deep, photo, model = "Conv2d(1,1,3,1,1);" * 1900, big_photo(), big_model()

    def edits(size: int) -> Callable[[Student], Awaitable[object]]:
        return lambda student: student.set(network=f"{deep}# {id(student)}", size=str(size))

    def shift(student: Student) -> Awaitable[object]:
        return student.set(right="2")

    extremes: dict[str, tuple[str, Callable[[Student], Awaitable[object]]]] = {
        "a 12-megapixel upload": ("lesson=pooling", lambda s: s.upload("picture", photo)),
        "a table of a million numbers": (
            "lesson=pooling",
            lambda s: s.upload("picture", (b"0.5 " * 1000 + b"\n") * 1000),
        ),
        "a 98 MB model": ("lesson=network", lambda s: s.upload("model", model)),
        "a listing of 1,900 layers": ("lesson=network", edits(128)),
        "a listing of 5 MB": ("lesson=network", lambda s: s.set(network=deep * 150)),
        "a link with 900 layers at 224 px": (f"lesson=network&size=224&network={quote(deep[: 18 * 900])}", shift),
        "a link with `Polyphase(512)` at 512 px": ("lesson=network&network=Polyphase(512)&size=512", shift),
        "a link with the `unet` preset at 640 px": ("lesson=network&network=unet&size=640", shift),
        "a link with a 128 px picture and an 11×11 kernel": (
            f"size=128&kernel={[[1] * 11] * 11}".replace(" ", ""),
            shift,
        ),
        "a new photo to classify": ("lesson=classifier", lambda s: s.upload("photo", photo)),
        "a request for a snapshot": ("lesson=pooling&size=128", Student.export),
    }

    async def both(link: str, act: Callable[[Student], Awaitable[object]]) -> None:
        async def one() -> None:
            await act(other := await Student.join(server.url, link))
            await asyncio.sleep(1)
            other.leave()

        await asyncio.gather(one(), one())

    student, worst = await Student.join(server.url, "lesson=pooling"), {}
    for name, (link, act) in extremes.items():
        # In a thread, so that the others' own work in this process is not timed as the server's.
        task, times = asyncio.ensure_future(asyncio.to_thread(asyncio.run, both(link, act))), []
        for turn in range(2000):
            times.append(await _timed(student, {"right": str(turn % 2)}))
            if (await asyncio.wait([task], timeout=0.02))[0]:
                break
        await task
        worst[name] = max(times)
    student.leave()
    return worst


async def rush(server: Server, links: list[str], act: Callable[[Student], Awaitable[object]]) -> list[float]:
    """All act at once. Returns the seconds until the first and the last are served, and the most megabytes used."""
    students = [await Student.join(server.url, link) for link in links]
    start = time.perf_counter()

    async def timed(student: Student) -> float:
        await act(student)
        student.leave()
        return time.perf_counter() - start

    served, peak = asyncio.gather(*map(timed, students)), 0.0
    while not (await asyncio.wait([served], timeout=0.05))[0]:
        peak = max(peak, await asyncio.to_thread(resident, server))
    return [min(await served), max(await served), peak]
