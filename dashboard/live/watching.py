"""A teacher's page, read again whenever one of its files is saved."""

import asyncio
from collections.abc import Sequence
from pathlib import Path

from dashboard.pages.article import Article
from dashboard.pages.reader import Unreadable, read_page
from dashboard.session.messages import Revised
from dashboard.session.running import Send

POLL_SECONDS = 0.3


class WatchedPage:
    def __init__(self, path: Path) -> None:
        self._path, self._problem = path, ""
        self._article = read_page(path)
        self._stamps = _stamps(self._article.files)

    def latest(self) -> Article:
        """The last version that had no mistake."""
        before = _stamps(list(self._stamps))  # kept, so that a save during the reading is not missed
        if before != self._stamps:
            try:
                self._article, self._problem = read_page(self._path), ""
                files = self._article.files
            except Unreadable as error:
                self._problem, files = str(error).replace(str(self._path), self._path.name, 1), error.files
            self._stamps = {path: before.get(path, stamp) for path, stamp in _stamps(files).items()}
        return self._article

    async def tell_of_changes(self, shown: Article, send: Send) -> None:
        told = ""
        while self.latest() is shown:
            if self._problem != told:
                send(Revised(told := self._problem))
            await asyncio.sleep(POLL_SECONDS)
        send(Revised())


def _stamps(files: Sequence[Path]) -> dict[Path, tuple[int, int] | None]:
    def stamp(path: Path) -> tuple[int, int] | None:
        try:
            return path.stat().st_mtime_ns, path.stat().st_size
        except OSError, ValueError:
            return None

    return {path: stamp(path) for path in files}
