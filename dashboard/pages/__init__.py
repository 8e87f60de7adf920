"""Pages in Markdown, with figures in them."""

from functools import cache
from pathlib import Path

import dashboard.lessons
from dashboard.pages.article import Article
from dashboard.pages.reader import read_page

ARTICLES = Path(dashboard.lessons.__file__).with_name("articles")


@cache
def built_in(lesson: str) -> Article:
    return read_page(ARTICLES / f"{lesson}.md")
