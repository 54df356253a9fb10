"""The pipeline and the limiter drive a UR5 in MuJoCo, while people come at it.

It needs `pip install mujoco` and `apt install libosmesa6`.
"""

import argparse
import math
from collections import Counter
from pathlib import Path

import cv2
import numpy as np
from mujoco_cell import CAMERA, MujocoCell, camera_pose, ur5_urdf

from skin_detection_ros.io.pictures import write_picture
from skin_detection_ros.output.overlay import draw_overlay
from skin_detection_ros.output.speed import Limits, by_separation
from skin_detection_ros.pipeline import HandPipeline
from skin_detection_ros.result import Status
from skin_detection_ros.settings import Settings

RATE, JOINT_LAG, LATENCY = 15, 0.02, 0.035  # the last from the exposure until the robot reacts
LIMITS = Limits(robot_reaction_time=1 / RATE + LATENCY)
FAR, AWAY = 2.6, np.array([0, 0, -9.0])  # metres from which a person sets out
SKINS = [(0.91, 0.75, 0.67), (0.8, 0.59, 0.45), (0.55, 0.38, 0.26), (0.29, 0.19, 0.14)]
CLOTH = [(0.92, 0.92, 0.92), (0.1, 0.1, 0.1), (0.15, 0.45, 0.8), (0.5, 0.5, 0.5), (0.7, 0.55, 0.36)]


def joints_at(progress: float) -> np.ndarray:
    """Its fastest point reaches about 1 m/s."""
    waves = np.sin(progress * np.array([1.1, 0.9, 1.4, 1.0, 0.7, 1.3]))
    return np.array([0, -1.1, 1.3, -1.7, -1.57, 0]) + waves * (1.0, 0.25, 0.35, 0.4, 0.3, 1)


class Loop:
    def __init__(self, has_depth: bool, output: Path | None) -> None:
        self.cell, self.pipeline = (
            MujocoCell(),
            HandPipeline(Settings(robot_description=ur5_urdf())),
        )
        self.has_depth, self.output, self.counts = has_depth, output, Counter[str]()
        self.now = self.progress = self.speed = self.scale = 0.0

    def recalibrate(self, rng: np.random.Generator) -> None:
        """Start again, with a camera pose that is 1 cm and 1 degree off."""
        shift, turn = (v / np.linalg.norm(v) for v in rng.normal(size=(2, 3)))
        error = np.eye(4)
        error[:3] = np.c_[cv2.Rodrigues(turn * math.radians(1))[0], 0.01 * shift]
        self.pose = camera_pose() @ error
        self.pipeline.reset()

    def step(self, tip: np.ndarray = AWAY, heading: float = 0, is_head: bool = False) -> None:
        self.cell.place(joints_at(self.progress), tip, heading, is_head)
        bgr, depth = self.cell.view(self.has_depth)
        joints = dict(
            zip(self.cell.joints, joints_at(self.progress - JOINT_LAG * self.speed), strict=True)
        )
        result = self.pipeline.process(bgr, self.now, depth, CAMERA, joints, self.pose)
        self.latest, earlier, self.scale = (bgr, result), self.scale, 0.0
        if result.sight.state == Status.OK:
            self.scale = by_separation(result.separation, LIMITS).scale
        for seconds, wanted in ((LATENCY, earlier), (1 / RATE - LATENCY, self.scale)):
            most = seconds / LIMITS.robot_stopping_time
            self.speed += np.clip(wanted - self.speed, -most, most)
            self.progress += seconds * self.speed
        self.now += 1 / RATE

    def fault(self, kind: str) -> None:
        self.counts[kind] += 1
        if self.output and self.counts[kind] <= 20:
            overlay = draw_overlay(*self.latest, self.pipeline.settings)
            write_picture(self.output / f"{kind} {self.counts[kind]}.jpg", overlay)

    def alone(self, seconds: float) -> None:
        for _ in range(round(seconds * RATE)):
            self.step()
            self.counts["alone"] += 1
            if self.scale < 1:
                self.fault("slowed alone")

    def approach(self, rng: np.random.Generator, kind: int) -> tuple[float, float]:
        """The least true distance while the robot moved, and the seconds it took to resume."""
        skin, cloth, glove = rng.choice(SKINS), rng.choice(CLOTH), rng.choice(CLOTH)
        hand, sleeve = ((skin, skin), (glove, cloth), (skin, cloth), (skin, cloth))[kind]
        self.cell.dress(hand=hand, sleeve=sleeve, shirt=cloth, hair=rng.choice(SKINS) / 2)
        goal, heading = rng.uniform((0.1, -0.3, 0.08), (0.6, 0.3, 0.5)), rng.uniform(0, 2 * math.pi)
        goal[2] += 0.3 * (kind == 3)
        way, speed = (
            np.array([math.cos(heading), math.sin(heading), 0]),
            min(rng.uniform(0.7, 2), 1.6),
        )
        gaps = [*np.arange(FAR, 0, -speed / RATE), *[0] * 4, *np.arange(0, FAR, 1.6 / RATE)]
        least = 1.0
        for gap in gaps:
            was_moving = self.speed > 1e-6
            self.step(goal - gap * way, heading, kind == 3)
            if was_moving and gap < 1.5:
                least = min(least, distance := self.cell.distance())
                if distance < LIMITS.robot_stopping_distance:
                    self.fault("moving too near")
        left = self.now
        while self.scale < 1 and self.now < left + 5:
            self.step()
        if self.now - left > 1.5:
            self.fault("late to resume")
        return least, self.now - left


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--approaches", type=int, default=100)
    parser.add_argument("--no-depth", action="store_true")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("-o", "--output", type=Path, help="a folder for images of the faults")
    args = parser.parse_args()
    loop, rng, rows = Loop(not args.no_depth, args.output), np.random.default_rng(args.seed), []
    for index in range(args.approaches):
        if index % 10 == 0:
            loop.recalibrate(rng)
            loop.alone(3)
        loop.alone(1)
        rows.append(loop.approach(rng, index % 4))
    least, waits = np.array(rows).T
    near, counts = np.sum(least < LIMITS.robot_stopping_distance), loop.counts
    print(f"moving within its stopping distance: {near} of {len(rows)} approaches")
    print(f"least distance while moving: {least.min():.2f} m")
    print(f"alone, slowed in {counts['slowed alone']} of {counts['alone']} frames")
    print(f"resumed within 1.5 s: {np.sum(waits <= 1.5)}; at worst after {waits.max():.2f} s")


if __name__ == "__main__":
    main()
