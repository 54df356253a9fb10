"""A hand's mask at full resolution, from its outline, its learnt colors and the skin mixtures."""

import cv2
import numpy as np

from ..color.table import bin_of
from ..geometry.crops import resizing
from ..geometry.detection import SIDE
from ..geometry.regions import Regions
from ..jit import kernel
from ..result import Roi
from .palette import LIMIT
from .track import Track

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
    corners = np.array([(-1, -1), (width, -1), (width, height), (-1, height)]) + np.array([x, y])
    corners = track.crop.to_picture(corners, SIDE)
    arm = track.arm(_FOREARM_LENGTH, _FOREARM_SPREAD) if include_forearm else None
    window = Roi.around(corners if arm is None else np.vstack([corners, arm]), bgr.shape)

    size = window.width, window.height
    coarse_size = min(window.width, _COARSE), min(window.height, _COARSE)
    to_coarse = resizing(np.divide(coarse_size, size), (window.x, window.y))
    coarse = track.crop.paste(track.prior, to_coarse, coarse_size, _NOTHING)
    if track.is_lost:
        return window, (cv2.resize(coarse, size) > 0).view(np.uint8) * np.uint8(255)
    weight = track.color_weight
    if arm is not None:
        wedge = np.full_like(coarse, _NOTHING)
        fixed = (arm @ to_coarse[:, :2].T + to_coarse[:, 2]).astype(np.int32)
        coarse = np.maximum(coarse, cv2.fillConvexPoly(wedge, fixed, _FOREARM_PRIOR))

    pixels = cv2.copyTo(bgr[window.window], None)
    cells = track.palette.cells(pixels, light)
    prior = cv2.resize(coarse, size)
    pending, confirmed = _classify(
        pixels, cells, prior, track.palette.log_ratios, weight, skin, levels
    )
    regions = Regions(pending)
    return window, regions.mask(regions.sums(confirmed) > 0)


@kernel
def _classify(
    bgr: np.ndarray,
    cells: np.ndarray,
    prior: np.ndarray,
    log_ratios: np.ndarray,
    weight: float,
    skin: np.ndarray,
    levels: tuple[float, float],
) -> tuple[np.ndarray, np.ndarray]:
    """Where the combined score reaches each level. Only a pixel of the outline is confirmed."""
    pending, confirmed = np.empty(prior.shape, np.uint8), np.empty(prior.shape, np.uint8)
    least, most = np.float32(MIXTURE_RANGE[0]), np.float32(MIXTURE_RANGE[1])
    low, high = np.float32(levels[0]), np.float32(levels[1])
    online, offline = np.float32(weight), np.float32(MIXTURE_WEIGHT)
    color = np.empty(prior.shape[1], np.float32)
    for y in range(prior.shape[0]):
        row, row_cells, row_prior = bgr[y].reshape(-1), cells[y], prior[y]
        for x in range(len(color)):
            at = np.uint64(3 * x)
            mixture = skin[bin_of(row[at], row[at + np.uint64(1)], row[at + np.uint64(2)])]
            color[x] = online * log_ratios[row_cells[x]] + offline * min(max(mixture, least), most)
        for x in range(len(color)):
            score = row_prior[x] + color[x]
            pending[y, x], confirmed[y, x] = score >= low, (score >= high) & (row_prior[x] > 0)
    return pending, confirmed
