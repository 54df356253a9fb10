"""Whether something as large as a small hand moves."""

import math

import cv2
import numpy as np

from ..geometry.regions import Regions
from .change import Scene

_HAND_SIZED = 0.002  # of the picture
_LATELY = 0.4  # seconds; motion is also reported for this long, so that it does not flicker
_LEAST_MOVING = 8  # pixels


class Motion:
    def __init__(self) -> None:
        self._until = -math.inf
        self._explained: np.ndarray | int = 0

    def is_in(self, scene: Scene, watched: np.ndarray, explained: np.ndarray, now: float) -> bool:
        """Both are masks of the thumbnail. What a hand has just left is explained too."""
        where, self._explained = watched & ~(explained | self._explained), explained
        if now > self._until - _LATELY / 2 and _moves(scene, where):
            self._until = now + _LATELY
        return now < self._until


def _moves(scene: Scene, where: np.ndarray) -> bool:
    moving = scene.moving & where
    if cv2.countNonZero(moving) < _LEAST_MOVING:
        return False
    # Only the rim of a plain thing moves, so its size is what it has lately swept over.
    changed = moving | scene.new_within(_LATELY) & where
    regions = Regions(cv2.morphologyEx(changed, cv2.MORPH_OPEN, np.ones((2, 2), np.uint8)))
    sized = regions.areas >= _HAND_SIZED * where.size
    return bool((sized & (regions.sums(moving) >= 255 * _LEAST_MOVING)).any())
