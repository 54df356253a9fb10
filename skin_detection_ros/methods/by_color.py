"""Every other method: each region of skin color is a hand."""

from collections.abc import Iterator

from ..geometry.frame import Frame
from ..models.loading import Models
from ..result import Hand
from ..scene.cell.watch import People
from ..scene.change import Scene
from ..tracking.color_regions import ColorRegions


class ColorFinder:
    def __init__(self, scene: Scene, ids: Iterator[int]) -> None:
        self.occupied, self._regions = scene.blank(), ColorRegions(ids)

    def find(self, frame: Frame, models: Models) -> tuple[list[Hand], People]:
        """Wood is skin too, so these hands say nothing of where people are."""
        hands = self._regions.find(frame.bgr, models.segmenter, models.settings.min_area)
        return hands, People(self.occupied, self.occupied, self.occupied)
