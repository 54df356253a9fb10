"""A gesture classifier and its file: linear on the pose, or the paper's network on edges."""

from functools import cache
from pathlib import Path

import cv2
import numpy as np

from ..geometry import skeleton
from ..geometry.crops import Crop
from ..geometry.frame import IMAGE_UP
from ..geometry.skeleton import Pose
from ..io.archive import SHIPPED, Arrays, checked, reading
from ..result import NO_GESTURE, RESUME_SIGN, STOP_SIGN
from . import network
from .edges import find_edges, fuse
from .pose import (
    CLEAR_PRESENCE,
    FEATURES,
    is_closed,
    is_raised_fist,
    is_thumbs_up,
    pose_features,
)

_REMEDY = "Name a file from `skin-detection train-gestures`, or leave gesture_model empty."
_MIN_PROBABILITY = 0.5
_PAPER_SIZE = (160, 120)


def describe(kind: str, bgr: np.ndarray, hand: Pose) -> np.ndarray:
    """The input of a `pose` or an `edges` classifier."""
    if kind == "pose":
        return pose_features(hand.points, hand.shape, hand.embedding)
    width, height = _PAPER_SIZE
    x, y, size, _ = skeleton.enclosing_crop(hand.points)
    around = Crop(x, y, 1.1 * size * width / height)
    picture = around.sample(bgr, width, cv2.BORDER_REPLICATE)[(width - height) // 2 :][:height]
    return network.shrink(fuse(picture, find_edges(picture)))


class GestureModel:
    def __init__(self, arrays: Arrays, has_rules: bool = False) -> None:
        self.labels = [str(label) for label in arrays["labels"]]
        self.kind = "pose" if "pose_weights" in arrays else "edges"
        self._arrays, self._has_rules = arrays, has_rules
        if self.kind == "pose":
            checked(arrays, "pose", weights=(FEATURES, len(self.labels)), bias=(len(self.labels),))
        else:
            self._network = network.compile_network(arrays)
            (trial,) = self._network(np.ones((*network.SIZE[::-1], 1), np.float32))
            if trial.shape != (len(self.labels),) or not np.isfinite(trial).all():
                raise ValueError("its network does not give one number for each label")

    def predict(self, features: np.ndarray) -> tuple[str, float]:
        """The most probable label and its probability, or NO_GESTURE below the threshold."""
        if self.kind == "pose":
            logits = features @ self._arrays["pose_weights"] + self._arrays["pose_bias"]
        else:
            (logits,) = self._network(features)
        label = self.labels[logits.argmax()]
        probability = float(1 / np.exp(logits - logits.max()).sum())
        is_confident = label != NO_GESTURE and probability >= _MIN_PROBABILITY
        return (label, probability) if is_confident else (NO_GESTURE, 0.0)

    def classify(self, bgr: np.ndarray, hand: Pose, up: np.ndarray = IMAGE_UP) -> tuple[str, float]:
        """The default vocabulary has few real closed hands to learn from, so rules back it up."""
        label, probability = self.predict(describe(self.kind, bgr, hand))
        if not self._has_rules:
            return label, probability
        if is_thumbs_up(hand.shape, up):
            label, probability = RESUME_SIGN, hand.presence
        elif label == NO_GESTURE and is_raised_fist(hand):
            label, probability = "fist", hand.presence
        is_grip = label == "fist" and not is_closed(hand.shape)
        is_doubtful_command = label in (STOP_SIGN, RESUME_SIGN) and hand.presence < CLEAR_PRESENCE
        return (NO_GESTURE, 0.0) if is_grip or is_doubtful_command else (label, probability)


def load_gesture_model(name: str = "") -> GestureModel:
    if not name:
        return _default_vocabulary()
    with reading(Path(name).expanduser(), _REMEDY) as arrays:
        return GestureModel(arrays)


@cache
def _default_vocabulary() -> GestureModel:
    with reading(SHIPPED / "gestures.npz", "Install the package again.") as arrays:
        return GestureModel(arrays, has_rules=True)
