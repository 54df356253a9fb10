"""A track's belief, which is the log odds that it is a hand, and its verification priority."""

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
    """Log odds from the cheap cues: the follower's score, skin color, and not being background."""
    return (
        config.score_weight * math.log(seen.score / (1.001 - seen.score))
        + config.skin_weight * appearance.skin_share(bgr, seen, skin)
        + config.background_weight * appearance.background_share(scene, seen)
        + config.check_bias
    )


def context(heat: HeatMap, box: Crop, config: TrackerConfig) -> float:
    """Log odds from the survey's heat map. A hand smaller than a patch is penalized less."""
    logit = config.heat_weight * math.log(heat.at(box) / config.neutral_heat + 0.01)
    least = -config.max_context * min(box.size / heat.patch, 1) ** 2 / 2
    return min(max(logit, least), config.max_context)


def updated(track: Track, logit: float, config: TrackerConfig) -> float:
    """The belief after a check. An earlier rejection counts little, as a hand may have come."""
    kept = config.belief_kept * track.belief
    # Only color supports it, so negative results accumulate.
    if track.seen.is_coarse and track.belief < 0:
        kept = track.belief
    if not track.state.is_reported:
        kept = config.proposal_belief_kept * max(track.belief, config.rejected_belief)
    return min(kept + logit, config.max_belief)


def check_priority(track: Track, now: float, config: TrackerConfig) -> float:
    """Proposals are ranked by their log odds, and reported tracks by the time since their check."""
    if track.state == State.TENTATIVE:
        signs = track.proposal_logit - config.check_bias
        proposal_logit = math.exp(signs + config.belief_kept * track.belief)
        waiting = 1 + (now - track.proposed_at) / config.proposal_patience * (track.checked is None)
        return min(config.proposal_priority * proposal_logit**0.7 * waiting, config.check_priority)
    period = config.weak_check_period
    if track.was_clear and track.seen_at == now:
        period = config.pose_check_period if track.pose else config.check_period
    return overdue(now - track.checked_at, period)


def overdue(waited: float, period: float) -> float:
    """The priority of a periodic task, which rises steeply once it is overdue."""
    return (waited / period) ** 3
