"""The topics on which a frame's result goes out."""

import numpy as np
from rclpy.node import Node
from sensor_msgs.msg import Image, PointCloud2
from std_msgs.msg import Header
from visualization_msgs.msg import MarkerArray

from skin_detection_ros.msg import HandArray, Separation

from ..output.overlay import draw_overlay
from ..output.placing import obstacle_cloud
from ..result import Result
from ..settings import Settings
from .gesture_events import GestureEvents
from .markers import markers_message
from .messages import cloud_message, hands_message, image_message, separation_message


class Outputs:
    def __init__(self, node: Node) -> None:
        self.gestures = GestureEvents(node)
        self._separation = node.create_publisher(Separation, "hand/separation", 10)
        self._hands = node.create_publisher(HandArray, "hand/roi", 10)
        self._mask = node.create_publisher(Image, "hand/mask", 3)
        self._intrusion_mask = node.create_publisher(Image, "hand/intrusion_mask", 3)
        self._obstacles = node.create_publisher(PointCloud2, "hand/obstacles", 2)
        self._overlay = node.create_publisher(Image, "hand/overlay", 2)
        self._markers = node.create_publisher(MarkerArray, "hand/markers", 2)

    def publish_metres(self, result: Result, header: Header, has_robot: bool, is_ok: bool) -> None:
        """`header` names the frame that the result's positions are in."""
        if result.separation:
            self._separation.publish(separation_message(result.separation, header))
        self._hands.publish(hands_message(result, header, has_robot))
        if is_ok and self._obstacles.get_subscription_count():
            cloud = obstacle_cloud(result.things)
            if cloud is not None:
                self._obstacles.publish(cloud_message(cloud, header))
        if self._markers.get_subscription_count():
            self._markers.publish(markers_message(result, header))

    def publish_pixels(
        self, result: Result, bgr: np.ndarray, header: Header, settings: Settings
    ) -> None:
        self._mask.publish(image_message(result.mask, header))
        self.gestures.update(result.hands, header)
        if self._intrusion_mask.get_subscription_count():
            self._intrusion_mask.publish(image_message(result.intrusion_mask, header))
        if self._overlay.get_subscription_count():
            self._overlay.publish(image_message(draw_overlay(bgr, result, settings), header))
