"""The training photographs, each with its hands' boxes and, where known, masks and directions."""

import csv
import math
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from tqdm import tqdm

from skin_detection_ros.detection.landmarks import Landmarker
from skin_detection_ros.geometry import skeleton
from skin_detection_ros.geometry.crops import Crop
from skin_detection_ros.io.listing import pictures_in
from skin_detection_ros.io.pictures import HAND, UNSCORED, read_mask, read_picture

ON_WHITE = ("digits", "rendered")  # their masks include the forearm, and their hands are upright
_MAX_ON_WHITE = 500
_PEOPLE_BOXES = Path(__file__).with_name("people_boxes.csv")  # model-labelled


class Labelled(NamedTuple):
    box: np.ndarray  # x0, y0, x1, y1
    points: np.ndarray | None  # MediaPipe's landmarks, where it is sure of them


class Photograph(NamedTuple):
    bgr: np.ndarray
    labels: np.ndarray  # n + 1 on hand n, UNSCORED, or 0
    hands: list[Labelled]
    has_masks: bool  # or else each hand's label fills the ellipse in its box
    faces: tuple[np.ndarray, ...] = ()  # boxes


def load(train: Path, landmarker: Landmarker) -> dict[str, list[Photograph]]:
    """Each set by its folder's name."""
    sets: dict[str, list[Photograph]] = {}
    for images in tqdm(sorted(train.glob("**/images")), unit="set", disable=None):
        root, paths = images.parent, pictures_in(images)
        if root.name in ON_WHITE:
            paths = paths[:: math.ceil(len(paths) / _MAX_ON_WHITE)]
        if (root / "masks").is_dir():
            sets[root.name] = [_masked(path, landmarker) for path in paths]
        else:
            boxes = _boxes(_PEOPLE_BOXES if root.name == "people" else root / "boxes.csv")
            paths = [path for path in paths if not boxes or path.name in boxes]
            sets[root.name] = [_boxed(path, boxes.get(path.name, []), landmarker) for path in paths]
    return sets


def square(box: np.ndarray) -> Crop:
    return Crop(*(box[:2] + box[2:]) / 2, (box[2:] - box[:2]).max())


def _boxes(table: Path) -> dict[str, list[tuple[str, list[float]]]]:
    boxes = defaultdict(list)
    if table.is_file():
        for row in csv.DictReader(table.read_text().splitlines()):
            corners = [float(row[name]) for name in ("x0", "y0", "x1", "y1")]
            boxes[row["image"]].append((row["label"], corners))
    return boxes


def _boxed(path: Path, boxes: list[tuple[str, list[float]]], landmarker: Landmarker) -> Photograph:
    bgr = read_picture(path)
    labels, hands, faces = np.zeros(bgr.shape[:2], np.uint8), [], []
    for label, corners in boxes:
        box = np.multiply(corners, 2 * bgr.shape[1::-1])
        if label == "unscored":
            cv2.rectangle(labels, box[:2].astype(int), box[2:].astype(int), UNSCORED, -1)
        elif label == "face":
            faces.append(box)
        else:
            hands.append(Labelled(box, _landmarks(landmarker, bgr, box, turns=4)))
            ellipse = tuple((box[:2] + box[2:]) / 2), tuple(box[2:] - box[:2]), 0
            cv2.ellipse(labels, ellipse, len(hands), -1)
    return Photograph(bgr, labels, hands, not hands, tuple(faces))


def _masked(path: Path, landmarker: Landmarker) -> Photograph:
    bgr, mask = read_picture(path), read_mask(path.parents[1] / "masks" / f"{path.stem}.png")
    is_on_white = path.parents[1].name in ON_WHITE
    labels, hands = (mask == UNSCORED) * np.uint8(UNSCORED), []
    joined = cv2.dilate(cv2.inRange(mask, HAND, HAND), np.ones((3, 3), np.uint8))
    count, regions = cv2.connectedComponents(joined)
    parts = [(regions == region) & (mask == HAND) for region in range(1, count)]
    for part in parts:
        if part.sum() < 0.08 * max(map(np.sum, parts)):
            labels[part] = UNSCORED
            continue
        points = _landmarks(landmarker, bgr, _box_of(part), turns=1 if is_on_white else 4)
        if is_on_white:
            if points is None:
                continue
            rows, columns = np.indices(part.shape)
            (x, y), (dx, dy) = points[skeleton.WRIST], skeleton.direction(points)
            part &= (columns - x) * dx + (rows - y) * dy > -0.08 * skeleton.palm_length(points)
            part = cv2.erode(part.view(np.uint8), np.ones((2, 2), np.uint8)) > 0  # a white fringe
        hands.append(Labelled(_box_of(part), points))
        labels[part] = len(hands)
    return Photograph(bgr, labels, hands, has_masks=True)


def _box_of(mask: np.ndarray) -> np.ndarray:
    x, y, width, height = cv2.boundingRect(mask.view(np.uint8))
    return np.array([x, y, x + width, y + height], float)


def _landmarks(
    landmarker: Landmarker, bgr: np.ndarray, box: np.ndarray, turns: int
) -> np.ndarray | None:
    center, size = square(box).center, square(box).size
    for turn in range(turns):
        rough = landmarker(bgr, Crop(*center, 1.5 * size, turn * math.pi / 2))
        if rough.presence > 0.5:
            pose = landmarker(bgr, skeleton.landmark_crop(rough.points))
            fits = math.dist(pose.points.mean(axis=0), center) < 0.3 * size
            if pose.presence > 0.8 and fits and np.ptp(pose.points, axis=0).max() > 0.55 * size:
                return pose.points
    return None
