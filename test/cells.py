"""An empty cell with shapes painted on it, watched by a pipeline that recognises no hand."""

import cv2
import numpy as np
from scripted import World

from skin_detection_ros.result import Status
from skin_detection_ros.simulation.bench import Bench
from skin_detection_ros.simulation.nuisances import Nuisances

SIZE, METRE = (320, 240), 360  # pixels
BENCH = Bench([], SIZE)
WOOD = BENCH.view(0).bgr
STEEL = np.full_like(WOOD, 150)
STEEL[:, 250:], STEEL[200:], STEEL[20:50, 30:70], STEEL[20:40, 150:160] = 110, 190, 40, 230
MITTEN, PART = (200, 120, 30), (40, 200, 220)


class Cell:
    def __init__(self, pipeline, table=WOOD, rate=30, has_depth=False, **nuisances):
        World(pipeline)
        self.pipeline, self.table, self.rate, self.now = pipeline, table, rate, 0.0
        self.has_depth, self.spoil = has_depth, Nuisances(table.shape, **nuisances or {"noise": 1})

    def run(self, seconds, paint=lambda bgr, depth, t: None):
        """`paint` draws on the frame, or returns another. It gets the seconds since this call."""
        results = []
        for index in range(max(round(seconds * self.rate), 1)):
            self.now += 1 / self.rate
            bgr, depth = self.table.copy(), np.full(SIZE[::-1], 0.8, np.float32)
            other = paint(bgr, depth, index / self.rate)
            bgr = self.spoil(bgr if other is None else other, self.now)
            depth = depth if self.has_depth else None
            results.append(self.pipeline.process(bgr, self.now, depth, BENCH.camera))
        return results


def arm(bgr, tip, color=MITTEN, width=30):
    """From below the image."""
    cv2.line(bgr, np.rint(tip).astype(int), (round(tip[0]), 900), color, width)


def disc(bgr, center, color=PART, radius=16):
    cv2.circle(bgr, np.rint(center).astype(int), radius, color, -1)


def is_clear(result):
    return result.sight.state == Status.OK and not (result.hands or result.intrusions)


def clear_share(results):
    return np.mean(list(map(is_clear, results)))
