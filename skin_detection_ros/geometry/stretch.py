"""Upscaling a coarse map row by row inside a kernel, which avoids a full-size float image."""

import math

import cv2
import numpy as np

from ..runtime.jit import kernel


def widened(field: np.ndarray, width: int) -> np.ndarray:
    """Resize a float32 map (h, w) or (h, w, c) horizontally, and flatten each row."""
    return cv2.resize(field, (width, len(field))).reshape(len(field), -1)


@kernel
def stretched_row(rows: np.ndarray, y: int, height: int, out: np.ndarray) -> None:
    """Row `y` of `rows`, as `cv2.resize` would stretch them to this height."""
    at = min(max((y + 0.5) * len(rows) / height - 0.5, 0.0), len(rows) - 1.0)
    above, below, share = rows[int(at)], rows[math.ceil(at)], np.float32(at - int(at))
    for x in range(len(out)):
        out[x] = above[x] + share * (below[x] - above[x])
