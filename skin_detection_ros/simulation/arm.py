"""The bench with a robot on it: the arm of arm.urdf, drawn in slices from the table up."""

import math
from collections.abc import Mapping
from pathlib import Path

import cv2
import numpy as np

from ..geometry.pose import pose_matrix
from ..io.listing import SIMULATED_CAMERA_POSE
from .bench import MEDIUM, Actor, Bench, Pose, View

URDF = Path(__file__).with_name("arm.urdf")
CAMERA_POSE = pose_matrix([float(word) for word in SIMULATED_CAMERA_POSE.split()])
TABLE_DEPTH, _BASE_X = CAMERA_POSE[2, 3], -CAMERA_POSE[0, 3]  # metres in the optical frame
_GRAY, _ORANGE, _WHITE = (110, 105, 100), (30, 120, 235), (225, 225, 220)
VISIT = 9.0  # seconds after which the person comes again


def joints_at(progress: float) -> dict[str, float]:
    """The joint positions after `progress` seconds of work at full speed."""
    return {
        "shoulder": 0.9 * math.sin(1.3 * progress),
        "elbow": 1.1 + 0.5 * math.sin(2.1 * progress),
    }


def _visitor(seconds: float) -> Pose:
    reach = np.interp(seconds % VISIT, (2.0, 4.5, 5.8, 7.3), (0, 1, 1, 0))
    return Pose(0.85 - 0.75 * reach, 0.1, 1.2, -1.5)


def robot_bench(size: tuple[int, int] = (640, 480), actors: list[Actor] | None = None) -> Bench:
    actors = [Actor(_visitor, MEDIUM)] if actors is None else actors
    return Bench(actors, size, table_depth=TABLE_DEPTH)


def with_arm(view: View, bench: Bench, joints: Mapping[str, float]) -> View:
    """Points of the table are complex numbers, x + yj, in the base's frame."""
    upper = np.exp(1j * joints["shoulder"])
    fore, elbow = upper * np.exp(1j * joints["elbow"]), 0.24 * upper
    ring, corners = (
        np.exp(2j * np.pi * np.arange(24) / 24),
        np.array([1 + 1j, 1 - 1j, -1 - 1j, -1 + 1j]),
    )

    def box(length: float, width: float) -> np.ndarray:
        return (corners.real * length + 1j * corners.imag * width) / 2

    solids = [
        (0.07 * ring, 0.0, 0.3, _GRAY),
        (upper * (0.12 + box(0.34, 0.1)), 0.3, 0.36, _ORANGE),
        (elbow + fore * (0.1 + box(0.28, 0.07)), 0.36, 0.41, _WHITE),
        (elbow + 0.2 * fore + 0.025 * ring, 0.09, 0.43, _GRAY),
    ]
    slices = [
        (height, outline, np.multiply(color, 1 if height == top else 0.7))
        for outline, bottom, top, color in solids
        for height in np.linspace(bottom, top, round((top - bottom) / 0.015) + 1)
    ]
    for height, outline, color in sorted(slices, key=lambda item: item[0]):
        z = TABLE_DEPTH - height
        points = np.column_stack([outline.real + _BASE_X, -outline.imag, np.full(len(outline), z)])
        pixels = np.rint((points @ bench.camera.matrix.T)[:, :2] / z).astype(np.int32)
        x, y, width, tall = cv2.boundingRect(pixels.clip(0))
        bgr, depth, labels = (picture[y : y + tall, x : x + width] for picture in view)
        if depth.size:
            inside = cv2.fillConvexPoly(np.zeros_like(labels), pixels - (x, y), 1) & (depth > z)
            bgr[inside > 0], depth[inside > 0], labels[inside > 0] = color, z, 0
    return view
