"""A monotonic time, from stamps that may jump, repeat or be zero."""

import math
import statistics
from collections import deque
from typing import NamedTuple

# Default and longest interval in seconds, until the frame rate is known.
_USUAL_INTERVAL, _LONGEST_FIRST = 1 / 30, 2.0
# A step longer than both of these, in frames and in seconds, is a jump.
_MAX_MISSED, _MIN_JUMP = 4, 0.25


class Moment(NamedTuple):
    now: float  # seconds since the first frame
    interval: float  # seconds since the last frame
    is_timed: bool  # whether the interval was measured from stamps, and not assumed


class Timeline:
    """A jump in the stamps counts as one frame interval, so that a gap can't time out a track."""

    def __init__(self) -> None:
        self._now, self._stamp = 0.0, math.nan
        self._steps: deque[float] = deque(maxlen=5)

    def advance(self, stamp: float) -> Moment:
        # Rounding makes the result the same whether stamps start at 0 or at today's date.
        step, self._stamp = round(stamp - self._stamp, 5), stamp
        usual, longest = _USUAL_INTERVAL, _LONGEST_FIRST
        if len(self._steps) > 2:
            usual = statistics.median_low(self._steps)
            longest = max(_MAX_MISSED * usual, _MIN_JUMP)
        if 0 < step < math.inf:
            self._steps.append(step)
        interval = step if (is_timed := 0 < step <= longest) else usual
        self._now += interval
        return Moment(self._now, interval, is_timed)
