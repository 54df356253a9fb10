"""The picture's one mask, with a margin around each hand."""

import cv2
import numpy as np

from ..result import Hand, Roi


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
    # Stroking the rim costs as its length does; a dilation or a distance map, as the area.
    rims = cv2.findContours(mask, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]
    hand.roi, hand.mask = roi, cv2.polylines(mask, rims, True, 255, 2 * margin)
