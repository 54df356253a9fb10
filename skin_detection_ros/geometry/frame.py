"""One picture, and all that was measured with it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from .camera import Camera


@dataclass(frozen=True)
class Frame:
    bgr: np.ndarray
    stamp: float  # seconds
    name: str = ""  # unique in its source, and fit for a file name
    depth: np.ndarray | None = None  # metres, aligned to `bgr`
    camera: Camera | None = None
    joints: Mapping[str, float] | None = None  # the robot's
    camera_pose: np.ndarray | None = None  # (4, 4): the optical frame in the robot's root link
    pose_in: Callable[[str], np.ndarray | None] | None = None  # the same, in a frame of its tf tree
    received: float | None = None  # seconds, by the clock of whatever recorded it
