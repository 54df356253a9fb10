"""A long run with faults mixed in: no crash, no growth in memory, and no OK while blind."""

import argparse
import itertools
import random
import sys
import time

import numpy as np
import psutil
import rclpy
from node import hand_node
from rclpy.qos import QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import Image
from skin_detection_ros.msg import HandStatus
from std_msgs.msg import Header

from skin_detection_ros.ros.messages import image_message, seconds_of
from skin_detection_ros.simulation.scenes import working_scene

# Seconds from a fault's start until the status must not be OK: its timeout, and slack.
BLINDING = {"stop": 0.45, "black": 0.2, "white": 0.2, "covered": 0.2, "short": 0.2, "frozen": 1.2}
FAULTS = (*BLINDING, "resized", "late", "restart")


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
        qualities = itertools.cycle([ReliabilityPolicy.BEST_EFFORT, ReliabilityPolicy.RELIABLE])

        def play(fault: str, seconds: float) -> None:
            start = time.time()
            for index in range(round(30 * seconds)):
                bgr = bench.view(0 if fault == "frozen" else time.time() % 1000).bgr
                flat = {"black": 0, "white": 255, "covered": 90}.get(fault)
                bgr = bgr if flat is None else np.full_like(bgr, flat)
                header = Header(stamp=node.get_clock().now().to_msg())
                header.stamp.sec -= fault == "late"
                image = image_message(bgr[:360] if fault == "resized" else bgr, header)
                image.height += fault == "short"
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
