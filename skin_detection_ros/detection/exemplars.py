"""What one cell's hands, and its robot and bins, look like to the verifier."""

from typing import NamedTuple

import numpy as np

from ..io.archive import Arrays, checked
from .encoder import WIDTH

_UNLIKE, _ALIKE = 0.55, 0.8  # cosine similarities, between which an exemplar's say grows
_SAY = 8.0  # log odds


class Exemplars(NamedTuple):
    """Each speaks only for what closely resembles it, so it does not hide another person's hand."""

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
        say = np.interp(max(hand, other), (_UNLIKE, _ALIKE), (0, _SAY))
        return float(say * np.clip((hand - other) / 0.1, -1, 1))
