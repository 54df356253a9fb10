"""A large picture is decided in blocks of pixels. Only the regions' edges go pixel by pixel."""

import math

import cv2
import numpy as np

from ..result import Roi
from ..runtime.jit import kernel
from .table import bin_at

PENDING, CONFIRMED = 1, 2  # a color's class; the rest are 0
_NEVER = CONFIRMED + 1
_MOST_BLOCKS = 600_000
SQUARE = np.ones((3, 3), np.uint8)


def block_side(shape: tuple[int, ...]) -> int:
    return math.ceil(math.sqrt(shape[0] * shape[1] / _MOST_BLOCKS))


def reduce(picture: np.ndarray, side: int, how: int = cv2.INTER_LINEAR) -> np.ndarray:
    """One pixel a block."""
    return cv2.resize(picture, None, None, 1 / side, 1 / side, how) if side > 1 else picture


def restore(
    roi: Roi, blocks: np.ndarray, side: int, bgr: np.ndarray, classes: np.ndarray
) -> tuple[Roi, np.ndarray]:
    """A region of the reduced picture as one of `bgr`. `classes` is a color table.

    Its inner blocks are kept whole, its outermost keep their pending pixels, and those just
    outside add their confirmed ones.
    """
    if side == 1:
        return roi, blocks
    own = cv2.copyMakeBorder(blocks & 1, 1, 1, 1, 1, cv2.BORDER_CONSTANT)
    needed = _NEVER - (cv2.erode(own, SQUARE) + own + cv2.dilate(own, SQUARE))
    needed = needed[int(roi.y == 0) :, int(roi.x == 0) :].copy()
    x, y = side * max(roi.x - 1, 0), side * max(roi.y - 1, 0)
    mask = _pixels(needed, side, bgr, classes, x, y)
    return Roi(x, y, *mask.shape[::-1]).trim(mask)


@kernel
def _pixels(
    needed: np.ndarray, side: int, bgr: np.ndarray, classes: np.ndarray, left: int, top: int
) -> np.ndarray:
    """The mask of the pixels from (left, top) on whose class is at least what their block needs."""
    rows, columns = needed.shape
    height, width = min(side * rows, bgr.shape[0] - top), min(side * columns, bgr.shape[1] - left)
    mask = np.empty((height, width), np.uint8)
    whole, edge, count = np.empty((columns, side), np.uint8), np.empty(columns + 1, np.uint64), 0
    step, end = np.uint64(side), np.uint64(width)
    for y in range(height):
        needs = needed[y // side]
        if y % side == 0:
            for offset in range(side):
                for block in range(columns):
                    whole[block, offset] = 255 * (needs[block] == 0)
            count = 0
            for block in range(columns):
                edge[np.uint64(count)] = block
                count += (needs[block] > 0) & (needs[block] < _NEVER)
        row, out, filled = bgr[top + y, left:].reshape(-1), mask[y], whole.reshape(-1)
        for x in range(width):
            out[x] = filled[x]
        for at in edge[:count]:
            for pixel in range(at * step, min(at * step + step, end)):
                out[pixel] = 255 * (classes[bin_at(row, pixel)] >= needs[at])
    return mask
