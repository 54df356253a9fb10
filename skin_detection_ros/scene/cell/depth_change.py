"""Depth differences from the reference, and the update of the reference's depth."""

import cv2
import numpy as np

from ...runtime.jit import kernel
from .reference import Reference

_MIN_STEP, _STEP_GROWTH = 0.02, 0.015  # depth tolerance: metres, plus this times the squared range
_DEVIATIONS = 4.0
_FARTHER_SECONDS = 1.0  # depth that stays farther for this long replaces the reference
_FAR = 1e4
_AROUND = np.ones((3, 3), np.uint8)


def depth_thumbnail(depth: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """Each pixel is the median of five samples, or 0 if under two of them are valid."""
    return _shrink(np.asarray(depth, np.float32), shape[0], shape[1])


@kernel
def _shrink(depth: np.ndarray, height: int, width: int) -> np.ndarray:
    small, found = np.zeros((height, width), np.float32), np.empty(5, np.float32)
    ys = ((np.arange(3 * height) + 0.5) * depth.shape[0] / (3 * height)).astype(np.uint64)
    xs = ((np.arange(3 * width) + 0.5) * depth.shape[1] / (3 * width)).astype(np.uint64)
    for y in range(height):
        for x in range(width):
            count = 0
            for sample in range(0, 9, 2):
                value = depth[ys[3 * y + sample // 3], xs[3 * x + sample % 3]]
                if 0 < value < _FAR:
                    at = count
                    while at and found[at - 1] > value:
                        found[at], at = found[at - 1], at - 1
                    found[at], count = value, count + 1
            if count > 1:
                small[y, x] = found[(count - 1) // 2]
    return small


def tolerance(depth: np.ndarray) -> np.ndarray:
    """The assumed error of a depth camera, which grows with the square of the range."""
    return np.float32(_MIN_STEP) + np.float32(_STEP_GROWTH) * depth * depth


def nearer(depth: np.ndarray, reference: Reference) -> np.ndarray:
    """The mask of pixels that are nearer than the reference's whole 3x3 neighborhood."""
    cell = reference.depth
    nearest = cv2.erode(np.where(cell > 0, cell, np.float32(_FAR)), _AROUND)
    limit = nearest - tolerance(nearest) - np.float32(_DEVIATIONS) * reference.spread
    return ((depth > 0) & (cell > 0) & (depth < limit)).view(np.uint8) * np.uint8(255)


def learn_depth(
    reference: Reference,
    depth: np.ndarray,
    guarded: np.ndarray,
    farther: np.ndarray,
    rate: float,
    interval: float,
) -> None:
    """`farther` counts the seconds for which each pixel has been farther than the reference."""
    limits = tolerance(reference.depth)
    _learn(reference.depth, reference.spread, limits, depth, guarded, farther, rate, interval)


@kernel
def _learn(
    cell: np.ndarray,
    spread: np.ndarray,
    limits: np.ndarray,
    depth: np.ndarray,
    guarded: np.ndarray,
    farther: np.ndarray,
    rate: float,
    interval: float,
) -> None:
    for y in range(depth.shape[0]):
        for x in range(depth.shape[1]):
            if not depth[y, x]:
                continue
            error = depth[y, x] - cell[y, x]
            limit = limits[y, x] + _DEVIATIONS * spread[y, x]
            farther[y, x] = farther[y, x] + interval if error > limit else 0
            if guarded[y, x]:
                continue
            if not cell[y, x] or farther[y, x] > _FARTHER_SECONDS:
                cell[y, x], spread[y, x] = depth[y, x], 0
            elif error < limit:
                cell[y, x] += rate * error
                spread[y, x] += rate * (min(abs(error), limits[y, x]) - spread[y, x])
