"""Pages as a folder for any static host. All its links are relative."""

from collections.abc import Mapping, Sequence
from urllib.parse import quote

from dashboard.pages.article import Article
from dashboard.publish.documents import PAGES, libraries, saved_page
from dashboard.publish.engine import FOLDER, engine_for, named_by_content
from dashboard.publish.store import Frames


def site_files(pages: Mapping[Article, Sequence[Frames]]) -> dict[str, bytes]:
    """By their paths in the folder, the pages last. A page that is called index takes the place of ours."""
    scripts = libraries().encode()
    shared = named_by_content("shiftlens", ".js", scripts)
    links = tuple((article.page.name, f"{quote(article.page.name)}.html") for article in pages)
    posters = {article: frames[0].poster if frames else None for article, frames in pages.items()}
    index = PAGES.get_template("index.html").render(title="shiftlens", posters=posters, notices=f"{FOLDER}/NOTICES.txt")
    files, texts = {shared: scripts}, {"index.html": index}
    for article, frames in pages.items():
        engine, needed = engine_for(article)
        files |= needed
        texts[f"{article.page.name}.html"] = saved_page(article, frames, {}, links, shared, engine)
    return files | {name: text.encode() for name, text in texts.items()}
