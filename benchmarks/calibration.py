"""Calibrate on the first half of coffee.mp4, and test `color` on the second half."""

import tempfile
import time
from pathlib import Path

import cv2
import numpy as np
from footage import data_parser, frames

from skin_detection_ros.cli.main import main as command_line
from skin_detection_ros.offline.clips import find_clips, score_clip
from skin_detection_ros.offline.scores import Report
from skin_detection_ros.pipeline import HandPipeline
from skin_detection_ros.settings import Settings

SIZE = (1280, 720)


def write_video(path: Path, stream: list) -> str:
    writer = cv2.VideoWriter(str(path), cv2.VideoWriter_fourcc(*"mp4v"), 30, SIZE)
    for bgr, _ in stream:
        writer.write(bgr)
    writer.release()
    return str(path)


def main() -> None:
    data = data_parser(__doc__).parse_args().data
    stream, guided = list(frames(data, "coffee.mp4", SIZE)), HandPipeline()
    clip = next(c for c in find_clips(data / "test/clips") if c.path.stem == "coffee")
    half, margin = len(stream) // 2, np.ones((61, 61), np.uint8)
    away = [~cv2.dilate(guided.process(*frame).mask, margin) for frame in stream]
    with tempfile.TemporaryDirectory() as scratch:
        model = f"{scratch}/cell.npz"
        command_line(
            ["calibrate", write_video(Path(scratch, "half.mp4"), stream[:half]), "-o", model]
        )
        for name, path in (("shipped", ""), ("calibrated", model)):
            color = HandPipeline(Settings("color", color_model=path))
            masks = [color.process(*frame).mask for frame in stream]
            area = np.mean(
                [(m & a).mean() / 255 for m, a in zip(masks[half:], away[half:], strict=True)]
            )
            reports = (Report(bgr, mask, []) for (bgr, _), mask in zip(stream, masks, strict=True))
            missed = score_clip(clip, reports).counts["missed"]
            print(f"{name}: {area:.2%} masked away from the hands, {missed} missed")
        long = write_video(Path(scratch, "long.mp4"), (2 * (stream + stream[::-1]))[:900])
        start = time.perf_counter()
        command_line(["calibrate", long, "-o", model])
        print(f"30 s of 720p took {time.perf_counter() - start:.1f} s")


if __name__ == "__main__":
    main()
