"""Palm orientation, `offered` and `thumbs_up` on hands whose 3D pose is known.

Rendered hands have no creases, so open palms that face the camera are photographs from NUS-II.
"""

import math
import sys
from pathlib import Path

import cv2
import numpy as np
from footage import data_parser

from skin_detection_ros.geometry.camera import pinhole
from skin_detection_ros.io.pictures import read_picture
from skin_detection_ros.offline.gesture_examples import find_examples
from skin_detection_ros.offline.scores import format_table
from skin_detection_ros.pipeline import HandPipeline
from skin_detection_ros.result import Hand
from skin_detection_ros.settings import Settings
from skin_detection_ros.simulation.bench import BROWN, DARK, LIGHT, MEDIUM, Bench

sys.path.append(str(Path(__file__).parents[1] / "training"))
import puppets

SIDE, PALM, COUNT = 320, 55, 60  # pixels, pixels, and hands per row
OVERHEAD = np.diag([1.0, -1, -1, 1])
# The directions of the fingers and of the palm in the optical frame, and the camera's pose.
POSES = {
    "tilted 45 degrees forward": ("open", (0, -1, 1), (0, 1, 1), None),
    "tilted 45 degrees sideways": ("open", (0, -1, 0), (1, 0, 1), None),
    "palm down, overhead camera": ("open", (0, -1, 0), (0, 0, 1), OVERHEAD),
    "thumb up, from the palm's side": ("thumb", (1, -0.3, -0.4), (0.4, 0, -1), None),
    "thumb up, from the knuckles": ("thumb", (0.5, -0.3, -1), (-1, 0, -0.5), None),
    "thumb up, from the back": ("thumb", (-1, -0.3, 0), (0, 0, 1), None),
    "thumb down": ("thumb", (1, 0, 0), (0, 0, 1), None),
    "raised fist": ("fist", (0, -1, 0), (0, 0, -1), None),
}
THUMBS = {"open": (0.75, 0.65, 0.1), "thumb": (0.9, 0.45, 0.1), "fist": (0.15, 0.8, 0.6)}


def render(
    kind: str, along: tuple, normal: tuple, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """An image of a left or right hand that is turned a little at random, and its palm's normal."""
    curls = np.full(4, rng.uniform(0, 0.1) if kind == "open" else rng.uniform(0.9, 1.05))
    rods = puppets.fingers(curls, 0.15 * (kind == "open"), 0.95, 1.05)
    rods += puppets.thumb(np.array(THUMBS[kind]), np.full(3, 0.6 * (kind == "fist")), 1.05)
    rods = np.array(rods + puppets.arm(rng, 0.15))
    y = np.divide(along, math.hypot(*along))
    z = normal - y * (y @ normal)
    z /= np.linalg.norm(z)
    axes = cv2.Rodrigues(rng.normal(0, 0.2, 3))[0] @ np.column_stack([np.cross(z, y), y, z])
    axes[0] *= rng.choice([-1, 1])
    for end in (0, 3):
        rods[:, end : end + 3] = (rods[:, end : end + 3] - (0, 0.7, 0)) @ axes.T * (1, 1, -1) * PALM
        rods[:, end : end + 2] += SIDE / 2
    rods[:, 6:8] *= PALM
    parts, shade = puppets.render(rods, SIDE, PALM, np.array([0.3, -0.4, 0.87]))
    skin = (LIGHT, MEDIUM, BROWN, DARK)[rng.integers(4)]
    colors = np.array([skin, skin, skin, (120, 70, 40)])[parts] * (0.35 + 0.7 * shade[..., None])
    table = Bench([], (SIDE, SIDE), rng.integers(99)).view(0).bgr[..., ::-1]
    bgr = np.where(parts[..., None] > 0, colors.clip(0, 255), table).astype(np.uint8)
    return cv2.GaussianBlur(bgr, (3, 3), 0), axes[:, 2]


def error(hand: Hand, normal: np.ndarray) -> float:
    return math.degrees(math.acos(np.clip(hand.palm_pose[:3, 2] @ normal, -1, 1)))


def main() -> None:
    examples = find_examples(data_parser(__doc__).parse_args().data / "test/gestures/nus2")
    palms = [(read_picture(e.picture), (0, 0, -1)) for e in examples if e.label == "b"][::3][:COUNT]
    sets = {
        "photographed palm, level camera": (palms, None),
        "the same, overhead": (palms, OVERHEAD),
    }
    for name, (*pose, camera_pose) in POSES.items():
        rng = np.random.default_rng(0)
        sets[name] = [render(*pose, rng) for _ in range(COUNT)], camera_pose
    pipeline, rows = HandPipeline(Settings(gestures=True, gesture_hold=1)), {}
    for name, (images, camera_pose) in sets.items():
        found = []
        for bgr, normal in images:
            pipeline.reset()
            camera = pinhole(*bgr.shape[1::-1], 600)
            hands = pipeline.process(bgr, 0, None, camera, None, camera_pose).hands
            found += [(hand, normal) for hand in hands if hand.palm_pose is not None][:1]
        errors = [error(*pair) for pair in found]
        rows[name] = {
            "has a pose": len(found) / COUNT,
            "median degrees": np.median(errors),
            "flipped": np.mean(np.greater(errors, 90)),
            **{
                gesture: sum(hand.gesture == gesture for hand, _ in found) / COUNT
                for gesture in ("open_palm", "offered", "thumbs_up", "fist")
            },
        }
    print(format_table(rows, "share of hands"))


if __name__ == "__main__":
    main()
