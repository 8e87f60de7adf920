"""Writing files without losing anyone's work."""

import os
import shutil
import sys
from contextlib import suppress
from itertools import count
from pathlib import Path
from uuid import uuid4

from core.base import InputError
from dashboard.cli.output import printable
from dashboard.publish.signature import is_ours

END_BYTES = 2**16


def is_foreign(path: Path) -> bool:
    """Whether it holds something that shiftlens did not write."""
    if not (path.is_file() and (size := path.stat().st_size)):
        return False
    with path.open("rb") as file:
        start = file.read(END_BYTES)
        file.seek(max(0, size - END_BYTES))
        return not is_ours(start, file.read(), path.resolve().suffix.lower())


def require_ours(path: Path, advice: str) -> None:
    if is_foreign(path):
        raise InputError(f"{path} was not written by shiftlens, so nothing was changed. {advice}")


def write_page(path: Path, page: str) -> None:
    """One of ours that a build has since minified looks like anyone's. So a strange page is kept, and not refused."""
    if is_foreign(path):
        spares = (path.with_name(f"{path.name}.{number}.bak") for number in count(1))
        shutil.copy2(path, spare := next(each for each in spares if not os.path.lexists(each)))
        print(printable(f"{path} was not written by shiftlens. It is kept as {spare}."), file=sys.stderr)
    write(path, page)


def require_writable(path: Path) -> None:
    """Replacing a file needs only its folder's permission, so its own is checked here."""
    if path.exists() and not path.is_file():
        raise InputError(f"Cannot write {path}: it is {'a folder' if path.is_dir() else 'not a plain file'}.")
    if path.exists() and not (os.access(path, os.W_OK) and path.stat().st_mode & 0o222):
        raise InputError(f"Cannot write {path}: it is read-only.")


def write(path: Path, content: str | bytes) -> None:
    """All or nothing. A file that is replaced keeps its permissions."""
    require_writable(path := path.resolve())
    # Not `tempfile`: on Windows, what is made in its folders stays closed to other users, a web server among them.
    draft = path.with_name(f".shiftlens-{uuid4().hex}")
    try:
        draft.touch(0o600 if path.exists() else 0o666, exist_ok=False)
        draft.write_bytes(content.encode() if isinstance(content, str) else content)
        if path.exists():
            shutil.copymode(path, draft)
        draft.replace(path)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from None
    finally:
        with suppress(OSError):  # it is gone, unless something failed
            draft.unlink()
