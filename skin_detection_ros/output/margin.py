"""Merging the hands' masks into one, and applying `mask_margin`."""

import math

import numpy as np

from ..result import Hand, Roi
from ..runtime.jit import kernel


def whole_mask(hands: list[Hand], margin: int, shape: tuple[int, ...]) -> np.ndarray:
    """Each hand's own mask and ROI grow by `margin` pixels too."""
    mask = np.zeros(shape, np.uint8)
    for hand in hands:
        if margin:
            _pad(hand, margin, shape)
        mask[hand.roi.window] |= hand.mask
    return mask


def _pad(hand: Hand, margin: int, shape: tuple[int, ...]) -> None:
    x, y, width, height = hand.roi
    roi = Roi.around(np.array([(x, y), (x + width - 1, y + height - 1)]), shape, margin)
    mask = np.zeros((roi.height, roi.width), np.uint8)
    mask[Roi(x - roi.x, y - roi.y, width, height).window] = hand.mask
    hand.roi, hand.mask = roi, dilate(mask, margin)


@kernel
def dilate(mask: np.ndarray, radius: int) -> np.ndarray:
    """Dilate by a disc with a radius under 255, several times faster than cv2.dilate.

    A pixel that is `d` rows from the mask, in its column, covers a chord of the disc in its row.
    """
    height, width = mask.shape
    result, one = np.empty_like(mask), np.uint8(1)
    before, near = np.zeros(width, np.uint8), np.zeros(width, np.uint8)  # 255 - d
    above = before
    for y in range(height):
        _spread(result[y], mask[y], above, above, one)
        above = result[y]
    chords = np.zeros(256, np.uint8)  # by 255 - d: half the chord's length, plus 1
    for rows in range(radius + 1):
        chords[255 - rows] = int(math.sqrt(radius**2 - rows**2)) + 1
    reach, spare = np.zeros(width + 2 * radius, np.uint8), np.zeros(width + 2 * radius, np.uint8)
    for y in range(height - 1, -1, -1):
        out, own, step = result[y], reach[radius:], 1
        _spread(near, out, before, before, one)
        for x in range(width):
            own[x] = chords[near[x]]
        while step <= radius:  # each offset is a sum of these steps
            middle, own = own, spare[radius : radius + width]
            _spread(own, middle, reach[radius - step :], reach[radius + step :], np.uint8(step))
            reach, spare, step = spare, reach, 2 * step
        for x in range(width):
            out[x] = 255 * (own[x] > 0)
        before, near = near, before
    return result


@kernel
def _spread(out: np.ndarray, own: np.ndarray, a: np.ndarray, b: np.ndarray, step: np.uint8) -> None:
    """out = max(own, a - step, b - step), saturating at 0."""
    for x in range(len(out)):
        out[x] = max(own[x], np.uint8(max(a[x], b[x], step) - step))
