"""Contact sheets of mistakes."""

from collections.abc import Iterable, Sequence

import cv2
import numpy as np

from ..output.overlay import caption
from ..result import Roi

MAX_TILES = 48
_TILE, _COLUMNS = 320, 4
_RIGHT, _MISSED, _FALSE = (60, 220, 60), (40, 40, 255), (255, 140, 0)


def tile(bgr: np.ndarray, title: str) -> np.ndarray:
    scale = _TILE / max(bgr.shape[:2])
    size = [max(int(side * scale), 1) for side in bgr.shape[1::-1]]
    small = cv2.resize(bgr, size, interpolation=cv2.INTER_AREA)
    caption(small, title, 0, 0)
    return small


def sheet(tiles: Sequence[np.ndarray]) -> np.ndarray:
    """A contact sheet of at most MAX_TILES evenly spaced tiles."""
    picked = tiles[:: max(-(-len(tiles) // MAX_TILES), 1)]
    height = max((len(small) for small in picked), default=1)
    canvas = np.zeros((max(-(-len(picked) // _COLUMNS), 1) * height, _COLUMNS * _TILE, 3), np.uint8)
    for index, small in enumerate(picked):
        row, column = divmod(index, _COLUMNS)
        canvas[row * height :, column * _TILE :][: len(small), : small.shape[1]] = small
    return canvas


def mistakes(
    bgr: np.ndarray, mask: np.ndarray, missed: Iterable[Roi], false: Iterable[Roi]
) -> np.ndarray:
    """The mask is green, missed hands are boxed in red and false ones in blue."""
    canvas, stroke = bgr.copy(), max(max(bgr.shape) // 160, 1)
    canvas[mask > 0] = canvas[mask > 0] // 2 + np.array(_RIGHT, np.uint8) // 2
    for rois, color in ((missed, _MISSED), (false, _FALSE)):
        for roi in rois:
            cv2.rectangle(canvas, roi, color, stroke)
    return canvas
