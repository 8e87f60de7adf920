"""The `shiftlens` command. Each subcommand loads only what it needs."""

import argparse
import os
import sys
import warnings
from collections.abc import Sequence
from importlib import import_module
from io import TextIOWrapper
from typing import NoReturn

from dashboard.cli.output import printable


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"shiftlens: {printable(message)}. See `{self.prog} --help`.\n")


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="shiftlens", description="See what convolution and pooling do when a picture moves.")
    commands = parser.add_subparsers(dest="command", required=True)

    def command(name: str, purpose: str) -> argparse.ArgumentParser:
        return commands.add_parser(name, help=purpose, description=purpose.capitalize() + ".")

    serve = command("serve", "serve the lessons, or your own pages")
    serve.add_argument("pages", nargs="*", metavar="PAGE.md", help="pages or lessons; default: every lesson")
    serve.add_argument("--port", type=int, default=5006, help="default: 5006")
    serve.add_argument("--address", default="127.0.0.1", help="where to listen; default: this machine only")
    serve.add_argument(
        "--origin", "--allow-websocket-origin", action="append", default=[], metavar="HOST[:PORT]",
        help="the name in visitors' address bars, if it is not localhost; may be repeated",
    )  # fmt: skip
    serve.add_argument("--prefix", default="", help="a sub-path to serve under, such as /cnn")
    serve.add_argument("--processes", "--num-procs", type=int, default=1, metavar="N", help="default: 1")
    serve.add_argument("--show", action="store_true", help="open a browser")

    export = command("export", "write a page as one HTML file, pages as a site, or a figure as a picture or a film")
    export.add_argument("pages", nargs="*", metavar="LESSON|LINK|PAGE.md")
    export.add_argument(
        "-o", "--output", metavar="FILE", help=".html, .svg, .pdf, .png, .gif or .mp4; default: LESSON.html"
    )
    export.add_argument(
        "--play", metavar="unit|SETTING", help="what moves in a film; default: the figure's first motion"
    )
    export.add_argument("--set", action="append", default=[], metavar="NAME=VALUE", help="a setting, as in a link")
    export.add_argument("--live", metavar="NAME,NAME", help="the controls that work in the file")
    export.add_argument("--site", metavar="FOLDER", help="write the pages named, or every lesson, and an index here")

    copy = command("copy", "write a lesson's article as Markdown, for you to edit")
    copy.add_argument("lesson", metavar="LESSON")
    copy.add_argument("-o", "--output", metavar="FILE.md", help="default: LESSON.md")

    field = command("field", "find a network's receptive fields")
    shift = command("shift", "see how a network takes a shift")
    tile = command("tile", "find how far tiles must overlap to join without seams")
    for each in (field, shift, tile):
        each.add_argument("network", metavar="NETWORK", help="a preset, PyTorch code, a file of it, or an .onnx file")
        each.add_argument("--size", metavar="N|HxW", help="the input's size")
        usual = "every output" if each is tile else "the last spatial map"
        each.add_argument("--layer", metavar="NAME", help=f"default: {usual}")
    field.add_argument("--unit", metavar="ROW,COL", help="default: the centre")
    shift.add_argument("--image", default="duck", metavar="NAME|FILE", help="duck, texture, row, a picture or a table")
    shift.add_argument("--kernel", metavar="NAME|FILE", help="weights for convolutions of its size")
    shift.add_argument("--right", type=int, metavar="N", help="default: 1, or 0 with --down")
    shift.add_argument("--down", type=int, metavar="N", help="default: 0")
    shift.add_argument("--fill", default="edge", choices=["edge", "zero", "wrap"])

    classify = command("classify", "classify 64 crops of a photo, a pixel apart")
    classify.add_argument("photo", metavar="PHOTO", help="a file, or rocket or cat")
    classify.add_argument("--short-side", type=int, default=256, metavar="N", help="resize to this first; default: 256")

    audit = command("audit", "measure how your trained model takes a shift, on your photos")
    audit.add_argument("files", nargs="+", metavar="MODEL.onnx|PHOTO|FOLDER", help="one model or two, and the photos")
    audit.add_argument(
        "--input", action="append", default=[], choices=["imagenet", "0-1", "0-255", "centred"],
        help="how the model wants its pixels; centred is −1 to 1",
    )  # fmt: skip
    audit.add_argument("--mean", metavar="R,G,B", help="instead of --input, for levels from 0 to 1")
    audit.add_argument("--deviation", "--std", metavar="R,G,B", help="goes with --mean")
    audit.add_argument("--bgr", action="store_true", help="the model takes blue first")
    audit.add_argument("--size", metavar="N|HxW", help="the input's size, if the model leaves it open; default: 224")
    audit.add_argument("--short-side", type=int, metavar="N", help="resize to this first; default: size × 256 / 224")
    audit.add_argument("--labels", metavar="FILE", help="the classes' names, one on each line, or JSON")
    audit.add_argument("--at-least", metavar="X", help="fail unless the consistency is at least this, as in 0.95")
    audit.add_argument("-o", "--output", metavar="REPORT.html", help="also write a page with figures")
    for each in (field, shift, tile, classify, audit):
        each.add_argument("--json", action="store_true", help="print JSON")
    for each in (serve, export, classify):
        each.add_argument(
            "--weights", metavar="FOLDER", help="holds ResNet-18's model.safetensors; default: download it"
        )
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    arguments = _parser().parse_args(argv)
    from core.base import InputError
    from dashboard.bundle import NotBuilt

    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # tables hold × and −, whatever the locale
    warnings.simplefilter("ignore")  # of damaged pictures and overflow, which get messages of our own
    if getattr(arguments, "weights", None):
        os.environ["SHIFTLENS_WEIGHTS"] = arguments.weights
    try:
        import_module(f"dashboard.cli.{arguments.command}").run(arguments)
        sys.stdout.flush()
    except BrokenPipeError:  # as in `shiftlens field vgg16 | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (InputError, NotBuilt, OSError) as error:
        cause = f"{error.filename}: {error.strerror}." if isinstance(error, OSError) and error.filename else error
        print(printable(f"shiftlens: {cause}"), file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return 0
