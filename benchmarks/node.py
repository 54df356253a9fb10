"""The node through real DDS: frames answered, latency from stamp to callback, and memory."""

import argparse
import os
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import psutil
import rclpy
from footage import data_parser, frames
from rclpy.node import Node
from sensor_msgs.msg import Image
from skin_detection_ros.msg import HandArray, HandStatus, Separation
from std_msgs.msg import Float64, Header

from skin_detection_ros.io.encodings import seconds_of
from skin_detection_ros.io.listing import SIMULATED_CAMERA_POSE, SIMULATED_ROBOT
from skin_detection_ros.offline.scores import format_table
from skin_detection_ros.ros.environment import isolate, start_node, transport_settings
from skin_detection_ros.ros.inputs import DEPTH
from skin_detection_ros.ros.messages import camera_message, image_message


@contextmanager
def hand_node(**settings: object) -> Iterator[tuple[Node, subprocess.Popen]]:
    """A node in the environment that the launch file gives it, and a node to talk to it with."""
    isolate()
    os.environ.update(transport_settings())
    rclpy.init()
    node = rclpy.create_node("benchmark", namespace=f"/benchmark_{os.getpid()}_{time.time_ns()}")
    process = start_node("hand_node", node.get_namespace(), settings, stderr=subprocess.DEVNULL)
    try:
        yield node, process
    finally:
        process.terminate()
        process.wait()
        rclpy.shutdown()


def measure(
    pictures: list[np.ndarray], rate: float, seconds: float, ranged: tuple = (), **settings: object
) -> dict:
    """The images are played to and fro. Counting starts once the status has been OK.

    `ranged` is a depth image and a camera, to send with each.
    """
    images = [image_message(picture, Header()) for picture in pictures]
    images += images[-2:0:-1]
    with hand_node(**settings) as (node, process):
        ages: dict[float, float] = {}
        masks: list[float] = []
        states: list[int] = []

        def on_hands(hands: HandArray) -> None:
            ages[seconds_of(hands.header)] = 1000 * (time.time() - seconds_of(hands.header))

        node.create_subscription(HandArray, "hand/roi", on_hands, 100)
        node.create_subscription(
            Image, "hand/mask", lambda _: masks.append(time.time()), 5, raw=True
        )
        node.create_subscription(HandStatus, "hand/status", lambda s: states.append(s.state), 10)
        camera, sent, due = node.create_publisher(Image, "camera/image_raw", 2), [], time.time()
        beside = []
        if ranged:
            depth = image_message(ranged[0], Header())
            info = camera_message(ranged[1], ranged[0].shape, Header())
            for topic, message in ((DEPTH, depth), ("camera/camera_info", info)):
                beside.append((node.create_publisher(type(message), topic, 2), message))
        started, settled = time.time(), None
        while settled is None or time.time() < settled + seconds:
            image = images[len(sent) % len(images)]
            image.header.stamp = node.get_clock().now().to_msg()
            for publisher, message in beside:
                message.header = image.header
                publisher.publish(message)
            camera.publish(image)
            sent.append(seconds_of(image.header))
            if settled is None and (HandStatus.OK in states or len(ages) > 10):
                settled = time.time() + 0.5
            due = max(due + 1 / (rate if settled else 30), time.time())
            rclpy.spin_once(node, timeout_sec=0)
            while (left := due - time.time()) > 0:
                rclpy.spin_once(node, timeout_sec=left)
        megabytes = psutil.Process(process.pid).memory_info().rss / 1e6
    counted = [stamp for stamp in sent if settled < stamp < sent[-1] - 0.3]
    answered = [ages[stamp] for stamp in counted if stamp in ages]
    return {
        "sent Hz": len(counted) / (counted[-1] - counted[0]),
        "answered": len(answered) / len(counted),
        "median ms": np.median(answered),
        "99% ms": np.percentile(answered, 99),
        "worst ms": max(answered),
        "MB": megabytes,
        "first mask s": masks[0] - started,
    }


def to_speed_scale(seconds: float) -> dict:
    """From a frame's stamp until the limiter's first message after that frame's separation.

    The simulated camera shares the two cores, and the limiter also publishes on a timer.
    """
    with hand_node(camera_pose=SIMULATED_CAMERA_POSE) as (node, _):
        space, ages, waiting = node.get_namespace(), [], []
        others = [
            start_node(name, space, parameters, stderr=subprocess.DEVNULL)
            for name, parameters in (
                ("speed_limiter", {}),
                ("camera_node", {"source": SIMULATED_ROBOT}),
            )
        ]

        def on_scale(_: Float64) -> None:
            ages.extend(1000 * (time.time() - stamp) for stamp in waiting)
            waiting.clear()

        node.create_subscription(
            Separation, "hand/separation", lambda m: waiting.append(seconds_of(m.header)), 10
        )
        node.create_subscription(Float64, "speed_scale", on_scale, 10)
        while len(ages) < 30 * (seconds + 1):
            rclpy.spin_once(node, timeout_sec=1)
        for process in others:
            process.terminate()
            process.wait()
    return {"median ms": np.median(ages[30:]), "99% ms": np.percentile(ages[30:], 99)}


def main(args: argparse.Namespace) -> None:
    def pictures(size: tuple[int, int]) -> list[np.ndarray]:
        return [bgr for bgr, _ in frames(Path(args.data), "blocks.mp4", size)][120:270]

    rows = {}
    for size in ((640, 480), (1920, 1080)):
        for method in ("guided", "color"):
            rows["{}x{} ".format(*size) + method] = measure(
                pictures(size), 30, args.seconds, method=method
            )
    rows["320x240 guided, overfed"] = measure(pictures((320, 240)), 3000, 10)
    print(format_table(rows, "node"))
    print(format_table({"640x480, with the robot": to_speed_scale(args.seconds)}, "to speed_scale"))


if __name__ == "__main__":
    parser = data_parser(__doc__)
    parser.add_argument("--seconds", type=float, default=20)
    main(parser.parse_args())
