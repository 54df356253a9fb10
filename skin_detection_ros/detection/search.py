"""Where to search for new hands: the whole first frame, and then windows chosen by priority."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np

from ..geometry.crops import Crop
from ..geometry.regions import Regions
from .follower import FOLLOW_SIDE, FULL_SEARCH_SIDE, MIN_SCORE, SEARCH_SIDE, Follower
from .heat_map import HeatMap
from .observation import Observation, distinct, from_regions

# Window sizes for near, usual and far hands, as shares of the image's longer side.
_WINDOWS = (1.0, 0.38, 0.21)
_WINDOW_WEIGHTS = (1.0, 1.0, 0.45)
_CELL = 4  # cell size of the priority map, in thumbnail pixels
_SWEEP = 0.06  # priority gained per second by a static cell
# Priority gained per second by motion, and by motion in a cell that was static.
_MOTION, _NOVELTY = 60.0, 300.0
_SKIN, _HEAT = 2.0, 6.0  # extra gain for skin color, and for a high survey probability
_HOT = 0.3  # survey probability that gives the full extra gain
_STILL_SECONDS, _COOLING_SECONDS = 2.0, 1.5
_MAX_PROPOSALS = 8
_MIN_TILE = 150  # pixels; smaller images are not tiled
_TILE = 0.58  # of the image's longer side


class SearchWindow(NamedTuple):
    crop: Crop
    side: int  # the follower's input size


def full_search(
    follower: Follower, bgr: np.ndarray, heat: HeatMap | None = None
) -> list[Observation]:
    """Detect over the whole image, then refine the best proposals and those of the heat map."""
    found = distinct([s for window in _tiling(bgr.shape) for s in follower.detect(bgr, *window)])
    rough = heat.proposals(MIN_SCORE) if heat else []
    if heat:
        found.sort(key=lambda seen: -seen.score * (heat.at(seen.box) + 0.05) ** 0.4)
    proposals = distinct([*found[:_MAX_PROPOSALS], *rough])
    closer = [seen for proposal in proposals for seen in follower.refine(bgr, proposal)]
    return distinct([*closer, *rough])


def _tiling(shape: tuple[int, ...]) -> list[SearchWindow]:
    """Windows over the whole image at three scales, and overlapping tiles for small hands."""
    height, width = shape[:2]
    longer, whole = max(height, width), Crop(width / 2, height / 2, 0)
    sizes = ((1.05, FULL_SEARCH_SIDE), (1.2, SEARCH_SIDE), (1.6, FOLLOW_SIDE))
    tile = _TILE * longer

    def centers(side: int) -> tuple[float, ...]:
        return (side / 2,) if side <= tile else (0.48 * tile, side - 0.48 * tile)

    tiles = [Crop(x, y, tile) for x in centers(width) for y in centers(height)]
    return [
        *(SearchWindow(whole._replace(size=zoom * longer), side) for zoom, side in sizes),
        *(SearchWindow(crop, FULL_SEARCH_SIDE) for crop in tiles if tile > _MIN_TILE),
    ]


class SearchMap:
    """Priority accumulates per cell and window size, and is reset when that window is searched."""

    def __init__(self, shape: tuple[int, ...], small_shape: tuple[int, ...]) -> None:
        self._size = [math.ceil(side / _CELL) for side in small_shape[1::-1]]
        self._scale, self._longer = np.divide(shape[1::-1], self._size), max(shape[:2])
        self._priority = np.zeros((len(_WINDOWS), *self._size[::-1]), np.float32)
        self._still_time = np.full(self._size[::-1], _STILL_SECONDS, np.float32)
        self._heat = np.zeros_like(self._still_time)
        self._rank()

    def surveyed(self, heat: HeatMap) -> None:
        hot = np.minimum(cv2.resize(heat.heat, self._size) / np.float32(_HOT), 1)
        self._heat = np.maximum(self._heat, hot)

    def recent_heat(self, box: Crop) -> float:
        """From 0 to 1: how recently a hand was tracked here, or the survey found one."""
        x, y = np.clip(box.center / self._scale, 0, np.subtract(self._size, 1)).astype(int)
        return float(self._heat[y, x])

    def accumulate(
        self, moving: np.ndarray, skin: np.ndarray, hands: np.ndarray, interval: float
    ) -> None:
        """The arguments are thumbnail masks. `moving` and `skin` exclude tracked hands."""
        masks = cv2.merge([moving, skin, hands])
        shares = cv2.resize(masks, self._size, interpolation=cv2.INTER_AREA) / np.float32(255)
        moves, is_skin, is_hand = cv2.split(shares)
        kept = max(1 - interval / _COOLING_SECONDS, 0)
        self._heat = np.maximum((self._heat > 0.01) * np.float32(kept) * self._heat, is_hand)
        rate = _SWEEP + moves * (_MOTION + _NOVELTY / _STILL_SECONDS * self._still_time)
        self._priority += (
            rate * (1 + _SKIN * is_skin + _HEAT * self._heat) * np.float32(min(interval, 1.0))
        )
        self._still_time = np.minimum(self._still_time + np.float32(interval), _STILL_SECONDS) * (
            1 - moves
        )
        self._rank()

    def take(self) -> SearchWindow:
        """The window of highest priority. Its border keeps its priority, as it may hide a hand."""
        index, cell = self._best
        size, extent = _WINDOWS[index] * self._longer, self._scale * self._size
        slack = np.minimum(0.4 * size, extent / 2)  # it overhangs the image's edge by a tenth
        x, y = center = np.clip(np.add(cell, 0.5) * self._scale, slack, extent - slack)
        x0, y0 = np.maximum(np.floor((center - 0.41 * size) / self._scale), 0).astype(int)
        x1, y1 = np.ceil((center + 0.41 * size) / self._scale).astype(int)
        self._priority[index, y0:y1, x0:x1] = 0
        self._rank()
        return SearchWindow(Crop(x, y, size * (1.15 if index == 0 else 1)), SEARCH_SIDE)

    def _rank(self) -> None:
        peaks = []
        for index, (share, weight) in enumerate(zip(_WINDOWS, _WINDOW_WEIGHTS, strict=True)):
            spread = cv2.GaussianBlur(self._priority[index], (0, 0), 0.12 * share * max(self._size))
            _, peak, _, cell = cv2.minMaxLoc(spread)
            peaks.append((weight * peak, index, cell))
        peak, index, cell = max(peaks)
        self._best = index, cell
        self.urgency = math.sqrt(max(peak, 0))  # a search is due from 1 up


def color_proposals(
    colored: np.ndarray, moving: np.ndarray, scale: float, score: float
) -> Iterator[Observation]:
    """Compact, moving regions of a thumbnail's mask. `scale` maps the thumbnail to the image."""
    regions = Regions(cv2.morphologyEx(colored, cv2.MORPH_OPEN, np.ones((2, 2), np.uint8)))
    sizes = (regions.boxes[:, 2:] - regions.boxes[:, :2]).max(axis=1, initial=0)
    is_compact = (regions.areas >= np.maximum(0.25 * sizes**2, 9)) & (
        sizes < max(colored.shape) / 2
    )
    moves = regions.sums(moving) > 0.15 * 255 * regions.areas
    return from_regions(regions, np.flatnonzero(is_compact & moves), scale, score)
