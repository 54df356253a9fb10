"""A time that always moves forward, from stamps that may jump back, repeat or be zero."""

import math
from typing import NamedTuple

_USUAL_INTERVAL = 1 / 30


class Moment(NamedTuple):
    now: float  # seconds since the first frame
    interval: float  # since the last


class Timeline:
    def __init__(self) -> None:
        self._now, self._stamp = 0.0, math.nan

    def advance(self, stamp: float) -> Moment:
        # Rounding makes the result the same whether stamps start at 0 or at today's date.
        interval, self._stamp = round(stamp - self._stamp, 5), stamp
        if not 0 < interval < math.inf:
            interval = _USUAL_INTERVAL
        self._now += interval
        return Moment(self._now, interval)
