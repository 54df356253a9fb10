"""Whether a crop holds a hand: the networks' opinions and the skin mixtures', weighed together."""

import math

import cv2
import numpy as np

from ..color.table import look_up
from ..geometry import skeleton
from ..geometry.crops import Crop
from ..geometry.detection import SIDE, Detection
from .networks import Networks, Sighting, Tone
from .outline import OutlineNetwork

_HOPELESS = 0.03  # a presence below this is not worth a second look
_SMALL_PALM = 0.08  # of the picture's longer side; most false alarms are smaller


class Detector:
    """`skin` is the mixtures' color table throughout."""

    def __init__(self, model_dir: str = "") -> None:
        self._networks = Networks(model_dir)
        self._outline = OutlineNetwork()
        self.palms, self.rest = self._networks.palms, self._networks.rest

    def glance(self, bgr: np.ndarray, crop: Crop, tone: Tone, skin: np.ndarray) -> Detection | None:
        """The lite network's opinion."""
        sighting = self._networks.landmarks(bgr, crop, tone)
        return self._weigh(bgr, sighting, sighting.presence, tone, skin)

    def study(
        self, bgr: np.ndarray, glance: Detection, skin: np.ndarray, full: bool = False
    ) -> Detection | None:
        """A second opinion, on the better crop that a glance gives."""
        crop = skeleton.landmark_crop(glance.points)
        sighting = self._networks.landmarks(bgr, crop, glance.tone, full)
        return self._weigh(bgr, sighting, glance.presence, glance.tone, skin)

    def _weigh(
        self, bgr: np.ndarray, sighting: Sighting, glanced: float, tone: Tone, skin: np.ndarray
    ) -> Detection | None:
        if sighting.presence < _HOPELESS:
            return None
        crop = skeleton.outline_crop(sighting.points)
        points, visible = crop.to_sample(sighting.points, SIDE), crop.visible(bgr.shape, SIDE)
        bones = (skeleton.draw(np.zeros((SIDE, SIDE), np.uint8), points, 1) > 0) & visible
        if bones.sum() < 8:
            return None
        sample = crop.smooth_sample(bgr, SIDE)
        outline = self._outline(sample, points)
        size = skeleton.palm_length(sighting.points) / max(bgr.shape)
        outlined = float(np.mean(outline[bones] > 0))
        odds = (
            0.6 * _logit(sighting.presence)
            + 0.3 * _logit(glanced)
            + 3.0 * (outlined - 0.7)
            + 1.0 * (float(np.mean(look_up(skin, sample)[bones] > 0)) - 0.4)
            + 2.0 * min(math.log(size / _SMALL_PALM), 0.0)
            - 0.5 * (tone is not None)
        )
        # Beyond the picture's edge, and if the network drew next to nothing, go by the skeleton.
        outline = np.where(visible & (outlined > 0.25), outline, rough_outline(points))
        if tone is not None:
            tone = np.array(cv2.mean(sample, bones.view(np.uint8))[:3])
        return Detection(odds, *sighting, crop, sample, outline, visible, tone)


def rough_outline(points: np.ndarray) -> np.ndarray:
    """An outline from the landmarks in it alone."""
    thickness = 0.27 * skeleton.palm_length(points)
    drawn = skeleton.draw(np.zeros((SIDE, SIDE), np.uint8), points, thickness)
    return cv2.blur(np.where(drawn, 3, -4).astype(np.float32), (3, 3))


def _logit(probability: float) -> float:
    return math.log((probability + 1e-3) / (1 - probability + 1e-3))
