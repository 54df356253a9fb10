"""Rigid poses, as matrices (4, 4)."""

import math
from collections.abc import Sequence
from typing import Any

import cv2
import numpy as np


def pose_matrix(values: Sequence[float]) -> np.ndarray:
    """From x, y, z and a quaternion's x, y, z, w."""
    *axis, w = np.divide(values[3:], np.linalg.norm(values[3:]))
    cross, pose = np.cross(np.eye(3), axis), np.eye(4)
    pose[:3, :3] += 2 * w * cross + 2 * cross @ cross
    pose[:3, 3] = values[:3]
    return pose


def quaternion_of(pose: np.ndarray) -> list[float]:
    """The rotation of a pose as a quaternion x, y, z, w."""
    turn = cv2.Rodrigues(np.array(pose[:3, :3]))[0].ravel()
    half = float(np.linalg.norm(turn)) / 2
    return [*(turn * np.sinc(half / np.pi) / 2).tolist(), math.cos(half)]


def transform_matrix(transform: Any) -> np.ndarray:
    """From a geometry_msgs/Transform."""
    at, turn = transform.translation, transform.rotation
    return pose_matrix([at.x, at.y, at.z, turn.x, turn.y, turn.z, turn.w])


def moved(points: np.ndarray, pose: np.ndarray) -> np.ndarray:
    """Transform points (..., 3), keeping their dtype."""
    pose = pose.astype(points.dtype)
    return points @ pose[:3, :3].T + pose[:3, 3]
