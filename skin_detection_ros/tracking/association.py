"""Data association between tracks and observations."""

import math
from collections.abc import Sequence

from ..detection.observation import Observation, overlap
from .config import TrackerConfig
from .kalman import Estimate


def cost(estimate: Estimate, seen: Observation, config: TrackerConfig) -> float:
    """The cost of a match, which rises with distance, change of size and a low score."""
    box = seen.box
    size = max(estimate.size, box.size)
    reach = config.gate_radius * size + min(2 * estimate.deviation, config.max_reach * size)
    return (
        abs(complex(box.x, box.y) - estimate.position) / reach
        + config.size_cost * abs(math.log(box.size / estimate.size))
        + config.score_cost * (1 - seen.score)
    )


def is_part_of(seen: Observation, hand: Observation, config: TrackerConfig) -> bool:
    """Whether `seen` is part of `hand`. A weak `hand` that is much smaller may be a finger."""
    claims = hand.score >= config.strong_score or seen.box.size < 1.5 * hand.box.size
    return claims and are_one_hand(seen, hand, config)


def are_one_hand(a: Observation, b: Observation, config: TrackerConfig) -> bool:
    """Whether two observations overlap, unless they are two strong hands that only touch."""
    small, large = sorted((a.box.size, b.box.size))
    is_pair = min(a.score, b.score) >= config.pair_score and large < 1.25 * small
    is_pair &= math.dist(a.box[:2], b.box[:2]) > 0.4 * large
    return not is_pair and overlap(a, b) > config.duplicate_overlap


def match(
    estimates: Sequence[Estimate], observations: Sequence[Observation], config: TrackerConfig
) -> dict[int, int]:
    """Greedy matching by cost. Maps each matched estimate's index to its observation's."""
    pairs = sorted(
        (cost(estimate, seen, config), row, column)
        for row, estimate in enumerate(estimates)
        for column, seen in enumerate(observations)
    )
    matches: dict[int, int] = {}
    for price, row, column in pairs:
        if price <= config.gate and row not in matches and column not in matches.values():
            matches[row] = column
    return matches
