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
    color: np.ndarray  # the frame, aligned to the reference
    depth: np.ndarray | None
    gain: np.ndarray  # (3,): exposure gain per channel
    rows: np.ndarray  # (h,): flicker gain per row
    alignment: Alignment
    details: tuple[np.ndarray, np.ndarray]  # high-pass of the unaligned frame, and of the reference
    differs: np.ndarray  # mask of any color difference, including shadows
    other: np.ndarray  # mask of a different hue
    raised: np.ndarray  # mask of nearer depth
    changed: np.ndarray  # the foreground mask, from color and depth


def compare(
    color: np.ndarray,
    depth: np.ndarray | None,
    reference: Reference,
    texture: Texture,
    hidden: np.ndarray,
    ignored: np.ndarray,
    last_changed: np.ndarray,
    last_gain: np.ndarray,
) -> Comparison:
    """`hidden` pixels are never foreground, and `ignored` ones are not used for alignment.

    `last_changed` is the previous foreground, which is left out of the light estimates.
    """
    gain = color_change.exposure(color, reference.color, last_changed | hidden, last_gain)
    luma = log_luma(color, gain)
    details = detail(luma), texture.detail
    alignment = align(*details, ignored, last_changed)
    color, aligned = shifted(color, alignment.shift), shifted(luma, alignment.shift)
    textures = details if aligned is luma else (detail(aligned), details[1])
    rows = color_change.flicker(ratio := aligned - texture.luma, last_changed | hidden)
    classes = color_change.classify(color, reference.color, gain, rows, last_changed)
    # The border that the shift has moved out of view.
    if rim := math.ceil(np.abs(alignment.shift).max() - 0.15):
        classes[:rim] = classes[-rim:] = classes[:, :rim] = classes[:, -rim:] = color_change.SAME
    classes[hidden > 0] = color_change.HIDDEN
    things = color_change.without_shadows(classes, ratio, textures, last_changed)
    raised = np.zeros_like(things)
    if depth is not None:
        depth = shifted(depth, alignment.shift, cv2.INTER_NEAREST)
        raised = nearer(depth, reference) & ~hidden
    differs = cv2.compare(classes, color_change.SAME, cv2.CMP_NE)
    other = cv2.compare(classes, color_change.OTHER, cv2.CMP_EQ)
    return Comparison(
        color, depth, gain, rows, alignment, details, differs, other, raised, things | raised
    )
