"""A time that always moves forward, from stamps that may jump, repeat or be zero."""

import math
import statistics
from collections import deque
from typing import NamedTuple

_USUAL_INTERVAL, _LONGEST_FIRST = 1 / 30, 2.0  # seconds, until the camera's own is known
_MOST_MISSED, _LEAST_JUMP = 4, 0.25  # a longer step, in frames and in seconds, is a jump


class Moment(NamedTuple):
    now: float  # seconds since the first frame
    interval: float  # since the last
    is_timed: bool  # whether the interval comes from the stamps, and is no guess


class Timeline:
    """A jump counts as one frame. If it is a real gap, nothing was seen in it that could end a
    track."""

    def __init__(self) -> None:
        self._now, self._stamp = 0.0, math.nan
        self._steps: deque[float] = deque(maxlen=5)

    def advance(self, stamp: float) -> Moment:
        # Rounding makes the result the same whether stamps start at 0 or at today's date.
        step, self._stamp = round(stamp - self._stamp, 5), stamp
        usual, longest = _USUAL_INTERVAL, _LONGEST_FIRST
        if len(self._steps) > 2:
            usual = statistics.median_low(self._steps)
            longest = max(_MOST_MISSED * usual, _LEAST_JUMP)
        if 0 < step < math.inf:
            self._steps.append(step)
        interval = step if (is_timed := 0 < step <= longest) else usual
        self._now += interval
        return Moment(self._now, interval, is_timed)
