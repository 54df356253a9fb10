"""Hard negatives: what the follower takes for hands in the training photographs."""

import math

import numpy as np
from composer import BEHIND, WHOLE, Composer
from photographs import Photograph, square

from skin_detection_ros.detection.follower import FULL_SEARCH_SIDE, SEARCH_SIDE, Follower
from skin_detection_ros.geometry.crops import Crop

_SEARCHED = {**BEHIND, **WHOLE, "materials": 2, "people": 30, "bare_webcam": 12}


def mistakes(composer: Composer, follower: Follower, views: int) -> list[tuple[Photograph, Crop]]:
    """The worst two in each of so many random views."""
    rng, found = composer.rng, []
    for _ in range(views):
        photo = composer.pick(_SEARCHED)
        x, y = rng.uniform(0.3, 0.7, 2) * photo.bgr.shape[1::-1]
        side = FULL_SEARCH_SIDE if rng.random() < 0.15 else SEARCH_SIDE
        window = Crop(x, y, max(photo.bgr.shape) * rng.uniform(0.5, 1.3))
        seen = follower.detect(photo.bgr, window, side)
        wrong = [box for box, score, *_ in seen if score > 0.2 and not _is_hand(photo, box)]
        found += [(photo, box._replace(angle=0.0)) for box in wrong[:2]]
    return found


def _is_hand(photo: Photograph, box: Crop) -> bool:
    hands = [square(hand.box) for hand in photo.hands]
    middle = box._replace(size=box.size / 3).sample(photo.labels, 4)
    return bool(np.any(middle)) or any(math.dist(h.center, box.center) < h.size / 2 for h in hands)
