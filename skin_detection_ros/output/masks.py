"""A hand's mask at full resolution, from its outline, its learnt colors and the skin mixtures."""

import cv2
import numpy as np

from ..color.cells import find_cells
from ..color.palette import LIMIT
from ..color.table import look_up_row
from ..geometry.crops import resizing
from ..geometry.detection import SIDE
from ..geometry.regions import Regions
from ..geometry.stretch import stretched_row, widened
from ..result import Roi
from ..runtime.jit import inline, kernel
from ..tracking.track import Track

# The mixtures never veto: dark skin and gloves score low with them.
MIXTURE_WEIGHT, MIXTURE_RANGE = 0.25, (-2.0, 3.0)
_FOREARM_LENGTH, _FOREARM_SPREAD, _FOREARM_PRIOR = 4.0, 0.3, -0.5
_COARSE = 128  # the prior is smooth, so it is laid out at no more than this size
_NOTHING = -20.0


def hand_mask(
    bgr: np.ndarray,
    track: Track,
    light: np.ndarray,
    skin: np.ndarray,
    levels: tuple[float, float],
    include_forearm: bool,
) -> tuple[Roi, np.ndarray]:
    """A window of the picture, and the mask in it.

    `levels` are the logs of the pending and confirm thresholds. The score does not depend on them,
    so raising either can only shrink the mask.
    """
    reach = 0.0 if track.is_lost else LIMIT * track.color_weight + 1.5
    x, y, width, height = cv2.boundingRect(cv2.compare(track.prior, -reach, cv2.CMP_GT))
    corners = np.array([(a, b) for a in (x - 1, x + width) for b in (y - 1, y + height)])
    corners = track.crop.to_picture(corners, SIDE)
    arm = track.arm(_FOREARM_LENGTH, _FOREARM_SPREAD) if include_forearm else None
    window = Roi.around(corners if arm is None else np.vstack([corners, arm]), bgr.shape)

    size = window.width, window.height
    coarse_size = min(window.width, _COARSE), min(window.height, _COARSE)
    to_coarse = resizing(np.divide(coarse_size, size), (window.x, window.y))
    coarse = track.crop.paste(track.prior, to_coarse, coarse_size, _NOTHING)
    if track.is_lost:
        return window.trim((cv2.resize(coarse, size) > 0).view(np.uint8) * np.uint8(255))
    if arm is not None:
        wedge = np.full_like(coarse, _NOTHING)
        fixed = (arm @ to_coarse[:, :2].T + to_coarse[:, 2]).astype(np.int32)
        coarse = np.maximum(coarse, cv2.fillConvexPoly(wedge, fixed, _FOREARM_PRIOR))

    colors = track.palette.under(light), track.palette.log_ratios, track.color_weight, skin
    pending, confirmed = _classify(bgr, tuple(window), widened(coarse, size[0]), colors, levels)
    regions = Regions(pending)
    return window.trim(regions.mask(regions.sums(confirmed) > 0))


@kernel
def _classify(
    bgr: np.ndarray, window: tuple, priors: np.ndarray, colors: tuple, levels: tuple[float, float]
) -> tuple[np.ndarray, np.ndarray]:
    """Where the combined score reaches each level. Only a pixel of the outline is confirmed."""
    (left, top, width, height), (to_cells, log_ratios, weight, skin) = window, colors
    pending, confirmed = np.zeros((height, width), np.uint8), np.zeros((height, width), np.uint8)
    least, most = np.float32(MIXTURE_RANGE[0]), np.float32(MIXTURE_RANGE[1])
    low, high = np.float32(levels[0]), np.float32(levels[1])
    online, offline = np.float32(weight), np.float32(MIXTURE_WEIGHT)
    hopeless = low - online * LIMIT - offline * most  # no color lifts a lower prior to `low`
    whole_row, indices = np.empty(width, np.float32), np.empty(width, np.uint32)
    learnt, mixture = np.empty(width, np.float32), np.empty(width, np.float32)
    for y in range(height):
        stretched_row(priors, y, height, whole_row)
        start, end = _span(whole_row, hopeless)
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
