"""`speed_scale` to joint_trajectory_controller, from Jazzy on. At 0 it holds its place."""

from control_msgs.msg import SpeedScalingFactor
from rclpy.qos import DurabilityPolicy, QoSProfile

from skin_detection_ros.ros.scale_relay import ScaleRelay


class TrajectoryController(ScaleRelay):
    def __init__(self) -> None:
        super().__init__("speed_scale_to_controller")
        latched = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
        topic = "joint_trajectory_controller/speed_scaling_input"
        self.factor = self.create_publisher(SpeedScalingFactor, topic, latched)

    def apply(self, scale: float) -> None:
        self.factor.publish(SpeedScalingFactor(factor=scale))


TrajectoryController.run()
