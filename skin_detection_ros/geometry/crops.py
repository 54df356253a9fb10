"""A rotated square of the image, and the mapping between it and the image."""

import math
from typing import Any, NamedTuple

import cv2
import numpy as np

from ..runtime.jit import kernel

OUTSIDE = (128, 128, 128)  # the padding that the follower and the verifier get outside the image


class Crop(NamedTuple):
    x: float  # the center, in pixels
    y: float
    size: float
    angle: float = 0.0  # radians clockwise from the image's up to the crop's up

    def matrix(self, side: int) -> np.ndarray:
        """The affine map (2, 3) from a `side` x `side` sample of the crop to the image."""
        scale = self.size / side
        cos, sin = scale * math.cos(self.angle), scale * math.sin(self.angle)
        half = (side - 1) / 2
        return np.array(
            [[cos, -sin, self.x - half * (cos - sin)], [sin, cos, self.y - half * (sin + cos)]]
        )

    def sample(
        self, image: np.ndarray, side: int, border: int = cv2.BORDER_CONSTANT, outside: Any = 0
    ) -> np.ndarray:
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return cv2.warpAffine(image, self.matrix(side), (side, side), None, flags, border, outside)

    def to_picture(self, points: np.ndarray, side: int) -> np.ndarray:
        """Points (..., 2) of a sample, in the image's pixels."""
        matrix = self.matrix(side)
        return points @ matrix[:, :2].T + matrix[:, 2]

    def to_sample(self, points: np.ndarray, side: int) -> np.ndarray:
        inverse = cv2.invertAffineTransform(self.matrix(side))
        return points @ inverse[:, :2].T + inverse[:, 2]

    def visible(self, shape: tuple[int, ...], side: int) -> np.ndarray:
        """Which pixels of a sample lie inside an image of this shape."""
        return _inside(self.matrix(side), side, shape[1], shape[0])

    def paste(
        self, sample: np.ndarray, to_canvas: np.ndarray, size: tuple[int, int], outside: float = 0
    ) -> np.ndarray:
        """A sample drawn on a canvas of this size. `to_canvas` (2, 3) maps the image to it."""
        matrix = to_canvas[:, :2] @ self.matrix(len(sample))
        matrix[:, 2] += to_canvas[:, 2]
        return cv2.warpAffine(sample, matrix, size, borderValue=outside)

    def touches(self, other: "Crop") -> bool:
        return math.dist(self[:2], other[:2]) < (self.size + other.size) / 2

    def moved(self, shift: np.ndarray) -> "Crop":
        return self._replace(x=self.x + shift[0], y=self.y + shift[1])

    @property
    def center(self) -> np.ndarray:
        return np.array([self.x, self.y])

    @property
    def corners(self) -> np.ndarray:
        return self.to_picture(np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) / 2, 1)

    @property
    def up(self) -> np.ndarray:
        return np.array([math.sin(self.angle), -math.cos(self.angle)])

    def smooth_sample(self, image: np.ndarray, side: int) -> np.ndarray:
        """An antialiased sample, with the image's border replicated."""
        large = self.sample(image, 2 * side, cv2.BORDER_REPLICATE)
        return cv2.resize(large, (side, side), interpolation=cv2.INTER_AREA)

    def network_input(self, bgr: np.ndarray, side: int) -> np.ndarray:
        """An antialiased sample, padded with gray outside the image."""
        fine = 2 if self.size > 1.3 * side else 1
        large = self.sample(bgr, fine * side, outside=OUTSIDE)
        return cv2.resize(large, (side, side), interpolation=cv2.INTER_AREA)


@kernel
def _inside(matrix: np.ndarray, side: int, width: int, height: int) -> np.ndarray:
    inside = np.empty((side, side), np.bool_)
    (a, b, c), (d, e, f) = matrix[0], matrix[1]
    for y in range(side):
        for x in range(side):
            across, down = a * x + b * y + c + 0.5, d * x + e * y + f + 0.5
            inside[y, x] = (across >= 0) & (across <= width) & (down >= 0) & (down <= height)
    return inside


def resizing(scale: np.ndarray, origin: tuple[int, int] = (0, 0)) -> np.ndarray:
    """The affine map (2, 3) that `cv2.resize` applies to a window that starts at `origin`."""
    x, y = scale
    return np.array([[x, 0, (0.5 - origin[0]) * x - 0.5], [0, y, (0.5 - origin[1]) * y - 0.5]])


def angle_of(direction: np.ndarray | tuple[float, float]) -> float:
    """The angle of the crop whose up is this direction (x, y)."""
    return math.atan2(direction[0], -direction[1])
