"""The online color model of one hand against its surroundings, as a YCrCb histogram."""

from dataclasses import dataclass

import cv2
import numpy as np

from ..runtime.jit import inline, kernel
from .cells import CELLS, SHAPE, find_cells

LIMIT = 4.0  # color log odds are clipped to this
_ROUNDS, _SETTLED = 4, 0.01  # stop when no more than this share of the pixels changes class
_TO_YCRCB = np.array([[0.114, 0.587, 0.299], [-0.081, -0.419, 0.5], [0.5, -0.331, -0.169]])
_CHROMA_ZOOM = 2.0
_OWN_CHROMA, _PART_CHROMA = 20.0, 80.0  # chroma distances from the hand's median, after zooming
# Share of the hand that must have one hue; prior log odds of a held part.
_ONE_HUE, _PART_PRIOR = 0.8, -3.0
_SPREAD = np.einsum("y,r,b->yrb", [0.15, 0.4, 0.8, 1, 0.8, 0.4, 0.15], [0.3, 1, 0.3], [0.3, 1, 0.3])
_SPREAD = np.ascontiguousarray(_SPREAD / _SPREAD.sum(), np.float32)
# Histogram smoothing. A color in neither histogram counts slightly toward the surroundings.
_HAND_FLOOR, _AROUND_FLOOR = 1e-4, 3e-4


@dataclass(frozen=True)
class Palette:
    to_cells: np.ndarray  # (3, 4): BGR to a YCrCb that is centered on this hand
    log_ratios: np.ndarray  # (CELLS,), hand over surroundings
    light: np.ndarray  # the scene's channel gains when it was learned

    def under(self, light: np.ndarray) -> np.ndarray:
        """`to_cells`, corrected for the scene's current channel gains."""
        return np.multiply(self.to_cells, (*(self.light / light), 1), dtype=np.float32)

    def evidence(self, bgr: np.ndarray, light: np.ndarray) -> np.ndarray:
        """The log ratio of each pixel."""
        return self.log_ratios.take(_cells(self.under(light), bgr))


def _cells(to_cells: np.ndarray, bgr: np.ndarray) -> np.ndarray:
    cells = np.empty(bgr.shape[:-1], np.uint32)
    find_cells(to_cells, bgr.reshape(-1), cells.reshape(-1))
    return cells


def learn_palette(
    bgr: np.ndarray, prior: np.ndarray, elsewhere: np.ndarray, light: np.ndarray
) -> Palette:
    """Fit to pixels (h, w, 3), given the prior log odds (h, w) that each belongs to the hand.

    Pixels with a NaN prior are skipped. `elsewhere` (n, 3) adds background samples. Fitting and
    classifying alternate until the labels converge.
    """
    likely = prior >= min(np.nanmax(prior, initial=-np.inf), 1.0)
    mean = _TO_YCRCB @ cv2.mean(bgr, likely.view(np.uint8))[:3]
    # Scaling to one brightness gives dark skin as many cells as light skin has.
    gain = 140 / max(mean[0], 25.0) * np.array([1, _CHROMA_ZOOM, _CHROMA_ZOOM])
    offset = np.array([0, *(128 - gain[1:] * mean[1:])])
    to_cells = np.column_stack([gain[:, None] * _TO_YCRCB, offset]).astype(np.float32)
    prior = np.where(_held_part(bgr, likely, to_cells), np.minimum(prior, _PART_PRIOR), prior)
    pixels = np.concatenate([bgr.reshape(-1, 3), elsewhere])
    near, far = np.split(_cells(to_cells, pixels), [prior.size])
    return Palette(to_cells, _refine(near, prior.ravel(), far), light)


def _held_part(bgr: np.ndarray, likely: np.ndarray, to_cells: np.ndarray) -> np.ndarray:
    """The pixels of a held object: those far from the hand's hue, if the hand has one main hue."""
    chroma = bgr.astype(np.float32) @ to_cells[1:, :3].T
    if not likely.any():
        return likely
    apart = np.linalg.norm(chroma - np.median(chroma[likely], axis=0), axis=-1)
    return (apart > _PART_CHROMA) & (np.mean(apart[likely] < _OWN_CHROMA) > _ONE_HUE)


@kernel
def _refine(cells: np.ndarray, prior: np.ndarray, elsewhere: np.ndarray) -> np.ndarray:
    counts = np.zeros((CELLS, 2), np.float32)  # surroundings, hand
    seen = np.flatnonzero(np.bincount(np.concatenate((cells, elsewhere))))
    log_ratios = np.zeros(CELLS, np.float32)
    sides = np.full(len(cells), -1, np.int8)  # -1 is pending
    shares = np.zeros((CELLS, 2), np.float32)
    for _ in range(_ROUNDS):
        changed, totals = 0, np.zeros(3)
        for i in range(len(cells)):
            logit = prior[i] + 0.5 * log_ratios[cells[i]]
            side = 1 if logit > 1 else 0 if logit < -1 else -1
            changed += side != sides[i]
            sides[i] = side
            totals[side] += 1
        if changed <= _SETTLED * len(cells):
            break
        for i in range(len(cells)):
            if sides[i] >= 0:
                counts[cells[i], sides[i]] += 1 / totals[sides[i]]
        for cell in elsewhere:
            counts[cell, 0] += 0.3 / len(elsewhere)
        shares = _spread(counts, seen)
        for cell in seen:
            log_ratios[cell] = _log_ratio(shares[cell, 0], shares[cell, 1])
    unseen = _log_ratio(0, 0)
    for cell in range(CELLS):
        around, hand = shares[cell, 0], shares[cell, 1]
        log_ratios[cell] = _log_ratio(around, hand) if around + hand > 0 else unseen
    return log_ratios


@inline
def _log_ratio(around: float, hand: float) -> float:
    ratio = np.float32((hand + _HAND_FLOOR) / (around + _AROUND_FLOOR))
    return min(max(np.log(ratio), -LIMIT), LIMIT)


@kernel
def _spread(counts: np.ndarray, cells: np.ndarray) -> np.ndarray:
    """Return the counts of these cells blurred over their neighbors, and zero the originals."""
    shares = np.zeros_like(counts)
    flat = shares.reshape(-1)
    for cell in cells:
        around, hand = counts[cell, 0], counts[cell, 1]
        counts[cell, 0] = counts[cell, 1] = 0
        luma, cr, cb = cell // 625, cell // 25 % 25, cell % 25
        for y in range(max(luma - 3, 0), min(luma + 4, SHAPE[0])):
            for r in range(max(cr - 1, 0), min(cr + 2, SHAPE[1])):
                weights = _SPREAD[y - luma + 3, r - cr + 1]
                for b in range(max(cb - 1, 0), min(cb + 2, SHAPE[2])):
                    at, weight = 2 * (y * 625 + r * 25 + b), weights[np.uint64(b - cb + 1)]
                    flat[np.uint64(at)] += weight * around
                    flat[np.uint64(at + 1)] += weight * hand
    return shares
