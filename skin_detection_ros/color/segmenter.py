"""Skin by color alone: two thresholds on the mixtures, the ellipse, and the online refinement."""

import cv2
import numpy as np

from .ellipse import at_reference_luma, inside_ellipse
from .refinement import SQUARE, refine
from .table import bin_centers, look_up

_PENDING, _CONFIRMED = 1, 2


class ColorSegmenter:
    def __init__(self, log_ratios: np.ndarray, pending: float, confirm: float) -> None:
        """`log_ratios` is a color table, and the two levels are on its scale."""
        self._classes = np.where(log_ratios >= confirm, _CONFIRMED, 0).astype(np.uint8)
        band = np.flatnonzero((log_ratios >= pending) & (log_ratios < confirm))
        self._classes[band[inside_ellipse(at_reference_luma(bin_centers()[band]))]] = _PENDING

    def segment(self, bgr: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The skin mask, and the pixels that passed the confirm threshold by themselves."""
        classes = look_up(self._classes, bgr)
        confirmed = cv2.threshold(classes, _PENDING, 255, cv2.THRESH_BINARY)[1]
        candidates = cv2.threshold(classes, 0, 255, cv2.THRESH_BINARY, dst=classes)[1]
        seeds = cv2.erode(confirmed, SQUARE)
        mask = refine(bgr, seeds, candidates)
        mask |= cv2.dilate(seeds, SQUARE)  # the rim that erosion took
        return mask, confirmed
