"""Skin from a color table: by one threshold, or by two with the ellipse and the refinement."""

from typing import Protocol

import cv2
import numpy as np

from .refinement import SQUARE, refine
from .shapes import ELLIPSE, at_reference_luma
from .table import bin_centers, look_up

_PENDING, _CONFIRMED = 1, 2


class Segmenter(Protocol):
    def segment(self, bgr: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The skin mask, and the pixels that passed the confirm threshold by themselves."""


class TableSegmenter:
    def __init__(self, log_odds: np.ndarray, confirm: float) -> None:
        self._table = np.where(log_odds >= confirm, 255, 0).astype(np.uint8)

    def segment(self, bgr: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        mask = look_up(self._table, bgr)
        return mask, mask


class RefiningSegmenter:
    def __init__(self, log_ratios: np.ndarray, pending: float, confirm: float) -> None:
        """`log_ratios` is a color table, and the two levels are on its scale."""
        self._classes = np.where(log_ratios >= confirm, _CONFIRMED, 0).astype(np.uint8)
        band = np.flatnonzero((log_ratios >= pending) & (log_ratios < confirm))
        self._classes[band[ELLIPSE.contains(at_reference_luma(bin_centers()[band]))]] = _PENDING

    def segment(self, bgr: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        classes = look_up(self._classes, bgr)
        confirmed = cv2.threshold(classes, _PENDING, 255, cv2.THRESH_BINARY)[1]
        candidates = cv2.threshold(classes, 0, 255, cv2.THRESH_BINARY, dst=classes)[1]
        seeds = cv2.erode(confirmed, SQUARE)
        mask = refine(bgr, seeds, candidates)
        mask |= cv2.dilate(seeds, SQUARE, dst=candidates)  # the rim that erosion took
        return mask, confirmed
