"""How large a hand looks, which is its range when there is no depth."""

import math
from collections import deque
from typing import NamedTuple

from ..geometry import skeleton
from ..tracking.states import State
from ..tracking.track import Track

_USUAL_SIZE = 0.15  # metres: the longer side of the box round a hand at work
_POSE_DOUBT, _BOX_DOUBT = 0.2, 0.4  # shares of the range
_POSES, _POSE_SECONDS = 7, 3.0  # whose upper quartile is taken, and for which the latest is trusted
_SHRINKING = 0.1  # of its scale a second that a hand may lose with no landmarks to show it
_SAME_SIZE = 1.25  # the factor within which a box changes as the fingers move
_CUT_OFF = 1.3  # how much larger a hand that the picture's edge cuts is taken to be


class Scale(NamedTuple):
    pixels_a_metre: float  # at the hand, if it is of average size
    doubt: float  # the share by which that may be off


class HandScale:
    """A hand that is partly hidden looks small, and so far. This follows growth at once, and
    shrinking only as landmarks of the whole hand bear it out."""

    def __init__(self) -> None:
        self._poses: deque[tuple[float, float]] = deque(maxlen=_POSES)  # scale, and the box's size
        self._posed_at = self._now = -math.inf
        self._scale = 0.0

    def update(self, track: Track, shape: tuple[int, ...], now: float) -> Scale:
        box, pose = track.estimate.box, track.pose
        to_edge = min(box.x, box.y, shape[1] - box.x, shape[0] - box.y)
        is_whole = to_edge > 0.5 * box.size and track.state == State.CONFIRMED
        if pose and track.posed_at > self._posed_at and (is_whole or not self._poses):
            self._poses.append((skeleton.pixels_a_metre(pose.points, pose.shape), box.size))
            self._posed_at = track.posed_at
        is_posed = bool(self._poses) and track.changed_at - self._posed_at < _POSE_SECONDS
        scale = box.size / _USUAL_SIZE * (1 if is_whole else _CUT_OFF)
        if self._poses:  # each says how large the hand was, and the box how it has grown since
            scales = sorted(old * _growth(box.size / size) for old, size in self._poses)
            scale = scales[3 * len(scales) // 4]
        if not (is_whole and track.pose):
            shrinking = _SHRINKING * is_whole * min(now - self._now, 1.0)
            scale = max(scale, self._scale * (1 - shrinking))
        self._scale, self._now = scale, now
        return Scale(scale, _POSE_DOUBT if is_posed and is_whole else _BOX_DOUBT)


def _growth(ratio: float) -> float:
    """As much of a box's growth as moving fingers can't explain."""
    return ratio / min(max(ratio, 1 / _SAME_SIZE), _SAME_SIZE)
