"""Recent joint states, from any number of publishers, and their value at an image's stamp."""

import bisect
from collections import defaultdict, deque
from collections.abc import Iterable

_KEPT = 1000  # states kept per joint
_STALE = 0.15  # a joint needs a state within this many seconds of the image
_MAX_AHEAD = 0.05  # longest extrapolation, in seconds


class JointHistory:
    def __init__(self) -> None:
        self._states: dict[str, deque[tuple[float, float]]] = defaultdict(
            lambda: deque(maxlen=_KEPT)
        )

    def add(self, stamp: float, names: Iterable[str], positions: Iterable[float]) -> None:
        for name, position in zip(names, positions, strict=False):
            states = self._states[name]
            # The clock was reset, or the last stamp was wrong.
            if states and stamp < states[-1][0] - _STALE:
                states.clear()
            if not states or stamp > states[-1][0]:
                states.append((stamp, position))

    def at(self, stamp: float) -> dict[str, float]:
        """Interpolated positions of the joints that have a state near this stamp."""
        positions = {}
        for name, states in self._states.items():
            after = min(max(bisect.bisect(states, (stamp,)), 1), len(states) - 1)
            (start, first), (end, last) = states[max(after - 1, 0)], states[after]
            if min(abs(stamp - start), abs(stamp - end)) <= _STALE:
                # Limit extrapolation from two states that arrived in a burst.
                until = end + min(_MAX_AHEAD, 5 * (end - start))
                share = (min(max(stamp, start), until) - start) / (end - start or 1.0)
                step = last - first
                # A continuous joint may wrap around.
                positions[name] = first + share * step if abs(step) < 3 else last
        return positions
