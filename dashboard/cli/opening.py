"""The page, the states and the view that a link and `--set` ask for."""

import re
from pathlib import Path
from urllib.parse import parse_qsl

from core.base import InputError
from dashboard.cli.arguments import is_file, read_file, split_address
from dashboard.cli.pages import is_page
from dashboard.frame.markup import FileKind, Settings
from dashboard.frame.page import Placement
from dashboard.lessons import DEFAULT_LESSON, LESSONS
from dashboard.lessons.lesson import Lesson
from dashboard.pages import built_in
from dashboard.pages.article import Article
from dashboard.pages.reader import read_page
from dashboard.session import files
from dashboard.session.links import cell_in, view_options, without_foreign
from dashboard.state import OWN
from data.readers.limits import MAX_TEXT_BYTES
from data.readers.tables import decode


def open_page(page_or_link: str, assignments: list[str], alone: bool) -> tuple[Article, dict[int, Lesson], Settings]:
    """Only --set may name a file: a link never does, since it may come from anyone.

    With `alone`, the view is of one figure, whatever the link says.
    """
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
    if alone:
        if "sheet" in view:
            raise InputError("A worksheet or a key is a page, not a picture. Export it as .html, and print that.")
        view |= {"embed": "1"}
    if main := main_figure(article, view):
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


def main_figure(article: Article, view: Settings) -> Placement | None:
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
    address = split_address(link if "?" in link or "=" not in link.partition("#")[0] else f"?{link}")
    settings = dict(parse_qsl(address.query, keep_blank_values=True)) | dict(parse_qsl(address.fragment))
    page = address.path.rpartition("/")[2]
    is_live_app = not page.endswith((".html", ".htm")) and (address.netloc or page in ("", "dashboard"))
    if not is_live_app or not (address.netloc or address.query):
        settings.setdefault("lesson", page.removesuffix(".html") or link)
    return settings
