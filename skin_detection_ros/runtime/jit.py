"""How every per-pixel loop is compiled."""

import os
import sys
from pathlib import Path

from ..io.files import cache_folder, can_write

# Numba fails to import beside a `coverage` older than 7.6.1, which ROS's own tools bring along.
_coverage = sys.modules.get("coverage")
sys.modules["coverage"] = None  # type: ignore[assignment]
try:
    import numba
finally:
    del sys.modules["coverage"]
    if _coverage:
        sys.modules["coverage"] = _coverage

if not os.environ.get("NUMBA_CACHE_DIR") and not can_write(Path(__file__).with_name("__pycache__")):
    numba.config.CACHE_DIR = str(cache_folder() / "numba")  # type: ignore[attr-defined]

kernel = numba.njit(cache=True, nogil=True, error_model="numpy")
inline = numba.njit(inline="always", error_model="numpy")
