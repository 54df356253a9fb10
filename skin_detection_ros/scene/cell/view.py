"""Detecting a moved, covered or fogged camera, by comparison with the reference."""

import cv2
import numpy as np

from ...result import Status, Verdict
from ..change import dilated
from .alignment import Alignment
from .intrusions import Blob

_MAX_SHIFT = 2.2  # pixels, which is 1.7% of the width
_KEPT = 0.6  # a tile matches the reference above this correlation
_MIN_KEPT = 0.2  # the view is lost if a smaller share of the tiles matches
_MIN_TILES = 4
_RENAMED = 8  # the cause of a lost view is diagnosed again after this many frames
_STEADY_SECONDS = 0.25
_SHIFTED = 0.25  # a higher phase correlation peak means that the camera has moved
# Fog: contrast below the first, in a larger share of the tiles than the second.
_FAINT, _MAX_FAINT = 0.55, 0.45
_MAX_CHANGED, _MAX_STILL = 0.55, 0.2  # shares of the image: changed, and changed and still
# Least share of a still cover, and of one that spans the image; and its time at rest.
_MIN_COVER, _MIN_BAND, _COVER_SECONDS = 0.18, 0.05, 0.7
_BAND, _BAND_HEIGHT = 0.95, 0.06  # a garbled band: share of each row, and share of all rows
_REMEDY = "or call capture_reference with the cell empty"


def _degraded(reason: str) -> Verdict:
    return Verdict(Status.DEGRADED, reason)


MOVED = _degraded(f"the camera has moved; put it back, {_REMEDY}")
COVERED = _degraded(f"the lens is covered; uncover it, {_REMEDY}")
PARTLY_COVERED = _degraded(f"the lens is partly covered, or the view blocked; clear it, {_REMEDY}")
FOGGED = _degraded("the lens is fogged, smeared or out of focus; clean it")
GARBLED = _degraded("the frame is garbled, or a band of it covered; check the cable and the lens")
OTHER_VIEW = _degraded(f"the camera has moved or its lens is covered; restore the view, {_REMEDY}")
OTHER_SHAPE = _degraded(f"the reference is of another shape of image; set it back, {_REMEDY}")


class View:
    def __init__(self) -> None:
        self._steady: np.ndarray | float = 0.0  # running average of each tile's match along x and y
        self._has_panned, self._lost_frames, self._lost_reason = False, 0, OTHER_VIEW
        self._cover = 0.0  # share of the image that was covered, or 0
        self._still_time: np.ndarray | float = 0.0  # seconds, per changed pixel

    def judge(
        self, alignment: Alignment, details: tuple, has_hands: bool, interval: float
    ) -> Verdict | None:
        """Detect a fault of the whole view. `details` are the high-pass of frame and reference."""
        shift, correlation, contrast, by_axis = alignment
        tiles, is_kept = np.count_nonzero(np.isfinite(correlation)), correlation > _KEPT
        is_lost = np.count_nonzero(is_kept) < _MIN_KEPT * tiles
        if is_lost and tiles >= _MIN_TILES:
            if self._lost_frames % _RENAMED == 0:
                is_faint = np.nanmedian(contrast) < _FAINT
                is_shifted = cv2.phaseCorrelate(*details)[1] > _SHIFTED
                self._lost_reason = MOVED if is_shifted else COVERED if is_faint else OTHER_VIEW
            self._lost_frames += 1
            return self._lost_reason
        self._lost_frames = 0
        if np.abs(shift).max() > _MAX_SHIFT and not is_lost:
            return MOVED
        if np.count_nonzero(is_kept & (contrast < _FAINT)) > max(_MAX_FAINT * tiles, 1):
            return FOGGED
        # A pan along a table's grain keeps the gradients of one axis, but loses the other's.
        steady, matches = np.isfinite(by_axis) * self._steady, by_axis > _KEPT
        total, kept = steady.sum(axis=0), (steady * matches).sum(axis=0)
        is_axis_lost = ((total > 1.5) & (kept < _MIN_KEPT / 2 * total)).any()
        self._has_panned = bool(is_axis_lost) and (self._has_panned or not has_hands)
        if self._has_panned:
            return OTHER_VIEW
        self._steady += (matches - self._steady) * min(interval / _STEADY_SECONDS, 1.0)
        return None

    def judge_blocking(
        self, changed: np.ndarray, moved: np.ndarray, blobs: list[Blob], interval: float
    ) -> Verdict | None:
        """Detect a partial cover. `changed` masks what differs from the reference, less hands."""
        share = cv2.countNonZero(changed) / changed.size
        if share < _MIN_BAND / 2 and not self._cover:
            self._still_time = 0.0
            return None
        # A hand that touches a cover merges with its blob, so stillness is also timed per pixel.
        self._still_time = (self._still_time + np.float32(interval)) * (changed > dilated(moved, 2))
        still_share = np.count_nonzero(self._still_time > _COVER_SECONDS) / changed.size
        is_person = any(blob.has_hand for blob in blobs) and still_share < self._cover / 2
        if share > _MAX_CHANGED or still_share > _MAX_STILL or _is_cover(blobs, changed.shape):
            self._cover = share
        elif share < self._cover / 2 or is_person:
            self._cover = 0.0
        rows = cv2.reduce(changed, 1, cv2.REDUCE_AVG, dtype=cv2.CV_32F)
        if np.count_nonzero(rows > 255 * _BAND) > _BAND_HEIGHT * len(rows) and share < 0.9:
            return GARBLED
        return (PARTLY_COVERED if share < 0.9 else COVERED) if self._cover else None


def _is_cover(blobs: list[Blob], shape: tuple[int, ...]) -> bool:
    """Whether large blobs without a hand lie perfectly still, which people do not."""
    still = [b for b in blobs if b.still_time > _COVER_SECONDS and b.is_persistent]
    still = [blob for blob in still if not (blob.has_hand or blob.is_ghost)]
    spans = any((np.subtract(shape, blob.mask.shape) <= 6).any() for blob in still)
    least = (_MIN_BAND if spans else _MIN_COVER) * shape[0] * shape[1]
    return sum(blob.area for blob in still) > least
