"""Checking that depth keeps arriving and is plausible as a whole."""

import math

import numpy as np

from ..geometry.frame import Frame
from ..result import Status, Verdict
from .cell.cell import Cell
from .cell.depth_change import depth_thumbnail

_MAX_SILENCE = 0.25  # seconds; depth may come at a lower rate than color
_NEAREST, _FARTHEST = 0.05, 30.0  # plausible limits of an image's median depth, in metres
STOPPED = Verdict(
    Status.DEGRADED,
    "depth has stopped or is late; check the driver, or call capture_reference to go on without it",
)
WRONG_UNITS = Verdict(
    Status.DEGRADED, "depth is in the wrong units; send 16UC1 in millimetres or 32FC1 in metres"
)


class DepthSupply:
    def __init__(self) -> None:
        self._came_at = math.nan

    def check(
        self, frame: Frame, shape: tuple[int, ...], cell: Cell | None, contradicts_hands: bool
    ) -> tuple[np.ndarray | None, Verdict | None]:
        """Return the depth's thumbnail if it is usable, and any fault."""
        if frame.depth is None:
            return None, STOPPED if frame.stamp - self._came_at > _MAX_SILENCE else None
        self._came_at, small = frame.stamp, depth_thumbnail(frame.depth, shape)
        samples = small[::5, ::5]
        samples = np.sort(samples[samples > 0])
        is_absurd = len(samples) and not _NEAREST < samples[len(samples) // 2] < _FARTHEST
        fault = WRONG_UNITS if is_absurd or contradicts_hands else cell and cell.check_depth(small)
        return (None, fault) if fault else (small, None)
