"""Rendering the robot's mask and depth, by splatting each surface point as a sphere."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from ..geometry.camera import Camera
from ..runtime.jit import kernel
from ..scene.cell.depth_change import tolerance
from .model import RobotModel, Surface

_JOINT_LAG = 0.025  # assumed timing error of joint states in seconds; fast links get more padding
_NEAREST, _WIDEST = 0.05, 3.0  # metres from the lens, and the tangent of the widest ray
_NOTHING = 1e4
_AIM_ERROR = math.radians(1.1)  # tolerated rotation error of the camera calibration
_MIN_PIXELS = 15  # robot pixels with depth that are needed to check the pose
# Tolerated shares of those pixels: far behind the model, and disagreeing.
_MAX_OUTLIERS, _MAX_WRONG = 0.04, 0.21
_OCCLUDER = 0.16  # depth that is nearer by more than this many metres is an occluder, not an error


class Rendering(NamedTuple):
    """The rendered robot at the thumbnail's size."""

    cover: np.ndarray  # signed distance to the padded outline in pixels, positive inside
    front: np.ndarray  # the depth of the padded robot
    surface: np.ndarray  # depth of the unpadded URDF links; 0 for the tool and the background

    @property
    def mask(self) -> np.ndarray:
        return cv2.compare(self.cover, -0.5, cv2.CMP_GT)

    def in_front(self, depth: np.ndarray) -> np.ndarray:
        """The mask of what is nearer than the robot, where it is drawn."""
        is_nearer = (depth > 0) & (depth < self.front - tolerance(depth) / 2)
        return self.mask * is_nearer


def draw(
    model: RobotModel, surface: Surface, camera: Camera, shape: tuple[int, ...], padding: float
) -> Rendering:
    """Render for a pinhole camera, and then apply the lens distortion."""
    rays = camera.grid(shape)
    focal = camera.matrix[[0, 1], [0, 1]] * shape[1::-1] / (camera.width, camera.height)
    is_bent = camera.fisheye or np.any(camera.distortion)
    flat = rays[..., :2].clip(-_WIDEST, _WIDEST) if is_bent else rays[[0, -1], [0, -1], :2]
    low, high = flat.reshape(-1, 2).min(axis=0), flat.reshape(-1, 2).max(axis=0)
    width, height = np.rint((high - low) * focal).astype(int) + 1
    pads = np.float32(padding) + np.float32(_JOINT_LAG) * np.nan_to_num(surface.speeds).clip(0, 2)
    lens = (*focal.tolist(), *(-low * focal).tolist())
    layers = draw_balls(
        surface.points, pads, model.is_tool, 0.6 * model.spacing, lens, height, width
    )
    if is_bent:
        places = ((flat - low) * focal).astype(np.float32)
        return Rendering(*(cv2.remap(layer, places, None, cv2.INTER_NEAREST) for layer in layers))
    return Rendering(*layers)


@kernel
def draw_balls(
    points: np.ndarray,
    pads: np.ndarray,
    is_tool: np.ndarray,
    radius: float,
    lens: tuple[float, float, float, float],
    height: int,
    width: int,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    cover = np.full((height, width), -2, np.float32)
    front, nearest = np.full((2, height, width), _NOTHING, np.float32)
    owner = np.full((height, width), -1, np.int32)
    fx, fy, cx, cy = lens
    for n in range(len(points)):  # z-buffer of the unpadded robot
        x, y, z = points[n, 0], points[n, 1], points[n, 2]
        if z > _NEAREST:
            u, v, r = cx + fx * x / z, cy + fy * y / z, max(fx * radius / z, 0.5)
            for row in range(max(math.ceil(v - r), 0), min(math.floor(v + r) + 1, height)):
                for column in range(max(math.ceil(u - r), 0), min(math.floor(u + r) + 1, width)):
                    if z < nearest[row, column]:
                        nearest[row, column], owner[row, column] = z, n
    is_drawn = np.zeros(len(points), np.bool_)
    for shown in owner.ravel():
        if shown >= 0:
            is_drawn[shown] = True
    for n in range(len(points)):  # pad the visible points, and those outside the image
        x, y, z = points[n, 0], points[n, 1], max(points[n, 2], 1e-3)
        u, v = cx + fx * x / z, cy + fy * y / z
        if z <= _NEAREST or (not is_drawn[n] and 0 <= u < width - 1 and 0 <= v < height - 1):
            continue
        ball = pads[n] + radius
        r = np.float32(fx * ball / z * math.sqrt(1 + min((x * x + y * y) / (2 * z * z), 4.0)))
        first, last = max(math.ceil(u - r - 2), 0), min(math.floor(u + r + 2) + 1, width)
        for row in range(max(math.ceil(v - r - 2), 0), min(math.floor(v + r + 2) + 1, height)):
            down, near = np.float32((row - v) ** 2), np.float32(z - ball)
            covers, fronts, start = cover[row, first:], front[row, first:], np.float32(first - u)
            for i in range(last - first):
                across = start + np.float32(i)
                inside = r - np.sqrt(across * across + down)
                covers[i] = max(covers[i], inside)
                fronts[i] = min(fronts[i], near if inside > -1 else np.float32(_NOTHING))
    for row in range(height):
        for column in range(width):
            if owner[row, column] < 0 or is_tool[owner[row, column]]:
                nearest[row, column] = 0
    return cover, front, nearest


def contradicts(rendering: Rendering, depth: np.ndarray, padding: float, focal: float) -> bool:
    """Whether the measured depth disagrees with the rendered robot by more than the padding.

    Nearer depth may be a person in front of the robot. Farther depth is always an error.
    """
    shift = best_shift(rendering.surface, depth, max(round(focal * _AIM_ERROR), 1))
    depth = np.roll(depth, shift, axis=(0, 1))
    drawn = cv2.erode((rendering.surface > 0).view(np.uint8), np.ones((3, 3), np.uint8)) > 0
    drawn &= depth > 0
    whole = np.count_nonzero(drawn)
    drawn &= depth > rendering.surface - _OCCLUDER
    count = np.count_nonzero(drawn)
    if whole < _MIN_PIXELS or count < whole / 4:
        return bool(whole >= _MIN_PIXELS)
    error, slack = depth - rendering.surface, padding + tolerance(rendering.surface) / 2
    agrees = (rendering.surface > 0) & (depth > 0) & (np.abs(error) < slack)
    if np.count_nonzero(drawn & ~agrees) > _MAX_WRONG * count:
        return True
    is_through = drawn & (error > 2 * slack)
    reach = cv2.distanceTransform((~agrees).view(np.uint8), cv2.DIST_L2, 3)
    is_outlier = (reach[is_through] - 1) * rendering.surface[is_through] > focal * padding
    return bool(np.count_nonzero(is_outlier) > _MAX_OUTLIERS * count)


@kernel
def best_shift(surface: np.ndarray, depth: np.ndarray, most: int) -> tuple[int, int]:
    """The shift in rows and columns that best aligns the depth with the rendered robot."""
    costs = np.zeros((2 * most + 1, 2 * most + 1), np.float32)
    for y in range(most, surface.shape[0] - most):
        for x in range(most, surface.shape[1] - most):
            if surface[y, x]:
                for dy in range(2 * most + 1):
                    for dx in range(2 * most + 1):
                        seen = depth[y + most - dy, x + most - dx]
                        costs[dy, dx] += min(abs(seen - surface[y, x]), _OCCLUDER) if seen else 0.1
    best = int(costs.argmin())
    return best // len(costs) - most, best % len(costs) - most
