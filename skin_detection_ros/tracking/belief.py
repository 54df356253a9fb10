"""How far a track is believed to be a hand, and how soon that should be checked."""

import math

import numpy as np

from ..detection.heat_map import HeatMap
from ..detection.observation import Observation
from ..geometry.crops import Crop
from ..scene.change import Scene
from . import appearance
from .config import TrackerConfig
from .states import State
from .track import Track


def prior(
    bgr: np.ndarray, scene: Scene, seen: Observation, skin: np.ndarray, config: TrackerConfig
) -> float:
    """Log odds of a hand from the cheap signs: the follower's score, skin color, and being new."""
    return (
        config.score_weight * math.log(seen.score / (1.001 - seen.score))
        + config.skin_weight * appearance.skin_share(bgr, seen, skin)
        + config.scenery_weight * appearance.scenery_share(scene, seen)
        + config.check_bias
    )


def context(heat: HeatMap, box: Crop, config: TrackerConfig) -> float:
    """Log odds from the survey. It can say little against a hand that is smaller than a patch."""
    logit = config.heat_weight * math.log(heat.at(box) / config.neutral_heat + 0.01)
    least = -config.most_context * min(box.size / heat.patch, 1) ** 2 / 2
    return min(max(logit, least), config.most_context)


def updated(track: Track, logit: float, config: TrackerConfig) -> float:
    """A hand may have come to where something else was rejected, so that is not held against it."""
    kept = config.belief_kept * track.belief
    if track.seen.is_rough and track.belief < 0:  # nothing speaks for it, so denials add up
        kept = track.belief
    if not track.state.is_reported:
        kept = config.proposal_belief_kept * max(track.belief, config.rejected_belief)
    return min(kept + logit, config.most_belief)


def check_priority(track: Track, now: float, config: TrackerConfig) -> float:
    """A proposal is as urgent as it is promising, and a reported hand as it is doubtful."""
    if track.state == State.TENTATIVE:
        signs = track.promise - config.check_bias
        promise = math.exp(signs + config.belief_kept * track.belief)
        waiting = 1 + (now - track.proposed_at) / config.proposal_patience * (track.checked is None)
        return min(config.proposal_priority * promise**0.7 * waiting, config.check_priority)
    period = config.doubt_period
    if track.was_clear and track.seen_at == now:
        period = config.pose_check_period if track.pose else config.check_period
    return overdue(now - track.checked_at, period)


def overdue(waited: float, period: float) -> float:
    """The priority of a periodic task. It soon outweighs any other."""
    return (waited / period) ** 3
