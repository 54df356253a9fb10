"""Forward kinematics."""

import math
from collections.abc import Mapping
from typing import Any

import cv2
import numpy as np

from ..errors import InputError
from .description import Description


class Kinematics:
    def __init__(self, description: Description, shaped: set[str]) -> None:
        """Only joints that move one of the `shaped` links need a position."""
        self.root, self._joints, carried = description.root, list[Any](), set(shaped)
        for joint in reversed(description.joints):
            if joint.child in carried:
                carried.add(joint.parent)
                self._joints.insert(0, joint)
        self._mimics = {joint.name: joint.mimic for joint in description.joints if joint.mimic}
        moving = [joint.name for joint in self._joints if joint.type != "fixed"]
        self.needed = sorted({self._driver(name)[0] for name in moving})

    def _driver(self, name: str) -> tuple[str, float, float]:
        """Resolve mimic joints: the driving joint, a multiplier and an offset."""
        gain, offset = 1.0, 0.0
        for _ in self._mimics:
            if mimic := self._mimics.get(name):
                name, offset = mimic.joint, offset + gain * mimic.offset
                gain *= mimic.multiplier
        return name, gain, offset

    def poses(self, positions: Mapping[str, float]) -> dict[str, np.ndarray]:
        """Each link's pose (4, 4) in the root link."""
        if missing := [n for n in self.needed if not math.isfinite(positions.get(n, math.nan))]:
            raise InputError(
                f"The robot's joint states are missing or stale for {', '.join(missing)}. Check "
                "joint_states, its stamps and its names."
            )
        poses = {self.root: np.eye(4)}
        for joint in self._joints:
            pose = (
                poses[joint.parent] if joint.origin is None else poses[joint.parent] @ joint.origin
            )
            if joint.type != "fixed":
                name, gain, offset = self._driver(joint.name)
                step = joint.axis * (gain * positions[name] + offset) / math.hypot(*joint.axis)
                motion = np.eye(4)
                if joint.type == "prismatic":
                    motion[:3, 3] = step
                else:
                    motion[:3, :3] = cv2.Rodrigues(step)[0]
                pose = pose @ motion
            poses[joint.child] = pose
        return poses
