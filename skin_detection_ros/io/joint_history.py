"""Recent joint states, from any number of publishers, and their value at an image's stamp."""

import bisect
from collections import defaultdict, deque
from collections.abc import Iterable

_KEPT = 1000  # states of each joint
_STALE = 0.15  # seconds from the nearest state
_MOST_AHEAD = 0.05  # seconds for which a joint is taken to keep its speed


class JointHistory:
    def __init__(self) -> None:
        self._states: dict[str, deque[tuple[float, float]]] = defaultdict(
            lambda: deque(maxlen=_KEPT)
        )

    def add(self, stamp: float, names: Iterable[str], positions: Iterable[float]) -> None:
        for name, position in zip(names, positions, strict=False):
            states = self._states[name]
            if states and stamp < states[-1][0] - _STALE:  # a new clock, or the last was odd
                states.clear()
            if not states or stamp > states[-1][0]:
                states.append((stamp, position))

    def at(self, stamp: float) -> dict[str, float]:
        """The joints that have a state near that time."""
        positions = {}
        for name, states in self._states.items():
            after = min(max(bisect.bisect(states, (stamp,)), 1), len(states) - 1)
            (start, first), (end, last) = states[max(after - 1, 0)], states[after]
            if min(abs(stamp - start), abs(stamp - end)) <= _STALE:
                # Two states that came in a burst say nothing of the speed.
                until = end + min(_MOST_AHEAD, 5 * (end - start))
                share = (min(max(stamp, start), until) - start) / (end - start or 1.0)
                step = last - first
                # A continuous joint may wrap round.
                positions[name] = first + share * step if abs(step) < 3 else last
        return positions
