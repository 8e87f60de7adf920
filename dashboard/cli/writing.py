"""Writing files without losing anyone's work."""

import os
import shutil
from contextlib import suppress
from pathlib import Path
from uuid import uuid4

from core.base import InputError
from dashboard.publish.signature import is_ours

END_BYTES = 2**16


def require_ours(path: Path, advice: str) -> None:
    if path.is_file() and (size := path.stat().st_size):
        with path.open("rb") as file:
            start = file.read(END_BYTES)
            file.seek(max(0, size - END_BYTES))
            if not is_ours(start, file.read(), path.resolve().suffix.lower()):
                raise InputError(f"{path} was not written by shiftlens, so nothing was changed. {advice}")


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
