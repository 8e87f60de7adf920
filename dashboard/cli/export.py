import re
import sys
import zlib
from argparse import Namespace
from pathlib import Path
from urllib.parse import parse_qsl, quote

from tqdm import tqdm

from core.base import InputError
from dashboard.cli.arguments import is_file, read_file, split_address
from dashboard.cli.output import say
from dashboard.cli.pages import is_page, named_pages
from dashboard.cli.writing import require_ours, require_writable, write
from dashboard.frame.markup import FileKind, Settings
from dashboard.frame.page import Placement
from dashboard.lessons import DEFAULT_LESSON, LESSONS
from dashboard.lessons.lesson import Lesson, Unavailable
from dashboard.pages import built_in
from dashboard.pages.article import Article
from dashboard.pages.reader import read_page
from dashboard.publish.plan import Plan
from dashboard.publish.store import Frames, Store
from dashboard.session import files
from dashboard.session.links import cell_in, view_options, without_foreign
from dashboard.state import OWN
from data.readers.limits import MAX_TEXT_BYTES
from data.readers.tables import decode


def run(arguments: Namespace) -> None:
    if arguments.site is not None:
        if arguments.output or arguments.set or arguments.live:
            raise InputError("--site writes every page as it opens, and takes no -o, --set or --live.")
        pages = named_pages(arguments.pages or list(LESSONS))
        _export_site(
            Path(arguments.site), [read_page(path) if path else built_in(name) for name, path in pages.items()]
        )
        return
    if len(arguments.pages) != 1:
        raise InputError(f"Name one lesson ({', '.join(LESSONS)}), page or link, or use --site.")
    article, states, view = _open(arguments.pages[0], arguments.set)
    path = _target(arguments, article)
    live = None if arguments.live is None else re.findall(r"[^,\s]+", arguments.live)
    frames = _frames(article, states, view, live)
    from dashboard.publish.documents import saved_page

    write(path, saved_page(article, frames, view))
    say(f"Wrote {path} ({path.stat().st_size / 1e6:.1f} MB).")


def _target(arguments: Namespace, article: Article) -> Path:
    """Where the snapshot goes, once it is known that writing there loses nothing."""
    path = Path(arguments.output or f"{article.page.name}.html")
    if arguments.output is None:
        require_ours(path, "Give another name with -o.")
    require_writable(path)
    if not path.parent.is_dir():
        raise InputError(f"Cannot write {path}: its folder does not exist.")
    if path.resolve().suffix.lower() not in (".html", ".htm"):
        require_ours(path, "A snapshot's name ends in .html.")
        if path.suffix:
            raise InputError(f"Cannot write {path}: a snapshot's name ends in .html.")
    given = [*(each.partition("=")[2] for each in arguments.set), *map(str, article.files)]
    if path.exists() and any(is_file(name) and path.samefile(name) for name in given):
        raise InputError(f"Cannot write {path}: it is one of the files that were given.")
    return path


def _open(page_or_link: str, assignments: list[str]) -> tuple[Article, dict[int, Lesson], Settings]:
    """Only --set may name a file: a link never does, since it may come from anyone."""
    link = {} if is_page(page_or_link) else _link_settings(page_or_link)
    given, paths = _assigned(assignments)
    name = (link | given).get("lesson", DEFAULT_LESSON)
    if name not in LESSONS:
        raise InputError(
            f"lesson cannot be “{name[:40]}”. Choose from {', '.join(LESSONS)}, or name a page's .md file."
        )
    article = read_page(Path(page_or_link)) if is_page(page_or_link) else built_in(name)
    states, options = article.opened(), view_options(article.page)
    view = {name: value for name, value in (link | given).items() if name in options}
    for name, value in view.items():
        if not re.fullmatch(options[name].pattern, value):
            raise InputError(f"{name} cannot be “{value[:40]}”. {options[name].advice}")
    if main := _main_figure(article, view):
        state = states[main.exhibit]
        settings = {
            name: value
            for name, value in (without_foreign(link, state) | given).items()
            if name not in ("lesson", *options)
        }
        _settle(state, settings, paths)
        if "unit" in view:
            cell_in(state.draw(main.figure), view["unit"], view.get("pane"))
    elif assignments:
        raise InputError("--set changes a page's first figure, and this page has none.")
    return article, states, view


def _main_figure(article: Article, view: Settings) -> Placement | None:
    """The one that a link's settings apply to."""
    return article.alone(view) or next(iter(article.page.placements.values()), None)


def _settle(state: Lesson, settings: Settings, paths: dict[FileKind, str]) -> None:
    for kind, path in paths.items():
        shows_it = _bring(state, kind, path)
        settings = shows_it | settings | {name: value for name, value in shows_it.items() if value == OWN}
    for problem in state.apply(settings).values():
        raise InputError(problem)


def _assigned(assignments: list[str]) -> tuple[dict[str, str], dict[FileKind, str]]:
    """The settings, with any text files read, and the paths of the other files."""
    settings, paths = {}, {}
    for assignment in assignments:
        name, equals, value = assignment.partition("=")
        if not equals:
            raise InputError(f"--set takes NAME=VALUE, not “{assignment}”.")
        if not (name in (*files.KIND_OF, "kernel") and "." in Path(value[-80:]).name and is_file(value)):
            settings[name] = value
        elif name == "kernel" or (name == "network" and not value.lower().endswith(".onnx")):
            settings[name] = decode(read_file(value, MAX_TEXT_BYTES))
        else:
            paths[files.KIND_OF[name]] = value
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


def _frames(article: Article, states: dict[int, Lesson], view: Settings, live: list[str] | None = None) -> list[Frames]:
    main = _main_figure(article, view)
    stores = [
        Store(Plan.of(article, i, state, live if main and i == main.exhibit else None, view.get("seed")))
        for i, state in states.items()
    ]
    total, name = sum(store.total for store in stores), article.page.name
    with tqdm(desc=name, total=total, unit=" states", leave=False, delay=1.5, mininterval=0.5, miniters=0) as bar:
        for store in stores:
            before = bar.n
            for done in store.fill():
                bar.update(before + done - bar.n)
    return [store.frames() for store in stores]


def _export_site(folder: Path, articles: list[Article]) -> None:
    from dashboard.publish.documents import PAGES, libraries, saved_page

    for name in ("index", *(article.page.name for article in articles)):
        require_ours(folder / f"{name}.html", "Choose another folder.")
        require_writable(folder / f"{name}.html")
    packed = {}
    for article in articles:
        try:
            packed[article] = _frames(article, article.opened(), {})
        except Unavailable as error:
            print(f"Left out {article.page.name}. {error}", file=sys.stderr)
    # Named by content: pages of an earlier export keep the scripts that they were made for.
    shared = f"shiftlens-{zlib.crc32(libraries().encode()):08x}.js"
    links = tuple((article.page.name, f"{quote(article.page.name)}.html") for article in packed)
    texts = {
        shared: libraries(),
        "index.html": PAGES.get_template("index.html").render(title="shiftlens", articles=packed),
    }
    texts |= {f"{each.page.name}.html": saved_page(each, frames, {}, links, shared) for each, frames in packed.items()}
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in texts.items():
        write(folder / name, text)
    say(f"Wrote {', '.join(name for name in texts if name != shared)} to {folder}.")
