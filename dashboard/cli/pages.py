"""Arguments that name pages."""

from pathlib import Path

from core.base import InputError
from dashboard.lessons import LESSONS


def is_page(argument: str) -> bool:
    if argument.lower().endswith(".md.txt"):
        raise InputError(f"A page's name ends in .md. Take off the .txt that an editor added to {argument[-60:]}.")
    return argument.lower().endswith((".md", ".markdown", ".qmd")) and "=" not in Path(argument).name


def named_pages(arguments: list[str]) -> dict[str, Path | None]:
    """By name, each page's file, or None for a built-in lesson."""
    pages: dict[str, Path | None] = {}
    for argument in arguments:
        if not (is_page(argument) or argument in LESSONS):
            raise InputError(f"“{argument[:60]}” is neither a page's .md file nor a lesson ({', '.join(LESSONS)}).")
        name = Path(argument).stem
        if name.lower() in map(str.lower, pages):
            raise InputError(f"Two pages are called {name}. A page's address is its file's name, so rename one.")
        pages[name] = Path(argument) if is_page(argument) else None
    return pages
