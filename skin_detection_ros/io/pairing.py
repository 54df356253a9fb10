"""Pairing each color image with its own depth, by their stamps, whichever comes first."""

import math
from collections import deque
from typing import Any, NamedTuple

import numpy as np

from ..errors import InputError
from .encodings import decode_depth

# Stamp differences in seconds: simultaneous, and close enough (4 cm at 2 m/s).
_SAME, _NEAR = 0.005, 0.018
MAX_WAIT = 0.1  # seconds that an image waits for its depth
_MAX_UNPAIRED = 0.3  # depth is late once it has matched no image for this many seconds
_SILENT = 1.0  # after this many seconds without depth, images no longer wait for it
_KEPT = 8


class Pair(NamedTuple):
    image: Any
    depth: Any  # None if no depth has a matching stamp
    skipped: int  # older images that were never taken
    is_late: bool  # depth arrives, but its stamps match no image

    def metres(self) -> np.ndarray | None:
        if self.is_late:
            raise InputError(
                f"Depth is late: none comes within {MAX_WAIT:g} s of its image with a stamp "
                f"within {1000 * _NEAR:g} ms. Turn on the driver's frame sync."
            )
        if self.depth is None:
            return None
        frames = self.depth.header.frame_id, self.image.header.frame_id
        if all(frames) and frames[0] != frames[1]:
            raise InputError(
                "Depth is not aligned: it is in the frame {!r} and color is in {!r}. "
                "Use the driver's aligned depth.".format(*frames)
            )
        return decode_depth(self.depth)


class Arrival(NamedTuple):
    stamp: float
    message: Any
    at: float


def nearest_depth(depths: deque[Arrival], stamp: float) -> Any:
    """The depth message that is nearest to a stamp, or None if none is near enough."""
    depth = min(reversed(depths), key=lambda d: abs(d.stamp - stamp), default=None)
    return depth.message if depth and abs(depth.stamp - stamp) <= _NEAR else None


class Pairing:
    """`now` is in seconds, on any steady clock."""

    def __init__(self) -> None:
        self._images: deque[Arrival] = deque(maxlen=2 * _KEPT)
        self._depths: deque[Arrival] = deque(maxlen=_KEPT)
        self._unpaired_since, self._skipped = math.inf, 0

    @property
    def is_waiting(self) -> bool:
        return bool(self._images)

    def add_image(self, stamp: float, message: Any, now: float) -> None:
        if self._depths and now - self._depths[-1].at > _SILENT:
            self._depths.clear()
        self._images.append(Arrival(stamp, message, now))
        while len(self._images) > 2 and self._is_ready(self._images[2], now):
            self._images.popleft()
            self._skipped += 1

    def add_depth(self, stamp: float, message: Any, now: float) -> None:
        self._depths.append(Arrival(stamp, message, now))

    def take(self, now: float) -> Pair | None:
        """The newest image that is ready. If one depth message releases two, neither is skipped."""
        ready = sum(self._is_ready(image, now) for image in self._images)
        if not ready:
            return None
        is_double = ready == 2 and self._depths and self._images[1].at < self._depths[-1].at
        passed = 0 if is_double else ready - 1
        *_, image = (self._images.popleft() for _ in range(passed + 1))
        depth = nearest_depth(self._depths, image.stamp)
        is_coming = self._depths and now - self._depths[-1].at < _MAX_UNPAIRED
        self._unpaired_since = min(self._unpaired_since, now)
        if depth is not None or not is_coming:
            self._unpaired_since = math.inf
        skipped, self._skipped = self._skipped + passed, 0
        is_late = now - self._unpaired_since > _MAX_UNPAIRED
        return Pair(image.message, depth, skipped, is_late)

    def _is_ready(self, image: Arrival, now: float) -> bool:
        """Whether no future depth can match the image better, or the wait has timed out."""
        if not self._depths or now - image.at >= MAX_WAIT:
            return True
        return any(depth.stamp > image.stamp - _SAME for depth in self._depths)
