"""Teaching the verifier one cell: its gloves as hands, and its robot and bins as not."""

from collections.abc import Iterator

import numpy as np

from ..detection import search
from ..detection.detectors import Detectors
from ..detection.exemplars import Exemplars
from ..detection.follower import CONTEXT, FOLLOW_SIDE
from ..detection.observation import is_same
from ..detection.verifier import Opinion
from ..geometry.crops import Crop
from ..geometry.regions import Regions
from ..io.pictures import HAND, UNSCORED
from .labellers import Labelled, evenly

_MOST_SCENERY, _MOST_PROPOSALS = 24, 8  # frames, and things in each
_MOST_HAND_FRAMES = 120
_ALIKE = 0.75  # the cosine similarity from which two crops show one kind of thing
_HOPELESS = -3.0  # the verifier's mean log odds for a kind of thing that is no glove


def teach(
    detectors: Detectors, frames: list[Labelled], scenery: list[Labelled], is_scenery_empty: bool
) -> tuple[Exemplars, list[Labelled]]:
    """The exemplars, and the frames less the labelled hands that proved to be something else.

    Where a labelled hand and a thing in the scenery look alike, an empty cell is believed. A median
    picture is not, as a hand that rests for long shows in it.
    """
    others = [
        detectors.verifier(frame.bgr, box).appearance
        for frame in evenly(scenery, _MOST_SCENERY)
        for box in _things(detectors, frame)
    ]
    frames = [Labelled(bgr, labels.copy()) for bgr, labels in evenly(frames, _MOST_HAND_FRAMES)]
    places, opinions = [], list[Opinion]()
    for frame in frames:
        for box, pixels in _labelled_hands(detectors, frame):
            places.append((frame.labels, np.nonzero(pixels)))
            opinions.append(detectors.verifier(frame.bgr, box))
    width = Exemplars().appearances.shape[1]
    hands = np.reshape([opinion.appearance for opinion in opinions], (-1, width))
    things, kin = np.reshape(others, (-1, width)), hands @ hands.T > _ALIKE
    is_hand = kin @ np.array([opinion.logit for opinion in opinions]) > _HOPELESS * kin.sum(axis=1)
    clashes = hands @ things.T > _ALIKE
    if is_scenery_empty:
        is_hand &= ~clashes.any(axis=1)
    else:
        things = things[~clashes.any(axis=0)]
    for (labels, where), is_kept in zip(places, is_hand, strict=True):
        labels[where] = HAND if is_kept else UNSCORED
    appearances = np.vstack([hands[is_hand], things]).astype(np.float16)
    return Exemplars(appearances, np.arange(len(appearances)) < is_hand.sum()), frames


def _things(detectors: Detectors, frame: Labelled) -> list[Crop]:
    """What the follower proposes in a frame with no hand, and the far ends of what moves in it."""
    proposals = search.everywhere(detectors.follower, frame.bgr)[:_MOST_PROPOSALS]
    return [*(seen.box for seen in proposals), *(b for b, _ in _labelled_hands(detectors, frame))]


def _labelled_hands(detectors: Detectors, frame: Labelled) -> Iterator[tuple[Crop, np.ndarray]]:
    """Each one's box, as the follower would give it, and its pixels."""
    regions = Regions((frame.labels == HAND).view(np.uint8))
    for region, (x0, y0, x1, y1) in enumerate(regions.boxes.tolist()):
        box = Crop((x0 + x1) / 2, (y0 + y1) / 2, max(x1 - x0, y1 - y0))
        if box.size >= 12:
            window = box._replace(size=CONTEXT * box.size)
            found = (seen.box for seen in detectors.follower.detect(frame.bgr, window, FOLLOW_SIDE))
            pixels = regions.mask(np.arange(len(regions.areas)) == region)
            yield next((own for own in found if is_same(own, box)), box), pixels
