import re
import sys
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path

from tqdm import tqdm

from core.base import InputError
from dashboard.cli.arguments import is_file
from dashboard.cli.opening import main_figure, open_page
from dashboard.cli.output import printable, say
from dashboard.cli.pages import is_page, named_pages
from dashboard.cli.writing import is_foreign, require_ours, require_writable, write, write_page
from dashboard.frame.markup import PageLink, Settings, walk
from dashboard.lessons import LESSONS
from dashboard.lessons.lesson import Lesson, Unavailable
from dashboard.pages import built_in
from dashboard.pages.article import Article
from dashboard.pages.reader import read_page
from dashboard.publish.plan import Plan
from dashboard.publish.store import Frames, Store
from dashboard.session.links import cell_in

STILLS, FILMS = ("svg", "pdf", "png"), ("gif", "mp4")


def run(arguments: Namespace) -> None:
    if arguments.site is not None:
        if arguments.output or arguments.set or arguments.live or arguments.play:
            raise InputError("--site writes every page as it opens, and takes no -o, --set, --live or --play.")
        if is_page(arguments.site):
            raise InputError(f'--site takes the folder first, as in: --site course "{arguments.site}"')
        pages = named_pages(arguments.pages or list(LESSONS))
        _export_site(
            Path(arguments.site), [read_page(path) if path else built_in(name) for name, path in pages.items()]
        )
        return
    if len(arguments.pages) != 1:
        raise InputError(f"Name one lesson ({', '.join(LESSONS)}), page or link, or use --site.")
    kind = Path(arguments.output or "").suffix.lower().removeprefix(".")
    if arguments.play and kind not in FILMS:
        raise InputError("--play makes a film, so it needs -o with a name that ends in .gif or .mp4.")
    if arguments.live is not None and kind in STILLS + FILMS:
        raise InputError(f"--live is for HTML. A .{kind} file has no controls.")
    article, states, view = open_page(arguments.pages[0], arguments.set, alone=kind in STILLS + FILMS)
    path = _target(arguments, article, kind)
    if kind in STILLS + FILMS:
        write(path, _drawn(article, states, view, kind, arguments.play))
    else:
        frames = _frames(article, states, view, None if arguments.live is None else _names(arguments.live))
        from dashboard.publish.documents import saved_page

        write_page(path, saved_page(article, frames, view))
    say(f"Wrote {path} ({_size(path.stat().st_size)}).")


def _names(text: str) -> list[str]:
    return re.findall(r"[^,\s]+", text)


def _size(count: int) -> str:
    return f"{count / 1e6:.1f} MB" if count >= 1e6 else f"{count / 1e3:.0f} kB"


def _drawn(article: Article, states: dict[int, Lesson], view: Settings, kind: str, play: str | None) -> bytes:
    from dashboard.stills.files import still
    from dashboard.stills.films import film
    from dashboard.stills.sheet import Subject

    if not (main := main_figure(article, view)):
        raise InputError("This page has no figure to draw.")
    state = states[main.exhibit].showing((main.figure,))
    scene = state.finished_frame().scenes[main.figure]
    cell = cell_in(scene, view["unit"], view.get("pane")) if "unit" in view else main.cell
    panes = [name for name in _names(view["panes"]) if name != "none"] if "panes" in view else main.panes
    subject = Subject(state, main.figure, panes, cell, view.get("theme", "light"))
    if kind in STILLS:
        return still(subject, kind)
    with tqdm(desc="Frames", total=100, leave=False, delay=0.5, bar_format="{l_bar}{bar}| {remaining} left") as bar:
        return film(subject, play, kind, lambda share: bar.update(round(100 * share) - bar.n))


def _target(arguments: Namespace, article: Article, kind: str) -> Path:
    """Where the file goes, once it is known that writing there loses nothing."""
    path = Path(arguments.output or f"{article.page.name}.html")
    if arguments.output is None:
        require_ours(path, "Give another name with -o.")
    require_writable(path)
    if not path.parent.is_dir():
        raise InputError(f"Cannot write {path}: its folder does not exist.")
    if kind in STILLS + FILMS or path.resolve().suffix.lower() not in (".html", ".htm"):
        require_ours(path, "Give another name with -o.")
    if kind not in ("", "html", "htm", *STILLS, *FILMS):
        raise InputError(f"Cannot write {path}: the name must end in .html, .{', .'.join(STILLS)}, .gif or .mp4.")
    given = [*(each.partition("=")[2] for each in arguments.set), *map(str, article.files)]
    if path.exists() and any(is_file(name) and path.samefile(name) for name in given):
        raise InputError(f"Cannot write {path}: it is one of the files that were given.")
    return path


def _frames(article: Article, states: dict[int, Lesson], view: Settings, live: list[str] | None = None) -> list[Frames]:
    main = main_figure(article, view)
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
    from dashboard.publish.site import site_files

    for name in ("index", *(article.page.name for article in articles)):
        require_ours(folder / f"{name}.html", "Choose another folder.")
        require_writable(folder / f"{name}.html")
    packed = {}
    for article in articles:
        try:
            packed[article] = _frames(article, article.opened(), {})
        except Unavailable as error:
            print(f"Left out {article.page.name}. {error}", file=sys.stderr)
    written = site_files(packed)
    for name, content in written.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        write(folder / name, content)
    say(f"Wrote {', '.join(name for name in written if name.endswith('.html'))} to {folder}.")
    for remark in _loose_ends(folder, list(packed)):
        print(printable(remark), file=sys.stderr)


def _loose_ends(folder: Path, articles: list[Article]) -> Iterator[str]:
    """What a page that was renamed or forgotten leaves behind."""
    names = {"index", *(article.page.name for article in articles)}
    older = [path.name for path in sorted(folder.glob("*.html")) if path.stem not in names and not is_foreign(path)]
    if older:
        yield f"From an earlier export, unchanged and off the menu: {', '.join(older)}. Name every page each time."
    for article in articles:
        text = walk(*(tree for section in article.page.sections for tree in (*section.before, *section.after)))
        for missing in sorted({tree.page for tree in text if isinstance(tree, PageLink)} - names - set(LESSONS)):
            yield f"{article.page.name} links to {missing}, which is not in this site, so the link is plain text."
