"""A calibrated camera: pixels to rays."""

import math
from dataclasses import dataclass, field
from functools import lru_cache

import cv2
import numpy as np

from ..errors import InputError

WIDEST = math.tan(math.radians(82))  # tangent of the widest fisheye ray that is used


@dataclass(frozen=True)
class Camera:
    width: int
    height: int
    matrix: np.ndarray  # (3, 3)
    distortion: np.ndarray = field(default_factory=lambda: np.zeros(5))  # in OpenCV's order
    fisheye: bool = False

    def check_size(self, shape: tuple[int, ...]) -> None:
        if (self.height, self.width) != shape[:2]:
            raise InputError(
                f"CameraInfo is for {self.width}x{self.height} but the image is "
                f"{shape[1]}x{shape[0]}. Calibrate at the size that the camera sends."
            )

    def rays(self, pixels: np.ndarray) -> np.ndarray:
        """Pixels (n, 2) to the points (n, 3) at z = 1 in the optical frame."""
        if self.fisheye:
            return self._fisheye_rays(pixels)
        # OpenCV's default of five iterations is far too few at the edge of a wide lens.
        undistort = getattr(cv2, "undistortPointsIter", cv2.undistortPoints)  # OpenCV 4, and 5
        criteria = cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 200, 0.02
        given = pixels.astype(float).reshape(-1, 1, 2), self.matrix, self.distortion
        points = undistort(*given, R=None, P=None, criteria=criteria)
        return np.column_stack([points.reshape(-1, 2), np.ones(len(pixels))])

    def _fisheye_rays(self, pixels: np.ndarray) -> np.ndarray:
        """Rays beyond WIDEST are clamped to it, because z is ill-conditioned there."""
        offsets = (pixels - self.matrix[:2, 2]) / self.matrix[[0, 1], [0, 1]]
        angles, radii = (
            np.linspace(0, math.atan(WIDEST), 400),
            np.maximum(np.hypot(*offsets.T), 1e-9),
        )
        bent = np.maximum.accumulate(angles * np.polyval([*self.distortion[::-1], 1], angles**2))
        stretch = np.tan(np.interp(radii, bent, angles)) / radii
        return np.column_stack([offsets * stretch[:, None], np.ones(len(pixels))])

    def grid(self, shape: tuple[int, ...]) -> np.ndarray:
        """The rays (h, w, 3) through the pixels of a reduced image."""
        lens = tuple(self.matrix.flat), tuple(np.ravel(self.distortion)), self.fisheye
        return _grid(self.width, self.height, lens, shape[:2])


@lru_cache(4)
def _grid(width: int, height: int, lens: tuple, shape: tuple[int, int]) -> np.ndarray:
    camera = Camera(width, height, np.reshape(lens[0], (3, 3)), np.array(lens[1]), lens[2])
    cells = np.indices(shape)[::-1].reshape(2, -1).T
    pixels = (cells + 0.5) * (width / shape[1], height / shape[0]) - 0.5
    return camera.rays(pixels).reshape(*shape, 3).astype(np.float32)


def pinhole(width: int, height: int, focal_length: float) -> Camera:
    center_x, center_y = (width - 1) / 2, (height - 1) / 2
    matrix = np.array([[focal_length, 0, center_x], [0, focal_length, center_y], [0, 0, 1]])
    return Camera(width, height, matrix)
