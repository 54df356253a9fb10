"""Record the simulated cell's live nodes, and replay the bag: its stops, speed and memory."""

import itertools
import json
import os
import subprocess
import tempfile
import time
from functools import partial
from pathlib import Path

import rclpy
from node import hand_node
from rosbags.rosbag2 import Writer
from rosbags.typesys import Stores, get_typestore
from sensor_msgs.msg import CameraInfo, Image, JointState
from std_msgs.msg import Float64

from skin_detection_ros.io.listing import SIMULATED_CAMERA_POSE, SIMULATED_ROBOT
from skin_detection_ros.ros.environment import start_node
from skin_detection_ros.ros.inputs import DEPTH, IMAGE
from skin_detection_ros.simulation.arm import URDF

TOPICS = {IMAGE: Image, DEPTH: Image, "camera/camera_info": CameraInfo, "joint_states": JointState}
SECONDS = {"short": 2.0, "long": 20.0}


def record(folder: Path) -> list[tuple[float, float]]:
    """Writes both bags, and returns the live stops."""
    messages, scales, store = [], [], get_typestore(Stores.ROS2_HUMBLE)
    with hand_node(camera_pose=SIMULATED_CAMERA_POSE) as (node, _):
        for topic, kind in TOPICS.items():
            keep = partial(lambda topic, raw: messages.append((time.time(), topic, raw)), topic)
            node.create_subscription(kind, topic, keep, 30, raw=True)
        node.create_subscription(
            Float64, "speed_scale", lambda m: scales.append((time.time(), m.data)), 100
        )
        start = partial(start_node, namespace=node.get_namespace(), stderr=subprocess.DEVNULL)
        others = [start("speed_limiter", parameters={})]
        time.sleep(6)
        others.append(start("camera_node", parameters={"source": SIMULATED_ROBOT}))
        while not messages or time.time() < messages[0][0] + SECONDS["long"]:
            rclpy.spin_once(node, timeout_sec=0.1)
        for process in others:
            process.terminate()
            process.wait()
    first = next(at for at, topic, _ in messages if topic == IMAGE)
    for name, seconds in SECONDS.items():
        with Writer(folder / name, version=8) as bag:
            kinds = {topic: f"sensor_msgs/msg/{kind.__name__}" for topic, kind in TOPICS.items()}
            connections = {
                t: bag.add_connection(f"/{t}", k, typestore=store) for t, k in kinds.items()
            }
            for at, topic, raw in messages:
                if at < first + seconds:
                    bag.write(connections[topic], round(at * 1e9), raw)
    runs = itertools.groupby((s for s in scales if s[0] > first), lambda sample: not sample[1])
    stops = [[at - first for at, _ in run] for is_stop, run in runs if is_stop]
    return [(round(times[0], 2), round(times[-1], 2)) for times in stops]


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        print("live stops:", record(Path(scratch)))
        settings = f"robot_description={URDF}", f"camera_pose={SIMULATED_CAMERA_POSE}"
        for name, seconds in SECONDS.items():
            command = ["skin-detection", "replay", f"{scratch}/{name}", "-o", f"{scratch}/out"]
            start = time.monotonic()
            process = subprocess.Popen(
                [*command, *(f"--set={s}" for s in settings)], stdout=subprocess.DEVNULL
            )
            peak = 0
            while process.poll() is None:
                peak = max(peak, int(Path(f"/proc/{process.pid}/statm").read_text().split()[1]))
                time.sleep(0.05)
            megabytes = peak * os.sysconf("SC_PAGE_SIZE") / 1e6
            print(
                f"{seconds:g} s of bag took {time.monotonic() - start:.1f} s and {megabytes:.0f} MB"
            )
        stops = json.loads(Path(scratch, "out/report.json").read_text())["stops"]
        print("replayed stops:", [(round(s["start"], 2), round(s["end"], 2)) for s in stops])


if __name__ == "__main__":
    main()
