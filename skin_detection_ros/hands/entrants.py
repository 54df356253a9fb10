"""Hands that the detector can't see yet: what moves in over the edge in an operator's colors."""

import math
from collections.abc import Iterable, Iterator

import cv2
import numpy as np

from ..geometry.crops import Crop, angle_of
from ..geometry.detection import SIDE
from ..geometry.regions import Regions, inward
from .scene import Scene
from .track import Track

_OWN_COLOR = 2.0  # log ratio from which a pixel has an operator's color
_AREAS = (0.08, 2.5)  # palm lengths squared: from two fingertips to a hand with its wrist
_CROP = 2.8  # palm lengths


def entrants(
    scene: Scene, operators: Iterable[Track], explained: np.ndarray, now: float
) -> Iterator[Track]:
    new, edge = scene.foreground & ~explained, scene.rim
    for operator in operators:
        if cv2.countNonZero(new & scene.moving & edge) < 2:
            return
        own = new * (operator.palette.evidence(scene.small, scene.light) > _OWN_COLOR)
        regions = Regions(cv2.morphologyEx(own, cv2.MORPH_CLOSE, np.ones((3, 3), np.uint8)))
        least, most = np.multiply(_AREAS, (operator.palm / scene.scale[0]) ** 2)
        sized = (regions.areas > max(least, 8)) & (regions.areas < most)
        enters = (regions.sums(edge) > 0) & (regions.sums(scene.moving) > 0)
        for region in np.flatnonzero(sized & enters):
            pixels = regions.mask(np.arange(len(sized)) == region)
            crop = _crop(scene, pixels, inward(regions.boxes[region], pixels.shape), operator.palm)
            outline = np.where(scene.sample(pixels, crop, SIDE) > 127, 3, -3).astype(np.float32)
            outline[~crop.visible(scene.shape, SIDE)] = 0  # color will decide as it comes in
            new &= ~scene.grown(pixels, 4)
            yield Track(
                0,  # the memory gives it an id
                crop,
                outline,
                operator.palm,
                wrist=np.array([0.5, 0.85]) * SIDE,
                seen_at=now,
                palette=operator.palette,
                tone=operator.tone,
                pixels_a_metre=operator.pixels_a_metre,
                staleness=1.0,
                visible_share=0.5,
            )


def _crop(scene: Scene, pixels: np.ndarray, away: np.ndarray, palm: float) -> Crop:
    """The crop of a whole hand that points away from the edge, whose fingers are these pixels."""
    points, door = (
        (cv2.findNonZero(mask).reshape(-1, 2) + 0.5) * scene.scale
        for mask in (pixels, pixels & scene.rim)
    )
    middle = points.mean(axis=0)
    up = middle - door.mean(axis=0) + 0.2 * palm * away
    up /= max(math.hypot(*up), 1e-6)
    x, y = middle + (((points - middle) @ up).max() - _CROP * palm / 3) * up
    return Crop(x, y, _CROP * palm, angle_of(up))
