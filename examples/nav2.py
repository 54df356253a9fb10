"""`speed_scale` to Nav2. To it a limit of 0 means none, so this also gates the velocity commands.

Remap Nav2's output to `cmd_vel_unlimited`. From Kilted on, replace Twist by TwistStamped.
"""

from geometry_msgs.msg import Twist
from nav2_msgs.msg import SpeedLimit

from skin_detection_ros.ros.scale_relay import ScaleRelay


class Nav2(ScaleRelay):
    def __init__(self) -> None:
        super().__init__("speed_scale_to_nav2")
        self.limit = self.create_publisher(SpeedLimit, "speed_limit", 1)
        self.command = self.create_publisher(Twist, "cmd_vel", 1)
        self.create_subscription(Twist, "cmd_vel_unlimited", self.on_command, 1)

    def on_command(self, command: Twist) -> None:
        if self.scale:
            self.command.publish(command)

    def apply(self, scale: float) -> None:
        self.limit.publish(SpeedLimit(percentage=True, speed_limit=max(100 * scale, 1.0)))
        if not scale:
            self.command.publish(Twist())


Nav2.run()
