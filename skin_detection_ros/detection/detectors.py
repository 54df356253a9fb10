"""The three networks and the color table, loaded together."""

from typing import NamedTuple

import numpy as np

from .encoder import EncoderWeights
from .exemplars import Exemplars
from .follower import Follower
from .landmarks import Landmarker
from .verifier import Verifier
from .weights import ENCODER, LANDMARKS, PALM, read_weights, weights_folder


class Networks:
    """Loads all three networks up front, so that no frame waits for one."""

    def __init__(self, model_dir: str = "") -> None:
        folder = weights_folder(model_dir)
        self.follower = Follower(read_weights(folder, PALM))
        self.landmarker = Landmarker(read_weights(folder, LANDMARKS))
        read_weights(folder, ENCODER)
        self.verifier = Verifier(EncoderWeights(folder / ENCODER))


class Detectors(NamedTuple):
    follower: Follower
    landmarker: Landmarker
    verifier: Verifier
    skin: np.ndarray  # the skin color table, including any calibrated glove
    exemplars: Exemplars  # the verifier's examples from calibration
