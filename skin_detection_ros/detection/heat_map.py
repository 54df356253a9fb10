"""The hand probability map from the survey, which is the verifier's pass over the whole image."""

from typing import NamedTuple

import cv2
import numpy as np

from ..geometry.crops import Crop
from ..geometry.regions import Regions
from .observation import Observation, from_regions

_SIDE = 64  # length of the map's longer side
_WARM = 0.3  # regions above this probability become proposals
_MAX_PROPOSALS = 3


class HeatMap(NamedTuple):
    heat: np.ndarray  # the probability that each pixel is a hand
    scale: float  # image pixels per map pixel
    patch: float  # size of an encoder patch in the image, which limits the resolution

    @staticmethod
    def of(patches: np.ndarray, shape: tuple[int, ...]) -> "HeatMap":
        scale = max(shape[:2]) / _SIDE
        size = [max(round(side / scale), 1) for side in shape[1::-1]]
        return HeatMap(cv2.resize(patches, size), scale, max(shape[:2]) / len(patches))

    def at(self, box: Crop) -> float:
        """The mean over the middle of a box."""
        middle = Crop(
            box.x / self.scale - 0.5, box.y / self.scale - 0.5, 0.6 * box.size / self.scale
        )
        return float(middle.sample(self.heat, 6, cv2.BORDER_REPLICATE).mean())

    def proposals(self, score: float) -> list[Observation]:
        """The most probable regions, as observations with this score."""
        warm = cv2.compare(self.heat, max(_WARM, 0.5 * float(self.heat.max())), cv2.CMP_GT)
        regions = Regions(warm)
        found = from_regions(regions, np.flatnonzero(regions.areas >= 6), self.scale, score)
        return sorted(found, key=lambda seen: -self.at(seen.box))[:_MAX_PROPOSALS]
