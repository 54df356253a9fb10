"""Where the verifier's survey of the whole picture saw hands."""

from typing import NamedTuple

import cv2
import numpy as np

from ..geometry.crops import Crop
from ..geometry.regions import Regions
from .observation import Observation, from_regions

_SIDE = 64  # the longer one
_WARM = 0.3  # the probability from which a region is proposed
_MOST_PROPOSALS = 3


class HeatMap(NamedTuple):
    heat: np.ndarray  # in the picture's proportions: the probability that a pixel is of a hand
    scale: float  # picture pixels a pixel
    patch: float  # the longer side of a patch in the picture: the finest detail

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
        """The hottest regions."""
        warm = cv2.compare(self.heat, max(_WARM, 0.5 * float(self.heat.max())), cv2.CMP_GT)
        regions = Regions(warm)
        found = from_regions(regions, np.flatnonzero(regions.areas >= 6), self.scale, score)
        return sorted(found, key=lambda seen: -self.at(seen.box))[:_MOST_PROPOSALS]
