"""What the detector hands over to the tracking."""

from typing import NamedTuple

import numpy as np

from .crops import Crop

SIDE = 64  # of a hand's outline


class Detection(NamedTuple):
    odds: float  # log odds that this is a hand
    presence: float  # the landmark network's own opinion
    points: np.ndarray  # (21, 2), pixels
    shape: np.ndarray  # (21, 3), metres
    embedding: np.ndarray | None  # (672,): the lite network's last layer, if that was used
    crop: Crop  # of the three arrays below, which are SIDE x SIDE
    sample: np.ndarray  # BGR
    outline: np.ndarray  # log odds of hand
    visible: np.ndarray  # whether a pixel is inside the picture
    tone: np.ndarray | None  # its color, if the networks were shown that as skin
