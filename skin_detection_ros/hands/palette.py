"""One hand's colors against its surroundings, counted in the sparse YCrCb cells."""

from dataclasses import dataclass

import cv2
import numpy as np

from ..color.cells import CELLS, SHAPE, cells_of
from ..jit import kernel

LIMIT = 4.0  # the most that color can say, in log odds
_ROUNDS = 4
_TO_YCRCB = np.array([[0.114, 0.587, 0.299], [-0.081, -0.419, 0.5], [0.5, -0.331, -0.169]])
_CHROMA_ZOOM = 2.0
_LUMA_SPREAD = np.array([0.15, 0.4, 0.8, 1.0, 0.8, 0.4, 0.15])
_CHROMA_SPREAD = np.array([0.3, 1.0, 0.3])
# Added to each cell's share. A color seen in neither is taken for surroundings, mildly.
_HAND_FLOOR, _AROUND_FLOOR = 1e-4, 3e-4


@dataclass(frozen=True)
class Palette:
    to_cells: np.ndarray  # (3, 4): BGR to a YCrCb that is centered on this hand
    log_ratios: np.ndarray  # (CELLS,), hand over surroundings
    light: np.ndarray  # the scene's light when it was learnt

    def cells(self, bgr: np.ndarray, light: np.ndarray) -> np.ndarray:
        return cells_of(cv2.transform(bgr, self.to_cells * (*(self.light / light), 1)))

    def evidence(self, bgr: np.ndarray, light: np.ndarray) -> np.ndarray:
        """The log ratio of each pixel."""
        return self.log_ratios.take(self.cells(bgr, light))


def learn_palette(
    bgr: np.ndarray, prior: np.ndarray, elsewhere: np.ndarray, light: np.ndarray
) -> Palette:
    """Learn from pixels (h, w, 3) and the prior log odds (h, w) that each is hand.

    Pixels whose prior is NaN teach nothing. `elsewhere` (n, 3) is more of the surroundings.
    Learning and inferring alternate until no pixel changes sides.
    """
    likely = prior >= min(np.nanmax(prior, initial=-np.inf), 1.0)
    mean = _TO_YCRCB @ cv2.mean(bgr, likely.view(np.uint8))[:3]
    # Scaling to one brightness gives dark skin as many cells as light skin has.
    gain = 140 / max(mean[0], 25.0) * np.array([1, _CHROMA_ZOOM, _CHROMA_ZOOM])
    offset = np.array([0, *(128 - gain[1:] * mean[1:])])
    to_cells = np.column_stack([gain[:, None] * _TO_YCRCB, offset])
    pixels = np.concatenate([bgr.reshape(-1, 3), elsewhere])[None]
    near, far = np.split(cells_of(cv2.transform(pixels, to_cells))[0], [prior.size])
    return Palette(to_cells, _refine(near, prior.ravel(), far), light)


@kernel
def _refine(cells: np.ndarray, prior: np.ndarray, elsewhere: np.ndarray) -> np.ndarray:
    counts = np.zeros((CELLS, 2), np.float32)  # surroundings, hand
    shares = np.zeros((CELLS, 2), np.float32)
    log_ratios = np.zeros(CELLS, np.float32)
    sides = np.full(len(cells), -1, np.int8)  # -1 is pending
    for _ in range(_ROUNDS):
        changed = False
        for i in range(len(cells)):
            odds = prior[i] + 0.5 * log_ratios[cells[i]]
            side = 1 if odds > 1 else 0 if odds < -1 else -1
            changed |= side != sides[i]
            sides[i] = side
        if not changed:
            break
        for side in range(2):
            weight = 1 / max((sides == side).sum(), 1)
            for i in range(len(cells)):
                if sides[i] == side:
                    counts[cells[i], side] += weight
        for cell in elsewhere:
            counts[cell, 0] += 0.3 / len(elsewhere)
        shares[:] = 0
        _spread(counts, shares, cells)
        _spread(counts, shares, elsewhere)
        log_ratios[:] = np.log(_HAND_FLOOR / _AROUND_FLOOR)
        for cell in range(CELLS):
            if shares[cell, 0] + shares[cell, 1] > 0:
                ratio = (shares[cell, 1] + _HAND_FLOOR) / (shares[cell, 0] + _AROUND_FLOOR)
                log_ratios[cell] = min(max(np.log(np.float32(ratio)), -LIMIT), LIMIT)
    return log_ratios


@kernel
def _spread(counts: np.ndarray, shares: np.ndarray, cells: np.ndarray) -> None:
    """Move the counts of these cells into `shares`, blurred over the neighboring cells."""
    total = _LUMA_SPREAD.sum() * _CHROMA_SPREAD.sum() ** 2
    for cell in cells:
        around, hand = counts[cell, 0], counts[cell, 1]
        if around + hand == 0:
            continue
        counts[cell, 0] = counts[cell, 1] = 0
        luma, cr, cb = cell // 625, cell // 25 % 25, cell % 25
        for y in range(max(luma - 3, 0), min(luma + 4, SHAPE[0])):
            for r in range(max(cr - 1, 0), min(cr + 2, SHAPE[1])):
                for b in range(max(cb - 1, 0), min(cb + 2, SHAPE[2])):
                    weight = _LUMA_SPREAD[y - luma + 3] / total
                    weight *= _CHROMA_SPREAD[r - cr + 1] * _CHROMA_SPREAD[b - cb + 1]
                    shares[y * 625 + r * 25 + b, 0] += weight * around
                    shares[y * 625 + r * 25 + b, 1] += weight * hand
