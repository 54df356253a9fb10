"""Measuring a hand's range from the depth under its mask, checked against its apparent size."""

import math
from typing import NamedTuple

import cv2
import numpy as np

_MIN_VALID = 0.2  # share of the samples that must lie on the hand
_DEEPEST = 0.15  # depth more than this many metres from the hand's belongs to something else
_MAJORITY = 0.7  # share of the plausible depths that must agree, for a first measurement
# Fastest hand in m/s; and seconds for which the last range predicts the next.
_FASTEST, _FOLLOWED = 2.0, 0.07
_WRONG_UNITS = 4.0  # times the estimate


class Expected(NamedTuple):
    z: float  # range estimated from the hand's size
    error: float  # relative error of `z`
    last: float | None  # the last measured range
    since: float  # seconds since `last`


class Measured(NamedTuple):
    z: float
    thickness: float


def measure(depth: np.ndarray, inside: np.ndarray, expected: Expected) -> Measured | None:
    """Returns None if the depth has too many holes or outliers, or contradicts the hand's size."""
    values, count = _samples(depth, inside)
    fits = np.abs(np.log(values / expected.z)) < math.log1p(expected.error)
    z = None
    if expected.last and expected.since <= _FOLLOWED:
        apart = np.where(values > expected.last / 2, np.abs(values - expected.last), np.inf)
        for reach in (_DEEPEST / 3, _DEEPEST / 3 + _FASTEST * expected.since):
            z = z or _agreed(values[apart < reach], count, share=0.5)
    z = z or _agreed(values[fits], count, _MAJORITY)
    if z is None:
        return None
    offsets = np.abs(depth[inside] - z)
    offsets = np.sort(offsets[offsets < min(_DEEPEST, z)])
    return Measured(z, 2 * float(offsets[int(0.9 * len(offsets))]))


def has_wrong_units(depth: np.ndarray, inside: np.ndarray, estimate: float) -> bool:
    """Whether the hand and all around it are several times too near or too far for its size."""
    around = depth[np.isfinite(depth) & (depth > 0)]
    values, count = _samples(depth, inside)
    if len(values) < count / 2:
        return False
    near, far = np.percentile(values, 25), np.percentile(around, 90)
    return bool(near > _WRONG_UNITS * estimate or far < estimate / _WRONG_UNITS)


def _samples(depth: np.ndarray, inside: np.ndarray) -> tuple[np.ndarray, int]:
    """The sorted valid depths, from the eroded mask if it has enough, and that mask's area."""
    core = cv2.erode(inside.view(np.uint8), np.ones((3, 3), np.uint8), borderValue=0).view(bool)
    valid = np.isfinite(depth) & (depth > 0)
    chosen = core if np.count_nonzero(core & valid) >= 20 else inside
    return np.sort(depth[chosen & valid]), max(int(np.count_nonzero(chosen)), 1)


def _agreed(values: np.ndarray, count: int, share: float) -> float | None:
    """The median of the largest cluster of sorted values, if it is large enough."""
    if not len(values):
        return None
    ends = np.searchsorted(values, values + max(_DEEPEST / 2, 0.05 * values[0]))
    start = int(np.argmax(ends - np.arange(len(values))))
    z = float(values[(start + ends[start]) // 2])
    own = np.count_nonzero(np.abs(values - z) < max(_DEEPEST / 2, 0.05 * z))
    return z if own >= max(share * len(values), _MIN_VALID * count) else None
