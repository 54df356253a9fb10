"""Where the palm detector looks."""

import itertools
import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import cv2
import numpy as np

from ..geometry.crops import Crop, angle_of
from ..geometry.regions import Regions, inward, rim
from .networks import Tone

_WHOLE_VIEWS: tuple[tuple[float, float, Any, bool], ...] = (  # size, angle, tone, quick
    (1.2, math.pi / 2, None, True),
    (1.2, -math.pi / 2, None, True),
    (1.6, 0.0, None, True),
    (1.0, 0.0, (50.0, 65.0, 95.0), True),  # dark or dim
    (1.15, 0.0, (22.0, 28.0, 42.0), False),  # in deep shadow
    (1.15, 0.0, (175.0, 170.0, 180.0), False),  # pale or bluish
    (1.6, 0.0, (40.0, 110.0, 210.0), True),  # under orange light
)
_LEAST_AREA = 10  # thumbnail pixels
_ZOOM_MARGIN = 2.2  # a view is this many times the size of what drew it
SWEEP_ZOOM = 2.3  # the sweep takes quick looks, which need a closer view
_FRESH, _ENTERING = 1.5, 5.5  # looks, after which a place, or a part of the edge, is not urgent
_FORGET_SECONDS = 3.0


class View(NamedTuple):
    """The arguments of a look for palms."""

    crop: Crop
    tone: Tone = None
    quick: bool = False


class Spot(NamedTuple):
    view: Crop
    pixels: np.ndarray  # the thumbnail's mask of what drew the look
    tip: tuple[np.ndarray, np.ndarray]  # the rows and columns of the part where a hand would be
    is_fresh: bool
    is_entering: bool  # it crosses the picture's edge where nothing has lately

    def color(self, small: np.ndarray, behind: np.ndarray) -> np.ndarray:
        """Its typical BGR, from the pixels least mixed with the picture `behind` it."""
        colors, others = small[self.tip], behind[self.tip]
        contrast = np.abs(colors - others).sum(axis=1)
        return np.median(colors[contrast >= np.median(contrast)], axis=0)


def survey(shape: tuple[int, ...], zoom: float = 1.6) -> list[Crop]:
    """Views that cover the picture: two whole ones, then zoomed tiles that overhang its edges."""
    height, width = shape[:2]
    longer = max(height, width)
    tile = longer / zoom

    def centers(side: int) -> np.ndarray:
        count = 1 + max(math.ceil((side / tile - 0.6) / 0.62), 0)
        return (
            np.linspace(0.3 * tile, side - 0.3 * tile, count) if count > 1 else np.array([side / 2])
        )

    whole = Crop(width / 2, height / 2, longer)
    far = whole._replace(size=1.7 * longer, angle=math.pi)  # for hands that fill the picture
    return [whole, far, *(Crop(x, y, tile) for x in centers(width) for y in centers(height))]


def first_views(shape: tuple[int, ...]) -> list[View]:
    """The whole picture again for each way that a large hand gets missed, then the tiles."""
    whole, *rest = survey(shape)
    again = [
        View(Crop(whole.x, whole.y, size * whole.size, angle), tone and np.array(tone), quick)
        for size, angle, tone, quick in _WHOLE_VIEWS
    ]
    return [View(whole), *again, *map(View, rest)]


class Attention:
    """Ranks the regions of a thumbnail's mask, preferring those that were looked at least."""

    def __init__(self, shape: tuple[int, ...], small_shape: tuple[int, ...]) -> None:
        self._longer, self._scale = max(shape[:2]), np.divide(shape[1::-1], small_shape[1::-1])
        self._looks = np.zeros(small_shape[:2], np.float32)
        self._rim = rim(small_shape)
        self._turns = 0
        # Each round is turned by a quarter, as the detector misses hands at some angles.
        self.sweep: Iterator[Crop] = (
            view._replace(angle=view.angle + turn * math.pi / 2)
            for turn in itertools.count(1)
            for view in survey(shape, SWEEP_ZOOM)
        )

    def rest(self, interval: float) -> None:
        self._looks *= np.float32(math.exp(-interval / _FORGET_SECONDS))
        self._looks[self._looks < 0.01] = 0  # or they would decay into slow denormals

    def spots(
        self,
        mask: np.ndarray,
        least_view: float,
        largest: float = 1.0,
        known: np.ndarray | None = None,
    ) -> Iterator[Spot]:
        """Best first. `least_view` and `largest`, a limit on regions, are shares of the picture.

        A region that lies largely in the mask `known`, like an arm's shadow, is not entering.
        """
        regions = Regions(mask)
        wanted = np.flatnonzero(regions.areas >= _LEAST_AREA)
        if not len(wanted):
            return
        sixteenths = cv2.convertScaleAbs(self._looks, alpha=16)
        looks = regions.sums(sixteenths) / 16 / regions.areas
        entering = (
            regions.sums(sixteenths & self._rim) / 16 < _ENTERING * regions.sums(self._rim) / 255
        )
        if known is not None:
            entering &= regions.sums(known) < 0.5 * 255 * regions.areas
        appeal = np.sqrt(regions.areas) / (1 + looks) ** 2 + 1000 * entering
        for region in wanted[np.argsort(-appeal[wanted], kind="stable")]:
            box = regions.boxes[region]
            if (box[2:] - box[:2]).max() > largest * max(mask.shape):
                continue
            pixels = regions.mask(np.arange(len(looks)) == region)
            away = inward(box, mask.shape)
            points = _tip(pixels, away, least_view * max(mask.shape))
            low, high = points.min(axis=0) * self._scale, (points.max(axis=0) + 1) * self._scale
            size = max(_ZOOM_MARGIN * (high - low).max(), least_view * self._longer)
            is_fresh = bool(looks[region] < _FRESH or entering[region])
            angle = angle_of(away) if away.any() else 0.0
            angle += 0 if is_fresh else self._turns * math.pi / 2
            x, y = (low + high) / 2
            view = Crop(x, y, min(size, self._longer), angle)
            yield Spot(view, pixels, (points[:, 1], points[:, 0]), is_fresh, bool(entering[region]))

    def looked(self, spot: Spot) -> None:
        self._looks += cv2.dilate(spot.pixels, np.ones((5, 5), np.uint8)) > 0
        self._turns += 1


def _tip(pixels: np.ndarray, away: np.ndarray, least_view: float) -> np.ndarray:
    """A region's points (n, 2). If it reaches in from the edge like an arm, those of its end."""
    points = cv2.findNonZero(pixels).reshape(-1, 2)
    ahead = points @ away / max(math.hypot(*away), 1)
    thickness = len(points) / (np.ptp(ahead) + 1)
    return points[ahead >= ahead.max() - max(2.5 * thickness, least_view / _ZOOM_MARGIN)]
