"""The camera's topics: each publisher's QoS is matched, and only the newest frame is kept."""

import threading
import time
from collections.abc import Callable
from typing import Any

import numpy as np
from rclpy.clock import Clock, ClockType

# SubscriptionEventCallbacks moved after Humble, but rclpy.node exports it in every release.
from rclpy.node import Node, SubscriptionEventCallbacks
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import CameraInfo, CompressedImage, Image

from ..geometry.camera import Camera
from ..io.encodings import decode_camera, seconds_of
from ..io.pairing import Pair, Pairing

IMAGE, DEPTH = "camera/image_raw", "camera/aligned_depth/image_raw"
_POLL = 0.01  # seconds
_SILENT = 1.0  # seconds without a message after which a topic is considered absent


class _Topic:
    """A subscription that is reliable unless some publisher is not.

    Best effort would lose a third of a reliable camera's frames, and reliable hears nothing from
    a best-effort one.
    """

    def __init__(self, node: Node, kind: type, name: str, callback: Callable[[Any], None]) -> None:
        self._node, self._kind, self.name, self._callback = node, kind, name, callback
        self._subscription: Any = None

    def match(self, wanted: bool = True) -> None:
        publishers = self._node.get_publishers_info_by_topic(self.name) if wanted else []
        offered = {publisher.qos_profile.reliability for publisher in publishers}
        best_effort = ReliabilityPolicy.BEST_EFFORT
        reliability = best_effort if best_effort in offered else ReliabilityPolicy.RELIABLE
        latched, old = DurabilityPolicy.TRANSIENT_LOCAL, self._subscription
        is_latched = {publisher.qos_profile.durability for publisher in publishers} == {latched}
        durability = (
            latched if is_latched and self._kind is CameraInfo else DurabilityPolicy.VOLATILE
        )
        quality = QoSProfile(depth=1, reliability=reliability, durability=durability)
        if old and (not wanted or (offered and old.qos_profile != quality)):
            self._node.destroy_subscription(old)
            self._subscription = None
        if wanted and not self._subscription:
            self._subscription = self._node.create_subscription(
                self._kind,
                self.name,
                self._callback,
                quality,
                event_callbacks=SubscriptionEventCallbacks(use_default_callbacks=False),
            )


class CameraInputs:
    def __init__(self, node: Node, on_frame: Callable[[Any], None]) -> None:
        """`on_frame` gets each image as it arrives."""
        self._on_frame = on_frame
        self._changed = threading.Condition()
        self._pairing = Pairing()
        self._info: CameraInfo | None = None
        self._raw_at = -np.inf
        self._listening = False

        self.image_topic = node.resolve_topic_name(IMAGE)
        raw = self.image_topic.removesuffix("/compressed")
        sibling = raw.rpartition("/")[0] + "/camera_info"
        remapped = node.resolve_topic_name("camera/camera_info")
        is_remapped = remapped != node.resolve_topic_name("camera/camera_info", only_expand=True)
        compressed = node.resolve_topic_name(f"{raw}/compressed")
        self._compressed = _Topic(node, CompressedImage, compressed, self._on_compressed)
        depth = node.resolve_topic_name(DEPTH)
        depth_kind = CompressedImage if depth.endswith("/compressedDepth") else Image
        self._topics = [
            _Topic(node, CameraInfo, remapped if is_remapped else sibling, self._on_info),
            _Topic(node, depth_kind, depth, self._on_depth),
        ]
        if raw == self.image_topic:
            self._topics.append(_Topic(node, Image, raw, self._on_raw))
        node.create_timer(0.1, self._match, clock=Clock(clock_type=ClockType.STEADY_TIME))

    def listen(self, wanted: bool) -> None:
        self._listening, self._pairing = wanted, Pairing()
        self._match()

    def take(self, timeout: float) -> Pair | None:
        """The newest image that need not wait for its depth, or None if none comes in time."""
        end = time.monotonic() + timeout
        with self._changed:
            while not (pair := self._pairing.take(now := time.monotonic())) and now < end:
                self._changed.wait(min(end - now, _POLL) if self._pairing.is_waiting else end - now)
        return pair

    def camera(self, shape: tuple[int, ...]) -> Camera | None:
        camera = None if self._info is None else decode_camera(self._info, self.image_topic)
        if camera is not None:
            camera.check_size(shape)
        return camera

    def _match(self) -> None:
        for topic in self._topics:
            topic.match(self._listening)
        # Drivers compress only while subscribed, so unsubscribe once raw frames arrive.
        self._compressed.match(self._listening and time.monotonic() - self._raw_at > _SILENT)

    def _on_raw(self, image: Image) -> None:
        self._raw_at = time.monotonic()
        self._offer(image)

    def _on_compressed(self, image: CompressedImage) -> None:
        if time.monotonic() - self._raw_at > _SILENT:
            self._offer(image)

    def _offer(self, image: Any) -> None:
        with self._changed:
            self._on_frame(image)
            self._pairing.add_image(seconds_of(image.header), image, time.monotonic())
            self._changed.notify()

    def _on_info(self, info: CameraInfo) -> None:
        self._info = info

    def _on_depth(self, depth: Image) -> None:
        with self._changed:
            self._pairing.add_depth(seconds_of(depth.header), depth, time.monotonic())
            self._changed.notify()
