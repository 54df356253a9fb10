"""The geometry of a hand's 21 landmarks (21, 2), in MediaPipe's order."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from .crops import Crop, angle_of

WRIST, MIDDLE_KNUCKLE, MIDDLE_TIP = 0, 9, 12
KNUCKLES = [5, 9, 13, 17]
PALM = [0, 1, 2, 5, 9, 13, 17]
PALM_CORNERS = [WRIST, 5, 17]
FINGERS = [[0, 1, 2, 3, 4], [5, 6, 7, 8], [9, 10, 11, 12], [13, 14, 15, 16], [17, 18, 19, 20]]
_AVERAGE_BONES = 0.18  # metres from an adult's wrist to the tip of the middle finger
_SUBPIXEL_BITS = 3


class Pose(NamedTuple):
    presence: float  # the landmark network's probability that this is a hand
    points: np.ndarray  # (21, 2), pixels
    shape: np.ndarray  # (21, 3), metres, in the image's axes: x right, y down, z away
    embedding: np.ndarray  # (672,): its last layer
    handedness: float = 0.0  # from -1 for a left hand to 1 for a right one
    depths: np.ndarray = np.zeros(21)  # of `points`, in pixels behind the wrist


def direction(points: np.ndarray) -> np.ndarray:
    """The unit vector from the wrist toward the knuckles."""
    along = (points[5] + points[13]) / 4 + points[9] / 2 - points[WRIST]
    return along / max(math.hypot(*along), 1e-6)


def palm_length(points: np.ndarray) -> float:
    """Pixels from wrist to knuckles as if the palm faced the camera: the hand's unit of size."""
    length, width = math.dist(points[0], points[9]), math.dist(points[5], points[17])
    return max(length, 1.3 * width, 0.42 * math.hypot(*np.ptp(points, axis=0)), 2.0)


def palm_center(points: np.ndarray) -> np.ndarray:
    return 0.4 * points[WRIST] + 0.15 * points[KNUCKLES].sum(axis=0)


def palm_axes(pose: Pose, is_right: bool) -> np.ndarray:
    """The palm's rotation (3, 3); see `axes_of`.

    The network's landmarks in pixels understate a tilt, and those in metres tilt a flat hand, so
    the two are mixed.
    """
    pixels = np.column_stack([pose.points, pose.depths])
    shape = 2 * pixels / hand_length(pixels) + pose.shape / hand_length(pose.shape)
    along = shape[KNUCKLES].mean(axis=0) - shape[WRIST]
    to_thumb = shape[5] - shape[17]
    return axes_of(along, _cross(to_thumb, along) if is_right else _cross(along, to_thumb))


def axes_of(along: np.ndarray, normal: np.ndarray) -> np.ndarray:
    """The rotation (3, 3) whose z is `normal`, and whose x is nearest to `along`."""
    across = _cross(normal, along)
    axes = np.array([_cross(across, normal), across, normal]).T
    return axes / np.maximum(np.hypot.reduce(axes), 1e-12)


def _cross(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """A tenth of the time of np.cross, for one pair."""
    (ax, ay, az), (bx, by, bz) = a.tolist(), b.tolist()
    return np.array([ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx])


def _bounds(points: np.ndarray, up: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Center and side lengths of the points' bounding box, aligned with `up`."""
    axes = np.array([[-up[1], up[0]], up])
    turned = points @ axes.T
    low, high = turned.min(axis=0), turned.max(axis=0)
    return (low + high) / 2 @ axes, high - low


def landmark_crop(points: np.ndarray) -> Crop:
    """The crop in which the landmark network expects this hand."""
    up = direction(points)
    center, sides = _bounds(points[[*PALM, 3, 6, 10, 14, 18]], up)
    x, y = center + 0.1 * sides[1] * up
    return Crop(x, y, max(2 * sides.max(), 8.0), angle_of(up))


def enclosing_crop(points: np.ndarray) -> Crop:
    """An upright crop that holds the whole hand and a little of its surroundings."""
    up = direction(points)
    (x, y), sides = _bounds(points, up)
    return Crop(x, y, sides.max() + 0.9 * palm_length(points), angle_of(up))


def draw(canvas: np.ndarray, points: np.ndarray, thickness: float, color: int = 255) -> np.ndarray:
    """Fill the palm and stroke the fingers."""
    fixed = np.rint(points * (1 << _SUBPIXEL_BITS)).astype(np.int32)
    cv2.fillConvexPoly(canvas, cv2.convexHull(fixed[PALM]), color, cv2.LINE_8, _SUBPIXEL_BITS)
    bones = [fixed[chain] for chain in (*FINGERS, [0, 17])]
    cv2.polylines(canvas, bones, False, color, max(round(thickness), 1), cv2.LINE_8, _SUBPIXEL_BITS)
    return canvas


def pixels_per_metre(points: np.ndarray, shape: np.ndarray) -> float:
    """The image's scale at the hand, assuming an average adult hand with landmarks `shape`."""
    flat = shape[:, :2] * (_AVERAGE_BONES / hand_length(shape))
    spreads = [np.square(p - p.mean(axis=0)).sum() for p in (points, flat)]
    return math.sqrt(spreads[0] / spreads[1])


def hand_length(shape: np.ndarray) -> float:
    """Along the bones from the wrist to the tip of the middle finger."""
    return float(np.linalg.norm(np.diff(shape[[WRIST, *FINGERS[2]]], axis=0), axis=1).sum())
