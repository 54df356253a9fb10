"""Running the verifier on a track, one stage at a time."""

from collections.abc import Generator, Iterator
from typing import TypeVar

import numpy as np

from ..detection.detectors import Detectors
from ..geometry.crops import Crop
from . import belief
from .config import TrackerConfig
from .states import State
from .track import Track

_Outcome = TypeVar("_Outcome")


def staged(steps: Iterator[_Outcome | None]) -> Generator[None, None, _Outcome]:
    """Pause before each stage of a network, so that the stages can be spread over frames."""
    while True:
        yield
        if (outcome := next(steps)) is not None:
            return outcome


def verdict(
    track: Track,
    bgr: np.ndarray,
    box: Crop,
    prior: float,
    detectors: Detectors,
    config: TrackerConfig,
) -> Generator[None, None, float]:
    """The log odds that a box holds a hand. Landmarks are tried only where they would decide."""
    seen = track.seen
    verification = yield from staged(detectors.verifier.steps(bgr, box))
    logit = (
        verification.logit
        + detectors.exemplars.logit(verification.appearance)
        + prior
        + track.context
    )
    shortfall = config.confirm_belief - belief.updated(track, logit, config)
    if track.state == State.TENTATIVE and 0 < shortfall <= config.pose_weight:
        yield
        logit += config.pose_weight * bool(detectors.landmarker.find(bgr, seen.box, None))
    return logit
