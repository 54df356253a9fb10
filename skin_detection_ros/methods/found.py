"""What a method returns for one frame."""

from typing import NamedTuple

import numpy as np

from ..result import Hand


class Found(NamedTuple):
    hands: list[Hand]
    occupied: np.ndarray  # the thumbnail's mask of where the background must not be learnt
    explained: np.ndarray  # the thumbnail's mask of where the hands and their arms cause change
