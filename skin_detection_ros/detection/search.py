"""Where to look for new hands: everywhere in a first frame, and then where the picture calls."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np

from ..geometry.crops import Crop
from ..geometry.regions import Regions
from .follower import FOLLOW_SIDE, FULL_SEARCH_SIDE, LEAST_SCORE, SEARCH_SIDE, Follower
from .heat_map import HeatMap
from .observation import Observation, distinct, from_regions

_WINDOWS = (1.0, 0.38, 0.21)  # of the picture's longer side: for near, usual and far hands
_WINDOW_WEIGHTS = (1.0, 1.0, 0.45)
_CELL = 4  # thumbnail pixels a side of a cell
_SWEEP = 0.06  # interest a second in a place where nothing happens
_MOTION, _NOVELTY = 60.0, 300.0  # interest a second in motion, and in motion where there was none
_SKIN, _HEAT = 2.0, 6.0  # how much of its interest is added to a place of that color, or a hot one
_HOT = 0.3  # the survey's probability from which a place is hot
_CALM_SECONDS, _COOLING_SECONDS = 2.0, 1.5
_MOST_PROPOSALS = 8
_LEAST_TILE = 150  # pixels; a smaller one would show nothing new
_TILE = 0.58  # of the picture's longer side


class SearchWindow(NamedTuple):
    crop: Crop
    side: int  # the follower's input size


def everywhere(
    follower: Follower, bgr: np.ndarray, heat: HeatMap | None = None
) -> list[Observation]:
    """The full search. Its best proposals, and the heat map's, are each looked at closely."""
    found = distinct([s for window in _tiling(bgr.shape) for s in follower.detect(bgr, *window)])
    rough = heat.proposals(LEAST_SCORE) if heat else []
    if heat:
        found.sort(key=lambda seen: -seen.score * (heat.at(seen.box) + 0.05) ** 0.4)
    proposals = distinct([*found[:_MOST_PROPOSALS], *rough])
    closer = [seen for proposal in proposals for seen in follower.refine(bgr, proposal)]
    return distinct([*closer, *rough])


def _tiling(shape: tuple[int, ...]) -> list[SearchWindow]:
    """The whole picture at three sizes, down to a hand that fills it, and then in tiles."""
    height, width = shape[:2]
    longer, whole = max(height, width), Crop(width / 2, height / 2, 0)
    sizes = ((1.05, FULL_SEARCH_SIDE), (1.2, SEARCH_SIDE), (1.6, FOLLOW_SIDE))
    tile = _TILE * longer

    def centers(side: int) -> tuple[float, ...]:
        return (side / 2,) if side <= tile else (0.48 * tile, side - 0.48 * tile)

    tiles = [Crop(x, y, tile) for x in centers(width) for y in centers(height)]
    return [
        *(SearchWindow(whole._replace(size=zoom * longer), side) for zoom, side in sizes),
        *(SearchWindow(crop, FULL_SEARCH_SIDE) for crop in tiles if tile > _LEAST_TILE),
    ]


class Attention:
    """Interest piles up in each place, for each size of window, until that window is searched."""

    def __init__(self, shape: tuple[int, ...], small_shape: tuple[int, ...]) -> None:
        self._size = [math.ceil(side / _CELL) for side in small_shape[1::-1]]
        self._scale, self._longer = np.divide(shape[1::-1], self._size), max(shape[:2])
        self._interest = np.zeros((len(_WINDOWS), *self._size[::-1]), np.float32)
        self._calm = np.full(self._size[::-1], _CALM_SECONDS, np.float32)  # seconds since motion
        self._heat = np.zeros_like(self._calm)
        self._rank()

    def surveyed(self, heat: HeatMap) -> None:
        hot = np.minimum(cv2.resize(heat.heat, self._size) / np.float32(_HOT), 1)
        self._heat = np.maximum(self._heat, hot)

    def warmth(self, box: Crop) -> float:
        """From 0 to 1: how lately a hand was here, or the survey saw one."""
        x, y = np.clip(box.center / self._scale, 0, np.subtract(self._size, 1)).astype(int)
        return float(self._heat[y, x])

    def notice(
        self, moving: np.ndarray, skin: np.ndarray, hands: np.ndarray, interval: float
    ) -> None:
        """All are masks of the thumbnail. The first two leave out the known hands."""
        masks = cv2.merge([moving, skin, hands])
        shares = cv2.resize(masks, self._size, interpolation=cv2.INTER_AREA) / np.float32(255)
        moves, is_skin, is_hand = cv2.split(shares)
        kept = max(1 - interval / _COOLING_SECONDS, 0)
        self._heat = np.maximum((self._heat > 0.01) * np.float32(kept) * self._heat, is_hand)
        rate = _SWEEP + moves * (_MOTION + _NOVELTY / _CALM_SECONDS * self._calm)
        self._interest += (
            rate * (1 + _SKIN * is_skin + _HEAT * self._heat) * np.float32(min(interval, 1.0))
        )
        self._calm = np.minimum(self._calm + np.float32(interval), _CALM_SECONDS) * (1 - moves)
        self._rank()

    def take(self) -> SearchWindow:
        """The most urgent window. A hand at its very edge may be missed, so that stays due."""
        index, cell = self._best
        size, extent = _WINDOWS[index] * self._longer, self._scale * self._size
        slack = np.minimum(0.4 * size, extent / 2)  # it overhangs the picture's edge by a tenth
        x, y = center = np.clip(np.add(cell, 0.5) * self._scale, slack, extent - slack)
        x0, y0 = np.maximum(np.floor((center - 0.41 * size) / self._scale), 0).astype(int)
        x1, y1 = np.ceil((center + 0.41 * size) / self._scale).astype(int)
        self._interest[index, y0:y1, x0:x1] = 0
        self._rank()
        return SearchWindow(Crop(x, y, size * (1.15 if index == 0 else 1)), SEARCH_SIDE)

    def _rank(self) -> None:
        peaks = []
        for index, (share, weight) in enumerate(zip(_WINDOWS, _WINDOW_WEIGHTS, strict=True)):
            spread = cv2.GaussianBlur(self._interest[index], (0, 0), 0.12 * share * max(self._size))
            _, peak, _, cell = cv2.minMaxLoc(spread)
            peaks.append((weight * peak, index, cell))
        peak, index, cell = max(peaks)
        self._best = index, cell
        self.urgency = math.sqrt(max(peak, 0))  # from 1 up, the best window is worth a search


def color_proposals(
    colored: np.ndarray, moving: np.ndarray, scale: float, score: float
) -> Iterator[Observation]:
    """Compact regions of a thumbnail's mask that move. `scale` is picture pixels a pixel."""
    regions = Regions(cv2.morphologyEx(colored, cv2.MORPH_OPEN, np.ones((2, 2), np.uint8)))
    sizes = (regions.boxes[:, 2:] - regions.boxes[:, :2]).max(axis=1, initial=0)
    is_compact = (regions.areas >= np.maximum(0.25 * sizes**2, 9)) & (
        sizes < max(colored.shape) / 2
    )
    moves = regions.sums(moving) > 0.15 * 255 * regions.areas
    return from_regions(regions, np.flatnonzero(is_compact & moves), scale, score)
