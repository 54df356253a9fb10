"""Cache folders, and atomic file writes."""

import os
import tempfile
from pathlib import Path

_NAME = "skin_detection_ros"


def home_cache() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"), _NAME)


def can_write(folder: Path) -> bool:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError:
        return False
    return os.access(folder, os.W_OK)


def cache_folder() -> Path:
    """A folder that can be written: in the home folder, or else a private temporary one."""
    if can_write(home_cache()):
        return home_cache()
    folder = Path(tempfile.gettempdir(), f"{_NAME}-{os.getuid()}")
    folder.mkdir(mode=0o700, exist_ok=True)
    # Compiled code is loaded from here, so a folder that another user owns is not trusted.
    return folder if folder.lstat().st_uid == os.getuid() else Path(tempfile.mkdtemp())


def write_atomically(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        with partial.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
