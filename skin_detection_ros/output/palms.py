"""The palm's pose for a handover, and whether the hand is offered."""

import math

import cv2
import numpy as np

from ..geometry import skeleton
from ..geometry.camera import Camera
from ..geometry.frame import Frame
from ..geometry.skeleton import Pose
from ..gesture.pose import CLEAR_PRESENCE, is_open
from ..result import Hand, RangeSource

# To become palm up, and to stay so.
_PALM_UP = math.cos(math.radians(40)), math.cos(math.radians(50))
_MAX_SLOPE = math.sin(math.radians(45))  # of the fingers of a hand that is held out
_MAX_DRIFT = 0.12  # palm lengths from where the hand came to rest
_SMOOTHING_SECONDS = 0.4
_JITTER, _ANGULAR_JITTER = 0.02, math.radians(20)  # larger errors are followed without smoothing
_PALM_RELIEF = 0.06  # metres; depth that is further from the hand's range is something else
_MIN_VALID = 0.5  # of the depth samples on the palm
# Barycentric weights of a grid on the triangle of the wrist and the outer knuckles.
_GRID = np.array([(a, b, 10 - a - b) for a in range(1, 9) for b in range(1, 10 - a)]) / 10


class Palm:
    """One hand's palm, filtered over time. The pose's x is toward the fingers, and z out of it."""

    def __init__(self) -> None:
        self.is_up = False
        self._pose: np.ndarray | None = None
        self._handedness, self._voted = 0.0, -math.inf
        self._rest, self._still_frames = np.zeros(2), 0

    def update(
        self, hand: Hand, pose: Pose, posed_at: float, frame: Frame, interval: float, hold: int
    ) -> None:
        """Fill in `palm_pose`, and `offered` after about twice `hold` still frames."""
        if posed_at > self._voted:  # handedness is constant, so accumulate the network's votes
            self._handedness = 0.8 * self._handedness + pose.handedness
            self._voted = posed_at
        axes = skeleton.palm_axes(pose, is_right=self._handedness >= 0)
        if frame.camera and hand.position is not None:
            hand.palm_pose = self._filtered(_measure(hand, pose, axes, frame), interval)
            axes = hand.palm_pose[:3, :3]
        fingers = pose.shape[skeleton.MIDDLE_TIP] - pose.shape[skeleton.WRIST]
        is_level = abs(fingers @ frame.up) < _MAX_SLOPE * math.hypot(*fingers)
        self.is_up = bool(is_level and axes[:, 2] @ frame.up > _PALM_UP[self.is_up])

        center = skeleton.palm_center(pose.points)
        if math.dist(center, self._rest) > _MAX_DRIFT * skeleton.palm_length(pose.points):
            self._rest, self._still_frames = center, 0
        is_offering = self.is_up and is_open(pose.shape) and pose.presence >= CLEAR_PRESENCE
        self._still_frames = self._still_frames + 1 if is_offering else 0
        hand.offered = self._still_frames >= 2 * hold - 1

    def interrupt(self) -> None:
        """The hand has no landmarks in this frame."""
        self._pose, self._still_frames = None, 0

    def _filtered(self, measured: np.ndarray, interval: float) -> np.ndarray:
        """A low-pass filter whose gain rises with the error, so that a moving palm does not lag."""
        if self._pose is not None:
            rotation, shift = self._pose[:3, :3], measured[:3, 3] - self._pose[:3, 3]
            turn = cv2.Rodrigues(measured[:3, :3] @ rotation.T)[0].ravel()
            least = -math.expm1(-interval / _SMOOTHING_SECONDS)
            shift_gain, turn_gain = (
                min(least + (math.hypot(*error) / jitter) ** 4, 1.0)
                for error, jitter in ((shift, _JITTER), (turn, _ANGULAR_JITTER))
            )
            measured[:3, 3] -= (1 - shift_gain) * shift
            measured[:3, :3] = cv2.Rodrigues(turn_gain * turn)[0] @ rotation
        self._pose = measured
        return measured.copy()


def _measure(hand: Hand, pose: Pose, axes: np.ndarray, frame: Frame) -> np.ndarray:
    """The pose (4, 4) in one frame: from the landmarks, and from depth where that is valid."""
    assert frame.camera and hand.position is not None
    ray = frame.camera.rays(skeleton.palm_center(pose.points)[None])[0]
    # The network saw a crop, so its z is the line of sight and not the optical axis.
    off_axis = math.hypot(*ray[:2])
    axes = (
        cv2.Rodrigues(np.array([-ray[1], ray[0], 0]) * math.atan(off_axis) / (off_axis or 1))[0]
        @ axes
    )
    z = hand.position[2]
    if frame.depth is not None and hand.range_source == RangeSource.MEASURED:
        surface = _surface(pose.points, frame.depth, frame.camera, z)
        if surface is not None:
            middle = surface.mean(axis=0)
            normal = np.linalg.eigh((surface - middle).T @ (surface - middle))[1][:, 0]
            if abs(normal @ ray) > 0.35 * math.hypot(*ray):  # else it is seen too nearly edge-on
                z = middle @ normal / (ray @ normal)
                axes = skeleton.axes_of(axes[:, 0], math.copysign(1, normal @ axes[:, 2]) * normal)
    matrix = np.eye(4)
    matrix[:3, :3], matrix[:3, 3] = axes, z * ray
    return matrix


def _surface(points: np.ndarray, depth: np.ndarray, camera: Camera, z: float) -> np.ndarray | None:
    """Points (n, 3) on the palm, or None if too few have a depth near the hand's."""
    pixels = np.rint(_GRID @ points[skeleton.PALM_CORNERS]).astype(int)
    pixels = pixels[((pixels >= 0) & (pixels < depth.shape[::-1])).all(axis=1)]
    ranges = depth[pixels[:, 1], pixels[:, 0]]
    is_valid = np.abs(ranges - z) < _PALM_RELIEF
    if np.count_nonzero(is_valid) < _MIN_VALID * len(_GRID):
        return None
    return camera.rays(pixels[is_valid]) * ranges[is_valid, None]
