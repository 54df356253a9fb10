"""The robot's topics: its description, its joint states, and transforms."""

import threading
from collections.abc import Callable
from typing import Any

import numpy as np
from rclpy.duration import Duration
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rclpy.time import Time
from sensor_msgs.msg import JointState
from std_msgs.msg import Header, String

from ..errors import InputError
from ..geometry.pose import transform_matrix
from ..io.encodings import seconds_of
from ..io.joint_history import JointHistory

LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
_TRANSFORM_WAIT = Duration(seconds=0.06)  # robot_state_publisher sends at 20 Hz


class RobotInputs:
    """Joint states and tf can arrive at 1 kHz, so they are subscribed to only when needed."""

    def __init__(self, node: Node, on_description: Callable[[str], None]) -> None:
        self._node, self._joints, self._lock = node, JointHistory(), threading.Lock()
        self._states: Any = None
        self._transforms: Any = None

        def on_message(urdf: String) -> None:
            on_description(urdf.data)

        node.create_subscription(String, "robot_description", on_message, LATCHED)

    def listen(self, for_joints: bool, for_transforms: bool) -> None:
        if for_joints and not self._states:
            any_qos = QoSProfile(depth=20, reliability=ReliabilityPolicy.BEST_EFFORT)
            self._states = self._node.create_subscription(
                JointState, "joint_states", self._on_state, any_qos
            )
        if for_transforms and not self._transforms:
            try:
                import tf2_ros
            except ImportError:  # `pose` reports this
                return
            self._transforms = tf2_ros.TransformListener(tf2_ros.Buffer(), self._node)

    def _on_state(self, state: JointState) -> None:
        with self._lock:
            self._joints.add(seconds_of(state.header), state.name, state.position)

    def joints(self, header: Header) -> dict[str, float]:
        with self._lock:
            return self._joints.at(seconds_of(header))

    def pose(self, frame: str, header: Header) -> np.ndarray:
        """The pose (4, 4) of an image's frame in another, at its stamp."""
        failed = f"The transform from {header.frame_id!r} to {frame!r} failed:"
        if not self._transforms:
            raise InputError(f"{failed} tf2_ros is not installed. Install it, or set camera_pose.")
        from tf2_ros import TransformException

        try:
            frames = (name.lstrip("/") for name in (frame, header.frame_id))
            stamp = Time.from_msg(header.stamp)
            found = self._transforms.buffer.lookup_transform(*frames, stamp, _TRANSFORM_WAIT)
        except TransformException as error:
            raise InputError(f"{failed} {error} Publish it, or set camera_pose.") from error
        return transform_matrix(found.transform)
