"""Each hand's 3D position, extent and velocity in the camera's optical frame."""

import math
from collections import deque

import numpy as np

from ..errors import InputError
from ..geometry.camera import WIDEST, Camera
from ..geometry.frame import Frame
from ..result import Hand, HandState, RangeSource
from ..scene.cell.depth_change import tolerance
from .hand_depth import Expected, has_wrong_units, measure

_SAMPLES = 40  # along the longer side of a hand's mask
_CONFIDENT = 0.75  # only a hand above this confidence can show that the depth's units are wrong
_COLOR_ERROR = 0.6  # relative error of a range estimated from a region's area
_ANY_HAND = 3.5  # measured depth may differ from the estimate by this many relative errors
# The tighter limit after a measurement, and seconds for which it applies.
_KNOWN_HAND, _KNOWN_SECONDS = 1.5, 2.0
_MIN_THICKNESS = 0.04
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
        self.has_wrong_units = False  # cleared when depth agrees with a hand again

    def locate(self, hands: list[Hand], frame: Frame, is_timed: bool) -> None:
        """Fill in each hand's 3D fields. Without a camera they stay unknown."""
        if frame.camera is None:
            self._histories = {}
            return
        self._histories = {hand.id: self._histories.get(hand.id) or _History() for hand in hands}
        for hand in hands:
            history = self._histories[hand.id]
            if not is_timed:
                history.forget_motion()
            _locate(hand, frame, history)
        if any(h.range_source == RangeSource.MEASURED and h.scale_error for h in hands):
            self.has_wrong_units = False
        elif any(history.has_wrong_units for history in self._histories.values()):
            self.has_wrong_units = True


class _History:
    """A hand's recent directions and ranges."""

    def __init__(self) -> None:
        self._directions: deque[tuple[float, ...]] = deque(maxlen=60)
        self._ranges: dict[RangeSource, deque[tuple[float, ...]]] = {
            source: deque(maxlen=60) for source in RangeSource
        }
        self.last_range: float | None = None
        self.has_wrong_units = False
        self._last_measured: float | None = None
        self._measured_at, self._size = -math.inf, 1.0  # the size is relative to an average hand

    def expected(self, by_size: float, error: float | None, now: float) -> Expected:
        """The range to check depth against. A color-only region (`error` is None) accepts any."""
        since = now - self._measured_at
        if error is None:
            return Expected(by_size, math.inf, None, since)
        if since < _KNOWN_SECONDS:
            return Expected(by_size * self._size, _KNOWN_HAND * error, self._last_measured, since)
        return Expected(by_size, _ANY_HAND * error, None, since)

    def measured(self, z: float, by_size: float, now: float) -> None:
        self._size += (z / by_size - self._size) * min((now - self._measured_at) / 0.5, 1.0)
        self._last_measured, self._measured_at = z, now

    def forget_motion(self) -> None:
        for series in (self._directions, *self._ranges.values()):
            series.clear()

    def velocity(self, now: float, position: np.ndarray, source: RangeSource) -> np.ndarray | None:
        """Measured and estimated ranges are kept apart, so that switching does not look like
        motion.
        """
        ray, z = position / position[2], position[2]
        self._directions.append((now, *ray))
        self._ranges[source].append((now, z))
        # An estimated range changes only with new landmarks, so its slope needs a longer window.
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


def _locate(hand: Hand, frame: Frame, history: _History) -> None:
    assert frame.camera
    step = -(-max(hand.mask.shape) // _SAMPLES)
    inside = hand.mask[::step, ::step] > 0
    has_pixels = inside.any()
    pixels = np.argwhere(inside if has_pixels else ~inside)[:, ::-1] * step + hand.roi[:2]
    rays = frame.camera.rays(
        np.vstack([pixels, pixels.mean(axis=0) + np.array([(0, 0), (1, 0), (0, 1)])])
    )
    rays, (middle, right, below) = rays[:-3], rays[-3:]
    (a, b, _), (c, d, _) = right - middle, below - middle
    # Size of a pixel at z = 1, including lens distortion.
    pixel_width = math.sqrt(abs(a * d - b * c))
    if frame.camera.fisheye:
        if np.hypot(*rays[:, :2].T).max() > 0.999 * WIDEST:
            hand.points = rays
            return
        pixel_width /= math.hypot(*middle) ** 0.5  # a hand far off axis is assumed to face the lens
    pixels_per_metre = hand.pixels_per_metre or math.sqrt(len(pixels) * step**2 / _HAND_AREA)
    by_size = hand.range_by_size = 1 / (pixels_per_metre * pixel_width)
    expected = history.expected(by_size, hand.scale_error, frame.stamp)

    measured, history.has_wrong_units = None, False
    if frame.depth is not None and has_pixels and hand.state != HandState.PREDICTED:
        depth = frame.depth[hand.roi.window][::step, ::step]
        measured = measure(depth, inside, expected)
        if not measured and hand.scale_error and hand.confidence > _CONFIDENT:
            history.has_wrong_units = has_wrong_units(depth, inside, by_size)
    if measured:
        hand.range_source, z = RangeSource.MEASURED, measured.z
        hand.range_uncertainty = float(tolerance(np.array(z)))
        history.measured(z, by_size, frame.stamp)
    else:
        hand.range_source, z = RangeSource.ESTIMATED, expected.z
        if hand.state == HandState.PREDICTED and history.last_range:
            z = history.last_range
        hand.range_uncertainty = z * (hand.scale_error or _COLOR_ERROR)

    center = rays.mean(axis=0)
    hand.position, history.last_range = center * z, z
    hand.range_uncertainty *= math.hypot(*center)
    extent = 2 * z * (np.abs(rays - center).max(axis=0) + step * math.dist(right, middle))
    # Without depth, a hand may reach as far along the ray as it does across it.
    extent[2] = max(measured.thickness if measured else extent[:2].min(), _MIN_THICKNESS)
    hand.extent, hand.points = extent, rays * z
    hand.velocity = history.velocity(frame.stamp, hand.position, hand.range_source)
