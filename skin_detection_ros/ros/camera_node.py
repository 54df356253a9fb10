"""The `camera` node: publishes a device, video, image, folder, bag or the simulated bench."""

import itertools
import math
import time
from collections.abc import Iterator
from pathlib import Path
from types import SimpleNamespace

import cv2
import yaml
from rclpy.clock import Clock, ClockType
from rclpy.node import Node
from rclpy.time import Time
from rosgraph_msgs.msg import Clock as ClockMessage
from sensor_msgs.msg import CameraInfo, CompressedImage, Image, JointState, RegionOfInterest
from std_msgs.msg import Float64, Header, String

from ..errors import InputError
from ..geometry.camera import Camera, pinhole
from ..geometry.frame import Frame
from ..io.encodings import decode_camera
from ..io.frames import Source
from ..io.opening import open_source
from .inputs import DEPTH, IMAGE
from .messages import byte_array, camera_message, image_message
from .parameters import declare_fixed, log_overrides
from .robot_inputs import LATCHED

_CHOICES = (
    "With hand.launch.py, choose another camera, video, image, folder or bag with source:=, "
    "the simulated bench with source:=simulated, or your own driver with image_topic:=."
)
PARAMETERS = {
    "source": ("0", "A camera, video, image, folder or bag; simulated; or simulated_robot."),
    "topic": ("", "The image topic to play, if a bag has several."),
    "rate": (0.0, "Frames per second. 0 for the source's own."),
    "loop": (True, "Start again at the end. If false, the node exits."),
    "width": (0, "With height, the size of a camera's or the bench's frames. 0 for their own."),
    "height": (0, "See width."),
    "frame_id": ("camera_optical_frame", "The images' frame."),
    "calibration": ("", "A YAML file from camera_calibration, for CameraInfo."),
    "field_of_view": (0.0, "Degrees across, for CameraInfo when there is no calibration."),
    "publish_clock": (False, "Keep the source's own stamps, and publish them on /clock."),
}


class CameraNode(Node):
    def __init__(self) -> None:
        super().__init__("camera")
        self._options = options = SimpleNamespace(
            **{name: declare_fixed(self, name, *spec) for name, spec in PARAMETERS.items()}
        )
        log_overrides(self)
        if not (0 <= options.rate <= 10_000 and 0 <= options.field_of_view < 180):
            raise InputError("rate must be from 0 to 10000, and field_of_view from 0 to 179.")
        size = (options.width, options.height) if options.width or options.height else None
        try:
            source = open_source(options.source, size, options.topic)
        except InputError as error:
            raise InputError(f"{error} {_CHOICES}") from error
        self._calibration = _read_calibration(options.calibration) if options.calibration else None
        image = self.resolve_topic_name(IMAGE)
        self._raw = self.create_publisher(Image, IMAGE, 2)
        self._compressed = self.create_publisher(CompressedImage, f"{image}/compressed", 2)
        self._info = self.create_publisher(CameraInfo, f"{image.rpartition('/')[0]}/camera_info", 2)
        self._depth = self.create_publisher(Image, DEPTH, 2)
        if options.publish_clock:
            self._time = self.create_publisher(ClockMessage, "/clock", 2)
        self._joints = None
        # Only a simulated robot is published, since a real one may be listening.
        if source.set_speed:
            self._joints = self.create_publisher(JointState, "joint_states", 10)
            description = self.create_publisher(String, "robot_description", LATCHED)
            description.publish(String(data=source.urdf))
            self.create_subscription(Float64, "speed_scale", self._on_scale, 1)
        self._set_speed, self._scale, self._scale_at = source.set_speed, 0.0, -math.inf
        cv2.setNumThreads(1)
        self._frames = self._play(source)
        self._ready = None if source.live else next(self._frames)
        rate = options.rate or (1000.0 if source.live else source.rate)
        self.create_timer(1 / rate, self._tick, clock=Clock(clock_type=ClockType.STEADY_TIME))
        self.get_logger().info(f"Publishing {options.source} on {image}")

    def _play(self, source: Source) -> Iterator[Frame]:
        while True:
            played = 0
            for frame in source.play():
                if isinstance(frame, InputError):
                    self.get_logger().error(str(frame), throttle_duration_sec=5.0)
                    continue
                played += 1
                is_still = source.length == 1 and self._options.loop
                yield from itertools.repeat(frame) if is_still else [frame]
            if not played:
                raise InputError(f"No frame of {self._options.source} can be read. {_CHOICES}")
            if not self._options.loop:
                raise EOFError

    def _on_scale(self, scale: Float64) -> None:
        self._scale, self._scale_at = scale.data, time.monotonic()

    def _tick(self) -> None:
        if self._set_speed:  # the simulated robot stops when speed_scale is silent
            self._set_speed(self._scale * (time.monotonic() - self._scale_at < 0.2))
        # A file's next frame is decoded ahead, so that its stamp is the time it is sent.
        self._publish(self._ready or next(self._frames))
        self._ready = self._ready and next(self._frames)

    def _publish(self, frame: Frame) -> None:
        stamp = self.get_clock().now().to_msg()
        if self._options.publish_clock:
            stamp = Time(seconds=frame.stamp).to_msg()
            self._time.publish(ClockMessage(clock=stamp))
        header = Header(stamp=stamp, frame_id=self._options.frame_id)
        if self._joints and frame.joints:
            names, positions = zip(*frame.joints.items(), strict=True)
            self._joints.publish(JointState(header=header, name=names, position=positions))
        self._info.publish(camera_message(self._camera(frame), frame.bgr.shape, header))
        if frame.depth is not None and self._depth.get_subscription_count():
            self._depth.publish(image_message(frame.depth, header))
        self._raw.publish(image_message(frame.bgr, header))
        if self._compressed.get_subscription_count():
            jpeg = byte_array(cv2.imencode(".jpg", frame.bgr)[1])
            kind = "bgr8; jpeg compressed bgr8"
            self._compressed.publish(CompressedImage(header=header, format=kind, data=jpeg))

    def _camera(self, frame: Frame) -> Camera | None:
        camera = self._calibration or frame.camera
        if camera or not self._options.field_of_view:
            return camera
        height, width = frame.bgr.shape[:2]
        half_angle = math.radians(self._options.field_of_view) / 2
        return pinhole(width, height, width / 2 / math.tan(half_angle))


def _read_calibration(path: str) -> Camera | None:
    try:
        file = yaml.safe_load(Path(path).expanduser().read_bytes())
        info = SimpleNamespace(
            width=file["image_width"],
            height=file["image_height"],
            k=file["camera_matrix"]["data"],
            d=file["distortion_coefficients"]["data"],
            distortion_model=file.get("distortion_model", "plumb_bob"),
            binning_x=0,
            binning_y=0,
            roi=RegionOfInterest(),
        )
        return decode_camera(info)
    except (OSError, KeyError, TypeError, ValueError, yaml.YAMLError) as error:
        raise InputError(
            f"The calibration {path} won't load: {error!r}. Give the YAML file that "
            "camera_calibration writes."
        ) from error


create = CameraNode
