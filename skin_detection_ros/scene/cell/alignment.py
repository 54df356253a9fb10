"""Aligning a frame to the reference on high-pass log luma, which is insensitive to light."""

from typing import NamedTuple

import cv2
import numpy as np

from ...runtime.jit import kernel

TILE = 16
MAX_SHIFT = 3.0  # largest shift that is compensated, in pixels
_MIN_DETAIL = 0.004  # a tile has texture if its high-pass RMS is above this
_MIN_EDGE = 0.008  # the same for its gradient along one axis
_ROUNDS, _SETTLED = 4, 0.06  # iterations, and the step in pixels at which they stop
_TO_LUMA = np.array([0.25, 0.45, 0.3])


class Alignment(NamedTuple):
    shift: np.ndarray  # (2,): the frame's offset from the reference
    correlation: np.ndarray  # each tile's correlation, or NaN if the reference has no texture there
    contrast: np.ndarray  # each tile's high-pass RMS, relative to the reference
    by_axis: np.ndarray  # (n, 2): correlation of the x and y gradients; NaN if the tile has none


def log_luma(color: np.ndarray, gain: np.ndarray | float = 1.0) -> np.ndarray:
    """Log luma, with an offset so that noise in dark pixels is not amplified."""
    return cv2.log(cv2.transform(color, np.array([[*(_TO_LUMA / gain).tolist(), 16]])))


def detail(luma: np.ndarray) -> np.ndarray:
    return luma - cv2.blur(luma, (5, 5))


def shifted(image: np.ndarray, shift: np.ndarray, how: int = cv2.INTER_LINEAR) -> np.ndarray:
    """Undo a frame's shift."""
    if max(map(abs, shift.tolist())) < (_SETTLED if how == cv2.INTER_LINEAR else 0.5):
        return image
    matrix, flags = np.array([[1, 0, shift[0]], [0, 1, shift[1]]]), how | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(image, matrix, image.shape[1::-1], None, flags, cv2.BORDER_REPLICATE)


def align(
    now: np.ndarray, before: np.ndarray, ignored: np.ndarray, last_changed: np.ndarray
) -> Alignment:
    """Lucas-Kanade alignment of two high-pass images, with each tile weighted equally."""
    shift = np.zeros(2)
    for _ in range(_ROUNDS):
        step, tiles = _compare_tiles(shifted(now, shift), before, ignored, last_changed)
        if max(map(abs, step.tolist())) < _SETTLED:
            break
        shift = np.minimum(np.maximum(shift + step, -MAX_SHIFT), MAX_SHIFT)
    return Alignment(shift, tiles[:, 0], tiles[:, 1], tiles[:, 2:])


@kernel
def _compare_tiles(
    now: np.ndarray, before: np.ndarray, ignored: np.ndarray, last_changed: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """One Lucas-Kanade step, and per tile: correlation, contrast, and x and y correlation."""
    height, width = now.shape
    tiles, count = np.full(((height // TILE + 1) * (width // TILE + 1), 4), np.nan), 0
    sxx = syy = 0.05  # regularization, for an axis without texture
    sxy = sxe = sye = 0.0
    for top in range(2, height - 6, TILE):
        for left in range(2, width - 6, TILE):
            aa = ab = bb = xx = xy = yy = xe = ye = 1e-9
            across = across_now = down = down_now = 1e-9
            seen = covered = 0
            for y in range(top, min(top + TILE, height - 2)):
                for x in range(left + y % 2, min(left + TILE, width - 2), 2):
                    if not ignored[y, x]:
                        a, b = before[y, x], now[y, x]
                        dx = before[y, x + 1] - before[y, x - 1]
                        dy = before[y + 1, x] - before[y - 1, x]
                        aa, ab, bb = aa + a * a, ab + a * b, bb + b * b
                        xx, xy, yy = xx + dx * dx, xy + dx * dy, yy + dy * dy
                        xe, ye = xe + dx * (a - b), ye + dy * (a - b)
                        ex, ey = now[y, x + 1] - now[y, x - 1], now[y + 1, x] - now[y - 1, x]
                        across, across_now = across + dx * ex, across_now + ex * ex
                        down, down_now = down + dy * ey, down_now + ey * ey
                        seen, covered = seen + 1, covered + (last_changed[y, x] > 0)
            if seen > 2 * TILE and aa > seen * _MIN_DETAIL**2:
                correlation = ab / np.sqrt(aa * bb)
                tiles[count, 0], tiles[count, 1] = correlation, np.sqrt(bb / aa)
                least = seen * _MIN_EDGE**2
                tiles[count, 2] = across / np.sqrt(xx * across_now) if xx > least else np.nan
                tiles[count, 3] = down / np.sqrt(yy * down_now) if yy > least else np.nan
                weight: float = max(correlation, 0) ** 2 * (1 - covered / seen) ** 4 / (xx + yy)
                sxx, sxy, syy = sxx + weight * xx, sxy + weight * xy, syy + weight * yy
                sxe, sye = sxe + weight * xe, sye + weight * ye
            count += 1
    step = np.array([syy * sxe - sxy * sye, sxx * sye - sxy * sxe])
    return 2 * step / (sxx * syy - sxy**2), tiles[:count]
