"""Many visitors at once, on real websockets. Every loop is bounded."""

import asyncio
import json
import subprocess
import time
from collections.abc import Awaitable, Callable
from io import BytesIO
from urllib.parse import quote, urlencode

import numpy as np
import onnx
from PIL import Image

from data.samples.presets import PRESETS
from tests.server import ROOT, Server
from tests.student import Student

QUICK_LESSONS = ("equivariance", "pooling")


def big_photo() -> bytes:
    """12 megapixels of noise, which is as hard to decode as a JPEG gets."""
    Image.fromarray(np.random.default_rng(0).integers(0, 255, (3000, 4000, 3), np.uint8)).save(
        file := BytesIO(), "JPEG"
    )
    return file.getvalue()


def big_model() -> bytes:
    """ResNet-18, made as heavy as ResNet-50 by a weight that it does not use."""
    model = onnx.load(ROOT / "tests/fixtures/onnx/dynamo_resnet18.onnx", load_external_data=False)
    model.graph.initializer.append(onnx.numpy_helper.from_array(np.ones(24_500_000, np.float32), "ballast"))
    return bytes(model.SerializeToString())


def own_resnet50(number: int) -> str:
    listing = PRESETS["resnet50"].listing.replace("1000", str(2000 + number))
    return urlencode({"lesson": "network", "size": 224, "network": f"{listing}\n# student {number}"})


async def _timed_shift(student: Student, right: int, down: int) -> float:
    start = time.perf_counter()
    problems = await student.set(right=str(right), down=str(down))
    elapsed, settings = time.perf_counter() - start, student.part("settings")
    if problems or (settings["right"], settings["down"]) != (str(right), str(down)):
        raise RuntimeError(f"a visitor got another state: {settings} {problems}")
    return 1000 * elapsed


async def full_class(server: Server, link_of: Callable[[int], str]) -> list[float]:
    """100 students join within 30 s, and each changes a control every 2 s until 45 s have passed."""

    async def attend(number: int) -> list[float]:
        await asyncio.sleep(arrival := np.random.default_rng(number).uniform(0, 30))
        student, times = await Student.join(server.url, link_of(number)), []
        for turn in range(int((45 - arrival) / 2)):
            await asyncio.sleep(2)
            right, down = turn % 8, number % 13 - 6
            times.append(await _timed_shift(student, right, down))
            # As the page does while the pointer rests on the shift buttons.
            near = [{"right": str(right + d)} for d in (-1, 1)] + [{"down": str(down + d)} for d in (-1, 1)]
            await student.send("Foresee", options={json.dumps(change): change for change in near})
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
            times.append(await _timed_shift(student, turn % 2, 0))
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
