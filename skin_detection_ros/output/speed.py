"""The limiter's speed scale for one camera. It is not a safety function.

The scale is 0 whenever a hand's distance is unknown.
"""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass, fields
from typing import NamedTuple

import numpy as np

from ..errors import InputError
from ..result import RESUME_SIGN, STOP_SIGN, Separation
from ..settings import setting

ROBOT_POSITION = "With no URDF: the robot's x, y, z in metres, in the hands' frame."
_UNKNOWN_SPEED = 2.0  # metres per second, assumed of a hand until its velocity is known


@dataclass(frozen=True)
class Limits:
    stop_distance: float = setting(0.15, "Metres of clearance at which the scale reaches 0.")
    slow_distance: float = setting(0.6, "With no URDF: metres at which the scale leaves 1.")
    reaction_time: float = setting(0.3, "With no URDF: seconds that a hand keeps approaching.")
    motion_scale: float = setting(0.25, "The highest scale beside an intrusion of unknown range.")
    human_speed: float = setting(1.6, "Metres per second, unless a hand is seen to be faster.")
    robot_speed: float = setting(1.0, "Metres per second of the robot's fastest point at scale 1.")
    robot_reaction_time: float = setting(0.1, "Seconds from the exposure until the robot brakes.")
    robot_stopping_time: float = setting(0.2, "Seconds in which it stops from full speed.")
    robot_stopping_distance: float = setting(0.1, "Metres in which it stops from full speed.")
    timeout: float = setting(0.2, "Seconds of silence on hand/status until the scale is 0.")
    frame_timeout: float = setting(0.3, "The same for the topics that come with each frame.")

    def __post_init__(self) -> None:
        for spec in fields(self):
            value = getattr(self, spec.name)
            if type(value) not in (int, float) or not 0 <= value < math.inf:
                raise InputError(
                    f"{spec.name} is not valid. {spec.metadata['description']} For example: "
                    f"-p {spec.name}:={spec.default}"
                )
        if self.slow_distance <= self.stop_distance:
            raise InputError("slow_distance must be greater than stop_distance.")


def robot_point(value: object) -> np.ndarray | None:
    """The parameter `robot_position`, checked."""
    point = np.array(value, object)
    is_numbers = all(type(x) in (int, float) and math.isfinite(x) for x in point.flat)
    if value is not None and not (point.shape == (3,) and is_numbers):
        raise InputError(f"robot_position is not valid. {ROBOT_POSITION} Write [0.0,-0.3,0.7].")
    return None if value is None else point.astype(float)


class Obstacle(NamedTuple):
    """A hand or an intrusion. What is unknown is NaN."""

    position: np.ndarray
    extent: np.ndarray
    uncertainty: float
    velocity: np.ndarray | None  # None for an intrusion


class Decision(NamedTuple):
    scale: float
    reason: str


def by_separation(separation: Separation, limits: Limits) -> Decision:
    """The highest scale whose protective distance, after ISO/TS 15066, the separation exceeds.

    The stopping time and distance are taken to shrink only in proportion to the scale.
    """
    if separation.distance == math.inf:
        return Decision(1.0, "nobody is in view")
    human = np.fmax(limits.human_speed, separation.human_speed)
    robot = np.fmax(limits.robot_speed, separation.robot_speed)
    at_rest = human * limits.robot_reaction_time + limits.stop_distance + separation.uncertainty
    for_speed = human * limits.robot_stopping_time + robot * limits.robot_reaction_time
    scale = (separation.distance - at_rest) / (for_speed + limits.robot_stopping_distance + 1e-9)
    return Decision(_clipped(scale), f"{separation.distance:.2f} m from {separation.link}")


def by_position(
    obstacles: Sequence[Obstacle], unexplained: bool, robot: np.ndarray, limits: Limits
) -> Decision:
    """For a cell with no URDF, whose robot is one point."""
    gaps = np.array([_clearance(obstacle, robot, limits) for obstacle in obstacles])
    is_hand = np.array([obstacle.velocity is not None for obstacle in obstacles], bool)
    if np.isnan(gaps[is_hand]).any():
        return Decision(0.0, "a hand's distance is unknown: no CameraInfo, or at a fisheye's rim")
    nearest = np.fmin.reduce(gaps, initial=math.inf)
    scale = _clipped(
        (nearest - limits.stop_distance) / (limits.slow_distance - limits.stop_distance)
    )
    if (np.isnan(gaps).any() or (unexplained and is_hand.all())) and scale > limits.motion_scale:
        return Decision(limits.motion_scale, "an intrusion of unknown range")
    return Decision(scale, f"{is_hand.sum()} hands, clearance {nearest:.2f} m")


def is_paused(was_paused: bool, gestures: Collection[str], is_ok: bool) -> bool:
    return STOP_SIGN in gestures or (was_paused and not (is_ok and RESUME_SIGN in gestures))


def _clearance(obstacle: Obstacle, robot: np.ndarray, limits: Limits) -> float:
    position, extent, uncertainty, velocity = obstacle
    distance, approach = math.dist(robot, position), 0.0
    if velocity is not None:
        approach = velocity @ (robot - position) / max(distance, 1e-6)
        approach = max(approach, 0.0) if math.isfinite(approach) else _UNKNOWN_SPEED
    return distance - math.hypot(*extent) / 2 - uncertainty - approach * limits.reaction_time


def _clipped(scale: float) -> float:
    return min(float(scale), 1.0) if scale > 0 else 0.0
