"""Shorthand for scenes on the simulated bench."""

import cv2
import numpy as np

from skin_detection_ros.io.pictures import write_picture
from skin_detection_ros.simulation.bench import LIGHT, Actor, Bench, Pose

RATE = 30
BLUE, WHITE, BLACK = (200, 120, 40), (235, 235, 235), (30, 30, 30)


def still(x=0.0, y=0.0, z=0.7, angle=0.0, **looks):
    return Actor(lambda t: Pose(x, y, z, angle), **{"color": LIGHT, **looks})


def entering(color, side, at, speed=2.0, **looks):
    """From the bottom, left, top or right, starting at a time."""
    way = np.array([(0, -1), (1, 0), (0, 1), (-1, 0)][side])
    start = -way * ((0.29, 0.39)[side % 2] + 0.16) + 0.1 * np.abs(way[::-1])

    def path(t):
        return Pose(*(start + way * np.clip((t - at) * speed, 0, 0.36)), 0.7, side * np.pi / 2)

    return Actor(path, color, **looks)


def one_hand(size=(640, 480), **pose):
    return Bench([still(**pose)], size).view(0)


def play(pipeline, bench, seconds, start=0.0, rate=RATE, with_depth=False):
    for index in range(round(seconds * rate)):
        stamp = start + index / rate
        view = bench.view(stamp)
        yield (
            view,
            pipeline.process(view.bgr, stamp, view.depth if with_depth else None, bench.camera),
        )


def record(path, bench, seconds=6):
    writer = cv2.VideoWriter(str(path), cv2.VideoWriter_fourcc(*"MJPG"), 15, (640, 480))
    for index in range(round(15 * seconds)):
        writer.write(bench.view(index / 15).bgr)
    writer.release()
    return str(path)


def covered(result, view, label=1):
    return (result.mask[view.labels == label] > 0).mean()


def iou(mask, truth):
    return ((mask > 0) & (truth > 0)).sum() / ((mask > 0) | (truth > 0)).sum()


def write_set(folder, count=4, color=LIGHT):
    for n in range(count):
        view = Bench([still(0.03 * n, 0.1, 0.35, color=color)], (320, 240), seed=n).view(0)
        labels = np.where(view.labels > 0, 255, np.where(view.depth < 0.8, 128, 0)).astype(np.uint8)
        write_picture(folder / "images" / f"{n}.png", view.bgr)
        write_picture(folder / "masks" / f"{n}.png", labels)
    return folder
