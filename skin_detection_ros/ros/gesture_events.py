"""`hand/gesture`: the changes in the hands' gestures."""

from rclpy.node import Node
from std_msgs.msg import Header

from skin_detection_ros.msg import GestureEvent

from ..result import NO_GESTURE, Hand


class GestureEvents:
    def __init__(self, node: Node) -> None:
        self._node = node
        self._publisher = node.create_publisher(GestureEvent, "hand/gesture", 50)
        self._active: dict[tuple[int, str], float] = {}

    def update(self, hands: list[Hand], header: Header) -> None:
        seen = {(h.id, h.gesture): h.gesture_confidence for h in hands if h.gesture != NO_GESTURE}
        before, self._active = self._active, {key: self._active.get(key, seen[key]) for key in seen}
        for started, these, others in ((False, before, seen), (True, seen, before)):
            for hand_id, gesture in sorted(these.keys() - others.keys()):
                event = GestureEvent(
                    header=header, hand_id=hand_id, gesture=gesture, started=started
                )
                event.confidence = these[hand_id, gesture]
                self._publisher.publish(event)

    def end_all(self) -> None:
        self.update([], Header(stamp=self._node.get_clock().now().to_msg()))
