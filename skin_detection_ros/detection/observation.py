"""A detection, as it is passed to the tracker."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np

from ..geometry import skeleton
from ..geometry.crops import Crop
from ..geometry.regions import Regions

# The coarse mask can't separate fingers, so its log odds are capped to let color decide.
MAX_OUTLINE = 1.5


class Observation(NamedTuple):
    box: Crop  # the square around the hand. Its up is from the wrist to the knuckles
    score: float  # 0 to 1
    window: Crop  # the part of the image that `outline` covers; never rotated
    # Coarse mask (n, n), float32: the log odds that a pixel belongs to this hand.
    outline: np.ndarray
    is_coarse: bool = False  # it comes from color or from the heat map, and not from the follower

    def moved_to(self, center: np.ndarray) -> "Observation":
        shift = center - self.box.center
        return self._replace(box=self.box.moved(shift), window=self.window.moved(shift))

    def arm(self, length: float, spread: float) -> np.ndarray:
        """The corners (4, 2) of a wedge from the wrist backward. `length` is in hand sizes."""
        wide, (dx, dy) = 0.33 + spread * length, self.box.size * self.box.up
        corners = np.array([(-0.33, 0.3), (0.33, 0.3), (wide, 0.3 + length), (-wide, 0.3 + length)])
        return self.box.center + corners @ np.array([(-dy, dx), (-dx, -dy)])


def with_skeleton(seen: Observation, points: np.ndarray, weight: float) -> Observation:
    """Raise the coarse mask near the landmarks' bones, and lower it beyond the wrist."""
    if weight < 0.3:
        return seen
    side = len(seen.outline)
    points = seen.window.to_sample(points, side).astype(np.float32)
    bones = skeleton.draw(np.zeros((side, side), np.uint8), points, 1)
    unit, (dx, dy) = skeleton.palm_length(points) / 8, skeleton.direction(points).tolist()
    near = np.clip(0.8 - cv2.distanceTransform(~bones, cv2.DIST_L2, 3) / unit, -2.4, 1)
    x, y = (np.arange(side, dtype=np.float32) - at for at in points[skeleton.WRIST])
    past_wrist = np.clip(-(dx * x + dy * y[:, None]) / unit, 0, 2)
    return seen._replace(
        outline=np.minimum(seen.outline, MAX_OUTLINE)
        + np.float32(weight) * (near - 1.5 * past_wrist)
    )


def from_regions(
    regions: Regions, picked: np.ndarray, scale: float, score: float
) -> Iterator[Observation]:
    """Turn the `picked` regions of a thumbnail into observations. `scale` maps it to the image."""
    for region in picked:
        x0, y0, x1, y1 = regions.boxes[region].tolist()
        x, y, size = (x0 + x1) / 2, (y0 + y1) / 2, max(x1 - x0, y1 - y0)
        pixels = regions.mask(np.arange(len(regions.areas)) == region)
        outline = Crop(x - 0.5, y - 0.5, 2.0 * size).sample(pixels, 48) * np.float32(6 / 255) - 3
        box = Crop(x * scale, y * scale, size * scale)
        yield Observation(box, score, box._replace(size=2 * box.size), outline, is_coarse=True)


def is_same(a: Crop, b: Crop) -> bool:
    """Whether two boxes show the same object."""
    return math.dist(a[:2], b[:2]) < 0.36 * max(a.size, b.size) < 0.9 * min(a.size, b.size)


def distinct(observations: list[Observation]) -> list[Observation]:
    """Non-maximum suppression across windows.

    Detections near their window's edge rank lower, and larger ones rank higher, so that a hand
    suppresses its own fingers.
    """

    def rank(seen: Observation) -> float:
        off = max(abs(seen.box.x - seen.window.x), abs(seen.box.y - seen.window.y))
        near_edge = max((off - seen.window.size / 2) / seen.box.size + 0.7, 0)
        return seen.score - 0.3 * near_edge + 0.12 * math.log(seen.box.size)

    kept: list[Observation] = []
    for seen in sorted(observations, key=rank, reverse=True):
        if not any(is_same(seen.box, better.box) for better in kept):
            kept.append(seen)
    return kept


def overlap(a: Observation, b: Observation) -> float:
    """The share of the smaller one's outline that lies in the other's."""
    small, large = sorted((a, b), key=lambda seen: seen.box.size)
    if math.dist(a.box[:2], b.box[:2]) > large.box.size:
        return 0.0
    points = np.argwhere(small.outline > 0)[:, ::-1]
    points = small.window.to_picture(points, len(small.outline))
    x, y = np.rint(large.window.to_sample(points, side := len(large.outline))).astype(int).T
    inside = (np.minimum(x, y) >= 0) & (np.maximum(x, y) < side)
    return np.count_nonzero(large.outline[y[inside], x[inside]] > 0) / max(len(points), 1)
