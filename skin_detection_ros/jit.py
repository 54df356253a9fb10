"""How every per-pixel loop is compiled."""

import os
from pathlib import Path

import numba

from .files import cache_folder, can_write

if not os.environ.get("NUMBA_CACHE_DIR") and not can_write(Path(__file__).with_name("__pycache__")):
    numba.config.CACHE_DIR = str(cache_folder() / "numba")  # type: ignore[attr-defined]

kernel = numba.njit(cache=True, nogil=True, error_model="numpy")
inline = numba.njit(inline="always", error_model="numpy")
