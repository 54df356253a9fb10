"""Nearest-neighbor examples from calibration: one cell's hands, and its other objects."""

from typing import NamedTuple

import numpy as np

from ..io.archive import Arrays, checked
from .encoder import WIDTH

# An example's weight rises from 0 to 1 between these cosine similarities.
_UNLIKE, _ALIKE = 0.55, 0.8
_WEIGHT = 8.0  # log odds


class Exemplars(NamedTuple):
    """An example affects only crops that closely resemble it, so other hands still count."""

    appearances: np.ndarray = np.zeros((0, WIDTH), np.float32)  # (n, WIDTH), of unit length
    is_hand: np.ndarray = np.zeros(0, bool)  # (n,)

    @staticmethod
    def read(arrays: Arrays, prefix: str) -> "Exemplars":
        appearances, is_hand = checked(arrays, prefix, appearances=("n", WIDTH), is_hand=("n",))
        return Exemplars(appearances.astype(np.float32), is_hand.astype(bool))

    def nearest(self, appearance: np.ndarray) -> tuple[float, float]:
        """The greatest similarity to a hand, and to anything else."""
        similarity = self.appearances @ appearance
        return similarity[self.is_hand].max(initial=0), similarity[~self.is_hand].max(initial=0)

    def logit(self, appearance: np.ndarray) -> float:
        """What to add to the verifier's log odds."""
        hand, other = self.nearest(appearance)
        weight = np.interp(max(hand, other), (_UNLIKE, _ALIKE), (0, _WEIGHT))
        return float(weight * np.clip((hand - other) / 0.1, -1, 1))
