"""Shared by the patch methods: overlapping 20x20 patches, and a mask interpolated from scores."""

from collections.abc import Iterable
from typing import Protocol

import cv2
import numpy as np

from ...errors import InputError
from ...geometry.regions import Regions
from ...io.pictures import HAND
from ...runtime.jit import kernel
from ..reduction import CONFIRMED, block_side, reduce
from ..table import look_up

PATCH = 20
_SAMPLES = 12  # training patches per class and image
_DROPPED = -4.0  # the score of a patch with no skin color
_REGION_SHARE = 0.35  # a region is kept whole if this share of it is classified as skin


class Describer(Protocol):
    @property
    def step(self) -> int:
        """Pixels between patches. It divides PATCH."""

    def describe(self, bgr: np.ndarray) -> np.ndarray:
        """Features (rows, columns, n), as `over_patches` lays them out."""


class Classifier(Describer, Protocol):
    def log_odds(self, features: np.ndarray) -> np.ndarray: ...


def patch_histograms(kinds: np.ndarray, count: int, step: int) -> np.ndarray:
    """(rows, columns, count): the share of each kind in the patch around each step x step cell."""
    return over_patches(_cell_histograms(kinds, count, step), step)


def over_patches(cells: np.ndarray, step: int) -> np.ndarray:
    """Means over cells (rows, columns, n) to means over the patch around each."""
    return np.maximum(cv2.blur(cells, 2 * (PATCH // step,)).reshape(cells.shape), 0)


@kernel
def _cell_histograms(kinds: np.ndarray, count: int, step: int) -> np.ndarray:
    height, width = kinds.shape
    cells = np.zeros((-(-height // step), -(-width // step), count), np.float32)
    for y in range(height):
        row = cells[y // step]
        rows = min(step, height - y // step * step)
        for column in range(len(row)):
            pixels = kinds[y, column * step : (column + 1) * step]
            share = np.float32(1 / (rows * len(pixels)))
            for kind in pixels:
                row[column, kind] += share
    return cells


class PatchSegmenter:
    """The color gate proposes pixels, and the patches around them accept or reject them."""

    is_scale_free = False

    def __init__(self, classifier: Classifier, gate: np.ndarray, confirm: float) -> None:
        """`gate` is a color table of 0 or 1."""
        self._classifier, self._gate, self._confirm = classifier, gate, confirm
        self.classes = gate * np.uint8(CONFIRMED)

    def segment(self, bgr: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        step, colored = self._classifier.step, look_up(self._gate, bgr)
        kept = patch_histograms(colored, 2, step)[..., 1] > 1e-4
        scores = np.full(kept.shape, _DROPPED, np.float32)
        scores[kept] = self._classifier.log_odds(self._classifier.describe(bgr)[kept])
        # A patch of an even number of cells is centered on a corner of its own cell.
        shift = 0.5 / step - 0.5 + 0.5 * (PATCH // step % 2 == 0)
        matrix = np.array([[1 / step, 0, shift], [0, 1 / step, shift]])
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        smooth = cv2.warpAffine(scores, matrix, bgr.shape[1::-1], None, flags, cv2.BORDER_REPLICATE)
        accepted = cv2.compare(smooth, self._confirm, cv2.CMP_GE) * colored
        # Inside a large hand a patch is as plain as cardboard, so each region also votes as one.
        regions = Regions(colored)
        is_skin = regions.sums(accepted) >= _REGION_SHARE * 255 * regions.areas
        return accepted | regions.mask(is_skin), accepted


def sample_patches(
    pictures: Iterable[tuple[np.ndarray, np.ndarray]], describer: Describer, gate: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Training features (n, m) and skin labels (n,), from a few skin-colored patches per image."""
    rng, features, is_skin = np.random.default_rng(0), [], []
    for bgr, labels in pictures:
        side = block_side(bgr.shape)
        bgr, labels = reduce(bgr, side), reduce(labels, side, cv2.INTER_NEAREST)
        colored, hand, background = (
            patch_histograms(kinds.view(np.uint8), 2, describer.step)[..., 1].ravel()
            for kinds in (look_up(gate, bgr), labels == HAND, labels == 0)
        )
        described = describer.describe(bgr).reshape(len(colored), -1)
        for answer, pure in ((True, hand > 0.6), (False, background > 0.99)):
            picked = rng.permutation(np.flatnonzero(pure & (colored > 1e-4)))[:_SAMPLES]
            features.append(described[picked])
            is_skin += [answer] * len(picked)
    if min(is_skin.count(True), is_skin.count(False)) < 5:
        raise InputError(
            f"There are too few {PATCH}x{PATCH} patches of skin, or of skin-colored background. "
            "Add images with larger hands, and with wood or cardboard."
        )
    return np.vstack(features), np.array(is_skin)
