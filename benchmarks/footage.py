"""The test clips, their marked hands, and timing over them. It needs NumPy and OpenCV alone."""

import argparse
import csv
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np

CLIPS = ("blocks.mp4", "coffee.mp4", "door.avi", "raised_hand.mp4")
MARKED_CLIPS = CLIPS[:2]
MOST_FRAMES = 300


class Run(NamedTuple):
    outputs: list[Any]
    wall: list[float]  # ms, for each frame
    cpu: list[float]  # ms, all threads


def data_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="the folder that holds test/")
    return parser


def frames(data: Path, clip: str, size: tuple[int, int]) -> Iterator[tuple[np.ndarray, float]]:
    """A clip's first frames at this size, with their stamps."""
    video = cv2.VideoCapture(
        str(data / "test/clips" / clip), cv2.CAP_ANY, [cv2.CAP_PROP_N_THREADS, 1]
    )
    for index in range(MOST_FRAMES):
        works, bgr = video.read()
        if not works:
            return
        how = cv2.INTER_AREA if size[0] < bgr.shape[1] else cv2.INTER_LINEAR
        yield cv2.resize(bgr, size, interpolation=how), index / video.get(cv2.CAP_PROP_FPS)


def timed(process: Callable[[np.ndarray, float], Any], stream: Any) -> Run:
    run = Run([], [], [])
    for bgr, stamp in stream:
        wall, cpu = time.perf_counter(), time.process_time()
        run.outputs.append(process(bgr, stamp))
        run.wall.append(1000 * (time.perf_counter() - wall))
        run.cpu.append(1000 * (time.process_time() - cpu))
    return run


def missed(data: Path, clip: str, masks: Any) -> int:
    """How many marked hands have no mask within 1% of the width. `masks` is indexed by frame."""
    with (data / "test/clips/hand_points.csv").open(newline="") as file:
        marks = [row for row in csv.DictReader(file) if row["clip"] == clip]
    count = 0
    for mark in marks:
        mask = masks[int(mark["frame"])]
        height, width = mask.shape
        distance = cv2.distanceTransform(~mask, cv2.DIST_L2, cv2.DIST_MASK_PRECISE)
        count += (
            distance[int(float(mark["y"]) * height), int(float(mark["x"]) * width)] > width / 100
        )
    return int(count)
