"""Every feature through the library, the command line and the node, by size and number of hands.

Figures are the mean ms a frame on the simulated bench; for the node, the median from stamp to
callback. The command line's includes decoding and writing.
"""

import argparse
import contextlib
import io
import math
import subprocess
import tempfile
import time
from pathlib import Path

import cv2
import numpy as np
from footage import timed
from node import measure

from skin_detection_ros.cli.main import main as command_line
from skin_detection_ros.labelled.scores import format_table
from skin_detection_ros.pipeline import HandPipeline
from skin_detection_ros.settings import METHODS, Settings
from skin_detection_ros.sources.bench import BROWN, LIGHT, Actor, Bench, Pose

SIZES = {"320x240": (320, 240), "720p": (1280, 720), "4K": (3840, 2160)}
FRAMES = 20
FEATURES = {
    **{method: {"method": method} for method in METHODS},
    "illuminant": {"illuminant": "both"},
    "forearm": {"include_forearm": True},
    "gestures": {"gestures": True},
    "zones, margin": {"workspace": "0,0 1,0 0.9,1 0,1", "mask_margin": 10},
}


def scene(size: tuple[int, int], hands: int) -> list[np.ndarray]:
    def actor(n: int) -> Actor:
        x, down = 0.27 * (n // 2 - 1), n % 2
        return Actor(
            lambda t: Pose(x + 0.03 * math.sin(3 * t), 0.13 - 0.26 * down, 0.78, math.pi * down),
            (LIGHT, BROWN)[down],
        )

    bench = Bench([actor(n) for n in range(hands)], size)
    return [bench.view(index / 30).bgr for index in range(FRAMES)]


def library(pictures: list[np.ndarray], settings: dict) -> float:
    pipeline = HandPipeline(Settings(**settings))
    stream = [(bgr, index / 30) for index, bgr in enumerate(pictures)]
    return float(np.mean(timed(lambda *frame: pipeline.process(*frame) and None, stream).wall[2:]))


def segment(video: Path, settings: dict) -> float:
    """From the first mask's file to the last, which leaves out the start."""
    with tempfile.TemporaryDirectory() as out, contextlib.redirect_stdout(io.StringIO()):
        options = [
            word for name, value in settings.items() for word in ("--set", f"{name}={value}")
        ]
        command_line(["segment", str(video), "-o", out, *options])
        times = sorted(path.stat().st_mtime for path in Path(out, "masks").iterdir())
    return 1000 * (times[-1] - times[1]) / (len(times) - 2)


def parts_alone(video: Path) -> float:
    """Decoding, the pipeline, and writing a mask and a picture."""
    capture, pipeline, times = cv2.VideoCapture(str(video)), HandPipeline(), []
    with tempfile.TemporaryDirectory() as out:
        while (read := capture.read())[0]:
            cv2.imwrite(f"{out}/{len(times)}.png", pipeline.process(read[1], len(times) / 30).mask)
            cv2.imwrite(f"{out}/{len(times)}.jpg", read[1])
            times.append(time.perf_counter())
    return 1000 * (times[-1] - times[1]) / (len(times) - 2)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--full", action="store_true", help="every cell for the node too: 10 minutes"
    )
    args = parser.parse_args()
    HandPipeline().warm_up()
    tables: dict[str, dict] = {"library": {}, "command line": {}, "node": {}}
    for name, size in SIZES.items():
        for hands in (0, 2, 6):
            column, pictures = f"{name}, {hands}", scene(size, hands)
            with tempfile.TemporaryDirectory() as scratch:
                video = Path(scratch, "clip.mp4")
                writer = cv2.VideoWriter(str(video), cv2.VideoWriter_fourcc(*"mp4v"), 30, size)
                for bgr in pictures:
                    writer.write(bgr)
                writer.release()
                tables["command line"].setdefault("guided's parts alone", {})[column] = parts_alone(
                    video
                )
                for feature, settings in FEATURES.items():
                    cells = {"library": library(pictures, settings), "node": None}
                    cells["command line"] = segment(video, settings)
                    if args.full or feature == "guided" or (hands == 2 and name == "720p"):
                        rate = 10 if name == "4K" else 30
                        cells["node"] = measure(pictures, rate, 1.5, **settings)["median ms"]
                    for table, value in cells.items():
                        tables[table].setdefault(feature, {})[column] = value
    for title, rows in tables.items():
        print(format_table(rows, title), "\n")
    start = time.perf_counter()
    subprocess.run(["skin-detection", "--help"], stdout=subprocess.DEVNULL, check=True)
    print(f"--help took {time.perf_counter() - start:.2f} s")


if __name__ == "__main__":
    main()
