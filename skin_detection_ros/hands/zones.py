"""The workspace, the exclusions and the depth range. In doubt, a hand is kept."""

import cv2
import numpy as np

from ..result import Hand, HandState, RangeSource
from ..settings import Settings


class Zones:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._workspace, self._exclusions = map(settings.polygons, ("workspace", "exclusions"))
        self._watched: dict[tuple[int, ...], np.ndarray] = {}

    def watched(self, shape: tuple[int, ...]) -> np.ndarray:
        """The mask of the workspace less the exclusions."""
        if shape not in self._watched:
            mask = np.full(shape, 0 if self._workspace else 255, np.uint8)
            for polygons, value in ((self._workspace, 255), (self._exclusions, 0)):
                for polygon in polygons:
                    cv2.fillPoly(
                        mask,
                        [np.rint(np.multiply(polygon, shape[::-1]) - 0.5).astype(np.int32)],
                        value,
                    )
            self._watched = {**dict(list(self._watched.items())[-1:]), shape: mask}
        return self._watched[shape]

    def keeps(self, hand: Hand, shape: tuple[int, ...]) -> bool:
        return self._in_depth_range(hand) and self._in_polygons(hand, shape)

    def _in_polygons(self, hand: Hand, shape: tuple[int, ...]) -> bool:
        if not (self._workspace or self._exclusions):
            return True
        watched = self.watched(shape)[hand.roi.window]
        is_sure = hand.state != HandState.PREDICTED and hand.mask.any()
        return bool((watched & hand.mask if is_sure else watched).any())

    def _in_depth_range(self, hand: Hand) -> bool:
        near, far = self._settings.min_depth, self._settings.max_depth
        if hand.range_source != RangeSource.MEASURED or far <= near:
            return True
        assert hand.position is not None and hand.extent is not None
        depth, reach = hand.position[2], hand.extent[2] / 2
        return bool(depth + reach >= near and depth - reach <= far)
