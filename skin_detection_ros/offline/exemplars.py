"""Collecting the verifier's calibration examples: hands and gloves, and other objects."""

from collections.abc import Iterator

import numpy as np

from ..detection import search
from ..detection.detectors import Detectors
from ..detection.exemplars import Exemplars
from ..detection.follower import CONTEXT, FOLLOW_SIDE
from ..detection.observation import is_same
from ..detection.verifier import Verification
from ..geometry.crops import Crop
from ..geometry.regions import Regions
from ..io.pictures import HAND, UNSCORED
from .labellers import Labelled, evenly

_MAX_SCENERY, _MAX_PROPOSALS = 24, 8  # background frames used, and proposals per frame
_MAX_HAND_FRAMES = 120
_ALIKE = 0.75  # two crops show the same kind of object from this cosine similarity up
_REJECTED = -3.0  # a cluster whose mean verifier logit is lower is not a glove


def teach(
    detectors: Detectors, frames: list[Labelled], scenery: list[Labelled], is_scenery_empty: bool
) -> tuple[Exemplars, list[Labelled]]:
    """Return the examples, and the frames with the wrongly labelled hands removed.

    If a labelled hand resembles an object in footage of the empty cell, the label is removed. A
    median image does not remove labels, since a hand that rests for long appears in it.
    """
    others = [
        detectors.verifier(frame.bgr, box).appearance
        for frame in evenly(scenery, _MAX_SCENERY)
        for box in _distractors(detectors, frame)
    ]
    frames = [Labelled(bgr, labels.copy()) for bgr, labels in evenly(frames, _MAX_HAND_FRAMES)]
    places, verifications = [], list[Verification]()
    for frame in frames:
        for box, pixels in _labelled_hands(detectors, frame):
            places.append((frame.labels, np.nonzero(pixels)))
            verifications.append(detectors.verifier(frame.bgr, box))
    width = Exemplars().appearances.shape[1]
    hands = np.reshape([verification.appearance for verification in verifications], (-1, width))
    things, kin = np.reshape(others, (-1, width)), hands @ hands.T > _ALIKE
    is_hand = kin @ np.array(
        [verification.logit for verification in verifications]
    ) > _REJECTED * kin.sum(axis=1)
    clashes = hands @ things.T > _ALIKE
    if is_scenery_empty:
        is_hand &= ~clashes.any(axis=1)
    else:
        things = things[~clashes.any(axis=0)]
    for (labels, where), is_kept in zip(places, is_hand, strict=True):
        labels[where] = HAND if is_kept else UNSCORED
    appearances = np.vstack([hands[is_hand], things]).astype(np.float16)
    return Exemplars(appearances, np.arange(len(appearances)) < is_hand.sum()), frames


def _distractors(detectors: Detectors, frame: Labelled) -> list[Crop]:
    """Boxes of the follower's proposals and of moving objects, in a frame without hands."""
    proposals = search.full_search(detectors.follower, frame.bgr)[:_MAX_PROPOSALS]
    return [*(seen.box for seen in proposals), *(b for b, _ in _labelled_hands(detectors, frame))]


def _labelled_hands(detectors: Detectors, frame: Labelled) -> Iterator[tuple[Crop, np.ndarray]]:
    """The box of each labelled hand, as the follower detects it, and its pixels."""
    regions = Regions((frame.labels == HAND).view(np.uint8))
    for region, (x0, y0, x1, y1) in enumerate(regions.boxes.tolist()):
        box = Crop((x0 + x1) / 2, (y0 + y1) / 2, max(x1 - x0, y1 - y0))
        if box.size >= 12:
            window = box._replace(size=CONTEXT * box.size)
            found = (seen.box for seen in detectors.follower.detect(frame.bgr, window, FOLLOW_SIDE))
            pixels = regions.mask(np.arange(len(regions.areas)) == region)
            yield next((own for own in found if is_same(own, box)), box), pixels
