"""A world of discs, and networks that say of each what a test tells them to.

The tracker, the scene and the color models are the real ones, so each rule can be met on its own.
"""

from collections import Counter
from dataclasses import dataclass

import cv2
import numpy as np

from skin_detection_ros.detection.heat_map import HeatMap
from skin_detection_ros.detection.observation import Observation
from skin_detection_ros.detection.verifier import STAGES, SURVEY_STAGES, Verification
from skin_detection_ros.geometry.crops import Crop
from skin_detection_ros.geometry.skeleton import Pose
from skin_detection_ros.result import HandState
from skin_detection_ros.simulation.bench import LIGHT

SIZE = (320, 240)
GRAY, SLEEVE = (170, 170, 170), (140, 60, 20)
POINTS = np.array(  # of an open hand that points up
    [(0, 0.45, 0), *((x, 0.05 - 0.16 * n, 0) for x in np.linspace(-0.3, 0.3, 5) for n in range(4))]
)


@dataclass
class Thing:
    x: float = 160
    y: float = 120
    size: float = 40
    color: tuple | None = LIGHT  # None for what is not drawn
    score: float = 0.8  # the follower's
    logit: float = 5.0  # the verifier's
    heat: float = 0.0  # the survey's, or 0 for that of its surroundings
    outline: float = 1.0  # its radius, as a share of the disc's
    has_pose: bool = False
    arm: tuple | None = None  # the color of a bar from it to the image's lower edge
    shakes: bool = False  # whether its pixels change in every frame


class World:
    def __init__(self, pipeline, *things):
        self.things, self.calls, self.now = list(things), Counter(), 0.0
        self.pipeline, self.is_survey_neutral = pipeline, True
        self.repaint(0)
        models = pipeline._models
        models.detectors = models.detectors._replace(follower=self, landmarker=self, verifier=self)

    def repaint(self, seed):
        blotches = np.random.default_rng(seed).integers(0, 110, (12, 16, 1)) * (0.6, 1, 0.4) + 30
        self._table = cv2.resize(blotches.astype(np.uint8), SIZE, interpolation=cv2.INTER_NEAREST)

    def step(self, bgr=None, interval=1 / 30):
        self.now += interval
        self.calls["frames"] += 1
        return self.pipeline.process(self._draw() if bgr is None else bgr, self.now).hands

    def run(self, seconds, each=lambda: None):
        """The hands of each frame. `each` is called before it."""
        return [(each(), self.step())[1] for _ in range(round(30 * seconds))]

    def _draw(self):
        bgr = self._table.copy()
        for thing in self.things:
            x, y, radius = round(thing.x), round(thing.y), round(thing.size / 2)
            if thing.arm:
                bgr[y + radius :, x - radius // 2 : x + radius // 2] = thing.arm
            if thing.color:
                cv2.circle(bgr, (x, y), radius, thing.color, -1)
            if thing.shakes:
                spot = x + (radius // 3) * (-1) ** self.calls["frames"], y
                cv2.circle(bgr, spot, radius // 3, (20, 20, 20), -1)
        return bgr

    def detect(self, bgr, window, side):
        self.calls[side] += 1
        pixels = np.indices(2 * [side // 2])[::-1].transpose(1, 2, 0)
        points, found = window.to_picture(pixels, side // 2), []
        for thing in self.things:
            box = Crop(thing.x, thing.y, thing.size)
            is_inside = np.abs(box.center - window.center).max() < window.size / 2
            is_inside &= thing.x < SIZE[0]
            if thing.score and is_inside and 16 < thing.size * side / window.size < 90:
                reach = thing.outline * thing.size
                outline = 8 - 16 * np.linalg.norm(points - box.center, axis=2) / reach
                found.append(Observation(box, thing.score, window, outline.astype(np.float32)))
        return found

    def refine(self, bgr, proposal):
        return self.detect(bgr, proposal.box._replace(size=2 * proposal.box.size), 96)

    def steps(self, bgr, box):
        self.calls["verify"] += 1
        near = [t for t in self.things if np.hypot(t.x - box.x, t.y - box.y) < 0.5 * t.size]
        verification = Verification(max((t.logit for t in near), default=-6.0), np.zeros(384))
        return iter([*[None] * (STAGES - 1), verification])

    def survey(self, bgr):
        self.calls["survey"] += 1
        heat = np.full((48, 64), 0.25 if self.is_survey_neutral else 0.01, np.float32)
        for thing in (thing for thing in self.things if thing.heat):
            center = round(thing.x / 5), round(thing.y / 5)
            cv2.circle(heat, center, round(thing.size / 10), thing.heat, -1)
        return iter([*[None] * (SURVEY_STAGES - 1), HeatMap(heat, 5, 29)])

    def find(self, bgr, box, last, turns=1):
        self.calls["pose"] += 1
        for thing in self.things:
            if thing.has_pose and np.hypot(thing.x - box.x, thing.y - box.y) < 0.5 * thing.size:
                return Pose(1.0, box.center + thing.size * POINTS[:, :2], POINTS, np.zeros(672))


def ids(frames):
    return {tuple(hand.id for hand in hands) for hands in frames}


def seconds_reported(frames):
    return sum(map(bool, frames)) / 30


def is_predicted(hands):
    return [hand.state for hand in hands] == [HandState.PREDICTED]
