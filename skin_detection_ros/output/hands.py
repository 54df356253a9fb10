"""Converting a track to a reported `Hand`."""

import math

import numpy as np

from ..detection.observation import Observation, with_skeleton
from ..result import Hand, HandState
from ..tracking.states import State
from ..tracking.track import Track
from .hand_scale import Scale
from .masks import MaskSettings, hand_mask, predicted_mask

_TRUST = {HandState.VERIFIED: 1.0, HandState.HELD: 0.8, HandState.PREDICTED: 0.4}
# Time constant in seconds with which old landmarks lose their effect on the mask.
_POSE_MEMORY = 0.15


def report(
    track: Track,
    bgr: np.ndarray,
    light: np.ndarray,
    masks: MaskSettings,
    scale: Scale,
    is_blind: bool,
) -> Hand:
    pose, landmarks = track.pose, None
    if is_blind or track.state != State.CONFIRMED or track.palette is None:
        state, pixels = HandState.PREDICTED, predicted_mask(track.predicted, bgr.shape)
    else:
        state, pixels = (
            HandState.HELD,
            hand_mask(bgr, _outlined(track), track.palette, light, masks),
        )
        if pose and not track.seen.is_coarse:
            state, landmarks = HandState.VERIFIED, pose.points
    confidence = _TRUST[state] / (1 + math.exp(-track.belief))
    return Hand(track.id, state, *pixels, confidence, landmarks, *scale)


def _outlined(track: Track) -> Observation:
    if track.pose is None:
        return track.seen
    freshness = math.exp(min(track.posed_at - track.changed_at, 0) / _POSE_MEMORY)
    return with_skeleton(track.seen, track.pose.points, freshness)
