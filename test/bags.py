"""A bag of the simulated cell, as `ros2 bag record` would write it."""

import numpy as np
from rosbags.rosbag2 import Writer
from rosbags.typesys import Stores, get_typestore

from skin_detection_ros.simulation import arm

STORE = get_typestore(Stores.ROS2_HUMBLE)


def make(kind, *fields):
    return STORE.types[kind.replace("/", "/msg/")](*fields)


def header(seconds, frame="optical"):
    return make(
        "std_msgs/Header",
        make("builtin_interfaces/Time", int(seconds), round(seconds % 1 * 1e9)),
        frame,
    )


def transform(parent, child, at, turn):
    step = make(
        "geometry_msgs/Transform",
        make("geometry_msgs/Vector3", *at),
        make("geometry_msgs/Quaternion", *turn),
    )
    return make("geometry_msgs/TransformStamped", header(0, parent), child, step)


def write_cell_bag(path, seconds=9.0, rate=10, size=(320, 240), gap=(0, 0)):
    """Depth comes 40 ms after its color, and the camera's pose by way of a world frame."""
    bench, connections = arm.robot_bench(size), {}
    with Writer(path, version=8) as bag:

        def write(topic, at, message):
            kind = message.__msgtype__
            if topic not in connections:
                connections[topic] = bag.add_connection(topic, kind, typestore=STORE)
            bag.write(connections[topic], round(at * 1e9), STORE.serialize_cdr(message, kind))

        def image(pixels, encoding, at):
            data = pixels.view(np.uint8).ravel()
            return make(
                "sensor_msgs/Image", header(at), *size[::-1], encoding, 0, pixels[0].nbytes, data
            )

        write("/robot_description", 95, make("std_msgs/String", arm.URDF.read_text()))
        tree = [
            transform("world", "base", (1, 0, 0), (0, 0, 0, 1)),
            transform("world", "optical", (1.48, 0, 1.3), (1, 0, 0, 0)),
        ]
        write("/tf_static", 95, make("tf2_msgs/TFMessage", tree))
        lens = (
            "plumb_bob",
            np.zeros(5),
            bench.camera.matrix.ravel(),
            np.zeros(9),
            np.zeros(12),
            0,
            0,
        )
        roi = make("sensor_msgs/RegionOfInterest", 0, 0, 0, 0, False)
        write(
            "/cam/camera_info",
            95,
            make("sensor_msgs/CameraInfo", header(95), *size[::-1], *lens, roi),
        )
        for time in np.arange(round(seconds * rate)) / rate:
            joints, at, none = arm.joints_at(time), 100 + time, np.zeros(0)
            write(
                "/joint_states",
                at,
                make(
                    "sensor_msgs/JointState",
                    header(at),
                    [*joints],
                    np.array([*joints.values()]),
                    none,
                    none,
                ),
            )
            if not gap[0] <= time < gap[1]:
                view = arm.with_arm(bench.view(time), bench, joints)
                write("/cam/image_raw", at + 0.01, image(view.bgr, "bgr8", at))
                write(
                    "/cam/aligned_depth",
                    at + 0.05,
                    image(np.uint16(1000 * view.depth), "16UC1", at),
                )
    return path
