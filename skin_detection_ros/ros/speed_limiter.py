"""An example planner: hands and separation in, `speed_scale` from 0 to 1 out.

It is not a safety function. The formulas are in output/speed.py.
"""

import math
import time
from collections.abc import Callable
from dataclasses import fields
from functools import partial
from typing import Any

import numpy as np
from rcl_interfaces.msg import ParameterDescriptor
from rclpy.clock import Clock, ClockType
from rclpy.exceptions import InvalidTopicNameException
from rclpy.node import Node
from std_msgs.msg import Float64
from std_srvs.srv import Trigger

from skin_detection_ros.msg import Hand, HandArray, HandStatus, Separation

from ..errors import InputError
from ..output.speed import (
    ROBOT_POSITION,
    Decision,
    Limits,
    Obstacle,
    by_position,
    by_separation,
    is_paused,
    robot_point,
)
from ..result import STOP_SIGN
from .parameters import log_overrides

_CAMERAS = "The namespace of each camera's hand_segmentation. By default, this node's own."
_TOPICS = {"hand/status": HandStatus, "hand/roi": HandArray, "hand/separation": Separation}


class _Camera:
    """The latest message on each of one camera's topics."""

    def __init__(self, node: Node, namespace: str, on_message: Callable[[str], None]) -> None:
        self.prefix = f"{namespace.rstrip('/')}/" if namespace else ""
        self.latest: dict[str, Any] = {topic: kind() for topic, kind in _TOPICS.items()}
        self._heard_at, self._on_message = dict.fromkeys(_TOPICS, -math.inf), on_message
        for topic, kind in _TOPICS.items():
            node.create_subscription(kind, self.prefix + topic, partial(self._hear, topic), 1)

    def _hear(self, topic: str, message: Any) -> None:
        self.latest[topic], self._heard_at[topic] = message, time.monotonic()
        self._on_message(topic)

    def decide(self, robot: np.ndarray | None, limits: Limits) -> Decision:
        status, hands, separation = self.latest.values()
        for topic in list(_TOPICS)[: 3 if hands.has_robot else 2]:
            most = max(limits.timeout, limits.frame_timeout * (topic != "hand/status"))
            if time.monotonic() - self._heard_at[topic] > most:
                return Decision(0.0, f"{topic} is silent")
            if status.state != HandStatus.OK:
                return Decision(0.0, status.reason)
        if hands.has_robot:
            return by_separation(separation, limits)
        if robot is None:
            return Decision(0.0, "the robot is unknown: set robot_description, or robot_position")
        obstacles = [_obstacle(thing) for thing in (*hands.hands, *hands.intrusions)]
        return by_position(obstacles, hands.unexplained_motion, robot, limits)


def _obstacle(thing: Any) -> Obstacle:
    def vector(v: Any) -> np.ndarray:
        return np.array([v.x, v.y, v.z])

    uncertainty = math.nan if thing.range_source == Hand.RANGE_UNKNOWN else thing.range_uncertainty
    velocity = vector(thing.velocity) if isinstance(thing, Hand) else None
    return Obstacle(vector(thing.position), vector(thing.extent), uncertainty, velocity)


class SpeedLimiter(Node):
    def __init__(self) -> None:
        super().__init__("speed_limiter")
        self._publisher = self.create_publisher(Float64, "speed_scale", 1)
        values = {
            s.name: self._declare(s.name, s.default, s.metadata["description"])
            for s in fields(Limits)
        }
        position, names = (
            self._declare("robot_position", None, ROBOT_POSITION),
            self._declare("cameras", [""], _CAMERAS),
        )
        log_overrides(self)
        self._limits, self._robot, self._paused = Limits(**values), robot_point(position), False
        try:
            if not (isinstance(names, list) and names and all(isinstance(n, str) for n in names)):
                raise InvalidTopicNameException(str(names), "it is no list of names", 0)
            self._cameras = [_Camera(self, name, self._on_message) for name in names]
        except InvalidTopicNameException as error:
            raise InputError(f"cameras is not valid. For example: [left,right]. {error}") from error
        self.create_service(Trigger, "~/resume", self._on_resume)
        # A steady clock, so that a paused /clock can't keep the last scale alive.
        self.create_timer(0.02, self._publish, clock=Clock(clock_type=ClockType.STEADY_TIME))

    def _declare(self, name: str, default: Any, text: str) -> Any:
        described = ParameterDescriptor(description=text, read_only=True, dynamic_typing=True)
        return self.declare_parameter(name, default, described).value

    def _gestures(self) -> set[str]:
        return {h.gesture for camera in self._cameras for h in camera.latest["hand/roi"].hands}

    def _on_message(self, topic: str) -> None:
        if topic == "hand/roi":
            is_ok = all(c.latest["hand/status"].state == HandStatus.OK for c in self._cameras)
            self._paused = is_paused(self._paused, self._gestures(), is_ok)
        self._publish()

    def _on_resume(self, request: Any, response: Any) -> Any:
        self._paused = STOP_SIGN in self._gestures()
        response.success = not self._paused
        response.message = "The stop sign is still shown." if self._paused else "Not paused."
        return response

    def _publish(self) -> None:
        decisions = [(*c.decide(self._robot, self._limits), c.prefix) for c in self._cameras]
        scale, why, where = min(decisions)
        if self._paused:
            scale, why, where = 0.0, "paused by open_palm, until thumbs_up or ~/resume", ""
        self._publisher.publish(Float64(data=float(scale)))
        self.get_logger().info(f"speed_scale {scale:.2f}: {where}{why}", throttle_duration_sec=1.0)

    def destroy_node(self) -> None:
        self._publisher.publish(Float64(data=0.0))
        super().destroy_node()


create = SpeedLimiter
