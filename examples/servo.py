"""`speed_scale` to MoveIt Servo: send twist commands to `delta_twist_cmds`, and this scales them.

Servo's `override_velocity_scaling_factor` won't do. At 0 it is off, and else it replaces Servo's
own joint speed limits.
"""

from geometry_msgs.msg import TwistStamped
from std_srvs.srv import SetBool

from skin_detection_ros.ros.scale_relay import ScaleRelay, Switch


class Servo(ScaleRelay):
    def __init__(self) -> None:
        super().__init__("speed_scale_to_servo")
        self.pause = Switch(self, SetBool, "servo_node/pause_servo")
        self.command = self.create_publisher(TwistStamped, "servo_node/delta_twist_cmds", 1)
        self.create_subscription(TwistStamped, "delta_twist_cmds", self.on_command, 1)

    def on_command(self, command: TwistStamped) -> None:
        scale = self.scale
        for v in (command.twist.linear, command.twist.angular):
            v.x, v.y, v.z = scale * v.x, scale * v.y, scale * v.z
        self.command.publish(command)

    def apply(self, scale: float) -> None:
        self.pause.set(data=not scale)


Servo.run()
