"""Pixel by pixel, what differs between a frame and the reference."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from . import color_change
from .alignment import Alignment, align, detail, log_luma, shifted
from .depth_change import nearer
from .reference import Reference


class Texture(NamedTuple):
    """The reference's log luma and its high-pass, which change only when it is updated."""

    luma: np.ndarray
    detail: np.ndarray

    @staticmethod
    def of(reference: Reference) -> "Texture":
        return Texture(luma := log_luma(reference.color), detail(luma))


class Comparison(NamedTuple):
    color: np.ndarray  # the frame's, laid over the reference
    depth: np.ndarray | None
    gain: np.ndarray  # (3,): the exposure
    rows: np.ndarray  # (h,): the flicker
    alignment: Alignment
    details: tuple[np.ndarray, np.ndarray]  # the frame's as it came, and the reference's
    differs: np.ndarray  # masks: of any difference in color, shadows too
    other: np.ndarray  # of another hue
    raised: np.ndarray  # of what is nearer
    changed: np.ndarray  # of the things, by color or by depth


def compare(
    color: np.ndarray,
    depth: np.ndarray | None,
    reference: Reference,
    texture: Texture,
    hidden: np.ndarray,
    ignored: np.ndarray,
    disturbed: np.ndarray,
    last_gain: np.ndarray,
) -> Comparison:
    """Nothing differs where the cell is `hidden`. The frame is not aligned by what is `ignored`,
    and its light is not judged by what was `disturbed` in the last frame."""
    gain = color_change.exposure(color, reference.color, disturbed | hidden, last_gain)
    luma = log_luma(color, gain)
    details = detail(luma), texture.detail
    alignment = align(*details, ignored, disturbed)
    color, aligned = shifted(color, alignment.shift), shifted(luma, alignment.shift)
    textures = details if aligned is luma else (detail(aligned), details[1])
    rows = color_change.flicker(ratio := aligned - texture.luma, disturbed | hidden)
    classes = color_change.classify(color, reference.color, gain, rows, disturbed)
    if rim := math.ceil(np.abs(alignment.shift).max() - 0.15):  # which has moved out of view
        classes[:rim] = classes[-rim:] = classes[:, :rim] = classes[:, -rim:] = color_change.SAME
    classes[hidden > 0] = color_change.HIDDEN
    things = color_change.without_shadows(classes, ratio, textures, disturbed)
    raised = np.zeros_like(things)
    if depth is not None:
        depth = shifted(depth, alignment.shift, cv2.INTER_NEAREST)
        raised = nearer(depth, reference) & ~hidden
    differs = cv2.compare(classes, color_change.SAME, cv2.CMP_NE)
    other = cv2.compare(classes, color_change.OTHER, cv2.CMP_EQ)
    return Comparison(
        color, depth, gain, rows, alignment, details, differs, other, raised, things | raised
    )
