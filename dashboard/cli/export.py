import os
import re
import shutil
import sys
import zlib
from argparse import Namespace
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import parse_qsl

from tqdm import tqdm

from core.base import InputError
from dashboard.cli.arguments import MAX_TEXT_BYTES, is_file, read_file, split_address
from dashboard.cli.output import say
from dashboard.frame.markup import FileKind, plain
from dashboard.frame.scene import Frame
from dashboard.lessons import DEFAULT_LESSON, LESSONS
from dashboard.lessons.lesson import Lesson, Unavailable
from dashboard.publish.store import Frames, Store
from dashboard.report.words import extent
from dashboard.session import files
from dashboard.session.page import view_options, without_foreign
from dashboard.state import OWN
from data.readers.tables import decode

_OURS = b'<meta name="generator" content="shiftlens">'
_UPLOADS = {kind.setting: name for name, kind in files.KINDS.items()}


def run(arguments: Namespace) -> None:
    if arguments.site is not None:
        if arguments.lesson or arguments.output or arguments.set or arguments.live:
            raise InputError("--site writes every lesson as it opens, and takes no lesson, -o, --set or --live.")
        _export_site(Path(arguments.site))
        return
    if arguments.lesson is None:
        raise InputError(f"Name a lesson ({', '.join(LESSONS)}) or a link, or use --site.")
    state, view = _open(arguments.lesson, arguments.set)
    path = _target(arguments, state)
    store = Store(state, None if arguments.live is None else re.findall(r"[^,\s]+", arguments.live))
    frames = _frames(store)
    from dashboard.publish.documents import saved_page

    _write(path, saved_page(type(state), frames, view))
    say(f"Wrote {path} ({path.stat().st_size / 1e6:.1f} MB).")


def _target(arguments: Namespace, state: Lesson) -> Path:
    """Where the snapshot goes, once it is known that writing there loses nothing."""
    path = Path(arguments.output or f"{state.slug}.html")
    if arguments.output is None:
        _require_ours(path, "Give another name with -o.")
    _require_writable(path)
    if not path.parent.is_dir():
        raise InputError(f"Cannot write {path}: its folder does not exist.")
    if path.resolve().suffix.lower() not in (".html", ".htm"):
        _require_ours(path, "A snapshot's name ends in .html.")
        if path.suffix:
            raise InputError(f"Cannot write {path}: a snapshot's name ends in .html.")
    if path.exists() and any(is_file(name := each.partition("=")[2]) and path.samefile(name) for each in arguments.set):
        raise InputError(f"Cannot write {path}: it is one of the files that were given.")
    return path


def _open(lesson_or_link: str, assignments: list[str]) -> tuple[Lesson, dict[str, str]]:
    """Only --set may name a file: a link never does, since it may come from anyone."""
    link = _link_settings(lesson_or_link)
    given, paths = _assigned(assignments)
    name = (link | given).get("lesson", DEFAULT_LESSON)
    if name not in LESSONS:
        raise InputError(f"lesson cannot be “{name[:40]}”. Choose from {', '.join(LESSONS)}.")
    state, options = LESSONS[name](), view_options(LESSONS[name])
    settings = without_foreign(link, LESSONS[name]) | given
    settings.pop("lesson", None)
    view = {name: settings.pop(name) for name in options if name in settings}
    for name, value in view.items():
        if not re.fullmatch(options[name].pattern, value):
            raise InputError(f"{name} cannot be “{value[:40]}”. {options[name].advice}")
    for kind, path in paths.items():
        shows_it = _bring(state, kind, path)
        settings = shows_it | settings | {name: value for name, value in shows_it.items() if value == OWN}
    for problem in state.apply(settings).values():
        raise InputError(problem)
    if "unit" in view:
        _check_unit(state.frame(), view)
    return state, view


def _assigned(assignments: list[str]) -> tuple[dict[str, str], dict[FileKind, str]]:
    """The settings, with any text files read, and the paths of the other files."""
    settings, paths = {}, {}
    for assignment in assignments:
        name, equals, value = assignment.partition("=")
        if not equals:
            raise InputError(f"--set takes NAME=VALUE, not “{assignment}”.")
        if not (name in (*_UPLOADS, "kernel") and "." in Path(value[-80:]).name and is_file(value)):
            settings[name] = value
        elif name == "kernel" or (name == "network" and not value.lower().endswith(".onnx")):
            settings[name] = decode(read_file(value, MAX_TEXT_BYTES))
        else:
            paths[_UPLOADS[name]] = value
    return settings, paths


def _bring(state: Lesson, kind: FileKind, path: str) -> dict[str, str]:
    """Hand a file to a lesson, and return the settings that show it."""
    if kind not in files.kinds_for(state):
        raise InputError(f"The {state.slug} lesson takes no {kind}.")
    _, brought = files.read_file(kind, Path(path).name, read_file(path, files.KINDS[kind].limit))
    setattr(state, files.KINDS[kind].parameter, brought)
    return state.settings_for(kind, brought)


def _link_settings(link: str) -> dict[str, str]:
    """From a lesson's name, a live app's address, a snapshot's, or the part of one after its `?`."""
    address = split_address(link if "?" in link or "=" not in link else f"?{link}")
    settings = dict(parse_qsl(address.query, keep_blank_values=True))
    page = address.path.rpartition("/")[2]
    is_live_app = not page.endswith((".html", ".htm")) and (address.netloc or page in ("", "dashboard"))
    if not is_live_app or not (address.netloc or address.query):
        settings.setdefault("lesson", page.removesuffix(".html") or link)
    return settings


def _check_unit(frame: Frame, view: dict[str, str]) -> None:
    figure = view.get("figure", "maps") if view.get("embed") == "1" else "maps"
    scene = frame.scenes[figure]
    pane = view.get("pane") or (scene.start.pane if scene.start else "")
    shape = scene.maps[pane].shape if pane in scene.maps else (0, 0)
    if any(int(at) >= n for at, n in zip(view["unit"].split(","), shape, strict=True)):
        raise InputError(f"unit cannot be “{view['unit']}”. Pane “{pane}” is {extent(shape)}, counted from 0.")


def _frames(store: Store) -> Frames:
    with tqdm(
        desc=store.state.slug, total=store.total, unit=" states", leave=False, delay=1.5, mininterval=0.5, miniters=0
    ) as bar:
        for done in store.fill():
            bar.update(done - bar.n)
    return store.frames()


def _export_site(folder: Path) -> None:
    from dashboard.publish.documents import PAGES, libraries, saved_page

    for name in ("index", *LESSONS):
        _require_ours(folder / f"{name}.html", "Choose another folder.")
        _require_writable(folder / f"{name}.html")
    packed = {}
    for name, lesson in LESSONS.items():
        try:
            packed[name] = _frames(Store(lesson()))
        except Unavailable as error:
            print(f"Left out the {name} lesson. {error}", file=sys.stderr)
    # Named by content: pages of an earlier export keep the scripts that they were made for.
    shared, links = (
        f"shiftlens-{zlib.crc32(libraries().encode()):08x}.js",
        tuple((name, f"{name}.html") for name in packed),
    )
    index = [(name, LESSONS[name].title, plain(LESSONS[name].intro)) for name in packed]
    texts = {
        shared: libraries(),
        "index.html": PAGES.get_template("index.html").render(title="shiftlens", lessons=index),
    }
    texts |= {f"{name}.html": saved_page(LESSONS[name], frames, {}, links, shared) for name, frames in packed.items()}
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in texts.items():
        _write(folder / name, text)
    say(f"Wrote {', '.join(packed)} and index.html to {folder}.")


def _require_ours(path: Path, advice: str) -> None:
    if path.is_file():
        with path.open("rb") as file:
            if (start := file.read(400)) and _OURS not in start:
                raise InputError(f"{path} was not written by shiftlens, so nothing was changed. {advice}")


def _require_writable(path: Path) -> None:
    """Replacing a file needs only its folder's permission, so its own is checked here."""
    if path.exists() and not path.is_file():
        raise InputError(f"Cannot write {path}: it is {'a folder' if path.is_dir() else 'not a plain file'}.")
    if path.exists() and not (os.access(path, os.W_OK) and path.stat().st_mode & 0o222):
        raise InputError(f"Cannot write {path}: it is read-only.")


def _write(path: Path, text: str) -> None:
    """All or nothing. A file that is replaced keeps its permissions."""
    _require_writable(path := path.resolve())
    try:
        with TemporaryDirectory(dir=path.parent) as scratch:
            (draft := Path(scratch) / "draft").write_text(text, "utf-8")
            if path.exists():
                shutil.copymode(path, draft)
            draft.replace(path)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from None
