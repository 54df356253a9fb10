"""One image, with the depth, calibration and robot state that belong to it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from .camera import Camera

IMAGE_UP = np.array([0.0, -1.0, 0.0])  # in the optical frame


@dataclass(frozen=True)
class Frame:
    bgr: np.ndarray
    stamp: float  # seconds
    name: str = ""  # unique in its source, and fit for a file name
    depth: np.ndarray | None = None  # metres, aligned to `bgr`
    camera: Camera | None = None
    joints: Mapping[str, float] | None = None  # the robot's
    camera_pose: np.ndarray | None = None  # (4, 4): the optical frame in the robot's root link
    # Looks up the optical frame's pose in a named tf frame.
    pose_in: Callable[[str], np.ndarray | None] | None = None
    received: float | None = None  # seconds, by the clock of whatever recorded it

    @property
    def up(self) -> np.ndarray:
        """Against gravity (3,), in the optical frame. A camera with no pose is taken as level."""
        return IMAGE_UP if self.camera_pose is None else self.camera_pose[2, :3]
