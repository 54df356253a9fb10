"""The edge detector, and its fusion with skin color, of Bai et al.'s gesture paper."""

import cv2
import numpy as np

from ..color.baselines.shapes import ELLIPSE

_MIN_KEPT = 0.02  # if no more than this share of the edges is kept, all edges are used
_SOBEL = np.array([[-1, 0, 1], [-2, 0, 2], [-1, 0, 1]], np.float32)
_DIAGONAL = np.array([[-2, -1, 0], [-1, 0, 1], [0, 1, 2]], np.float32)
_SQUARE = np.ones((3, 3), np.uint8)


def adaptive_median(gray: np.ndarray) -> np.ndarray:
    """Replace only extreme pixels, by the median of the smallest window where that is not one."""
    filtered = None
    for side in (7, 5, 3):
        window = np.ones((side, side), np.uint8)
        least, most = cv2.erode(gray, window), cv2.dilate(gray, window)
        median = cv2.medianBlur(gray, side)
        answer = np.where((least < gray) & (gray < most), gray, median)
        is_settled = (least < median) & (median < most)
        filtered = np.where(is_settled, answer, median if filtered is None else filtered)
    assert filtered is not None
    return filtered


def maximum_entropy_threshold(levels: np.ndarray) -> int:
    """The uint8 level that maximizes the entropy at or below it plus the entropy above it."""
    shares = np.bincount(levels.ravel(), minlength=256) / levels.size
    below = np.cumsum(shares)[:-1]
    sums = np.cumsum(shares * np.log(np.maximum(shares, 1e-300)))
    splits = np.flatnonzero((below > 0) & (below < 1 - 1e-9))
    if not len(splits):
        return 255
    low, high = below[splits], 1 - below[splits]
    entropy = np.log(low * high) - sums[splits] / low - (sums[-1] - sums[splits]) / high
    return int(splits[entropy.argmax()])


def find_edges(bgr: np.ndarray) -> np.ndarray:
    """Canny on four Sobel directions, with its thresholds chosen by maximum entropy."""
    gray = adaptive_median(cv2.cvtColor(bgr, cv2.COLOR_BGR2GRAY))
    smooth = cv2.bilateralFilter(gray, 5, 30, 2)
    across, down, falling, rising = (
        cv2.filter2D(smooth, cv2.CV_32F, kernel)
        for kernel in (_SOBEL, _SOBEL.T, _DIAGONAL, np.flipud(_DIAGONAL))
    )
    # Each diagonal gives three quarters of (x + y) or (x - y), so this averages two estimates.
    x, y = across / 2 + (falling + rising) / 3, down / 2 + (falling - rising) / 3
    levels = cv2.convertScaleAbs(cv2.magnitude(x, y), alpha=0.25)
    # A second cut, among the gradients under the first, gives the low threshold.
    high = maximum_entropy_threshold(levels)
    low = min(maximum_entropy_threshold(levels[levels <= high]), high)
    return cv2.Canny(x.astype(np.int16), y.astype(np.int16), 4 * low, 4 * high, L2gradient=True)


def fuse(bgr: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """The edges that have skin beside them, and that skin. The plain edges if hardly any do."""
    skin = ELLIPSE.contains(bgr.reshape(-1, 3)).reshape(edges.shape).view(np.uint8) * np.uint8(255)
    neighbors = _SQUARE.copy()
    neighbors[1, 1] = 0
    kept = edges & cv2.dilate(skin, neighbors)
    if np.count_nonzero(kept) <= _MIN_KEPT * np.count_nonzero(edges):
        return edges
    return kept | skin & cv2.dilate(kept, _SQUARE)
