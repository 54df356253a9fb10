"""Training examples for the outline network: real hands in changed scenes, and false alarms."""

from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from tqdm import tqdm

from skin_detection_ros.detection.networks import Networks
from skin_detection_ros.detection.outline import features
from skin_detection_ros.geometry import skeleton
from skin_detection_ros.geometry.crops import Crop
from skin_detection_ros.geometry.detection import SIDE
from skin_detection_ros.io.pictures import HAND, UNSCORED
from skin_detection_ros.offline.datasets import find_sets

# How often each set is drawn. The last two are on white and their masks include the forearm.
SHARES = {
    "tabletop": 0.24,
    "bare_and_gloved": 0.14,
    "counting": 0.18,
    "letters": 0.12,
    "false_alarms": 0.12,
    "rendered": 0.08,
    "digits": 0.12,
}
WITH_FOREARM = ("rendered", "digits")
MOST_PICTURES_A_SET = 700
LARGE = 96  # scenes are composed at this size


class Seen(NamedTuple):
    bgr: np.ndarray
    labels: np.ndarray
    points: np.ndarray


def collect(train: Path) -> tuple[dict[str, list[Seen]], list[np.ndarray]]:
    """Run the detector over the sets. Returns what it saw in each, and the backgrounds."""
    networks, rng = Networks(), np.random.default_rng(0)
    seen: dict[str, list[Seen]] = {name: [] for name in SHARES}
    backgrounds = []
    for root, examples in find_sets([train]).items():
        has_hands = root.parent.name == "hands"
        for example in tqdm(examples[:: -(-len(examples) // MOST_PICTURES_A_SET)], desc=root.name):
            bgr, labels = example.read()
            if has_hands:
                seen[root.name] += _hands(networks, bgr, labels)
            else:
                backgrounds.append(bgr)
                tries = 20 if root.name == "robot_tables" else 1 if root.name == "materials" else 3
                seen["false_alarms"] += _false_alarms(networks, bgr, labels, rng, tries)
    return seen, backgrounds


def _hands(networks: Networks, bgr: np.ndarray, labels: np.ndarray) -> list[Seen]:
    hands: list[Seen] = []
    for contour in cv2.findContours(cv2.inRange(labels, HAND, HAND), cv2.RETR_EXTERNAL, 1)[0]:
        (x, y), radius = cv2.minEnclosingCircle(contour)
        for palm in networks.palms(bgr, Crop(x, y, 4 * radius))[:2] if radius > 12 else ():
            rough = networks.landmarks(bgr, palm.crop).points
            presence, points, *_ = networks.landmarks(bgr, skeleton.landmark_crop(rough))
            under = labels[skeleton.draw(np.zeros_like(labels), points, 2) > 0]
            is_new = not any(skeleton.same_hand(points, hand.points) for hand in hands)
            if presence > 0.4 and is_new and (under == HAND).sum() > 0.6 * under.size:
                hands.append(Seen(bgr, labels, points))
    return hands


def _false_alarms(
    networks: Networks, bgr: np.ndarray, labels: np.ndarray, rng: np.random.Generator, tries: int
) -> list[Seen]:
    found = []
    for _ in range(tries):
        x, y = rng.uniform(0.15, 0.85, 2) * bgr.shape[1::-1]
        view = Crop(x, y, rng.uniform(0.4, 1.3) * max(bgr.shape), rng.uniform(0, 2 * np.pi))
        for palm in networks.palms(bgr, view)[:2]:
            presence, points, *_ = networks.landmarks(bgr, palm.crop)
            if 0.04 < presence < 0.97:  # above that it is the rare real hand
                found.append(Seen(bgr, labels, points))
    return found


def example(
    seen: dict[str, list[Seen]], backgrounds: list[np.ndarray], rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The network's input, its target, and each pixel's weight."""
    name = rng.choice(list(SHARES), p=list(SHARES.values()))
    bgr, labels, true_points = seen[name][rng.integers(len(seen[name]))]
    size = skeleton.palm_length(true_points)
    error = rng.choice([0.01, 0.04, 0.09], p=[0.5, 0.35, 0.15]) * size
    points = true_points + rng.normal(0, error, 2) + rng.normal(0, 0.7 * error, (21, 2))
    crop = skeleton.outline_crop(points)
    scene = crop.sample(bgr, LARGE, cv2.BORDER_REPLICATE).astype(np.float32)
    body = crop.sample(cv2.inRange(labels, HAND, HAND), LARGE) / np.float32(255)
    weight = crop.sample(cv2.compare(labels, UNSCORED, cv2.CMP_NE), LARGE) / np.float32(255)

    true_points, size = crop.to_sample(true_points, LARGE), size * LARGE / crop.size
    bones = skeleton.draw(np.zeros((LARGE, LARGE), np.uint8), true_points, 1)
    far = cv2.distanceTransform(~bones, cv2.DIST_L2, 3) > 0.5 * size
    past_wrist = (np.arange(LARGE)[:, None] - true_points[skeleton.WRIST, 1]) / size
    target = body * (past_wrist < (0.1 if name in WITH_FOREARM else 0.3))
    weight[far & (target > 0)] = 0  # another hand, or a fault of the mask

    def patch() -> np.ndarray:
        """Some background, at times in nearly the hand's own color."""
        source = backgrounds[rng.integers(len(backgrounds))]
        x, y = rng.uniform(0.3, 0.7, 2) * source.shape[1::-1]
        view = Crop(x, y, rng.uniform(0.2, 0.7) * min(source.shape[:2]), rng.uniform(0, 6.3))
        pixels = view.sample(source, LARGE, cv2.BORDER_REFLECT).astype(np.float32)
        if rng.random() < 0.3:
            tone = np.array(cv2.mean(scene, bones)[:3]) * np.exp(
                rng.normal(0, 0.2) + rng.normal(0, 0.08, 3)
            )
            pixels *= (tone / np.add(cv2.mean(pixels)[:3], 1)).astype(np.float32)
        return pixels

    def blend(top: np.ndarray, bottom: np.ndarray, alpha: np.ndarray) -> np.ndarray:
        return cv2.blendLinear(top, bottom, alpha, 1 - alpha)

    if name != "false_alarms":
        if rng.random() < 0.25:  # another skin tone, or a glove
            gain = rng.uniform(0.25, 1.2) * np.exp(rng.normal(0, rng.choice([0.05, 0.35]), 3))
            scene = blend(scene * gain.astype(np.float32), scene, body)
        if rng.random() < (0.85 if name in WITH_FOREARM else 0.3):
            behind = blend(patch(), patch(), _blob(rng, rng.uniform(0, LARGE, 2), 0.6 * LARGE))
            if name in WITH_FOREARM:
                body = cv2.erode(body, np.ones((2, 2), np.uint8))  # drop the white fringe
            scene = blend(scene, behind, body)
        if rng.random() < 0.25:  # a held part
            part = _blob(rng, true_points[rng.integers(2, 21)], 0.6 * size)
            scene, target = blend(patch(), scene, part), target * (1 - part)
    if rng.random() < 0.2:  # the picture's edge, which the sample continues outward
        row = rng.integers(LARGE // 3, LARGE - 8)
        turns = rng.choice(4, p=[0.55, 0.15, 0.15, 0.15])
        np.rot90(scene, turns)[row:], np.rot90(weight, turns)[row:] = np.rot90(scene, turns)[row], 0

    scene *= np.exp(rng.normal(0, 0.3) + rng.normal(0, 0.1, 3)).astype(np.float32)
    if rng.random() < 0.3:
        scene = cv2.GaussianBlur(scene, (0, 0), rng.uniform(0.5, 2.0))
    scene, target, weight = (
        cv2.resize(a, (SIDE, SIDE), interpolation=cv2.INTER_AREA) for a in (scene, target, weight)
    )
    scene += rng.standard_normal(scene.shape, np.float32) * np.float32(rng.uniform(0, 3))
    inputs = features(np.clip(scene, 0, 255).astype(np.uint8), crop.to_sample(points, SIDE))
    mirror = rng.choice([1, -1])
    return inputs[:, ::mirror], target[:, ::mirror], weight[:, ::mirror]


def _blob(rng: np.random.Generator, center: np.ndarray, radius: float) -> np.ndarray:
    corners = (center + rng.uniform(-radius, radius, (rng.integers(4, 9), 2))).astype(np.int32)
    blob = np.zeros((LARGE, LARGE), np.uint8)
    return cv2.fillConvexPoly(blob, cv2.convexHull(corners), 255, cv2.LINE_AA) / np.float32(255)
