"""Arrays and results to ROS messages."""

import array
import math
from typing import Any

import numpy as np
from geometry_msgs.msg import Point, Point32, Pose, Quaternion, Vector3
from sensor_msgs.msg import CameraInfo, Image, PointCloud2, PointField, RegionOfInterest
from std_msgs.msg import Header

from skin_detection_ros import msg

from ..geometry.camera import Camera
from ..geometry.pose import quaternion_of
from ..result import Hand, Intrusion, Result, Separation

_ENCODINGS = {("uint8", 2): "mono8", ("uint8", 3): "bgr8", ("float32", 2): "32FC1"}


def byte_array(pixels: np.ndarray) -> array.array:
    """Convert to array.array, the only type that rclpy assigns without checking each byte."""
    data = array.array("B")
    data.frombytes(np.ascontiguousarray(pixels).data.cast("B"))
    return data


def image_message(pixels: np.ndarray, header: Header) -> Image:
    return Image(
        header=header,
        height=pixels.shape[0],
        width=pixels.shape[1],
        encoding=_ENCODINGS[pixels.dtype.name, pixels.ndim],
        step=pixels[0].nbytes,
        data=byte_array(pixels),
    )


def camera_message(camera: Camera | None, shape: tuple[int, ...], header: Header) -> CameraInfo:
    """A CameraInfo. Without a camera it has zeros, which means uncalibrated."""
    info = CameraInfo(header=header, height=shape[0], width=shape[1])
    if camera is not None:
        info.height, info.width = camera.height, camera.width
        plain = "plumb_bob" if len(camera.distortion) <= 5 else "rational_polynomial"
        info.distortion_model = "equidistant" if camera.fisheye else plain
        info.d, info.k = camera.distortion.tolist(), camera.matrix.ravel().tolist()
        info.r = np.eye(3).ravel().tolist()
        info.p = np.column_stack([camera.matrix, np.zeros(3)]).ravel().tolist()
    return info


def hands_message(result: Result, header: Header, has_robot: bool) -> msg.HandArray:
    hands = [_hand_message(hand) for hand in result.hands]
    return msg.HandArray(
        header=header,
        hands=hands,
        has_robot=has_robot,
        intrusions=[msg.Intrusion(has_hand=i.has_hand, **_region(i)) for i in result.intrusions],
        unexplained_motion=result.unexplained_motion,
    )


def separation_message(separation: Separation, header: Header) -> msg.Separation:
    points = {
        name: Point(**xyz(getattr(separation, name))) for name in ("robot_point", "human_point")
    }
    return msg.Separation(header=header, **(separation._asdict() | points))


def cloud_message(points: np.ndarray, header: Header) -> PointCloud2:
    """`points` are float32 (n, 3)."""
    axes = [
        PointField(name=name, offset=4 * n, datatype=PointField.FLOAT32, count=1)
        for n, name in enumerate("xyz")
    ]
    return PointCloud2(
        header=header,
        height=1,
        width=len(points),
        fields=axes,
        point_step=12,
        row_step=12 * len(points),
        data=array.array("B", points.tobytes()),
        is_dense=True,
    )


def _region(thing: Hand | Intrusion) -> dict[str, Any]:
    """The fields that hands and intrusions share."""
    x, y, width, height = thing.roi
    return {
        "roi": RegionOfInterest(x_offset=x, y_offset=y, width=width, height=height),
        "area": thing.area,
        "range_source": int(thing.range_source),
        "range_uncertainty": float(thing.range_uncertainty or math.nan),
        "position": Point(**xyz(thing.position)),
        "extent": Vector3(**xyz(thing.extent)),
    }


def _hand_message(hand: Hand) -> msg.Hand:
    landmarks = [] if hand.landmarks is None else hand.landmarks.tolist()
    return msg.Hand(
        **_region(hand),
        confidence=hand.confidence,
        id=hand.id,
        state=int(hand.state),
        landmarks=[Point32(x=point[0], y=point[1]) for point in landmarks],
        gesture=hand.gesture,
        gesture_confidence=hand.gesture_confidence,
        velocity=Vector3(**xyz(hand.velocity)),
        palm_pose=_pose_message(hand.palm_pose),
        offered=hand.offered,
    )


def _pose_message(pose: np.ndarray | None) -> Pose:
    x, y, z, w = [math.nan] * 4 if pose is None else quaternion_of(pose)
    position = Point(**xyz(None if pose is None else pose[:3, 3]))
    return Pose(position=position, orientation=Quaternion(x=x, y=y, z=z, w=w))


def xyz(vector: np.ndarray | None) -> dict[str, float]:
    return dict(zip("xyz", [math.nan] * 3 if vector is None else vector.tolist(), strict=True))
