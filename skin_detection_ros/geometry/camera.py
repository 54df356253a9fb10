"""A calibrated camera: pixels to rays."""

from dataclasses import dataclass, field
from functools import lru_cache

import cv2
import numpy as np

from ..errors import InputError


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
        undistort = cv2.fisheye.undistortPoints if self.fisheye else cv2.undistortPoints
        points = undistort(pixels.astype(float).reshape(-1, 1, 2), self.matrix, self.distortion)
        return np.column_stack([points.reshape(-1, 2), np.ones(len(pixels))])

    def grid(self, shape: tuple[int, ...]) -> np.ndarray:
        """The rays (h, w, 3) through the pixels of a reduced picture."""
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
