"""What a gesture classifier sees of a hand's pose."""

import numpy as np

from ..geometry import skeleton

_FIRST, _SECOND = np.triu_indices(21, 1)
DIRECTIONAL = 2 * 21  # the last features, which alone say which way the hand points
FEATURES = 672 + 2 * len(_FIRST) + DIRECTIONAL
_TIPS, _KNUCKLES = [8, 12, 16, 20], skeleton.KNUCKLES


def pose_features(points: np.ndarray, shape: np.ndarray, embedding: np.ndarray) -> np.ndarray:
    """(FEATURES,): the network's last layer, every distance between landmarks in the picture and
    in space, and how far each landmark lies above and beside the wrist. Both hands look alike."""
    flat = (points - points[skeleton.WRIST]) / skeleton.palm_length(points)
    solid = shape / skeleton.hand_length(shape)
    distances = [np.linalg.norm(p[_FIRST] - p[_SECOND], axis=1) for p in (flat, solid)]
    return np.concatenate([embedding, *distances, np.abs(flat[:, 0]), flat[:, 1]]).astype(
        np.float32
    )


def is_thumbs_up(points: np.ndarray, shape: np.ndarray) -> bool:
    """Four curled fingers, and a straight thumb that stands well above them in the picture."""
    palm = np.linalg.norm(shape[skeleton.MIDDLE_KNUCKLE] - shape[skeleton.WRIST])
    curled = np.linalg.norm(shape[_TIPS] - shape[_KNUCKLES], axis=1).max() < 0.68 * palm
    thumb = np.diff(shape[1:5], axis=0)
    straight = np.linalg.norm(thumb.sum(axis=0)) > 0.92 * np.linalg.norm(thumb, axis=1).sum()
    across, down = points[4] - points[2]
    clearance = (points[5:, 1].min() - points[4, 1]) / skeleton.palm_length(points)
    return bool(curled and straight and -down > 1.2 * abs(across) and clearance > 0.3)
