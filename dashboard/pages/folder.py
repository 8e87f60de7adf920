"""The files that a page names."""

from base64 import b64encode
from pathlib import Path

from core.base import InputError
from data.readers.limits import MAX_TEXT_BYTES
from data.readers.tables import decode

MAX_ILLUSTRATION_BYTES = 10_000_000
_KINDS = {".png": "png", ".jpg": "jpeg", ".jpeg": "jpeg", ".gif": "gif", ".webp": "webp", ".svg": "svg+xml"}
"""`mimetypes` would ask Windows' registry, which other programs change."""


class Folder:
    def __init__(self, page: Path) -> None:
        self._page = page
        self.used = [page]

    def read(self, name: str, limit: int) -> bytes:
        """A page may come from anyone, so it reaches only into its own folder and the one that the command runs in."""
        path = self._page.parent / name.replace("\\", "/")  # a page from Windows may be published elsewhere
        self.used.append(path)
        try:
            if not any(path.resolve().is_relative_to(root.resolve()) for root in (self._page.parent, Path())):
                raise InputError(f"{name} lies outside the page's folder and the working folder. Copy it into one.")
            if not path.is_file():
                raise InputError(f"There is no file {name} beside the page.")
            if path.stat().st_size > limit:
                raise InputError(f"{name} is too large: the limit is {limit // 10**6} MB.")
            return path.read_bytes()
        except (OSError, ValueError) as error:
            raise error if isinstance(error, InputError) else InputError(f"{name[:80]} cannot be read.") from None

    def text(self, name: str) -> str:
        return decode(self.read(name, MAX_TEXT_BYTES))

    def illustration(self, name: str) -> str:
        """As an address that holds the picture itself."""
        if "//" in name:
            raise InputError(f"A page asks nothing of other hosts. Save {name[:80]} beside it, and name that file.")
        if not (kind := _KINDS.get(Path(name).suffix.lower())):
            raise InputError(f"Browsers may not show {name[:80]}. Use PNG, JPEG, GIF, WebP or SVG.")
        return f"data:image/{kind};base64,{b64encode(self.read(name, MAX_ILLUSTRATION_BYTES)).decode()}"
