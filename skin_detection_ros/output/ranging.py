"""Hands in metres: position, extent and velocity in the camera's optical frame."""

import math
from collections import deque

import cv2
import numpy as np

from ..errors import InputError
from ..geometry.camera import Camera
from ..geometry.frame import Frame
from ..result import Hand, HandState, RangeSource

_SAMPLES = 40  # along the longer side of a hand's mask
_LEAST_VALID = 0.2  # of the samples must have depth
_DEEPEST = 0.15  # metres; depth further than this from the hand's own is something else
_LEAST_THICKNESS = 0.04
_HAND_AREA = 0.012  # square metres of a flat hand, for a region with no landmarks
_VELOCITY_SECONDS = 0.2


def check_geometry(shape: tuple[int, ...], depth: np.ndarray | None, camera: Camera | None) -> None:
    if camera is not None:
        camera.check_size(shape)
    if depth is not None and depth.shape != shape[:2]:
        raise InputError(
            f"Depth is not aligned: its shape is {depth.shape} and the image's is {shape[:2]}. "
            "Use the driver's aligned depth."
        )
    if depth is not None and depth.dtype.kind != "f":
        raise InputError(f"Depth is {depth.dtype}. Give it as floats, in metres.")


class Ranging:
    def __init__(self) -> None:
        self._histories: dict[int, _History] = {}

    def locate(self, hands: list[Hand], frame: Frame) -> None:
        """Fill in each hand's metres. With no camera they stay unknown."""
        depth, camera, now = frame.depth, frame.camera, frame.stamp
        if camera is None:
            self._histories = {}
            return
        self._histories = {hand.id: self._histories.get(hand.id) or _History() for hand in hands}
        for hand in hands:
            _locate(hand, depth, camera, now, self._histories[hand.id])


class _History:
    """A hand's recent directions and ranges."""

    def __init__(self) -> None:
        self._directions: deque[tuple[float, ...]] = deque(maxlen=60)
        self._ranges: dict[RangeSource, deque[tuple[float, ...]]] = {
            source: deque(maxlen=60) for source in RangeSource
        }
        self.last_range: float | None = None

    def velocity(self, now: float, position: np.ndarray, source: RangeSource) -> np.ndarray | None:
        """Each kind of range has its own series, so that a change of kind is not a movement."""
        ray, z = position / position[2], position[2]
        self._directions.append((now, *ray))
        self._ranges[source].append((now, z))
        # An estimate changes only when the detector checks, so its slope needs a longer look.
        span = _VELOCITY_SECONDS * (1 if source == RangeSource.MEASURED else 4)
        turning = _slope(self._directions, now - _VELOCITY_SECONDS)
        receding = _slope(self._ranges[source], now - span)
        if turning is None:
            return None
        return z * turning + (0 if receding is None else receding[0]) * ray


def _slope(series: deque[tuple[float, ...]], since: float) -> np.ndarray | None:
    """The least-squares slope of the rows (time, values...) since a time, or of the last two."""
    rows = np.array(series)
    rows = rows[-max(int((rows[:, 0] >= since).sum()), 2) :]
    times = rows[:, 0] - rows[:, 0].mean()
    return times @ rows[:, 1:] / (times @ times) if len(rows) > 1 else None


def _locate(
    hand: Hand, depth: np.ndarray | None, camera: Camera, now: float, history: _History
) -> None:
    step = -(-max(hand.mask.shape) // _SAMPLES)
    inside = hand.mask[::step, ::step] > 0
    has_pixels = inside.any()
    pixels = np.argwhere(inside if has_pixels else ~inside)[:, ::-1] * step + hand.roi[:2]
    rays = camera.rays(
        np.vstack([pixels, pixels.mean(axis=0) + np.array([(0, 0), (1, 0), (0, 1)])])
    )
    rays, (middle, right, below) = rays[:-3], rays[-3:]

    measured = None
    if depth is not None and has_pixels and hand.state != HandState.PREDICTED:
        measured = _measure(depth[hand.roi.window][::step, ::step], inside)
    if measured:
        hand.range_source, (z, thickness) = RangeSource.MEASURED, measured
    elif hand.state == HandState.PREDICTED and history.last_range:
        hand.range_source, z, thickness = RangeSource.ESTIMATED, history.last_range, 0.0
    else:
        pixels_a_metre = hand.pixels_a_metre or math.sqrt(len(pixels) * step**2 / _HAND_AREA)
        (a, b, _), (c, d, _) = right - middle, below - middle
        pixel_width = math.sqrt(abs(a * d - b * c))  # at z = 1, which the lens distorts
        hand.range_source, z, thickness = (
            RangeSource.ESTIMATED,
            1 / (pixels_a_metre * pixel_width),
            0.0,
        )

    center = rays.mean(axis=0)
    hand.position, history.last_range = center * z, z
    hand.extent = 2 * z * (np.abs(rays - center).max(axis=0) + step * math.dist(right, middle))
    assert hand.extent is not None
    # Without depth, a hand may reach as far along the ray as it does across it.
    hand.extent[2] = max(thickness if measured else hand.extent[:2].min(), _LEAST_THICKNESS)
    hand.velocity = history.velocity(now, hand.position, hand.range_source)


def _measure(depth: np.ndarray, inside: np.ndarray) -> tuple[float, float] | None:
    """The hand's depth and thickness, or None if it is mostly holes."""
    core = cv2.erode(inside.view(np.uint8), np.ones((3, 3), np.uint8)).view(bool)
    valid = np.isfinite(depth) & (depth > 0)
    chosen = core if np.count_nonzero(core & valid) >= 20 else inside
    values = np.sort(depth[chosen & valid])
    if len(values) < max(_LEAST_VALID * np.count_nonzero(chosen), 1):
        return None
    # What leaks into a mask lies behind the hand, so start from the near side.
    near = values[len(values) // 4]
    own = values[np.abs(values - near) < _DEEPEST / 2]
    z = float(own[len(own) // 2])
    reach = np.sort(np.abs(depth[inside & valid] - z))
    reach = reach[reach < _DEEPEST]
    return z, 2 * float(reach[int(0.9 * len(reach))])
