"""Hands that the detector can't see: what moves in an operator's colors or an enrolled glove's."""

import math
from collections.abc import Iterable, Iterator

import cv2
import numpy as np

from ..color.palette import Palette, learn_palette
from ..geometry.crops import Crop, angle_of
from ..geometry.detection import SIDE
from ..geometry.regions import Regions, inward
from ..scene.change import Scene
from .track import Track

OWN_COLOR = 2.0  # log ratio from which a pixel has an operator's or a glove's color
_AREAS = (0.08, 2.5)  # palm lengths squared: from two fingertips to a hand with its wrist
_CROP = 2.8  # palm lengths


def fingertips(
    scene: Scene, operators: Iterable[Track], explained: np.ndarray, now: float
) -> Iterator[Track]:
    """What moves in over the picture's edge in the colors of a hand that was verified."""
    new = scene.foreground & ~explained
    for operator in operators:
        if cv2.countNonZero(new & scene.moving & scene.rim) < 2:
            return
        own = new * (operator.palette.evidence(scene.small, scene.light) > OWN_COLOR)
        for pixels in _moving_regions(scene, own, operator.palm, _AREAS[1]):
            if (pixels & scene.rim).any():
                new &= ~scene.grown(pixels, 4)
                track = _track(
                    scene,
                    *_outline(scene, pixels, operator.palm),
                    operator.palm,
                    operator.palette,
                    now,
                )
                track.tone, track.pixels_a_metre = operator.tone, operator.pixels_a_metre
                yield track


def gloves(
    scene: Scene, bgr: np.ndarray, colored: np.ndarray, palm: float, now: float
) -> Iterator[Track]:
    """What moves anywhere in `colored`, the thumbnail's mask of a glove's unexplained color."""
    for pixels in _moving_regions(scene, colored, palm, math.inf):
        crop, outline = _outline(scene, pixels, palm)
        prior = np.where(outline == 0, np.float32(np.nan), outline)
        elsewhere = scene.small[::3, ::3][pixels[::3, ::3] == 0]
        palette = learn_palette(crop.smooth_sample(bgr, SIDE), prior, elsewhere, scene.light)
        track = _track(scene, crop, outline, palm, palette, now)
        track.tone, track.is_enrolled = np.median(scene.small[pixels > 0], axis=0), True
        scene.doubt(pixels)
        yield track


def _moving_regions(
    scene: Scene, mask: np.ndarray, palm: float, most: float
) -> Iterator[np.ndarray]:
    regions = Regions(cv2.morphologyEx(mask, cv2.MORPH_CLOSE, np.ones((3, 3), np.uint8)))
    square = (palm / scene.scale[0]) ** 2
    sized = (regions.areas > max(_AREAS[0] * square, 8)) & (regions.areas < most * square)
    moves = regions.sums(mask & scene.moving & scene.foreground) >= 3 * 255
    for region in np.flatnonzero(sized & moves):
        yield regions.mask(np.arange(len(sized)) == region)


def _outline(scene: Scene, pixels: np.ndarray, palm: float) -> tuple[Crop, np.ndarray]:
    """A whole hand whose fingers are the far end of these pixels."""
    points = (cv2.findNonZero(pixels).reshape(-1, 2) + 0.5) * scene.scale
    up, middle = _direction(scene, pixels), points.mean(axis=0)
    ahead = (points - middle) @ up
    leading = points[ahead > ahead.max() - 2 * palm].mean(axis=0)
    x, y = leading + (ahead.max() - (leading - middle) @ up - _CROP * palm / 3) * up
    crop = Crop(x, y, _CROP * palm, angle_of(up))
    outline = np.where(scene.sample(pixels, crop, SIDE) > 127, 3, -3).astype(np.float32)
    outline[~crop.visible(scene.shape, SIDE)] = 0  # color will decide as it comes in
    return crop, outline


def _track(
    scene: Scene, crop: Crop, outline: np.ndarray, palm: float, palette: Palette, now: float
) -> Track:
    """The memory gives it an id."""
    wrist = np.array([0.5, 0.85]) * SIDE
    track = Track(
        0, crop, outline, palm, wrist, now, palette, None, staleness=1.0, visible_share=0.5
    )
    track.footprint = scene.paste(crop, track.inside)
    return track


def _direction(scene: Scene, pixels: np.ndarray) -> np.ndarray:
    """Away from the picture's edge, or else from the changed pixels beside it: its arm."""
    x, y, width, height = cv2.boundingRect(pixels)
    door = pixels & scene.rim
    behind = (
        door if door.any() else scene.grown(pixels, 8) & ~scene.grown(pixels, 2) & scene.foreground
    )
    up = 4 * inward(np.array([x, y, x + width, y + height]), pixels.shape) + (0, -0.01)
    if behind.any():
        up += np.argwhere(pixels).mean(axis=0)[::-1] - np.argwhere(behind).mean(axis=0)[::-1]
    return up / max(math.hypot(*up), 1e-6)
