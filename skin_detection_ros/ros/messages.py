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
# Building a message is slow in rclpy, so the unknown values are shared.
_NAN = dict.fromkeys("xyz", math.nan)
_NO_POINT, _NO_VECTOR = Point(**_NAN), Vector3(**_NAN)
_NO_POSE = Pose(position=_NO_POINT, orientation=Quaternion(**_NAN, w=math.nan))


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
        name: point_message(getattr(separation, name)) for name in ("robot_point", "human_point")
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
        "position": point_message(thing.position),
        "extent": vector_message(thing.extent),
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
        velocity=vector_message(hand.velocity),
        palm_pose=_pose_message(hand.palm_pose),
        offered=hand.offered,
    )


def _pose_message(pose: np.ndarray | None) -> Pose:
    if pose is None:
        return _NO_POSE
    x, y, z, w = quaternion_of(pose)
    return Pose(position=point_message(pose[:3, 3]), orientation=Quaternion(x=x, y=y, z=z, w=w))


def point_message(point: np.ndarray | None) -> Point:
    return _NO_POINT if point is None else Point(**_xyz(point))


def vector_message(vector: np.ndarray | None) -> Vector3:
    return _NO_VECTOR if vector is None else Vector3(**_xyz(vector))


def _xyz(vector: np.ndarray) -> dict[str, float]:
    return dict(zip("xyz", vector.tolist(), strict=True))
