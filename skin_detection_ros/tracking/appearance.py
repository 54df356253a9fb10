"""Appearance cues that need no network: pixel change, the hand's colors, and its forearm."""

from typing import NamedTuple

import cv2
import numpy as np

from ..color.palette import Palette, learn_palette
from ..color.table import look_up
from ..detection.observation import Observation
from ..geometry.crops import Crop
from ..scene.change import Scene, differs

_PATCH, _PATCH_CONTEXT = 24, 1.3
_ARM_SIDE = 24
_ARM_LENGTH, _ARM_SPREAD, _ARM_VIEW, _ARM_WIDTHS = 5.5, 0.12, 2.6, (0.2, 1.2)  # hand sizes


class Snapshot(NamedTuple):
    """A small image of a box, in which sensor noise has mostly averaged out."""

    crop: Crop
    pixels: np.ndarray

    @staticmethod
    def take(bgr: np.ndarray, box: Crop) -> "Snapshot":
        crop = Crop(box.x, box.y, _PATCH_CONTEXT * box.size)
        return Snapshot(crop, crop.smooth_sample(bgr, _PATCH))

    def changed_share(self, bgr: np.ndarray) -> float:
        changed = differs(self.crop.smooth_sample(bgr, _PATCH), self.pixels, np.ones(3))
        return cv2.countNonZero(changed) / _PATCH**2


class Arm(NamedTuple):
    color: np.ndarray  # BGR, normalized to the first frame's light
    box: Crop  # the hand's box when the arm was found


def footprints(scene: Scene, hands: list[Observation]) -> np.ndarray:
    """The union of the hands' coarse masks, in the thumbnail."""
    mask = scene.blank()
    for seen in hands:
        mask |= scene.paste(seen.window, cv2.compare(seen.outline, 0.0, cv2.CMP_GT))
    return mask


def arms(scene: Scene, hands: list[Observation]) -> np.ndarray:
    """The thumbnail's mask of the area behind each wrist."""
    return scene.polygons([seen.arm(_ARM_LENGTH, _ARM_SPREAD) for seen in hands])


def background_share(scene: Scene, seen: Observation) -> float:
    """The share of the outline that looks like the known background."""
    same = scene.sample(scene.unchanged, seen.window, len(seen.outline))[seen.outline > 0]
    return np.count_nonzero(same > 127) / max(len(same), 1)


def skin_share(bgr: np.ndarray, seen: Observation, skin: np.ndarray) -> float:
    colors = look_up(skin, seen.window.sample(bgr, len(seen.outline)))[seen.outline > 0]
    return np.count_nonzero(colors > 0) / max(len(colors), 1)


def learn_colors(bgr: np.ndarray, scene: Scene, seen: Observation, hands: np.ndarray) -> Palette:
    """Fit the hand's color model. The mask `hands` and the forearm are not used as background."""
    side = len(seen.outline)
    others = scene.sample(hands, seen.window, side)
    cv2.fillConvexPoly(others, seen.window.to_sample(seen.arm(2, 0.2), side).astype(np.int32), 255)
    is_sample = seen.window.visible(bgr.shape, side) & ((others == 0) | (seen.outline > 0))
    prior = np.where(is_sample, seen.outline, np.float32(np.nan))
    elsewhere = scene.small[::3, ::3][hands[::3, ::3] == 0]
    return learn_palette(seen.window.sample(bgr, side), prior, elsewhere, scene.light)


def _own_colors(bgr: np.ndarray, scene: Scene, seen: Observation, palette: Palette) -> np.ndarray:
    """Per pixel of the window: 1 for the hand's colors, -1 for others, 0 outside the image."""
    window, side = seen.window, len(seen.outline)
    is_own = palette.evidence(window.sample(bgr, side), scene.light) > 0
    is_own &= scene.sample(scene.unchanged, window, side) < 128
    return (2 * is_own.astype(np.float32) - 1) * window.visible(bgr.shape, side)


def color_support(bgr: np.ndarray, scene: Scene, seen: Observation, palette: Palette) -> float:
    """The share of the outline that has the hand's colors, and is not the known background."""
    votes = _own_colors(bgr, scene, seen, palette)[seen.outline > 0]
    return float(np.sum(votes > 0)) / max(float(np.sum(votes != 0)), len(votes) / 3, 1)


def empty_share(scene: Scene, seen: Observation) -> float:
    """The share of the outline in which the empty cell is seen."""
    if scene.empty is None:
        return 0.0
    empty = scene.sample(scene.empty & ~scene.moving, seen.window, len(seen.outline))
    own = empty[seen.outline > 0]
    return np.count_nonzero(own > 127) / max(len(own), 1)


def carry(bgr: np.ndarray, scene: Scene, expected: Observation, palette: Palette) -> Observation:
    """Color tracking: shift the last coarse mask to where it best covers the hand's colors."""
    inside, reach = (expected.outline > 0).astype(np.float32), len(expected.outline) // 6
    votes = np.pad(_own_colors(bgr, scene, expected, palette), reach)
    template = inside - 0.5 * (cv2.dilate(inside, np.ones((5, 5), np.uint8)) - inside)
    steps = np.square(np.linspace(-1, 1, 2 * reach + 1, dtype=np.float32))
    fit = cv2.matchTemplate(votes, template, cv2.TM_CCORR)
    best = cv2.minMaxLoc(fit - 0.15 * inside.sum() * (steps + steps[:, None]))[3]
    shift = np.subtract(best, reach) * expected.window.size / len(inside)
    return expected.moved_to(expected.box.center + shift)._replace(is_coarse=True)


def _behind(box: Crop, distance: float, size: float) -> Crop:
    return box.moved(-distance * box.size * box.up)._replace(size=size * box.size)


def _like(sample: np.ndarray, color: np.ndarray) -> np.ndarray:
    slack = 8 + 0.22 * color
    return cv2.inRange(sample, tuple(color - slack), tuple(color + slack)) > 0


def find_arm(bgr: np.ndarray, scene: Scene, box: Crop, has_pose: bool) -> Arm | None:
    """Find the forearm's color behind the wrist, if it contrasts with what lies beside it.

    Without landmarks the hand's direction is uncertain, so the arm must also be foreground.
    """
    crop = _behind(box, 1.2, 2.0)
    sample, visible = crop.sample(bgr, _ARM_SIDE), crop.visible(bgr.shape, _ARM_SIDE)
    middle, beside = np.s_[9:16, 10:14], np.s_[6:18, [0, 1, 2, -3, -2, -1]]
    if visible[middle].mean() < 0.3:
        return None
    color = np.median(sample[middle][visible[middle]], axis=0)
    allowed = ~scene.unchanged if has_pose else scene.foreground
    is_like = _like(sample, color) & (scene.sample(allowed, crop, _ARM_SIDE) > 127)
    stands_out = is_like[middle][visible[middle]].mean() > 0.5 > is_like[beside].mean()
    return Arm(color / scene.light, box) if stands_out else None


def arm_share(bgr: np.ndarray, scene: Scene, box: Crop, arm: Arm, taken: np.ndarray) -> float:
    """The share of the strip behind the wrist that shows a band of the arm's color.

    The band may have shifted sideways. It must have an arm's width, and `taken` is excluded.
    """
    crop = _behind(box._replace(size=arm.box.size, angle=arm.box.angle), 1.2, _ARM_VIEW)
    is_like = _like(crop.sample(bgr, _ARM_SIDE), arm.color * scene.light)
    is_free = scene.sample(scene.unchanged | taken, crop, _ARM_SIDE) < 128
    rows = slice(_ARM_SIDE // 4, -_ARM_SIDE // 4)
    visible = crop.visible(bgr.shape, _ARM_SIDE)[rows]
    widths = _ARM_VIEW * np.mean((is_like & is_free)[rows] & visible, axis=1)
    is_arm = (widths > _ARM_WIDTHS[0]) & (widths < _ARM_WIDTHS[1])
    return float(is_arm.sum() / max(visible.any(axis=1).sum(), 1))
