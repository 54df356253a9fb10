"""Debouncing: a gesture starts after it has been held, and ends at the first other reading."""

from typing import NamedTuple

import numpy as np

from ..geometry import skeleton
from ..result import NO_GESTURE

# Allowed movement during the hold, in palm lengths: change of pose, and translation.
_BEND, _TRAVEL = 0.04, 0.09


class Reading(NamedTuple):
    label: str
    confidence: float
    points: np.ndarray  # (21, 2)


class Hold:
    """One hand's gesture, from frame to frame."""

    def __init__(self) -> None:
        self._first = self._last = Reading(NO_GESTURE, 0.0, np.zeros((21, 2)))
        self._frames = 0
        self._is_confirmed = False

    def advance(self, reading: Reading | None, needed: int) -> tuple[str, float]:
        """Count a frame and return the gesture to report. `reading` is None without new landmarks.

        The hold must end with a reading of the same pose that it began with, because a hand that
        opens to grasp something passes through an open palm.
        """
        if reading:
            is_same = reading.label == self._first.label
            if not (is_same and (self._is_confirmed or _is_steady(self._first, reading))):
                self._first, self._frames, self._is_confirmed = reading, 0, False
            self._last = reading
        self._frames += 1
        self._is_confirmed |= reading is not None and self._frames >= needed
        return self._last[:2] if self._is_confirmed else (NO_GESTURE, 0.0)

    def wants_reading(self, needed: int) -> bool:
        """Whether a reading in the next frame would complete the hold."""
        is_pending = self._first.label != NO_GESTURE and not self._is_confirmed
        return is_pending and self._frames + 1 >= needed


def _is_steady(before: Reading, now: Reading) -> bool:
    shifts = now.points - before.points
    travel, palm = shifts.mean(axis=0), skeleton.palm_length(now.points)
    bend = np.hypot(*(shifts - travel).T).mean()
    return bool(bend < _BEND * palm and np.hypot(*travel) < _TRAVEL * palm)
