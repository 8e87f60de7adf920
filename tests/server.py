"""A real server on loopback."""

import asyncio
import socket
import subprocess
import sys
import time
from collections.abc import Awaitable, Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import wraps
from pathlib import Path

import psutil

ROOT = Path(__file__).resolve().parents[1]
BIN = Path(sys.executable).parent


@dataclass(frozen=True)
class Server:
    url: str
    process: subprocess.Popen[bytes]


def on_a_loop(test: Callable[..., Awaitable[None]]) -> Callable[..., None]:
    """Runs an async test. It gets a thread of its own, since Playwright keeps an event loop running in this one."""

    @wraps(test)
    def run(*arguments: object, **named: object) -> None:
        with ThreadPoolExecutor(1) as pool:
            pool.submit(asyncio.run, asyncio.wait_for(test(*arguments, **named), 60)).result()

    return run


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


@contextmanager
def running(command: list[str], port: int, path: str = "/", cwd: Path = ROOT, quiet: bool = False) -> Iterator[Server]:
    process = subprocess.Popen(
        command, cwd=cwd, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL if quiet else None
    )
    try:
        for _ in range(600):
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", port)) == 0 or process.poll() is not None:
                    break
            time.sleep(0.05)
        if process.poll() is not None:
            raise RuntimeError(f"{command} ended with status {process.returncode}")
        yield Server(f"http://127.0.0.1:{port}{path}", process)
    finally:
        if process.poll() is None:
            for each in [*psutil.Process(process.pid).children(recursive=True), psutil.Process(process.pid)]:
                with suppress(psutil.NoSuchProcess):
                    each.terminate()
        process.wait()


@contextmanager
def panel_serve(app: str, *options: str, port: int = 0) -> Iterator[Server]:
    port = port or free_port()
    where = ["--address", "127.0.0.1", "--port", str(port), "--allow-websocket-origin", f"127.0.0.1:{port}"]
    command = [str(BIN / "panel"), "serve", app, *where, "--log-level", "error", *options]
    with running(command, port, f"/{Path(app).stem}") as server:
        yield server
