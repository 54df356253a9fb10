"""A hand's mask at full resolution, from its outline, its learned colors and the skin mixtures."""

from typing import NamedTuple

import cv2
import numpy as np

from ..color.cells import find_cells
from ..color.palette import LIMIT, Palette
from ..color.table import look_up_row
from ..detection.observation import MAX_OUTLINE, Observation
from ..geometry.crops import resizing
from ..geometry.regions import Regions
from ..geometry.stretch import stretched_row, widened
from ..result import Roi
from ..runtime.jit import inline, kernel

# The mixtures get little weight, because dark skin and gloves score low with them.
MIXTURE_WEIGHT, MIXTURE_RANGE = 0.25, (-2.0, 3.0)
PALETTE_WEIGHT = 0.7
OUTLINE_BIAS = -0.6
_FOREARM_LENGTH, _FOREARM_SPREAD, _FOREARM_PRIOR = 2.2, 0.3, -0.5
_COARSE = 128  # the coarse mask is resampled to at most this size before upscaling
_NOTHING = -20.0


class MaskSettings(NamedTuple):
    skin: np.ndarray  # the mixtures' color table
    levels: tuple[float, float]  # the logs of the pending and confirm thresholds
    include_forearm: bool


def predicted_mask(expected: Observation, shape: tuple[int, ...]) -> tuple[Roi, np.ndarray]:
    window, prior = _lay_out(expected, shape, least=0.0)
    return window.trim(cv2.compare(cv2.resize(prior, window[2:]), 0.0, cv2.CMP_GT))


def hand_mask(
    bgr: np.ndarray, seen: Observation, palette: Palette, light: np.ndarray, settings: MaskSettings
) -> tuple[Roi, np.ndarray]:
    """Return the hand's ROI and its mask.

    The score does not depend on the thresholds, so raising either can only shrink the mask.
    """
    arm = seen.arm(_FOREARM_LENGTH, _FOREARM_SPREAD) if settings.include_forearm else None
    window, prior = _lay_out(seen, bgr.shape, -LIMIT * PALETTE_WEIGHT - 1.5, arm)
    colors = palette.under(light), palette.log_ratios, PALETTE_WEIGHT, settings.skin
    rows = widened(np.minimum(prior + np.float32(OUTLINE_BIAS), MAX_OUTLINE), window.width)
    pending, confirmed = _classify(bgr, tuple(window), rows, colors, settings.levels)
    regions = Regions(pending)
    return window.trim(regions.mask(regions.sums(confirmed) > 0))


def _lay_out(
    seen: Observation, shape: tuple[int, ...], least: float, arm: np.ndarray | None = None
) -> tuple[Roi, np.ndarray]:
    """The ROI in which the coarse mask exceeds `least`, and the coarse mask resampled to it."""
    x, y, width, height = cv2.boundingRect(cv2.compare(seen.outline, least, cv2.CMP_GT))
    corners = np.array([(x - 1, y - 1), (x + width, y + height)])
    corners = seen.window.to_picture(corners, len(seen.outline))
    window = Roi.around(corners if arm is None else np.vstack([corners, arm]), shape)
    size = min(window.width, _COARSE), min(window.height, _COARSE)
    to_coarse = resizing(np.divide(size, window[2:]), window[:2])
    prior = seen.window.paste(seen.outline, to_coarse, size, _NOTHING)
    if arm is not None:
        wedge = (arm @ to_coarse[:, :2].T + to_coarse[:, 2]).astype(np.int32)
        lifted = cv2.fillConvexPoly(np.full_like(prior, _NOTHING), wedge, _FOREARM_PRIOR)
        prior = np.maximum(prior, lifted)
    return window, prior


@kernel
def _classify(
    bgr: np.ndarray, window: tuple, priors: np.ndarray, colors: tuple, levels: tuple[float, float]
) -> tuple[np.ndarray, np.ndarray]:
    """The pending and confirmed masks. Only pixels inside the coarse mask can be confirmed."""
    (left, top, width, height), (to_cells, log_ratios, weight, skin) = window, colors
    pending, confirmed = np.zeros((height, width), np.uint8), np.zeros((height, width), np.uint8)
    least, most = np.float32(MIXTURE_RANGE[0]), np.float32(MIXTURE_RANGE[1])
    low, high = np.float32(levels[0]), np.float32(levels[1])
    online, offline = np.float32(weight), np.float32(MIXTURE_WEIGHT)
    floor = low - online * LIMIT - offline * most  # below this prior, no color can reach `low`
    whole_row, indices = np.empty(width, np.float32), np.empty(width, np.uint32)
    learnt, mixture = np.empty(width, np.float32), np.empty(width, np.float32)
    for y in range(height):
        stretched_row(priors, y, height, whole_row)
        start, end = _span(whole_row, floor)
        row, count = bgr[top + y].reshape(-1)[3 * (left + start) :], end - start
        look_up_row(skin, row, indices, mixture[:count])
        find_cells(to_cells, row, indices[:count])
        for x in range(count):
            learnt[x] = log_ratios[indices[x]]
        prior = whole_row[start:]
        is_pending, is_confirmed = pending[y, start:], confirmed[y, start:]
        for x in range(count):
            score = prior[x] + (online * learnt[x] + offline * min(max(mixture[x], least), most))
            is_pending[x], is_confirmed[x] = score >= low, (score >= high) & (prior[x] > 0)
    return pending, confirmed


@inline
def _span(values: np.ndarray, least: np.float32) -> tuple[int, int]:
    """The shortest slice that holds every value from `least` up."""
    start, end = 0, len(values)
    while start < end and values[np.uint64(start)] < least:
        start += 1
    while start < end and values[np.uint64(end - 1)] < least:
        end -= 1
    return start, end
