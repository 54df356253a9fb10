"""Segmenting a downscaled image, and restoring each region's boundary at full resolution."""

import math

import cv2
import numpy as np

from ..result import Roi
from ..runtime.jit import kernel
from .table import bin_at

PENDING, CONFIRMED = 1, 2  # color classes; 0 is background
_NEVER = CONFIRMED + 1
_MIN_BLOCKS, _MAX_BLOCKS = 36_000, 600_000
_BLOCKS_PER_REGION = 18  # the smallest region that is kept must survive a 3x3 erosion
SQUARE = np.ones((3, 3), np.uint8)


def block_side(shape: tuple[int, ...], min_area: float = 0.0) -> int:
    """The largest block in which a region of `min_area`, a share of the image, is still found."""
    blocks = _BLOCKS_PER_REGION / max(min_area, _BLOCKS_PER_REGION / _MAX_BLOCKS)
    return math.ceil(math.sqrt(shape[0] * shape[1] / max(blocks, _MIN_BLOCKS)))


def reduce(picture: np.ndarray, side: int, how: int = cv2.INTER_LINEAR) -> np.ndarray:
    """One pixel per block."""
    if side == 1:
        return picture
    if side % 2:  # both take the center pixel, and this is twice as fast
        how = cv2.INTER_NEAREST_EXACT
    return cv2.resize(picture, None, None, 1 / side, 1 / side, how)


def restore(
    roi: Roi, blocks: np.ndarray, side: int, bgr: np.ndarray, classes: np.ndarray
) -> tuple[Roi, np.ndarray]:
    """Scale a region up to `bgr`. `classes` is a color table.

    Interior blocks are kept whole. Boundary blocks keep their pending and confirmed pixels, and
    blocks just outside add their confirmed pixels.
    """
    if side == 1:
        return roi, blocks
    needed = _needed(blocks, int(roi.y == 0), int(roi.x == 0))
    x, y = side * max(roi.x - 1, 0), side * max(roi.y - 1, 0)
    mask = _pixels(needed, side, bgr, classes, x, y)
    return Roi(x, y, *mask.shape[::-1]).trim(mask)


@kernel
def _needed(blocks: np.ndarray, top: int, left: int) -> np.ndarray:
    """The least class that a pixel needs in each block, and in a border of one block around them.

    The first `top` rows and `left` columns lie outside the image, and are left out.
    """
    height, width = blocks.shape
    own = np.zeros((height + 4, width + 4), np.uint8)
    for y in range(height):
        row, given = own[y + 2, 2:], blocks[y]
        for x in range(width):
            row[x] = given[x] & 1
    needed = np.empty((height + 2 - top, width + 2 - left), np.uint8)
    columns = np.empty(width + 4 - left, np.uint8)
    for y in range(len(needed)):
        above, row, below = own[top + y, left:], own[top + y + 1, left:], own[top + y + 2, left:]
        for x in range(len(columns)):
            columns[x] = above[x] + row[x] + below[x]
        for x in range(needed.shape[1]):
            around = np.uint8(columns[x] + columns[x + 1] + columns[x + 2])
            needed[y, x] = _NEVER - (around == 9) - row[x + 1] - (around > 0)
    return needed


@kernel
def _pixels(
    needed: np.ndarray, side: int, bgr: np.ndarray, classes: np.ndarray, left: int, top: int
) -> np.ndarray:
    """The mask from (left, top): pixels whose class reaches their block's minimum."""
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
