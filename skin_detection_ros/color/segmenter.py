"""Skin from a color table: by one threshold, or by two with the ellipse and the refinement."""

from typing import Protocol

import cv2
import numpy as np

from .baselines.shapes import ELLIPSE, at_reference_luma
from .reduction import CONFIRMED, PENDING, SQUARE
from .refinement import refine
from .table import bin_centers, look_up


class Segmenter(Protocol):
    classes: np.ndarray  # a color table of 0, PENDING and CONFIRMED, for `reduction.restore`
    is_scale_free: bool  # whether it may be given an image of any scale

    def segment(self, bgr: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The skin mask, and the pixels that passed the confirm threshold by themselves."""


class TableSegmenter:
    is_scale_free = True

    def __init__(self, log_odds: np.ndarray, confirm: float) -> None:
        self._table = np.where(log_odds >= confirm, 255, 0).astype(np.uint8)
        self.classes = self._table & CONFIRMED

    def segment(self, bgr: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        mask = look_up(self._table, bgr)
        return mask, mask


class RefiningSegmenter:
    is_scale_free = True

    def __init__(self, log_ratios: np.ndarray, pending: float, confirm: float) -> None:
        """`log_ratios` is a color table, and the two levels are on its scale."""
        self.classes = np.where(log_ratios >= confirm, CONFIRMED, 0).astype(np.uint8)
        band = np.flatnonzero((log_ratios >= pending) & (log_ratios < confirm))
        self.classes[band[ELLIPSE.contains(at_reference_luma(bin_centers()[band]))]] = PENDING

    def segment(self, bgr: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        classes = look_up(self.classes, bgr)
        confirmed = cv2.threshold(classes, PENDING, 255, cv2.THRESH_BINARY)[1]
        candidates = cv2.threshold(classes, 0, 255, cv2.THRESH_BINARY, dst=classes)[1]
        seeds = cv2.erode(confirmed, SQUARE)
        mask = refine(bgr, seeds, candidates)
        mask |= cv2.dilate(seeds, SQUARE, dst=candidates)  # undo the erosion
        return mask, confirmed
