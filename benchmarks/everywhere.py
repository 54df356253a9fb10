"""Every feature through the library, the command line and the node, by size and number of hands.

Figures are the mean ms a frame on the simulated bench; for the node, the median from stamp to
callback. The command line's includes decoding and writing. It takes about 20 minutes.
"""

import argparse
import contextlib
import io
import itertools
import math
import os
import re
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import cv2
import numpy as np
from footage import timed
from node import measure

from skin_detection_ros.cli.main import main as command_line
from skin_detection_ros.offline.scores import format_table
from skin_detection_ros.pipeline import HandPipeline
from skin_detection_ros.settings import METHODS, Settings
from skin_detection_ros.simulation.arm import URDF
from skin_detection_ros.simulation.bench import BROWN, LIGHT, Actor, Bench, Pose

sys.path.append(str(Path(__file__).parents[1] / "test"))
from bags import write_cell_bag

SIZES = {"320x240": (320, 240), "720p": (1280, 720), "4K": (3840, 2160)}
INTERFACES = ["library", "cli", "node"]
FRAMES = 20
RATIO = "segment / parts alone"
GLOVE = Path(__file__).resolve().parents[1] / "test/stored/blue_glove_v1.npz"
RIGID_ROBOT = str(Path(tempfile.gettempdir(), f"rigid_arm_{os.getpid()}.urdf"))
FEATURES = {
    **{method: {"method": method} for method in METHODS},
    "illuminant": {"illuminant": "both"},
    "forearm": {"include_forearm": True},
    "gestures": {"gestures": True},
    "enrolled glove": {"color_model": str(GLOVE)},
    "no intrusions": {"fixed_camera": False},
    "zones, margin": {"workspace": "0,0 1,0 0.9,1 0,1", "mask_margin": 10},
}
WITH_DEPTH = {
    "depth, palm poses": {},
    "robot": {"robot_description": RIGID_ROBOT, "camera_pose": "0.3 0 0.8 1 0 0 0"},
}


def scene(size: tuple[int, int], hands: int) -> tuple[list[np.ndarray], tuple]:
    """The images, and the first one's depth with the camera."""

    def actor(n: int) -> Actor:
        x, down = 0.27 * (n // 2 - 1), n % 2
        return Actor(
            lambda t: Pose(x + 0.03 * math.sin(3 * t), 0.13 - 0.26 * down, 0.78, math.pi * down),
            (LIGHT, BROWN)[down],
        )

    bench = Bench([actor(n) for n in range(hands)], size)
    pictures = [bench.view(index / 30).bgr for index in range(FRAMES)]
    return pictures, (bench.view(0).depth, bench.camera)


def library(pictures: list[np.ndarray], settings: dict, *ranged: object) -> float:
    pipeline = HandPipeline(Settings(**settings))
    stream = [(bgr, index / 30) for index, bgr in enumerate(pictures)]
    run = timed(lambda *frame: pipeline.process(*frame, *ranged) and None, stream)
    return float(np.mean(run.wall[2:]))


def segment(video: Path, settings: dict) -> float:
    """From the first mask's file to the last, which leaves out the start."""
    with tempfile.TemporaryDirectory() as out, contextlib.redirect_stdout(io.StringIO()):
        options = [
            word for name, value in settings.items() for word in ("--set", f"{name}={value}")
        ]
        command_line(["segment", str(video), "-o", out, *options])
        times = sorted(path.stat().st_mtime for path in Path(out, "masks").iterdir())
    return 1000 * (times[-1] - times[1]) / (len(times) - 2)


def parts_alone(video: Path, settings: dict) -> float:
    """Decoding, the pipeline, and writing a mask and an image."""
    capture, pipeline, times = cv2.VideoCapture(str(video)), HandPipeline(Settings(**settings)), []
    with tempfile.TemporaryDirectory() as out:
        while (read := capture.read())[0]:
            cv2.imwrite(f"{out}/{len(times)}.png", pipeline.process(read[1], len(times) / 30).mask)
            cv2.imwrite(f"{out}/{len(times)}.jpg", read[1])
            times.append(time.perf_counter())
    return 1000 * (times[-1] - times[1]) / (len(times) - 2)


def column(size: tuple[int, int], hands: int, video: Path, interfaces: list[str]) -> dict:
    """The time of each interface and feature."""
    pictures, ranged = scene(size, hands)
    writer = cv2.VideoWriter(str(video), cv2.VideoWriter_fourcc(*"mp4v"), 30, size)
    for bgr in pictures:
        writer.write(bgr)
    writer.release()
    rate = 10 if size[0] > 1920 else 30
    times = {}
    for feature, settings in (FEATURES | WITH_DEPTH).items():
        extra = ranged if feature in WITH_DEPTH else ()
        if "library" in interfaces:
            times["library", feature] = library(pictures, settings, *extra)
        if "cli" in interfaces and not extra:  # a video has no depth, so `main` adds a bag
            times["cli", feature] = segment(video, settings)
            times[RATIO, feature] = times["cli", feature] / parts_alone(video, settings)
        if "node" in interfaces:
            times["node", feature] = measure(pictures, rate, 1.5, extra, **settings)["median ms"]
    if "library" in interfaces:
        first = timed(HandPipeline().process, [(pictures[-1], 0)])
        times["library", "guided, first frame"] = first.wall[0]
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=INTERFACES, default=INTERFACES)
    interfaces = parser.parse_args().only
    HandPipeline().warm_up()
    Path(RIGID_ROBOT).write_text(re.sub("revolute|continuous", "fixed", URDF.read_text()))
    tables: dict[str, dict] = defaultdict(dict)
    with tempfile.TemporaryDirectory() as scratch:
        for (name, size), hands in itertools.product(SIZES.items(), (0, 2, 6)):
            for (table, feature), ms in column(
                size, hands, Path(scratch, "clip.mp4"), interfaces
            ).items():
                tables[table].setdefault(feature, {})[f"{name}, {hands}"] = ms
        for name, size in SIZES.items() if "cli" in interfaces else ():
            bag = write_cell_bag(Path(scratch, name), 2 / 3, 30, size)
            row = tables["cli"].setdefault("a bag with depth and the robot", {})
            row |= {f"{name}, {n}": None if n else segment(bag, {}) for n in (0, 2, 6)}
    for title, rows in tables.items():
        print(format_table(rows, title), "\n")
    Path(RIGID_ROBOT).unlink()
    start = time.perf_counter()
    subprocess.run(["skin-detection", "--help"], stdout=subprocess.DEVNULL, check=True)
    print(f"--help took {time.perf_counter() - start:.2f} s")


if __name__ == "__main__":
    main()
