import errno
import os
import socket
from argparse import Namespace

from core.base import InputError
from dashboard.cli.arguments import split_address
from dashboard.cli.output import say


def run(arguments: Namespace) -> None:
    address, port, prefix = arguments.address, arguments.port, f"/{arguments.prefix.strip('/')}".rstrip("/")
    if not 1 <= port <= 65535 or arguments.processes < 1:
        raise InputError("--port must be from 1 to 65535, and --processes at least 1.")
    if arguments.processes > 1 and not hasattr(os, "fork"):
        raise InputError("--processes does not work on Windows. Start one server for each core, on ports of their own.")
    try:  # before the slow imports
        socket.create_server((address, port), family=socket.AF_INET6 if ":" in address else socket.AF_INET).close()
    except TypeError, UnicodeError:
        raise InputError(f"“{address}” is no address to listen on.") from None
    except OSError as error:
        cause = "the port is busy; choose another with --port" if error.errno == errno.EADDRINUSE else error.strerror
        raise InputError(f"Cannot listen on {address}:{port}: {cause}.") from None

    from dashboard.cli.pages import named_pages
    from dashboard.live.watching import WatchedPage

    pages = {name: WatchedPage(path) if path else None for name, path in named_pages(arguments.pages).items()}

    import panel as pn

    from dashboard.live.app import visit

    def page() -> None:
        visit(pn.state.curdoc, pages)

    everywhere = address in ("0.0.0.0", "::", "")
    hosts = ["localhost", "127.0.0.1", socket.gethostname().lower() if everywhere else address]
    origins = [f"{host}:{port}" for host in hosts if ":" not in host] + list(map(_host, arguments.origin))
    say(f"shiftlens is at http://{hosts[-1]}:{port}{prefix}/")
    if everywhere and not arguments.origin:
        say("Visitors who use another name or a number for this machine need it given with --origin.")
    try:
        pn.serve(
            {"/": page, "/dashboard": page}, port=port, address=address, websocket_origin=origins, prefix=prefix,
            num_procs=arguments.processes, show=arguments.show, verbose=False, location=False,
        )  # fmt: skip
    except ValueError as error:
        raise InputError(str(error)) from None


def _host(given: str) -> str:
    """`https://cnn.example.edu/x` or `cnn.example.edu`, as Bokeh wants it: a host, with a port if it has one."""
    return split_address(given if "//" in given else f"//{given}").netloc
