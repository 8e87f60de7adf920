"""Pages as a folder for any static host. All its links are relative."""

from base64 import b64encode
from collections.abc import Mapping, Sequence
from contextlib import suppress
from urllib.parse import quote

from core.base import InputError
from dashboard.pages.article import Article
from dashboard.publish.documents import PAGES, libraries, saved_page
from dashboard.publish.engine import FOLDER, engine_for, named_by_content
from dashboard.publish.store import Frames
from dashboard.stills.files import thumbnail
from dashboard.stills.sheet import Subject


def site_files(pages: Mapping[Article, Sequence[Frames]]) -> dict[str, bytes]:
    """By their paths in the folder, the pages last. A page that is called index takes the place of ours."""
    scripts = libraries().encode()
    shared = named_by_content("shiftlens", ".js", scripts)
    links = tuple((article.page.name, f"{quote(article.page.name)}.html") for article in pages)
    index = PAGES.get_template("index.html").render(
        title="shiftlens", pictures={each: _picture(each) for each in pages}, notices=f"{FOLDER}/NOTICES.txt"
    )
    files, texts = {shared: scripts}, {"index.html": index}
    for article, frames in pages.items():
        engine, needed = engine_for(article)
        files |= needed
        texts[f"{article.page.name}.html"] = saved_page(article, frames, {}, links, shared, engine)
    return files | {name: text.encode() for name, text in texts.items()}


def _picture(article: Article) -> str | None:
    """Of its first figure that has anything to draw, as an address that holds the picture itself."""
    for first in article.page.placements.values():
        with suppress(InputError):
            content = thumbnail(Subject(article.states[first.exhibit].copy(), first.figure, first.panes, first.cell))
            return f"data:image/webp;base64,{b64encode(content).decode()}"
    return None
