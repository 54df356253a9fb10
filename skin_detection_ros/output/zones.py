"""Filtering by workspace, exclusions and depth range. An uncertain hand is kept."""

from functools import lru_cache

import cv2
import numpy as np

from ..result import Hand, HandState, Intrusion, RangeSource
from ..settings import Settings


class Zones:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._workspace, self._exclusions = map(settings.polygons, ("workspace", "exclusions"))
        self._inside = lru_cache(2)(self._draw_workspace)
        self.watched = lru_cache(1)(self._draw_less_exclusions)

    def keeps(self, hand: Hand, shape: tuple[int, ...]) -> bool:
        """Exclusions drop no hand: they are drawn around the robot, where hands matter most."""
        return self.in_depth_range(hand) and self._in_workspace(hand, shape)

    def _draw_workspace(self, shape: tuple[int, ...]) -> np.ndarray:
        return _fill(np.full(shape, 0 if self._workspace else 255, np.uint8), self._workspace, 255)

    def _draw_less_exclusions(self, shape: tuple[int, ...]) -> np.ndarray:
        return _fill(self._draw_workspace(shape), self._exclusions, 0)

    def _in_workspace(self, hand: Hand, shape: tuple[int, ...]) -> bool:
        if not self._workspace:
            return True
        inside = self._inside(shape)[hand.roi.window]
        is_seen = hand.state != HandState.PREDICTED and hand.mask.any()
        return bool((inside & hand.mask if is_seen else inside).any())

    def in_depth_range(self, hand: Hand | Intrusion) -> bool:
        near, far = self._settings.min_depth, self._settings.max_depth
        if hand.range_source != RangeSource.MEASURED or far <= near:
            return True
        assert hand.position is not None and hand.extent is not None
        ranges, reach = [hand.position[2]], hand.extent[2] / 2
        if isinstance(hand, Hand) and hand.range_by_size and hand.scale_error:
            ranges.append(hand.range_by_size)  # so that no bad depth removes a hand
        return bool(max(ranges) + reach >= near and min(ranges) - reach <= far)


def _fill(mask: np.ndarray, polygons: list[list[tuple[float, float]]], value: int) -> np.ndarray:
    for polygon in polygons:
        corners = np.rint(np.multiply(polygon, mask.shape[::-1]) - 0.5).astype(np.int32)
        cv2.fillPoly(mask, [corners], value)
    return mask
