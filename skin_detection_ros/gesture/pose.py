"""Features of a hand's pose for the classifier, and geometric rules for closed and open hands."""

import math

import numpy as np

from ..geometry import skeleton
from ..geometry.frame import IMAGE_UP

_FIRST, _SECOND = np.triu_indices(21, 1)
DIRECTIONAL = 2 * 21  # only these last features depend on the hand's direction
FEATURES = 672 + 2 * len(_FIRST) + DIRECTIONAL
_FINGERS = np.array(skeleton.FINGERS[1:])  # a row each: knuckle, two joints, tip
CLEAR_PRESENCE = 0.8  # the landmark network's score from which a pose may command the robot
# A fingertip's distance from the wrist, over its middle joint's.
_CLENCHED, _CURLED, _OPEN = 0.85, 1.1, 1.12
_BEYOND_INDEX, _CLEARANCE = 0.25, 0.2  # palm lengths by which the thumb's tip stands out
_THUMB_UP, _KNUCKLES_UP = math.cos(math.radians(55)), math.cos(math.radians(55))


def pose_features(points: np.ndarray, shape: np.ndarray, embedding: np.ndarray) -> np.ndarray:
    """(FEATURES,): the network's last layer, every distance between landmarks in the image and
    in space, and how far each landmark lies above and beside the wrist. Both hands look alike."""
    flat = (points - points[skeleton.WRIST]) / skeleton.palm_length(points)
    solid = shape / skeleton.hand_length(shape)
    distances = [np.linalg.norm(p[_FIRST] - p[_SECOND], axis=1) for p in (flat, solid)]
    return np.concatenate([embedding, *distances, np.abs(flat[:, 0]), flat[:, 1]]).astype(
        np.float32
    )


def is_open(shape: np.ndarray) -> bool:
    """Whether the four fingers are straight or slightly cupped."""
    return bool(_reach(shape).min() > _OPEN)


def is_closed(shape: np.ndarray) -> bool:
    return bool(_reach(shape).mean() < _OPEN)


def is_thumbs_up(shape: np.ndarray, up: np.ndarray = IMAGE_UP) -> bool:
    """Four curled fingers, one above another, and a thumb that stands clear above them.

    A raised fist may have its thumb upright too, but its knuckles lie side by side. The sign may
    be upright in the world, whose `up` is given, or in the image, unless it then points down.
    """
    palm = np.linalg.norm(shape[skeleton.KNUCKLES] - shape[skeleton.WRIST], axis=1).mean()
    thumb, knuckles = (v / np.linalg.norm(v) for v in (shape[4] - shape[2], shape[5] - shape[17]))
    stands_out = ((shape[4] - shape[_FINGERS[0]]) @ knuckles).min() > _BEYOND_INDEX * palm
    stands_out &= ((shape[4] - shape[5:]) @ thumb).min() > _CLEARANCE * palm
    is_upright = any(thumb @ v > _THUMB_UP and knuckles @ v > _KNUCKLES_UP for v in (up, IMAGE_UP))
    return bool(_reach(shape).max() < _CURLED and stands_out and is_upright and thumb @ up > -0.5)


def is_raised_fist(pose: skeleton.Pose) -> bool:
    """Four clenched fingers on a hand that is upright in the image and faces the camera."""
    along, _, normal = skeleton.palm_axes(pose, is_right=pose.handedness >= 0).T
    return bool(
        along @ IMAGE_UP > 0.8 and normal[2] < -0.5 and _reach(pose.shape).max() < _CLENCHED
    )


def _reach(shape: np.ndarray) -> np.ndarray:
    distances = np.linalg.norm(shape[_FINGERS] - shape[skeleton.WRIST], axis=2)
    return distances[:, 3] / distances[:, 1]
