"""A smooth field at a picture's size, one row at a time, so that it is never laid out whole."""

import math

import cv2
import numpy as np

from ..runtime.jit import kernel


def widened(field: np.ndarray, width: int) -> np.ndarray:
    """A float32 field (h, w) or (h, w, c), stretched across. Its rows come flattened."""
    return cv2.resize(field, (width, len(field))).reshape(len(field), -1)


@kernel
def stretched_row(rows: np.ndarray, y: int, height: int, out: np.ndarray) -> None:
    """Row `y` of `rows`, as `cv2.resize` would stretch them to this height."""
    at = min(max((y + 0.5) * len(rows) / height - 0.5, 0.0), len(rows) - 1.0)
    above, below, share = rows[int(at)], rows[math.ceil(at)], np.float32(at - int(at))
    for x in range(len(out)):
        out[x] = above[x] + share * (below[x] - above[x])
