"""Run the camera, the segmentation and the example planner as real processes, and watch them."""

import argparse
import glob
import math
import os
import signal
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

import rclpy
from rclpy.signals import SignalHandlerOptions
from sensor_msgs.msg import Image
from std_msgs.msg import Float64

from skin_detection_ros.msg import HandArray, HandStatus

from ..cli.options import add_settings, settings_of
from ..errors import InputError
from ..io.encodings import decode_color
from ..io.listing import SIMULATED_ROBOT, settings_for
from ..io.opening import open_source
from ..io.output_folder import OutputFolder
from ..io.pictures import write_picture
from ..result import HandState, Status
from .environment import isolate, start_node, transport_settings

_TIMEOUT = 180.0  # seconds; the first run downloads weights and compiles


class Watcher:
    """Prints the hands twice per second, counts messages, and keeps the overlay with most hands."""

    def __init__(self, namespace: str, is_quiet: bool) -> None:
        self.node = rclpy.create_node("demo", namespace=namespace)
        self.status = HandStatus()
        self.times: list[float] = []
        self.masks = self._hands = 0
        self.overlay: Image | None = None
        self._most, self._printed, self._pace = 0, math.inf if is_quiet else 0.0, ""
        self.node.create_subscription(HandStatus, "hand/status", self._on_status, 10)
        self.node.create_subscription(HandArray, "hand/roi", self._on_hands, 10)
        self.node.create_subscription(Image, "hand/mask", self._on_mask, 5)
        self.node.create_subscription(Image, "hand/overlay", self._on_overlay, 1)
        self.node.create_subscription(Float64, "speed_scale", self._on_scale, 1)

    def _on_status(self, status: HandStatus) -> None:
        if status.state != self.status.state:
            print(f"status {Status(status.state).name} {status.reason}", flush=True)
        self.status = status

    def _on_hands(self, message: HandArray) -> None:
        self.times.append(time.monotonic())
        self._hands = sum(hand.state == HandState.VERIFIED for hand in message.hands)
        if self.times[-1] - self._printed > 0.5:
            self._printed = self.times[-1]
            print(
                f"{len(message.hands)} hands", *map(_describe, message.hands), sep="; ", flush=True
            )

    def _on_scale(self, scale: Float64) -> None:
        pace = (
            "is stopped" if not scale.data else "slows" if scale.data < 1 else "works at full speed"
        )
        if pace != self._pace and self.times:
            self._pace = pace
            print(f"the robot {pace}", flush=True)

    def _on_mask(self, mask: Image) -> None:
        self.masks += 1

    def _on_overlay(self, overlay: Image) -> None:
        if self._hands >= self._most:
            self.overlay, self._most = overlay, self._hands


def _describe(hand: Any) -> str:
    roi = hand.roi
    where = f"{roi.width}x{roi.height} at ({roi.x_offset}, {roi.y_offset})"
    return f"hand {hand.id} {HandState(hand.state).name.lower()} {where}, {hand.position.z:.2f} m"


def run(args: argparse.Namespace) -> None:
    settings = vars(settings_of(args)) | settings_for(args.source)
    output = OutputFolder(args.output.parent, glob.escape(args.output.name))
    source = open_source(args.source)
    camera = {"source": args.source, "field_of_view": 60.0}
    if source.stills and source.length != 1:  # leave time for the full search of each image
        camera["rate"] = 1.0
        settings.update(frame_timeout=2.0, release_time=0.0)
    seconds = args.seconds or min(max(source.length / source.rate, 5) if source.length else 10, 30)
    del source  # release the camera

    isolate()
    os.environ.update(transport_settings())
    namespace = f"/demo_{os.getpid()}"
    rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    watcher = Watcher(namespace, is_quiet=args.monitor)
    processes: list[subprocess.Popen] = []

    def start(executable: str, **parameters: Any) -> None:
        processes.append(start_node(executable, namespace, parameters))

    def watch(seconds: float, until: Any = lambda: False) -> None:
        end = time.monotonic() + seconds
        while time.monotonic() < end and not until():
            rclpy.spin_once(watcher.node, timeout_sec=0.1)
            if any(process.poll() is not None for process in processes):
                raise InputError("A node has exited; the cause is above.")

    try:
        print("Starting the nodes.", flush=True)
        start("hand_node", **settings)
        watch(_TIMEOUT, lambda: watcher.status.reason.startswith("waiting"))
        if args.monitor:
            start("monitor", port=0)
        start("speed_limiter", robot_position=[0.0, -0.6, 0.7])
        start("camera_node", **camera)
        watch(15.0, lambda: watcher.times)
        watch(math.inf if args.monitor and not args.seconds else seconds)
    finally:
        for process in processes:
            process.terminate()
        for process in processes:
            process.wait()
        rclpy.shutdown()
    if watcher.overlay is None or len(watcher.times) < 3:
        raise InputError(f"No results arrived: {watcher.status.reason}")
    with output.writing(args.output.name) as path:
        write_picture(path, decode_color(watcher.overlay))
    rate = (len(watcher.times) - 2) / (watcher.times[-1] - watcher.times[1])
    print(f"Received {watcher.masks} masks and {len(watcher.times)} ROI messages at {rate:.1f} Hz.")
    print(f"The overlay is {args.output}")


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/demo", description=__doc__)
    parser.add_argument(
        "source", nargs="?", default=SIMULATED_ROBOT, help="a camera, video, image, folder or bag"
    )
    parser.add_argument("-o", "--output", type=Path, default=Path("out/demo.png"))
    parser.add_argument("--seconds", type=float, help="default: the video's length, from 5 to 30")
    parser.add_argument("--monitor", action="store_true", help="serve the page until Ctrl-C")
    add_settings(parser)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        run(parser.parse_args())
    except (InputError, OSError) as error:
        print(f"demo: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        pass
    return 0


if __name__ == "__main__":
    sys.exit(main())
