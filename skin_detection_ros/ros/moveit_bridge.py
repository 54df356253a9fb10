"""The `moveit_bridge` node: each hand and intrusion of known range as a box in MoveIt's scene."""

from geometry_msgs.msg import Pose
from moveit_msgs.msg import CollisionObject
from rclpy.node import Node
from shape_msgs.msg import SolidPrimitive

from skin_detection_ros.msg import Hand, HandArray, HandStatus

from ..errors import InputError
from .parameters import declare_fixed, log_overrides


class MoveItBridge(Node):
    """A box is removed only while the status is OK, and every range is known."""

    def __init__(self) -> None:
        super().__init__("moveit_bridge")
        self._margin = declare_fixed(self, "margin", 0.05, "Metres added around each box.")
        log_overrides(self)
        if not self._margin >= 0:
            raise InputError("margin must be 0 or more.")
        self._shown, self._is_ok = set[str](), False
        self._prefix = self.get_namespace().strip("/").replace("/", "_")  # for several cameras
        self._objects = self.create_publisher(CollisionObject, "/collision_object", 100)
        self.create_subscription(HandStatus, "hand/status", self._on_status, 1)
        self.create_subscription(HandArray, "hand/roi", self._on_hands, 1)

    def _on_status(self, status: HandStatus) -> None:
        self._is_ok = status.state == HandStatus.OK

    def _on_hands(self, message: HandArray) -> None:
        named = [(f"hand_{hand.id}", hand) for hand in message.hands]
        named += [(f"intrusion_{n}", thing) for n, thing in enumerate(message.intrusions)]
        ranged = {
            f"{self._prefix}_{name}".lstrip("_"): thing
            for name, thing in named
            if thing.range_source != Hand.RANGE_UNKNOWN
        }
        for name, thing in ranged.items():
            room = 2 * (self._margin + thing.range_uncertainty)
            sides = [side + room for side in (thing.extent.x, thing.extent.y, thing.extent.z)]
            box = CollisionObject(header=message.header, id=name, operation=CollisionObject.ADD)
            box.primitives = [SolidPrimitive(type=SolidPrimitive.BOX, dimensions=sides)]
            box.pose, box.primitive_poses = Pose(position=thing.position), [Pose()]
            self._objects.publish(box)
        self._shown |= ranged.keys()
        if self._is_ok and len(ranged) == len(named):
            for name in self._shown - ranged.keys():
                gone = CollisionObject(
                    header=message.header, id=name, operation=CollisionObject.REMOVE
                )
                self._objects.publish(gone)
            self._shown = set(ranged)


create = MoveItBridge
