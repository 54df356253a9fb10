"""A hand's range from the depth under its mask, where that fits the hand."""

import math
from typing import NamedTuple

import cv2
import numpy as np

_LEAST_VALID = 0.2  # of the samples must be the hand's
_DEEPEST = 0.15  # metres; depth further than this from the hand's own is something else
_MAJORITY = 0.7  # of the depths that fit must agree, for a hand that has not been measured yet
_FASTEST, _FOLLOWED = 2.0, 0.07  # metres a second; and seconds for which the last range says where
_WRONG_UNITS = 4.0  # times the estimate


class Expected(NamedTuple):
    z: float  # from the hand's size
    doubt: float  # the factor by which that may be off, less 1
    last: float | None  # the last measured range
    since: float  # seconds


class Measured(NamedTuple):
    z: float
    thickness: float


def measure(depth: np.ndarray, inside: np.ndarray, expected: Expected) -> Measured | None:
    """None if the depth is holes, stray values, or of something else than a hand of that size."""
    values, count = _samples(depth, inside)
    fits = np.abs(np.log(values / expected.z)) < math.log1p(expected.doubt)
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
    """Whether the hand and all round it are several times too near or too far for its size."""
    around = depth[np.isfinite(depth) & (depth > 0)]
    values, count = _samples(depth, inside)
    if len(values) < count / 2:
        return False
    near, far = np.percentile(values, 25), np.percentile(around, 90)
    return bool(near > _WRONG_UNITS * estimate or far < estimate / _WRONG_UNITS)


def _samples(depth: np.ndarray, inside: np.ndarray) -> tuple[np.ndarray, int]:
    """The valid depths in order, away from the rim if that leaves enough, and how many could be."""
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
    return z if own >= max(share * len(values), _LEAST_VALID * count) else None
