"""Skin as a box or an ellipse in the CbCr plane: two fixed ones, and three ways to fit one."""

import math
from typing import NamedTuple

import numpy as np

from ...io.archive import Arrays, checked

REFERENCE_LUMA = 150.0
_LUMA = np.array([0.114, 0.587, 0.299])
_EDGE_ODDS, _STEEPNESS = math.log(1.9), 4.0  # the edge lies at the default confirm_threshold
_GRID = 2  # grid step of the KL ellipse, in 8-bit levels


def chroma(bgr: np.ndarray) -> np.ndarray:
    """Colors (n, 3) to (n, 2) of Cb and Cr."""
    return (bgr[:, ::2] - (bgr @ _LUMA)[:, None]) * (0.564, 0.713) + 128


def at_reference_luma(bgr: np.ndarray) -> np.ndarray:
    """Colors (n, 3) scaled to one brightness.

    Cb and Cr shrink toward gray with brightness, so dark skin falls outside the ellipse unless it
    is scaled first.
    """
    return bgr * (REFERENCE_LUMA / np.maximum(bgr @ _LUMA, 1.0))[:, None]


class Shape(NamedTuple):
    center: np.ndarray  # (2,): Cb, Cr
    axes: np.ndarray  # (2, 2): each row is an axis's direction over its half length
    is_box: bool = False

    @staticmethod
    def read(arrays: Arrays, prefix: str) -> "Shape":
        center, axes, is_box = checked(arrays, prefix, center=(2,), axes=(2, 2), is_box=())
        return Shape(center, axes, bool(is_box))

    def squared_distance(self, bgr: np.ndarray) -> np.ndarray:
        """Colors (n, 3) to (n,): 0 at the center and 1 on the edge."""
        along, across = np.square(self.axes @ (chroma(bgr) - self.center).T)
        return np.maximum(along, across) if self.is_box else along + across

    def contains(self, bgr: np.ndarray) -> np.ndarray:
        return self.squared_distance(bgr) <= 1

    def log_odds(self, bgr: np.ndarray) -> np.ndarray:
        """A score that falls outward, so that confirm_threshold shrinks and grows the shape."""
        return _EDGE_ODDS + _STEEPNESS * (1 - self.squared_distance(bgr))


def _box(low: np.ndarray, high: np.ndarray) -> Shape:
    return Shape((low + high) / 2, np.diag(2 / np.maximum(high - low, 1)), is_box=True)


def _ellipse(center: tuple[float, float], half_axes: tuple[float, float], degrees: float) -> Shape:
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    return Shape(np.array(center), np.array([[cos, sin], [-sin, cos]]) / np.c_[list(half_axes)])


# The mixture paper prints the center's Cb as 133, which is no skin color, and no direction of tilt.
ELLIPSE = _ellipse((113.0, 155.6), (23.4, 15.2), -43.0)
BOX = _box(np.array([0.32, 0.50]) * 255, np.array([0.52, 0.67]) * 255)  # the KL paper's


def fit_shape(method: str, bgr: np.ndarray, skin: np.ndarray, nonskin: np.ndarray) -> Shape:
    """Fit a shape to colors (n, 3), given each color's count (n,) in the two classes.

    Each method has one size parameter, which is chosen to separate the classes best.
    """
    if method == "ellipse":
        return ELLIPSE
    points, counts = chroma(bgr[skin > 0]), skin[skin > 0]
    if method == "box":
        shapes = [fit_box(points, counts, tail) for tail in np.geomspace(0.002, 0.2, 12)]
    elif method == "gaussian":
        shapes = [fit_gaussian(points, counts, reach) for reach in np.linspace(0.8, 3, 12)]
    else:
        shapes = [fit_kl_ellipse(points, counts, least) for least in np.geomspace(0.002, 0.3, 12)]
    gain = skin / skin.sum() - nonskin / nonskin.sum()
    return max(shapes, key=lambda shape: gain[gain != 0] @ shape.contains(bgr[gain != 0]))


def fit_box(points: np.ndarray, counts: np.ndarray, tail: float) -> Shape:
    """The box that leaves out this share of the skin on each side."""
    limits = []
    for values in points.T:
        order = np.argsort(values)
        limits.append(
            np.interp([tail, 1 - tail], counts[order].cumsum() / counts.sum(), values[order])
        )
    return _box(*np.transpose(limits))


def fit_gaussian(points: np.ndarray, counts: np.ndarray, reach: float) -> Shape:
    """The contour of one Gaussian at `reach` standard deviations."""
    variances, directions = np.linalg.eigh(np.cov(points.T, aweights=counts, ddof=0) + np.eye(2))
    center = np.average(points, axis=0, weights=counts)
    return Shape(center, directions.T / (reach * np.sqrt(variances))[:, None])


def fit_kl_ellipse(points: np.ndarray, counts: np.ndarray, least: float) -> Shape:
    """Fit to the grid cells whose count is at least `least` times the largest, each weighted
    equally.
    """
    edges = np.arange(0, 257, _GRID)
    filled = np.histogram2d(points[:, 0], points[:, 1], bins=(edges, edges), weights=counts)[0]
    cells = (np.argwhere(filled >= least * filled.max()) + 0.5) * _GRID
    center = cells.mean(axis=0)
    directions = np.linalg.eigh((cells - center).T @ (cells - center))[1].T
    offsets = (cells - center) @ directions.T
    half_axes = []
    for along, across in (offsets.T, offsets.T[::-1]):
        on_axis = along[np.abs(across) <= max(_GRID * 0.75, np.abs(across).min())]
        half_axes.append(max(min(on_axis.max(), -on_axis.min()), _GRID))
    return Shape(center, directions / np.c_[half_axes])
