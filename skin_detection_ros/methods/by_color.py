"""The color-only methods: each region of skin color is reported as a hand."""

from collections.abc import Iterator

import numpy as np

from ..result import Hand
from ..scene.cell.change_detector import People
from ..tracking.color_regions import ColorRegions
from .step import Step


class ColorFinder:
    def __init__(self, ids: Iterator[int]) -> None:
        self._regions = ColorRegions(ids)

    def find(self, step: Step) -> tuple[list[Hand], People]:
        """Wood has skin color too, so these hands are not used to locate people."""
        models, nobody = step.models, np.zeros(step.thumbnail.shape[:2], np.uint8)
        hands = self._regions.find(step.frame.bgr, models.segmenter, models.settings.min_area)
        return hands, People(nobody, nobody, nobody)
