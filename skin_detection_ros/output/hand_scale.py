"""A hand's apparent size, from which its range is estimated when there is no depth."""

import math
from collections import deque
from typing import NamedTuple

from ..geometry import skeleton
from ..tracking.states import State
from ..tracking.track import Track

_USUAL_SIZE = 0.15  # typical longer side of a working hand's box, in metres
_POSE_ERROR, _BOX_ERROR = 0.2, 0.4  # relative errors of the range with landmarks, and without
# Landmark measurements kept, and seconds for which the latest is trusted.
_POSES, _POSE_SECONDS = 7, 3.0
_SHRINKING = 0.1  # fastest relative shrinking per second that is accepted without landmarks
_SAME_SIZE = 1.25  # moving fingers change a box's size by up to this factor
_CUT_OFF = 1.3  # assumed size factor for a hand that the image border cuts off


class Scale(NamedTuple):
    pixels_per_metre: float  # at the hand, assuming an average adult hand
    error: float  # relative error


class HandScale:
    """A partly hidden hand looks small, and would be reported too far away.

    So the scale grows at once, and shrinks only when landmarks of the whole hand confirm it.
    """

    def __init__(self) -> None:
        self._poses: deque[tuple[float, float]] = deque(maxlen=_POSES)  # scale, and the box's size
        self._posed_at = self._now = -math.inf
        self._scale = 0.0

    def update(self, track: Track, shape: tuple[int, ...], now: float) -> Scale:
        box, pose = track.estimate.box, track.pose
        to_edge = min(box.x, box.y, shape[1] - box.x, shape[0] - box.y)
        is_whole = to_edge > 0.5 * box.size and track.state == State.CONFIRMED
        if pose and track.posed_at > self._posed_at and (is_whole or not self._poses):
            self._poses.append((skeleton.pixels_per_metre(pose.points, pose.shape), box.size))
            self._posed_at = track.posed_at
        is_posed = bool(self._poses) and track.changed_at - self._posed_at < _POSE_SECONDS
        scale = box.size / _USUAL_SIZE * (1 if is_whole else _CUT_OFF)
        if self._poses:  # scale each measurement by the box's growth since
            scales = sorted(old * _growth(box.size / size) for old, size in self._poses)
            scale = scales[3 * len(scales) // 4]
        if not (is_whole and track.pose):
            shrinking = _SHRINKING * is_whole * min(now - self._now, 1.0)
            scale = max(scale, self._scale * (1 - shrinking))
        self._scale, self._now = scale, now
        return Scale(scale, _POSE_ERROR if is_posed and is_whole else _BOX_ERROR)


def _growth(ratio: float) -> float:
    """The part of a box's size ratio that moving fingers can't explain."""
    return ratio / min(max(ratio, 1 / _SAME_SIZE), _SAME_SIZE)
