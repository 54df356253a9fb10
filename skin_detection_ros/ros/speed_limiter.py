"""An example planner, short enough to copy: hands in, `speed_scale` from 0 to 1 out.

It is not a safety function. Whatever it does not know, it answers with 0.
"""

import math
import time

import numpy as np
from geometry_msgs.msg import Vector3
from rcl_interfaces.msg import ParameterDescriptor
from rclpy.clock import Clock, ClockType
from rclpy.node import Node
from std_msgs.msg import Float64

from skin_detection_ros.msg import Hand, HandArray, HandStatus, Intrusion

from ..errors import InputError
from .strays import refuse_strays

UNKNOWN_SPEED = 2.0  # metres a second, assumed until a hand's velocity is known
PARAMETERS = {
    "robot_position": (None, "Required: x, y, z in metres in the camera's optical frame."),
    "stop_distance": (0.15, "Metres of clearance at which the scale reaches 0."),
    "slow_distance": (0.6, "Metres of clearance at which the scale leaves 1."),
    "reaction_time": (0.3, "Seconds for which a hand is taken to keep approaching."),
    "motion_scale": (0.25, "The highest scale beside an intrusion of unknown range."),
    "timeout": (0.2, "Seconds of silence on either topic until the scale is 0."),
}


def clearance(hand: Hand | Intrusion, robot: np.ndarray, reaction_time: float) -> float:
    """The metres that will be left between it and the robot. NaN if that is unknown."""
    moves = getattr(hand, "velocity", Vector3())
    position, extent, velocity = (
        np.array([v.x, v.y, v.z]) for v in (hand.position, hand.extent, moves)
    )
    if hand.range_source == Hand.RANGE_UNKNOWN:
        return math.nan
    distance = math.dist(robot, position)
    approach = velocity @ (robot - position) / max(distance, 1e-6)
    approach = max(approach, 0.0) if math.isfinite(approach) else UNKNOWN_SPEED
    doubt = hand.range_uncertainty * math.hypot(*position) / max(position[2], 1e-6)
    return distance - math.hypot(*extent) / 2 - doubt - approach * reaction_time


class SpeedLimiter(Node):
    def __init__(self) -> None:
        super().__init__("speed_limiter")
        self.publisher = self.create_publisher(Float64, "speed_scale", 1)
        values = []
        for name, (default, text) in PARAMETERS.items():
            described = ParameterDescriptor(description=text, read_only=True, dynamic_typing=True)
            value = np.array(self.declare_parameter(name, default, described).value)
            is_point = default is None
            numeric = value.dtype.kind in "if" and value.shape == (3,) * is_point
            if not (numeric and np.isfinite(value).all() and (is_point or value >= 0)):
                example = default or "[0.0,-0.3,0.7]"
                raise InputError(f"{name} is not valid. {text} For example: -p {name}:={example}")
            values.append(value.tolist())
        refuse_strays(self)
        self.robot, self.stop, self.slow, self.reaction, self.motion_scale, self.timeout = values
        if self.slow <= self.stop:
            raise InputError("slow_distance must be greater than stop_distance.")

        self.status, self.hands = HandStatus(), HandArray()
        self.paused = False
        self.status_at = self.hands_at = -math.inf
        self.create_subscription(HandStatus, "hand/status", self.on_status, 1)
        self.create_subscription(HandArray, "hand/roi", self.on_hands, 1)
        # A steady clock, so that a paused /clock can't keep the last scale alive.
        self.create_timer(0.02, self.publish, clock=Clock(clock_type=ClockType.STEADY_TIME))

    def on_status(self, status: HandStatus) -> None:
        self.status, self.status_at = status, time.monotonic()
        self.publish()

    def on_hands(self, hands: HandArray) -> None:
        self.hands, self.hands_at = hands, time.monotonic()
        gestures = {hand.gesture for hand in hands.hands}
        resumes = "thumbs_up" in gestures and self.status.state == HandStatus.OK
        self.paused = "open_palm" in gestures or (self.paused and not resumes)
        self.publish()

    def publish(self) -> None:
        scale, why = self.decide()
        self.publisher.publish(Float64(data=float(scale)))
        self.get_logger().info(f"speed_scale {scale:.2f}: {why}", throttle_duration_sec=1.0)

    def decide(self) -> tuple[float, str]:
        if time.monotonic() - self.status_at > self.timeout:
            return 0.0, "hand/status is silent"
        if self.status.state != HandStatus.OK:
            return 0.0, self.status.reason
        if time.monotonic() - self.hands_at > self.timeout:
            return 0.0, "hand/roi is silent"
        if self.paused:
            return 0.0, "paused by open_palm, until thumbs_up"
        ranged = [i for i in self.hands.intrusions if i.range_source != Intrusion.RANGE_UNKNOWN]
        things = [*self.hands.hands, *ranged]
        gaps = [clearance(thing, np.array(self.robot), self.reaction) for thing in things]
        if not all(map(math.isfinite, gaps)):
            return 0.0, "a hand's distance is unknown; is CameraInfo calibrated?"
        nearest = min(gaps, default=math.inf)
        scale = min(max((nearest - self.stop) / (self.slow - self.stop), 0.0), 1.0)
        is_unranged = not ranged or len(ranged) < len(self.hands.intrusions)
        is_unranged &= self.hands.unexplained_motion or bool(self.hands.intrusions)
        if is_unranged and scale > self.motion_scale:
            return self.motion_scale, "an intrusion of unknown range"
        return scale, f"{len(self.hands.hands)} hands, clearance {nearest:.2f} m"

    def destroy_node(self) -> None:
        self.publisher.publish(Float64(data=0.0))
        super().destroy_node()


create = SpeedLimiter
