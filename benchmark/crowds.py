"""One server process under many visitors."""

import asyncio
from collections.abc import Awaitable, Callable
from pathlib import Path
from statistics import median, quantiles

from benchmark import classroom, paint
from benchmark.cases import PANES, Rows, big_model
from tests.server import panel_serve
from tests.student import Student


def classes(folder: Path) -> Rows:
    yield ["100 students, ms", "Median answer", "95% within"]
    links = {name: [f"lesson={name}"] * 100 for name in PANES}
    links["network, each with their own ResNet-50"] = [classroom.own_resnet50(number) for number in range(100)]
    for name, each in links.items():
        with panel_serve("dashboard") as server:
            paint.visitor(f"{server.url}?{each[0]}")
            times = asyncio.run(classroom.full_class(server, each))
            yield [name, median(times), quantiles(times, n=20)[-1]]


def neighbours(folder: Path) -> Rows:
    yield ["While two visitors each send", "Another's slowest answer, ms"]
    with panel_serve("dashboard") as server:
        yield from map(list, asyncio.run(classroom.bystander(server)).items())


def rushes(folder: Path) -> Rows:
    yield ["All at once", "First served, s", "Last served, s", "Server's peak, MB"]
    model = big_model()
    crowds: dict[str, tuple[list[str], Callable[[Student], Awaitable[object]]]] = {
        "30 snapshots of one state": (["lesson=equivariance"] * 30, Student.export),
        "30 snapshots of 30 states": ([f"padding={i % 10}&dilation={1 + i // 10}" for i in range(30)], Student.export),
        "10 models of 98 MB": (["lesson=network"] * 10, lambda student: student.upload("model", model)),
    }
    for name, (links, act) in crowds.items():
        with panel_serve("dashboard") as server:
            yield [name, *asyncio.run(classroom.rush(server, links, act))]


def memory(folder: Path) -> Rows:
    yield ["Server memory, MB", "After a visit to each lesson", "Warm, after 200", "After 500 more"]
    with panel_serve("dashboard") as server:
        yield ["Resident", *asyncio.run(classroom.memory(server))]
