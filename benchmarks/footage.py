"""The test clips, their marked hands, and timing over them. It needs NumPy and OpenCV alone."""

import argparse
import itertools
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np

CLIPS = ("blocks.mp4", "coffee.mp4", "door.avi", "raised_hand.mp4")
MAX_FRAMES = 300


class Run(NamedTuple):
    outputs: list[Any]
    wall: list[float]  # ms, for each frame
    cpu: list[float]  # ms, all threads


def data_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="the folder that holds test/")
    return parser


def video_frames(path: Path) -> Iterator[tuple[np.ndarray, float]]:
    """With their stamps. One thread decodes, so that none is at work while a frame is timed."""
    video = cv2.VideoCapture(str(path), cv2.CAP_ANY, [cv2.CAP_PROP_N_THREADS, 1])
    while (read := video.read())[0]:
        yield read[1], video.get(cv2.CAP_PROP_POS_MSEC) / 1000


def frames(data: Path, clip: str, size: tuple[int, int]) -> Iterator[tuple[np.ndarray, float]]:
    """The first frames of one of CLIPS, at this size."""
    for bgr, stamp in itertools.islice(video_frames(data / "test/clips" / clip), MAX_FRAMES):
        how = cv2.INTER_AREA if size[0] < bgr.shape[1] else cv2.INTER_LINEAR
        yield cv2.resize(bgr, size, interpolation=how), stamp


def timed(process: Callable[[np.ndarray, float], Any], stream: Any) -> Run:
    run = Run([], [], [])
    for bgr, stamp in stream:
        wall, cpu = time.perf_counter(), time.process_time()
        run.outputs.append(process(bgr, stamp))
        run.wall.append(1000 * (time.perf_counter() - wall))
        run.cpu.append(1000 * (time.process_time() - cpu))
    return run
