"""A long run with faults mixed in: no crash, no growth in memory, and no OK while blind."""

import argparse
import itertools
import random
import sys
import time

import cv2
import numpy as np
import psutil
import rclpy
from node import hand_node
from rclpy.qos import QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import Image
from skin_detection_ros.msg import HandStatus
from std_msgs.msg import Header

from skin_detection_ros.io.encodings import seconds_of
from skin_detection_ros.ros.inputs import DEPTH
from skin_detection_ros.ros.messages import image_message
from skin_detection_ros.simulation.scenes import working_scene

# Seconds from a fault's start until the status must not be OK: its timeout, and slack.
BLINDING = {"stop": 0.45, "black": 0.2, "white": 0.2, "covered": 0.2, "short": 0.2, "frozen": 1.2}
BLINDING |= {"late": 0.2, "moved": 0.2, "cloth": 1.2, "fog": 0.2, "half decoded": 0.2}
BLINDING |= {"buffers": 1.3, "one stamp": 0.5, "no depth": 0.6, "depth in mm": 0.2}
FAULTS = (*BLINDING, "odd stamp", "restart")
CLOTH = cv2.resize(np.random.default_rng(0).integers(60, 140, (30, 40, 3), np.uint8), (420, 480))


def spoiled(bgr: np.ndarray, fault: str) -> np.ndarray:
    if fault in (flat := {"black": 0, "white": 255, "covered": 90}):
        return np.full_like(bgr, flat[fault])
    if fault == "cloth":
        bgr[:, :420] = CLOTH
    if fault == "half decoded":
        bgr[300:] = 128
    return (
        np.roll(bgr, 60, axis=(0, 1))
        if fault == "moved"
        else bgr // 4 + 130
        if fault == "fog"
        else bgr
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=20)
    end = time.time() + 60 * parser.parse_args().minutes
    rng, bench = random.Random(0), working_scene()
    statuses: list[tuple[float, int]] = []
    blind: list[tuple[float, float]] = []
    megabytes, recoveries = [], []
    with hand_node() as (node, process):

        def on_status(status: HandStatus) -> None:
            statuses.append((seconds_of(status.header), status.state))

        node.create_subscription(HandStatus, "hand/status", on_status, 100)
        camera = node.create_publisher(Image, "camera/image_raw", 2)
        depths = node.create_publisher(Image, DEPTH, 2)
        qualities = itertools.cycle([ReliabilityPolicy.BEST_EFFORT, ReliabilityPolicy.RELIABLE])

        def play(fault: str, seconds: float) -> None:
            start, first = time.time(), node.get_clock().now().to_msg()
            for index in range(round(30 * seconds)):
                at = {"frozen": 0, "buffers": index % 4 / 30}.get(fault, time.time() % 1000)
                bgr, depth, _ = bench.view(at)
                header = Header(
                    stamp=first if fault == "one stamp" else node.get_clock().now().to_msg()
                )
                header.stamp.sec += 100 * (fault == "odd stamp" and not index) - (fault == "late")
                image = image_message(spoiled(bgr, fault), header)
                image.height += fault == "short"
                if fault not in ("stop", "no depth"):
                    depths.publish(
                        image_message(depth * (1000 if fault == "depth in mm" else 1), header)
                    )
                if fault != "stop":
                    camera.publish(image)
                rclpy.spin_once(node, timeout_sec=0)
                while (left := start + (index + 1) / 30 - time.time()) > 0:
                    rclpy.spin_once(node, timeout_sec=left)
            if fault in BLINDING:
                blind.append((start + BLINDING[fault], time.time()))

        while HandStatus.OK not in [state for _, state in statuses] and process.poll() is None:
            play("", 1)
        while time.time() < end and process.poll() is None:
            fault = rng.choice(FAULTS)
            if fault == "restart":
                node.destroy_publisher(camera)
                quality = QoSProfile(depth=2, reliability=next(qualities))
                camera = node.create_publisher(Image, "camera/image_raw", quality)
            play(fault, rng.uniform(1.5, 3))
            ended = time.time()
            play("", rng.uniform(3, 8))
            good = [at for at, state in statuses if at > ended and state == HandStatus.OK]
            recoveries.append(good[0] - ended if good else np.inf)
            megabytes.append(psutil.Process(process.pid).memory_info().rss / 1e6)
        crashed = process.poll() is not None
    wrong = sum(a < at < b for at, state in statuses if state == HandStatus.OK for a, b in blind)
    quarters = [round(float(np.median(part)), 1) for part in np.array_split(megabytes, 4)]
    print(
        f"{len(recoveries)} faults; crashed: {crashed}; OK while blind: {wrong} of {len(statuses)}"
    )
    print(f"back to OK in {np.median(recoveries):.2f} s (median), {max(recoveries):.2f} s (worst)")
    print(f"MB by quarter: {quarters}")
    return int(crashed or wrong > 0 or quarters[-1] > quarters[1] + 5)


if __name__ == "__main__":
    sys.exit(main())
